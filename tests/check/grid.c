/* grid.c: the strict GPU, on block kernels built directly as IR: right ones, and one for each
 * fault that it must report. */
#include "device/check/grid.h"
#include "ir/build.h"
#include "ir/verify.h"
#include "lower/portable.h"
#include "test.h"

enum { WORDS = 256 };

/* A program with one buffer, whose word i starts as i, and one scalar. */
typedef struct fixture {
    uint32_t words[WORDS];
    br_binding binding;
    uint64_t scalar;
    bool is_mixed;
    ir_program program;
    ir_builder b;
    ir_inst *buffer, *thread, *block;
} fixture;

static const ir_access word = {.memory = IR_I32, .stride = 4};

static fixture *start(br_arena *arena, int threads) {
    fixture *f = BR_NEW(arena, fixture, 1);
    for (int i = 0; i < WORDS; i++)
        f->words[i] = i;
    f->binding = (br_binding){f->words, sizeof f->words, 0};
    BR_PUSH(arena, &f->program.buffers, (ir_buffer_slot){.name = "words", .writable = true});
    BR_PUSH(arena, &f->program.scalars, (ir_scalar_slot){"n", IR_I32});
    f->program.entries[0] = (ir_function){.name = "entry", .threads = threads};
    f->program.entry_count = 1;
    f->b = br_ir_builder(arena, &f->program.entries[0]);
    f->buffer = br_ir_leaf(&f->b, IR_BUFFER, IR_VOID, 0);
    f->thread = br_ir_leaf(&f->b, IR_THREAD_ID, IR_I32, 0);
    f->block = br_ir_leaf(&f->b, IR_BLOCK_ID, IR_I32, 0);
    return f;
}

static br_status launch(fixture *f, int64_t blocks) {
    br_code code;
    CHECK_OK(br_ir_verify_program(f->b.arena, &f->program, "the test"));
    CHECK_OK(br_code_translate(f->b.arena, &f->program.entries[0], &f->program, true, &code));
    BR_TRY(br_grid_check_limits(&code));
    return br_grid_run(&code, &(br_launch){0, blocks, &f->binding, &f->scalar, 1}, f->is_mixed);
}

static ir_inst *number(fixture *f, int value) {
    return br_ir_int(&f->b, IR_I32, value);
}

static ir_inst *shared_array(fixture *f, int count) {
    return br_ir_array(&f->b, "tile", (ir_array){IR_SHARED, IR_I32, count, NULL});
}

static void barrier(fixture *f) {
    br_ir_leaf(&f->b, IR_BARRIER, IR_VOID, 0);
}

static ir_inst *shuffle(fixture *f, ir_inst *value, int distance) {
    ir_inst model = {IR_SHUFFLE, value->type, .arg_count = 4, .slot = IR_FROM_ABOVE};
    model.args[0] = br_ir_bits(&f->b, IR_U32, UINT32_MAX), model.args[1] = value;
    model.args[2] = number(f, distance), model.args[3] = number(f, 32);
    return br_ir_emit(&f->b, &model);
}

static void if_thread_below(fixture *f, int limit) {
    br_ir_if(&f->b, br_ir_with_int(&f->b, IR_LT, f->thread, limit));
}

TEST_WITH_ARENA(blocks_sum_through_shuffles_and_shared_memory) {
    fixture *f = start(arena, 64);
    ir_builder *b = &f->b;
    ir_inst *tile = shared_array(f, 2), *first = br_ir_with_int(b, IR_MUL, f->block, 64);
    ir_inst *sum = br_ir_load(b, f->buffer, br_ir_binary(b, IR_ADD, first, f->thread), word);
    for (int distance = 1; distance < 32; distance *= 2)
        sum = br_ir_binary(b, IR_ADD, sum, shuffle(f, sum, distance));
    br_ir_if(b, br_ir_with_int(b, IR_EQ, br_ir_with_int(b, IR_AND, f->thread, 31), 0));
    br_ir_array_set(b, tile, br_ir_with_int(b, IR_SHR, f->thread, 5), sum);
    br_ir_end(b);
    barrier(f);
    if_thread_below(f, 1);
    sum = br_ir_binary(b, IR_ADD, sum, br_ir_array_get(b, tile, number(f, 1)));
    sum = br_ir_binary(b, IR_ADD, sum, br_ir_leaf(b, IR_ARGUMENT, IR_I32, 0));
    br_ir_store(b, f->buffer, first, sum, word);
    br_ir_end(b);

    f->scalar = 1000000;
    CHECK_OK(launch(f, 4));
    for (int block = 0; block < 4; block++)
        CHECK_EQUAL(f->words[64 * block], 1000000 + 64 * 64 * block + 32 * 63);
}

