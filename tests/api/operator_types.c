/* operator_types.c: the kernels that Brook builds, for each kind of type and stream. The devices
 * run such kernels as they run any other, so the reference is enough. */
#include "fixture.h"

#include <math.h>

/* Scans two elements just over 100 and one of -3, in C and in Brook. */
#define CHECK_SCAN(name, type, width, op, expression)                                              \
    do {                                                                                           \
        type in[3][width], out[3][width];                                                          \
        for (int i = 0; i < 3 * (width); i++) {                                                    \
            type b = in[i / (width)][i % (width)] = (type)(i < 2 * (width) ? 100 + i : -3);        \
            type a = i < (width) ? b : out[i / (width)-1][i % (width)];                            \
            out[i / (width)][i % (width)] = i < (width) ? b : (type)(expression);                  \
        }                                                                                          \
        br_stream *x = new_stream(SHAPED(name, 3), in);                                            \
        CHECK_OK(br_stream_scan(x, x, BUILTIN(op)));                                               \
        CHECK_BYTES(x, out, sizeof out);                                                           \
    } while (0)

#define BUILTINS_OF(name, type, width)                                                             \
    TEST(builtin_operators_of_##name) {                                                            \
        FRESH_CONTEXT();                                                                           \
        CHECK_SCAN(#name, type, width, ADD, a + b);                                                \
        CHECK_SCAN(#name, type, width, MUL, (a) * (b));                                            \
        CHECK_SCAN(#name, type, width, MIN, a < b ? a : b);                                        \
        CHECK_SCAN(#name, type, width, MAX, a > b ? a : b);                                        \
    }

BUILTINS_OF(char, int8_t, 1)
BUILTINS_OF(uchar4, uint8_t, 4)
BUILTINS_OF(short3, int16_t, 3)
BUILTINS_OF(ushort, uint16_t, 1)
BUILTINS_OF(int2, int32_t, 2)
BUILTINS_OF(uint, uint32_t, 1)
BUILTINS_OF(long, int64_t, 1)
BUILTINS_OF(ulong2, uint64_t, 2)
BUILTINS_OF(float3, float, 3)
BUILTINS_OF(double, double, 1)

TEST(min_skips_a_nan) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(4, NAN, 0.5f);
    CHECK_OK(br_stream_scan(x, x, BUILTIN(MIN)));
    CHECK_STREAM(x, 4, 4, 0.5f);
}

TEST(fixed_numbers_saturate_and_round) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(SHAPED("fixed", 3), (uint8_t[]){100, 100, 100});
    CHECK_OK(br_stream_scan(x, x, BUILTIN(ADD)));
    CHECK_HOLDS(x, uint8_t, 100, 200, 255);
    br_stream *fetched = new_stream(SHAPED("fixed", 3), NULL);
    CHECK_OK(br_stream_gather(fetched, INTS(1, 1, 1), x, BUILTIN(INC)));
    CHECK_HOLDS(fetched, uint8_t, 200, 255, 255);
    br_stream *y = new_stream(SHAPED("shortfixed", 3), (uint16_t[]){65535, 49151, 40000});
    CHECK_OK(br_stream_scan(y, y, BUILTIN(MUL)));
    CHECK_HOLDS(y, uint16_t, 65535, 49151, 30000);
}

static void check_only_second_lands(const char *type, const void *indices) {
    br_stream *index = new_stream(SHAPED(type, 2), indices);
    br_stream *added = zeros(3), *assigned = zeros(3), *fetched = zeros(2);
    CHECK_OK(br_stream_scatter(added, index, FLOATS(5, 6), BUILTIN(ADD)));
    CHECK_OK(br_stream_scatter(assigned, index, FLOATS(5, 6), BUILTIN(ASSIGN)));
    CHECK_STREAM(added, 0, 6, 0);
    CHECK_STREAM(assigned, 0, 6, 0);
    CHECK_OK(br_stream_gather(fetched, index, FLOATS(7, 8, 7), BUILTIN(INC)));
    CHECK_STREAM(fetched, 7, 8);
}

TEST(an_index_is_tested_before_it_is_narrowed) {
    FRESH_CONTEXT();
    check_only_second_lands("long", (int64_t[]){(INT64_C(1) << 32) + 1, 1});
    check_only_second_lands("ulong", (uint64_t[]){(UINT64_C(1) << 63) + 1, 1});
    check_only_second_lands("uint", (uint32_t[]){UINT32_MAX, 1});
    check_only_second_lands("char", (int8_t[]){-1, 1});
    check_only_second_lands("uchar", (uint8_t[]){255, 1});
    check_only_second_lands("double", (double[]){0x1p32 + 1, 0.5});
    check_only_second_lands("float", (float[]){NAN, 1.49f});
}

TEST(structs_are_assigned_and_updated_at_indices_of_two_axes) {
    FRESH_CONTEXT();
    const uint32_t in[][4] = {{1, 1, 0, 1}, {2, 0, 0, 2}, {3, 0, 0, 3}, {1, 2, 0, 1}};
    br_stream *index = new_stream(SHAPED("int2", 2, 2), (int[]){0, 1, 0, 0, 0, 1, 0, 1});
    br_stream *x = new_stream(SHAPED("Matrix", 2, 2), in);
    br_stream *y = new_stream(SHAPED("Matrix", 2, 1), NULL);
    CHECK_OK(br_stream_scatter(y, index, x, BUILTIN(ASSIGN)));
    CHECK_HOLDS(y, uint32_t, 2, 0, 0, 2, 1, 2, 0, 1);
    CHECK_OK(br_stream_gather(x, index, y, USING("product")));
    CHECK_HOLDS(x, uint32_t, 1, 2, 0, 1, 2, 0, 0, 2, 1, 4, 0, 1, 1, 8, 0, 1);
    CHECK_HOLDS(y, uint32_t, 4, 0, 0, 4, 1, 16, 0, 1);
    CHECK(br_stream_extent(x, 1) == 2 && br_stream_extent(y, 0) == 2);
}

TEST(increments_wrap_and_take_vectors) {
    FRESH_CONTEXT();
    br_stream *bytes = new_stream(SHAPED("char2", 1), (int8_t[]){126, -1});
    br_stream *y = new_stream(SHAPED("char2", 3), NULL);
    CHECK_OK(br_stream_gather(y, INTS(0, 0, 0), bytes, BUILTIN(INC)));
    CHECK_HOLDS(y, int8_t, 126, -1, 127, 0, -128, 1);
    br_stream *reals = new_stream(SHAPED("double2", 1), (double[]){0x1p53 - 1, 0.1});
    y = new_stream(SHAPED("double2", 2), NULL);
    CHECK_OK(br_stream_gather(y, INTS(0, 0), reals, BUILTIN(INC)));
    CHECK_HOLDS(reals, double, 0x1p53, 0.1 + 1 + 1);
}

TEST(every_operand_may_be_a_view) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 0, 1, 10, 20, 0, 0, 0), *index = span(x, 0, 3);
    CHECK_OK(br_stream_gather(span(x, 5, 8), index, span(x, 3, 5), BUILTIN(INC)));
    CHECK_STREAM(x, 1, 0, 1, 11, 22, 20, 10, 21);
    CHECK_OK(br_stream_scatter(span(x, 3, 5), index, span(x, 5, 8), BUILTIN(ADD)));
    CHECK_STREAM(x, 1, 0, 1, 21, 63, 20, 10, 21);
    CHECK_OK(br_stream_scan(span(x, 1, 4), index, BUILTIN(ADD)));
    CHECK_STREAM(x, 1, 1, 1, 2, 63, 20, 10, 21);
}

/* More operators than a context keeps kernels for. */
TEST(operators_outlive_their_modules) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(0, 1), *index = INTS(0), *one = FLOATS(1);
    for (int i = 0; i < 1500; i++) {
        br_module *own;
        br_op_desc op = {0};
        br_module_desc desc = {.source = "reduce void f(float v<>, reduce float r) { r += v; }"};
        CHECK_OK(br_module_load(&desc, &own));
        CHECK_OK(br_module_kernel(own, "f", &op.kernel));
        CHECK_OK(br_stream_scatter(x, index, one, &op));
        br_module_release(own);
    }
    CHECK_STREAM(x, 1500, 1);
}
