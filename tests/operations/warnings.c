/* warnings.c: what the reference says about operators and scatters, and when it must be silent. */
#include "operators.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static void overhear(void) {
    FRESH_CONTEXT();
    test_begin_capture(STDERR_FILENO);
}

/* What was written to standard error since overhear(), which must be so many lines. */
static const char *heard(int lines) {
    const char *text = test_end_capture();
    for (const char *c = text; *c; c++)
        lines -= *c == '\n';
    if (lines != 0)
        FAIL("the warnings have another number of lines:\n%s", text);
    return text;
}

static void reduce(const char *kernel, br_stream *source) {
    br_stream *target = stream_of(br_stream_type(source), (shape){{1}}, NULL);
    CHECK_OK(CALL_AT("host.br", 7, kernel, S(source), S(target)));
}

TEST(an_operator_that_is_not_associative_gets_one_warning) {
    overhear();
    reduce("squares", FLOATS(1, 2, 3));
    reduce("squares", FLOATS(4, 5, 6));
    const char *text = heard(1);
    CHECK_CONTAINS(text, "kernels.br:");
    CHECK_CONTAINS(text, ": warning: 'squares' is not associative, so devices may disagree: for "
                         "a = 1.0, b = 2.0 and c = 3.0, (a op b) op c is 14.0 but a op (b op c) is "
                         "122.0 (called at host.br:7)\n");
}

TEST(so_do_differences_averages_and_small_or_sparse_squares) {
    enum { COUNT = 3000 };
    float values[2][COUNT];
    for (int i = 0; i < COUNT; i++) {
        values[0][i] = (float)(scramble(i) % 1000) * 1e-5f;
        values[1][i] = scramble(i) % 10 ? 0 : 3;
    }
    for (int i = 0; i < 2; i++) {
        overhear();
        reduce("squares", stream_of("float", (shape){{COUNT}}, values[i]));
        CHECK_CONTAINS(heard(1), "'squares' is not associative");
    }
    overhear();
    br_stream *x = INTS(0, 0, 0, 0, 0, 1);
    CHECK_OK(br_stream_scan(x, x, USING("subtract")));
    reduce("average", stream_of("double", (shape){{3}}, (double[]){1, 2, 3}));
    reduce("average_fixed", stream_of("fixed", (shape){{3}}, (uint8_t[]){0, 100, 250}));
    const char *text = heard(3);
    CHECK_CONTAINS(text, "'subtract' is not associative");
    CHECK_CONTAINS(text, "'average' is not associative");
    CHECK_CONTAINS(text, "'average_fixed' is not associative");
}

TEST(two_elements_need_no_associativity) {
    overhear();
    br_stream *pairs = stream_of("int", (shape){{3, 2}}, (int[]){9, 1, 8, 2, 7, 3});
    br_stream *differences = stream_of("int", (shape){{3, 1}}, NULL);
    CALL("subtract", S(pairs), S(differences));
    heard(0);
    EXPECT_INTS(differences, 8, 6, 4);
}

/* Of any size, and apt to cancel each other. */
static float nasty(int64_t number) {
    static const float values[] = {1,     0.1f,   3,      1e8f,    1e8f + 8, 1e19f,    3e38f,
                                   1e-8f, 1e-23f, 1e-40f, 103.07f, 0,        INFINITY, NAN};
    uint32_t random = scramble(number);
    return values[random / 2 % BR_COUNTOF(values)] * (random % 2 ? -1.0f : 1.0f);
}

/* With three elements there is one trial, so no majority can hide a false alarm. */
TEST(rounding_cancellation_overflow_and_nan_are_no_cause) {
    static const char *const kernels[] = {"add_float", "multiply_float", "least", "norm",
                                          "log_sum"};
    overhear();
    for (int round = 0; round < 2000; round++) {
        float values[12];
        for (int i = 0; i < 12; i++)
            values[i] = nasty(12 * round + i);
        br_stream *x = stream_of("float", (shape){{3}}, values);
        for (size_t k = 0; k < BR_COUNTOF(kernels); k++)
            reduce(kernels[k], x);
        CALL("add_with_tip", R(values[3]), S(x), INTO(values[4]));
        reduce("first_best", stream_of("float2", (shape){{3}}, values));
        reduce("chain_floats", stream_of("float4", (shape){{3}}, values));
        br_stream *bytes = stream_of("fixed", (shape){{3}}, &(uint32_t){scramble(round)});
        reduce("add_fixed", bytes);
        reduce("multiply_fixed", bytes);
    }
    heard(0);
}

TEST(exact_operators_are_no_cause) {
    static const fold *const folds[] = {&add_uchar, &multiply, &compound, &best, &chain, &append};
    overhear();
    for (size_t i = 0; i < BR_COUNTOF(folds); i++)
        reduce(folds[i]->kernel,
               stream_of(folds[i]->type, (shape){{500}}, make_elements(folds[i], 500, 0)));
    int total;
    CALL("add_with_fee", br_arg_int(5), S(INTS(1, 2, 3, 4)), INTO(total));
    reduce("latest", INTS(1, 2, 3, 4));
    heard(0);
}

TEST(a_scatters_operator_must_also_commute) {
    overhear();
    CHECK_OK(br_stream_scatter(INTS(0), INTS(0, 0, 0), INTS(4, 5, 6), USING("compound")));
    CHECK_OK(br_stream_scatter(INTS(0), INTS(0, 0, 0), INTS(4, 5, 6), USING("latest")));
    CHECK_CONTAINS(heard(1), "'latest' does not commute, so a scatter's result may vary: for a = 4 "
                             "and b = 5, a op b is 5 but b op a is 4");
}

TEST(a_dropped_write_gets_one_warning_for_its_line) {
    overhear();
    CHECK_OK(CALL_AT("host.br", 3, "put", S(INTS(0, 1)), S(INTS(1, 2)), S(INTS(0, 0))));
    for (int line = 4; line <= 5; line++)
        CHECK_OK(
            CALL_AT("host.br", line, "put", S(INTS(0, 2, -1)), S(INTS(1, 2, 3)), S(INTS(0, 0))));
    const char *text = heard(1);
    CHECK_CONTAINS(text, "kernels.br:");
    CHECK_CONTAINS(text,
                   ": warning: a scatter out of range of 'target' is dropped, in kernel 'put' "
                   "at element [1] (called at host.br:4)\n");
}

TEST(a_dropped_scatter_operation_is_blamed_on_its_call) {
    static const br_builtin_op ops[] = {BR_OP_ADD, BR_OP_ASSIGN};
    for (size_t i = 0; i < BR_COUNTOF(ops); i++) {
        overhear();
        br_op_desc op = {.builtin = ops[i], .file = "host.br", .line = 8};
        CHECK_OK(br_stream_scatter(INTS(0, 0), INTS(1, 1, 0), INTS(1, 2, 3), &op));
        op.line = 9;
        CHECK_OK(br_stream_scatter(INTS(0, 0), INTS(1, 1, 2, 5), INTS(1, 2, 3, 4), &op));
        CHECK_CONTAINS(heard(1),
                       "host.br:9: warning: a scatter out of range is dropped, at element "
                       "[2] of the indices\n");
    }
}