TEST_WITH_ARENA(a_shuffle_past_the_warp_gives_the_lanes_own_value) {
    fixture *f = start(arena, 64);
    br_ir_store(&f->b, f->buffer, f->thread, shuffle(f, f->thread, 5), word);
    CHECK_OK(launch(f, 1));
    for (int i = 0; i < 64; i++)
        CHECK_EQUAL(f->words[i], i % 32 < 27 ? i + 5 : i);
}

/* Reverses each run of `count` words, by way of a variable and a select. */
static void check_wide_access(br_arena *arena, ir_type type, int count) {
    fixture *f = start(arena, WORDS / count);
    ir_builder *b = &f->b;
    ir_access access = {.memory = type, .stride = 4 * count};
    ir_inst *loaded = br_ir_load(b, f->buffer, f->thread, access);
    ir_inst pack = {.op = IR_PACK, .type = type, .arg_count = count};
    for (int i = 0; i < count; i++) {
        ir_inst unpack = {IR_UNPACK, IR_U32, .arg_count = 1, .args = {loaded}, .slot = i};
        pack.args[count - 1 - i] = br_ir_emit(b, &unpack);
    }
    ir_inst *var = br_ir_var(b, "v", loaded), *never = br_ir_with_int(b, IR_LT, f->thread, 0);
    br_ir_set(b, var, br_ir_ternary(b, IR_SELECT, never, loaded, br_ir_emit(b, &pack)));
    br_ir_store(b, f->buffer, f->thread, br_ir_get(b, var), access);
    CHECK_OK(launch(f, 1));
    for (int i = 0; i < WORDS; i++)
        CHECK_EQUAL(f->words[i], i ^ (count - 1));

    f->binding.offset = 2 * count;
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "misaligned read of global memory");
}

TEST_WITH_ARENA(wide_accesses_move_packed_words_and_need_their_alignment) {
    check_wide_access(arena, IR_WORDS2, 2);
    check_wide_access(arena, IR_WORDS4, 4);
}

TEST_WITH_ARENA(an_access_must_lie_inside_its_binding) {
    fixture *f = start(arena, 8);
    br_ir_store(&f->b, f->buffer, br_ir_with_int(&f->b, IR_ADD, f->thread, 100), f->thread, word);
    f->binding = (br_binding){f->words + 16, 32, -400};
    CHECK_OK(launch(f, 1));
    CHECK(f->words[16] == 0 && f->words[23] == 7 && f->words[24] == 24);
    f->binding.size = 31;
    CHECK_ERROR(
        launch(f, 1), BR_ERROR_DEVICE,
        "store %5: error: out-of-bounds write of global memory, in kernel 'entry', block 0, "
        "thread 7\n    it writes 4 bytes at index 7 (byte 28) of 'words' (31 bytes)");
    f->binding.offset = -404;
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "thread 0\n    it writes 4 bytes at index -1");
}

TEST_WITH_ARENA(an_index_whose_address_wraps_is_out_of_bounds) {
    fixture *f = start(arena, 1);
    br_ir_load(&f->b, f->buffer, br_ir_int(&f->b, IR_I64, INT64_C(1) << 62), word);
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "out-of-bounds read");
}

TEST_WITH_ARENA(an_access_must_lie_inside_its_array) {
    for (ir_space space = IR_PRIVATE; space <= IR_SHARED; space++) {
        fixture *f = start(arena, 4);
        ir_inst *array = br_ir_array(&f->b, "cells", (ir_array){space, IR_I32, 3, NULL});
        br_ir_array_set(&f->b, array, f->thread, f->thread);
        CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "index 3 (byte 12) of 'cells'");
    }
}

TEST_WITH_ARENA(shared_memory_starts_unwritten_in_every_block) {
    fixture *f = start(arena, 32);
    ir_inst *tile = shared_array(f, 32);
    br_ir_if(&f->b, br_ir_with_int(&f->b, IR_LT, f->block, 2));
    br_ir_array_set(&f->b, tile, f->thread, f->thread);
    br_ir_end(&f->b);
    br_ir_array_get(&f->b, tile, f->thread);
    CHECK_OK(launch(f, 2));
    CHECK_ERROR(launch(f, 3), BR_ERROR_DEVICE, "read of unwritten shared memory");
}

