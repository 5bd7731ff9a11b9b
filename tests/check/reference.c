/* reference.c: the reference interpreter, on stream kernels built directly as IR. */
#include "device/check/reference.h"
#include "ir/build.h"
#include "ir/verify.h"
#include "test.h"

#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

/* A kernel with one parameter that it reads and one that it writes. */
typedef struct fixture {
    ir_param params[2];
    ir_kernel kernel;
    ir_builder b;
    bool has_fma;
    br_warned_lines warned;
} fixture;

enum { SOURCE, TARGET };

static fixture *map(br_arena *arena, const char *from, const char *to) {
    fixture *f = BR_NEW(arena, fixture, 1);
    f->params[SOURCE] = (ir_param){"x", IR_PARAM_INPUT, .type = br_ir_builtin_layout(from)};
    f->params[TARGET] = (ir_param){"y", IR_PARAM_OUTPUT, .type = br_ir_builtin_layout(to)};
    f->kernel = (ir_kernel){"k", .param_count = 2, .params = f->params, .function.name = "k"};
    f->b = br_ir_builder(arena, &f->kernel.function);
    f->has_fma = true;
    return f;
}

static fixture *reduction(br_arena *arena, const char *type) {
    fixture *f = map(arena, type, type);
    f->kernel.is_reduction = true;
    f->params[TARGET].kind = IR_PARAM_ACCUMULATOR;
    return f;
}

static ir_inst *read_field(fixture *f, ir_op op, int param, int scalar) {
    ir_type type = ir_value_type(f->params[param].type->scalars[scalar].memory);
    return br_ir_emit(&f->b, &(ir_inst){.op = op, .type = type, .field = {param, scalar}});
}

static ir_inst *input(fixture *f, int scalar) {
    return read_field(f, IR_PARAM, SOURCE, scalar);
}

static void give(fixture *f, int scalar, ir_inst *value) {
    ir_inst result = {.op = IR_RESULT, .arg_count = 1, .args = {value}, .field = {TARGET, scalar}};
    br_ir_emit(&f->b, &result);
}

static br_status call(fixture *f, br_plain_argument source, void *target, br_shape shape) {
    CHECK_OK(br_ir_verify_kernel(f->b.arena, &f->kernel, "the test"));
    br_shape target_shape = f->kernel.is_reduction ? (br_shape){{1, 1, 1, 1}} : shape;
    br_plain_argument arguments[] = {source, {target, target_shape}};
    br_plain_call plain = {&f->kernel, arguments, shape, .site = {"host.br", 30}};
    return br_reference_call(&plain, f->has_fma, &f->warned);
}

static void run(fixture *f, void *source, void *target, int64_t count) {
    br_shape shape = {{count, 1, 1, 1}};
    CHECK_OK(call(f, (br_plain_argument){source, shape}, target, shape));
}

TEST_WITH_ARENA(loops_and_branches_count_collatz_steps) {
    fixture *f = map(arena, "short", "uchar");
    ir_builder *b = &f->b;
    ir_inst *value = br_ir_var(b, "n", input(f, 0));
    ir_inst *steps = br_ir_var(b, "steps", br_ir_int(b, IR_I32, 0));
    ir_inst *done = br_ir_block(b);
    ir_inst *loop = br_ir_loop(b);
    ir_inst *n = br_ir_get(b, value);
    br_ir_break_if(b, br_ir_with_int(b, IR_LT, n, 1), done);
    br_ir_break_if(b, br_ir_with_int(b, IR_EQ, n, 1), loop);
    ir_inst *even = br_ir_if(b, br_ir_with_int(b, IR_EQ, br_ir_with_int(b, IR_REM, n, 2), 0));
    br_ir_set(b, value, br_ir_with_int(b, IR_DIV, n, 2));
    br_ir_else(b, even);
    br_ir_set(b, value, br_ir_with_int(b, IR_ADD, br_ir_with_int(b, IR_MUL, n, 3), 1));
    br_ir_end(b);
    br_ir_set(b, steps, br_ir_with_int(b, IR_ADD, br_ir_get(b, steps), 1));
    br_ir_end(b);
    br_ir_set(b, steps, br_ir_with_int(b, IR_ADD, br_ir_get(b, steps), 100));
    br_ir_end(b);
    give(f, 0, br_ir_get(b, steps));

    uint8_t got[4];
    run(f, (int16_t[]){1, 6, 27, -5}, got, 4);
    CHECK(memcmp(got, (uint8_t[]){100, 108, 211, 0}, sizeof got) == 0);
}

