/* block.c: what a launch of a block kernel takes from its caller and gives back, on kernels built
 * as IR and allocations that lie side by side. tests/faults has the checks of whole programs. */
#include "base/error.h"
#include "device/check/grid.h"
#include "ir/build.h"
#include "ir/verify.h"
#include "test.h"

enum { WORDS = 64, BYTES = 4 * WORDS };

/* A kernel with one pointer, `p`, and two allocations that touch. `p` starts at the first. */
typedef struct fixture {
    int32_t words[2][WORDS];
    uint8_t written[BYTES];
    br_allocation allocations[2];
    void *argument;
    br_settings settings;
    br_findings findings;
    int cuda_error;
    ir_kernel kernel;
    ir_builder b;
    ir_inst *p, *thread;
} fixture;

static const ir_access word = {.memory = IR_I32, .stride = 4};

static void at_line(fixture *f, int line) {
    f->b.location = (ir_location){"k.cu", line};
}

static fixture *start(br_arena *arena) {
    static const ir_scalar address = {IR_PTR, 0, ""};
    static const ir_layout pointer = {"int *", "p", 8, 8, 1, &address};
    static const ir_param param = {.name = "p", .type = &pointer};
    fixture *f = BR_NEW(arena, fixture, 1);
    f->allocations[0] = (br_allocation){(char *)f->words[0], BYTES, .site = {"k.cu", 30}};
    f->allocations[1] = (br_allocation){(char *)f->words[1], BYTES, .site = {"k.cu", 31}};
    f->argument = f->words[0];
    f->kernel = (ir_kernel){.name = "k", .param_count = 1, .params = &param, .is_block = true};
    f->b = br_ir_builder(arena, &f->kernel.function);
    at_line(f, 1);
    f->p = br_ir_leaf(&f->b, IR_PARAM, IR_PTR, 0);
    f->thread = br_ir_convert(&f->b, IR_I32, br_ir_leaf(&f->b, IR_GRID, IR_U32, IR_THREAD_IDX));
    return f;
}

static br_status launch_again(fixture *f, uint32_t blocks, uint32_t threads) {
    CHECK_OK(br_ir_verify_kernel(f->b.arena, &f->kernel, "the test"));
    br_device device = {.settings = &f->settings};
    br_plain_grid grid = {.kernel = &f->kernel,
                          .dims = {{blocks, 1, 1}, {threads, 1, 1}, 0},
                          .arguments = (const void *[]){&f->argument},
                          .allocations = f->allocations,
                          .allocation_count = 2};
    return br_grid_interpret(&device, &f->findings, &grid, &f->cuda_error);
}

/* On a device that has seen nothing yet, and is closed afterwards. */
static br_status launch(fixture *f, uint32_t blocks, uint32_t threads) {
    br_status status = launch_again(f, blocks, threads);
    br_findings_release(&f->findings);
    f->findings = (br_findings){0};
    return status;
}

TEST_WITH_ARENA(an_overrun_into_the_next_allocation_stops_the_launch) {
    fixture *f = start(arena);
    ir_inst *own = br_ir_offset(&f->b, f->p, f->thread, 4, 0);
    br_ir_store(&f->b, own, br_ir_int(&f->b, IR_I32, 0), f->thread, word);
    CHECK_OK(launch(f, 1, WORDS));
    CHECK_EQUAL(f->words[0][WORDS - 1], WORDS - 1);
    CHECK_ERROR(launch(f, 1, WORDS + 1), BR_ERROR_DEVICE,
                "k.cu:1: error: out-of-bounds write of global memory, in kernel 'k', block 0, "
                "thread 64\n    it writes 4 bytes at index 64 (byte 256) of 'p' (256 bytes, "
                "allocated at k.cu:30)");
    CHECK_EQUAL(f->cuda_error, 700);
    CHECK_EQUAL(f->words[1][0], 0);
}

TEST_WITH_ARENA(a_pointer_must_lead_to_live_aligned_memory) {
    fixture *f = start(arena);
    br_ir_load(&f->b, f->p, f->thread, word);
    f->allocations[0].kind = BR_ALLOCATION_FREED;
    CHECK_ERROR(launch(f, 1, 1), BR_ERROR_DEVICE, "read of freed memory");
    f->argument = NULL;
    CHECK_ERROR(launch(f, 1, 1), BR_ERROR_DEVICE, "read through a NULL pointer");
    f->argument = &f->cuda_error;
    CHECK_ERROR(launch(f, 1, 1), BR_ERROR_DEVICE, "read through a host pointer");
    CHECK_EQUAL(f->cuda_error, 700);
    f->argument = (char *)f->words[1] + 2;
    CHECK_ERROR(launch(f, 1, 1), BR_ERROR_DEVICE, "misaligned read");
    CHECK_EQUAL(f->cuda_error, 716);
}