TEST_WITH_ARENA(a_missing_barrier_shows_whichever_thread_writes) {
    for (int writer = 0; writer < 64; writer += 63) {
        fixture *f = start(arena, 64);
        ir_inst *tile = shared_array(f, 1), *zero = number(f, 0);
        br_ir_if(&f->b, br_ir_with_int(&f->b, IR_EQ, f->thread, writer));
        br_ir_array_set(&f->b, tile, zero, zero);
        br_ir_end(&f->b);
        br_ir_array_get(&f->b, tile, zero);
        CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE,
                    writer ? "read of unwritten shared memory"
                           : "write-read race in shared memory");
    }
}

TEST_WITH_ARENA(all_threads_must_reach_the_same_barrier) {
    fixture *f = start(arena, 64);
    f->b.location = (ir_location){"scan.br", 9};
    if_thread_below(f, 32);
    barrier(f);
    br_ir_end(&f->b);
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "scan.br:9: note: block 0, thread 32 skips it");
    barrier(f);
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "thread 32 waits at this other barrier");
}

TEST_WITH_ARENA(a_shuffle_needs_its_whole_warp_and_no_other) {
    for (int limit = 32; limit <= 33; limit++) {
        fixture *f = start(arena, 64);
        if_thread_below(f, limit);
        shuffle(f, f->thread, 1);
        br_ir_end(&f->b);
        barrier(f);
        if (limit == 32)
            CHECK_OK(launch(f, 2));
        else
            CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "the lanes 0xfffffffe do not come");
    }
    fixture *f = start(arena, 40);
    shuffle(f, f->thread, 1);
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "the lanes 0xffffff00 do not come");
}

TEST_WITH_ARENA(blocks_have_a_gpus_limits) {
    CHECK_ERROR(launch(start(arena, 1025), 1), BR_ERROR_DEVICE, "1025 threads");
    fixture *f = start(arena, 1024);
    CHECK_ERROR(launch(f, 0), BR_ERROR_DEVICE, "0 blocks");
    shared_array(f, 12 << 10);
    CHECK_OK(launch(f, 1));
    shared_array(f, 1);
    CHECK_ERROR(launch(f, 1), BR_ERROR_DEVICE, "bytes of shared memory");
}

/* Waiting */

static const ir_access volatile_word = {.memory = IR_I32, .stride = 4, .is_volatile = true};

static ir_inst *atomic(fixture *f, ir_atomic kind, ir_inst *memory, ir_inst *index, int value) {
    ir_inst model = {IR_ATOMIC,      IR_I32,
                     .arg_count = 2, .args = {index, number(f, value)},
                     .ref = memory,  .access = word};
    model.access.atomic = kind;
    return br_ir_emit(&f->b, &model);
}

/* Each block counts the blocks up to itself, once the one before it has. Word 0 hands out tickets,
 * which show the order in which blocks start. */
TEST_WITH_ARENA(a_block_may_wait_for_an_earlier_one_in_any_order) {
    enum { BLOCKS = 100 };
    for (int is_mixed = 0; is_mixed <= 1; is_mixed++) {
        fixture *f = start(arena, 32);
        ir_builder *b = &f->b;
        memset(f->words, 0, sizeof f->words);
        f->words[1] = 1, f->is_mixed = is_mixed;
        if_thread_below(f, 1);
        br_ir_store(b, f->buffer, br_ir_with_int(b, IR_ADD, f->block, 2 + BLOCKS),
                    atomic(f, IR_ATOMIC_ADD, f->buffer, f->thread, 1), word);
        ir_inst *loop = br_ir_loop(b);
        ir_inst *seen =
            br_ir_load(b, f->buffer, br_ir_with_int(b, IR_ADD, f->block, 1), volatile_word);
        br_ir_if(b, br_ir_with_int(b, IR_NE, seen, 0));
        br_ir_store(b, f->buffer, br_ir_with_int(b, IR_ADD, f->block, 2),
                    br_ir_with_int(b, IR_ADD, seen, 1), volatile_word);
        br_ir_break(b, loop);
        br_ir_end(b);
        br_ir_leaf(b, IR_YIELD, IR_VOID, 0);
        br_ir_end(b);
        br_ir_end(b);

        CHECK_OK(launch(f, BLOCKS));
        bool started_in_order = true;
        for (uint32_t block = 0; block < BLOCKS; block++) {
            CHECK_EQUAL(f->words[block + 2], block + 2);
            started_in_order &= f->words[2 + BLOCKS + block] == block;
        }
        CHECK(started_in_order == !is_mixed);
        memset(f->words, 0, sizeof f->words);
        CHECK_ERROR(launch(f, BLOCKS), BR_ERROR_DEVICE, "deadlock");
    }
}