TEST_WITH_ARENA(positions_are_row_major_and_previous_values_are_kept) {
    fixture *f = map(arena, "int", "long4");
    f->params[TARGET].reads_previous = true;
    give(f, 0, br_ir_leaf(&f->b, IR_POSITION, IR_I64, 0));
    give(f, 1, br_ir_leaf(&f->b, IR_POSITION, IR_I64, 3));
    give(f, 2, br_ir_leaf(&f->b, IR_ORDINAL, IR_I64, 0));
    give(f, 3, read_field(f, IR_PREVIOUS, TARGET, 0));
    int unused[24] = {0};
    int64_t got[24][4];
    for (int i = 0; i < 24; i++)
        got[i][0] = -i;
    br_shape shape = {{3, 2, 1, 4}};
    CHECK_OK(call(f, (br_plain_argument){unused, shape}, got, shape));
    for (int i = 0; i < 24; i++)
        CHECK(got[i][0] == i % 3 && got[i][1] == i / 6 && got[i][2] == i && got[i][3] == -i);
}

static br_status gather_one(br_arena *arena, ir_type type, uint64_t column, int64_t rows,
                            int *got) {
    fixture *f = map(arena, "int", "int");
    f->params[SOURCE].kind = IR_PARAM_GATHER;
    f->params[SOURCE].rank = 2;
    ir_inst gather = {.op = IR_GATHER, .type = IR_I32, .arg_count = 2, .field = {SOURCE, 0}};
    gather.args[0] = br_ir_bits(&f->b, type, column);
    gather.args[1] = br_ir_int(&f->b, IR_I32, 7);
    give(f, 0, br_ir_emit(&f->b, &gather));
    br_plain_argument table = {(int[]){0, 1, 2, 10, 11, 12}, {{3, rows, 1, 1}}};
    return call(f, table, got, (br_shape){{1, 1, 1, 1}});
}

TEST_WITH_ARENA(gathers_clamp_each_axis_before_narrowing) {
    static const struct {
        uint64_t bits;
        ir_type type;
        int expected;
    } cases[] = {
        {1, IR_I32, 11},           {UINT32_MAX, IR_I32, 10}, {UINT32_MAX, IR_U32, 12},
        {0x100000001, IR_I64, 12}, {UINT64_MAX, IR_I64, 10}, {UINT64_MAX, IR_U64, 12},
        {0x3f800000, IR_F32, 11},  {0x7f800000, IR_F32, 12}, {0x7fc00000, IR_F32, 10},
        {0xff800000, IR_F32, 10},
    };
    int got;
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        CHECK_OK(gather_one(arena, cases[i].type, cases[i].bits, 2, &got));
        CHECK_EQUAL(got, cases[i].expected);
    }
    CHECK_ERROR(gather_one(arena, IR_I32, 0, 0, &got), BR_ERROR_SHAPE, "'x', which is empty");
}

TEST_WITH_ARENA(private_arrays_start_at_zero_and_tables_hold_their_data) {
    fixture *f = map(arena, "int", "int");
    ir_builder *b = &f->b;
    static const uint64_t data[] = {5, 6, 7};
    ir_inst *table = br_ir_array(b, "table", (ir_array){IR_TABLE, IR_I32, 3, data});
    ir_inst *cells = br_ir_array(b, "cells", (ir_array){IR_PRIVATE, IR_I32, 3, NULL});
    br_ir_array_set(b, cells, input(f, 0), br_ir_array_get(b, table, input(f, 0)));
    give(f, 0, br_ir_array_get(b, cells, br_ir_int(b, IR_I32, 2)));
    int got[3];
    run(f, (int[]){2, 0, 2}, got, 3);
    CHECK(got[0] == 7 && got[1] == 0 && got[2] == 7);

    br_shape one = {{1, 1, 1, 1}};
    CHECK_ERROR(call(f, (br_plain_argument){(int[]){3}, one}, got, one), BR_ERROR_INTERNAL,
                "index 3, outside array 'table'");
}