TEST_WITH_ARENA(the_written_map_is_read_and_updated) {
    fixture *f = start(arena);
    f->allocations[0].written = f->written;
    ir_inst *value = br_ir_load(&f->b, f->p, f->thread, word);
    br_ir_store(&f->b, f->p, br_ir_with_int(&f->b, IR_ADD, f->thread, 8), value, word);
    memset(f->written, 1, 16);
    CHECK_OK(launch(f, 1, 4));
    for (int i = 0; i < BYTES; i++)
        CHECK_EQUAL(f->written[i], i < 16 || (i >= 32 && i < 48));
    CHECK_ERROR(launch(f, 1, 7), BR_ERROR_DEVICE, "read of unwritten global memory");
    CHECK_CONTAINS(br_error_message(), "3 times in the launch");
    CHECK_EQUAL(f->cuda_error, 0);
}

TEST_WITH_ARENA(a_fault_that_comes_back_fails_with_its_first_report) {
    fixture *f = start(arena);
    br_ir_store(&f->b, f->p, br_ir_int(&f->b, IR_I32, 0), f->thread, word);
    CHECK_ERROR(launch_again(f, 1, 3), BR_ERROR_DEVICE, "2 times in the launch");
    CHECK_ERROR(launch_again(f, 1, 9), BR_ERROR_DEVICE, "2 times in the launch");
    br_findings_release(&f->findings);
}

TEST_WITH_ARENA(a_launch_reports_twenty_faults_at_most) {
    fixture *f = start(arena);
    for (int line = 1; line <= 30; line++) {
        at_line(f, line);
        br_ir_store(&f->b, f->p, br_ir_int(&f->b, IR_I32, line), f->thread, word);
    }
    CHECK_ERROR(launch(f, 1, 2), BR_ERROR_DEVICE, "more faults than the first 20");
    CHECK(strstr(br_error_message(), "k.cu:20: error") && !strstr(br_error_message(), "k.cu:21"));
}

TEST_WITH_ARENA(neighbouring_bytes_do_not_race_but_a_word_over_them_does) {
    fixture *f = start(arena);
    br_ir_load(&f->b, f->p, br_ir_int(&f->b, IR_I32, WORDS - 1), word);
    br_ir_store(&f->b, f->p, f->thread, f->thread, (ir_access){.memory = IR_U8, .stride = 1});
    CHECK_OK(launch(f, 1, BYTES - 4));
    CHECK_ERROR(launch(f, 1, BYTES - 3), BR_ERROR_DEVICE, "read-write race");
}

/* The cost of one request in which lane i has the bytes from i * step on. */
static br_tally request(bool is_shared, uint64_t step, int width) {
    uint64_t places[BR_WARP];
    br_tally tally = {0};
    for (int lane = 0; lane < BR_WARP; lane++)
        places[lane] = lane * step;
    (is_shared ? br_tally_shared : br_tally_global)(&tally, UINT32_MAX, places, width);
    return tally;
}

TEST(strides_cost_what_the_closed_forms_say) {
    for (int stride = 1; stride <= 65; stride++) {
        int common_factor = (int)br_min(stride & -stride, 32);
        CHECK_EQUAL(request(true, 4 * stride, 4).cost, common_factor);
        CHECK_EQUAL(request(true, 8 * stride, 8).cost, 2 * br_min(common_factor, 16));
        CHECK_EQUAL(request(true, 16 * stride, 16).cost, 4 * br_min(common_factor, 8));
        CHECK_EQUAL(request(false, 4 * stride, 4).cost, br_min(31 * stride / 8 + 1, 32));
        CHECK_EQUAL(request(false, 4 * stride, 4).ideal, 4);
    }
    CHECK_EQUAL(request(true, 0, 4).cost, 1);
    CHECK_EQUAL(request(true, 1, 1).cost, 1);
    CHECK_EQUAL(request(false, 0, 4).ideal, 1);
    CHECK_EQUAL(request(false, 16, 16).cost, 16);
}