/* Adds `amount` to element 1 of `memory`, under the lock in element 0. */
static void add_under_lock(fixture *f, ir_inst *memory, ir_inst *amount) {
    ir_builder *b = &f->b;
    ir_inst *lock = number(f, 0), *cell = number(f, 1), *loop = br_ir_loop(b);
    br_ir_if(b, br_ir_with_int(b, IR_NE, atomic(f, IR_ATOMIC_EXCHANGE, memory, lock, 1), 1));
    ir_inst *sum = br_ir_binary(b, IR_ADD, br_ir_load(b, memory, cell, volatile_word), amount);
    br_ir_store(b, memory, cell, sum, volatile_word);
    br_ir_leaf(b, IR_FENCE, IR_VOID, IR_SCOPE_DEVICE);
    atomic(f, IR_ATOMIC_EXCHANGE, memory, lock, 2);
    br_ir_break(b, loop);
    br_ir_end(b);
    br_ir_end(b);
}

TEST_WITH_ARENA(locks_in_shared_and_global_memory_are_no_race) {
    fixture *f = start(arena, 64);
    ir_inst *tile = shared_array(f, 2);
    if_thread_below(f, 2);
    br_ir_array_set(&f->b, tile, f->thread, number(f, 0));
    br_ir_end(&f->b);
    barrier(f);
    add_under_lock(f, tile, f->thread);
    barrier(f);
    add_under_lock(f, f->buffer, br_ir_array_get(&f->b, tile, number(f, 1)));
    for (int is_mixed = 0; is_mixed <= 1; is_mixed++) {
        f->words[1] = 0, f->is_mixed = is_mixed;
        CHECK_OK(launch(f, 5));
        CHECK_EQUAL(f->words[1], 5 * 64 * (32 * 63));
    }
}

static br_status check_atomic(br_arena *arena, ir_type type, ir_atomic kind) {
    fixture *f = start(arena, 32);
    ir_inst *value = br_ir_int(&f->b, ir_value_type(type), 1);
    br_ir_emit(&f->b, &(ir_inst){IR_ATOMIC, value->type, .arg_count = kind == IR_ATOMIC_CAS ? 3 : 2,
                                 .args = {f->thread, value, value}, .ref = f->buffer,
                                 .access = {type, br_ir_type_size(type), .atomic = kind}});
    return br_check_portable(f->program.entries, 0);
}

TEST_WITH_ARENA(a_portable_gpu_has_only_atomics_on_words) {
    CHECK_OK(check_atomic(arena, IR_I32, IR_ATOMIC_MAX));
    CHECK_OK(check_atomic(arena, IR_F32, IR_ATOMIC_CAS));
    CHECK_OK(check_atomic(arena, IR_U8, IR_ATOMIC_CAS));
    CHECK_ERROR(check_atomic(arena, IR_F32, IR_ATOMIC_ADD), BR_ERROR_INTERNAL, "atomic on f32");
    CHECK_ERROR(check_atomic(arena, IR_U64, IR_ATOMIC_CAS), BR_ERROR_INTERNAL, "atomic on u64");
}

TEST_WITH_ARENA(a_portable_gpu_has_no_warps_and_little_shared_memory) {
    fixture *f = start(arena, 32);
    shared_array(f, 4096), shared_array(f, 4096);
    CHECK_OK(br_check_portable(f->program.entries, 0));
    CHECK_ERROR(br_check_portable(f->program.entries, 1), BR_ERROR_INTERNAL, "32769 bytes");
    if_thread_below(f, 32);
    shuffle(f, f->thread, 1);
    br_ir_end(&f->b);
    CHECK_ERROR(br_check_portable(f->program.entries, 0), BR_ERROR_INTERNAL,
                "'entry' uses shuffle");
}