TEST_WITH_ARENA(reductions_keep_the_order_at_every_length) {
    /* (a, b) stands for t -> a*t + b, and composing these does not commute. */
    fixture *f = reduction(arena, "uint2");
    ir_inst *scale = read_field(f, IR_PARAM, TARGET, 0), *add = read_field(f, IR_PARAM, TARGET, 1);
    give(f, 0, br_ir_binary(&f->b, IR_MUL, scale, input(f, 0)));
    add = br_ir_binary(&f->b, IR_MUL, add, input(f, 0));
    give(f, 1, br_ir_binary(&f->b, IR_ADD, add, input(f, 1)));

    uint32_t maps[70][2], expected[2] = {1, 0}, got[2];
    for (uint32_t i = 0; i < 70; i++) {
        maps[i][0] = 2 * i + 3, maps[i][1] = i * i + 1;
        expected[0] *= maps[i][0];
        expected[1] = expected[1] * maps[i][0] + maps[i][1];
        run(f, maps, got, i + 1);
        CHECK(got[0] == expected[0] && got[1] == expected[1]);
    }
}

TEST_WITH_ARENA(reductions_are_pairwise) {
    fixture *f = reduction(arena, "float");
    give(f, 0, br_ir_binary(&f->b, IR_ADD, read_field(f, IR_PARAM, TARGET, 0), input(f, 0)));
    float got;
    run(f, (float[]){0x1p24f, 0, 1, 1}, &got, 4); /* one at a time, both ones would be lost */
    CHECK_EQUAL(got, 0x1p24f + 2);
}

static fixture *muladd(br_arena *arena) {
    fixture *f = map(arena, "float3", "float");
    give(f, 0, br_ir_ternary(&f->b, IR_MULADD, input(f, 0), input(f, 1), input(f, 2)));
    return f;
}

TEST_WITH_ARENA(muladd_is_fused_only_with_the_hardware) {
    fixture *f = muladd(arena);
    float operands[] = {1 + 0x1p-13f, 1 - 0x1p-13f, -1}, got;
    run(f, operands, &got, 1);
    CHECK_EQUAL(got, -0x1p-26f);
    f->has_fma = false;
    run(f, operands, &got, 1);
    CHECK_EQUAL(got, 0);
}

TEST_WITH_ARENA(the_hosts_floating_point_modes_neither_count_nor_change) {
    fixture *f = muladd(arena);
    float operands[] = {1, 1, 0x1p-30f, 0x1p-140f, 0.5f, 0}, got[2];
    fenv_t saved;
    fegetenv(&saved);
    fesetround(FE_UPWARD);
#ifdef __SSE__
    enum { FLUSH_BOTH_WAYS = 0x8040 };
    _mm_setcsr(_mm_getcsr() | FLUSH_BOTH_WAYS);
#endif
    run(f, operands, got, 2);
    CHECK_EQUAL(fegetround(), FE_UPWARD);
    fesetenv(&saved);
    CHECK_EQUAL(got[0], 1);
    CHECK_EQUAL(got[1], 0x1p-141f);
}

TEST_WITH_ARENA(a_zero_divisor_gives_one_warning_for_its_line) {
    fixture *f = map(arena, "int", "int");
    f->b.location = (ir_location){"ratio.br", 4};
    give(f, 0, br_ir_binary(&f->b, IR_DIV, br_ir_int(&f->b, IR_I32, 12), input(f, 0)));
    br_shape shape = {{3, 2, 1, 1}};
    br_plain_argument divisors = {(int[]){1, 2, 3, 4, 0, 0}, shape};
    int got[6];

    test_begin_capture(STDERR_FILENO);
    CHECK_OK(call(f, divisors, got, shape));
    CHECK_OK(call(f, divisors, got, shape));
    const char *text = test_end_capture();
    br_arena_release(&f->warned.arena);

    CHECK(strcmp(text, "ratio.br:4: warning: integer division by zero gives 0, in kernel 'k' at "
                       "element [1][1] (called at host.br:30)\n") == 0);
    CHECK(memcmp(got, (int[]){12, 6, 4, 3, 0, 0}, sizeof got) == 0);
}
