/* streams.c: positions, gathers, structs, discard and reductions, with the kernels of streams.br.
 */
#include "harness.h"

#include <math.h>

static br_module *kernels(void) {
    static br_module *module;
    return module ? module : (module = load_file(HERE "/streams.br"));
}

TEST(positions_list_the_fastest_axis_first) {
    enum { COUNT = 2 * 3 * 4 * 5 };
    br_stream *s = STREAM("float", NULL, 2, 3, 4, 5), *at = STREAM("int4", NULL, 2, 3, 4, 5);
    br_stream *number = STREAM("long", NULL, 2, 3, 4, 5),
              *real = STREAM("float4", NULL, 2, 3, 4, 5);
    CALL(kernels(), "positions", br_arg_stream(s), br_arg_stream(at), br_arg_stream(number),
         br_arg_stream(real));
    int ats[COUNT][4];
    long numbers[COUNT];
    float reals[COUNT][4];
    download(at, ats);
    download(number, numbers);
    download(real, reals);
    for (int i = 0; i < COUNT; i++) {
        int expected[4] = {i % 5, i / 5 % 4, i / 20 % 3, i / 60};
        CHECK_EQUAL(numbers[i], i);
        for (int axis = 0; axis < 4; axis++)
            CHECK(ats[i][axis] == expected[axis] && reals[i][axis] == 2.0F * expected[axis]);
    }
}

static double clamped(double index, int extent) {
    return isnan(index) ? 0 : fmin(fmax(index, 0), extent - 1);
}

TEST(gathers_round_and_clamp_each_axis) {
    enum { COUNT = 10 };
    const float where[COUNT] = {0, 0.74F, 0.75F, 1.9999F, 2.5F, -0.3F, -7, 1e9F, NAN, 3};
    float ramp[24], a[COUNT][4], b[COUNT][4];
    for (int i = 0; i < 24; i++)
        ramp[i] = (float)i;
    br_stream *first = STREAM("float4", NULL, COUNT), *second = STREAM("float4", NULL, COUNT);
    CALL(kernels(), "gathers", br_arg_stream(STREAM("float", ramp, 5)),
         br_arg_stream(STREAM("float", ramp, 3, 4)),
         br_arg_stream(STREAM("float", ramp, 2, 2, 2, 3)),
         br_arg_stream(STREAM("float", where, COUNT)), br_arg_stream(first), br_arg_stream(second));
    download(first, a);
    download(second, b);
    for (int n = 0; n < COUNT; n++) {
        double rounded = floorf(where[n] + 0.25F);
        int i = isnan(where[n]) ? 0 : (int)where[n];
        CHECK_EQUAL(a[n][0], clamped(rounded, 5));
        CHECK_EQUAL(a[n][1], i > 0 ? 4 : 0);
        CHECK_EQUAL(a[n][2], clamped((unsigned)i, 5));
        CHECK_EQUAL(a[n][3], clamped(n, 5));
        CHECK_EQUAL(b[n][0], 4 + clamped(i, 4));
        CHECK_EQUAL(b[n][1], 4 * clamped(rounded, 3) + 2);
        CHECK_EQUAL(b[n][2], 12 + 6 + clamped(i, 3));
        CHECK_EQUAL(b[n][3], 12 + 3 * clamped(i, 2) + 1);
    }
}

typedef struct record {
    float a[3];
    unsigned char b;
    double c;
    short d[3];
    bool e;
} record;

TEST(structs_are_elements_constants_and_gathers) {
    static const record gain = {{2, 3, 4}, 0, 0, {10, 20, 30}, false};
    static const record in[3] = {{{1, 2, 3}, 200, 0.5, {1, 2, 3}, true},
                                 {{4, 5, 6}, 100, 1.5, {4, 5, -6}, false},
                                 {{7, 8, 9}, 50, 2.5, {7, 8, 9}, true}};
    br_stream_desc desc = {.type = "Record", .module = kernels(), .shape = {3}};
    br_stream *r = new_stream(desc, in), *sum = new_stream(desc, NULL);
    CALL(kernels(), "records", br_arg_data(&gain, sizeof gain), br_arg_stream(r), br_arg_stream(r),
         br_arg_stream(sum));
    record got[3];
    CHECK_EQUAL(br_stream_bytes(sum), sizeof got);
    download(sum, got);
    for (int i = 0; i < 3; i++) {
        const record *next = &in[i < 2 ? i + 1 : 2];
        for (int j = 0; j < 3; j++) {
            CHECK_EQUAL(got[i].a[j], next->a[j] + in[i].a[j] * gain.a[j]);
            CHECK_EQUAL(got[i].d[j], j == i ? -in[i].d[2] : next->d[j]);
        }
        CHECK_EQUAL(got[i].b, (next->b + in[i].b) % 256);
        CHECK_EQUAL(got[i].c, in[i].c + gain.d[i]);
        CHECK_EQUAL(got[i].e, !in[i].e);
    }
}

TEST(outputs_start_at_zero_and_discard_keeps_them_all) {
    int x[5] = {1, 2, 3, 4, 6}, old[5] = {-1, -2, -3, -4, -5}, got[5];
    br_stream *a = STREAM("int", old, 5), *b = STREAM("int", old, 5);
    CALL(kernels(), "keep", br_arg_stream(STREAM("int", x, 5)), br_arg_stream(a), br_arg_stream(b));
    download(a, got);
    CHECK(memcmp(got, (int[]){-1, 100, -3, 100, 100}, sizeof got) == 0);
    download(b, got);
    CHECK(memcmp(got, (int[]){-1, 2, -3, 0, 6}, sizeof got) == 0);
}

TEST(the_accumulator_is_the_earlier_operand) {
    enum { COUNT = 300, MODULUS = 10007 };
    unsigned m[COUNT][4], p[4] = {1, 0, 0, 1}, got[4], unit = 1;
    for (unsigned i = 0; i < COUNT; i++) {
        memcpy(m[i], (unsigned[]){i % 7 + 1, 1, 1, 0}, sizeof m[i]);
        unsigned next[4];
        for (int j = 0; j < 4; j++)
            next[j] = (p[j & 2] * m[i][j & 1] + p[(j & 2) + 1] * m[i][2 + (j & 1)]) % MODULUS;
        memcpy(p, next, sizeof p);
    }
    CALL(kernels(), "product", br_arg_result(got, sizeof got), br_arg_int(MODULUS),
         br_arg_stream(STREAM("uint4", m, COUNT)), br_arg_stream(STREAM("uint", &unit, 1)));
    CHECK(memcmp(got, p, sizeof p) == 0);
}

TEST(min_skips_a_nan) {
    float values[] = {4, NAN, 0.5F}, low = 0;
    CALL(kernels(), "least", br_arg_stream(STREAM("float", values, 3)),
         br_arg_result(&low, sizeof low));
    CHECK_EQUAL(low, 0.5);
}

/* NVIDIA's assembler miscounts this loop if it is left to unroll it. */
TEST(a_loop_counts_down_to_a_negated_bound) {
    int radii[] = {0, 1, 2, 3, 4}, got[5];
    br_stream *digits = STREAM("int", NULL, 5);
    CALL(kernels(), "digits_backwards", br_arg_stream(STREAM("int", radii, 5)),
         br_arg_stream(digits));
    download(digits, got);
    CHECK(memcmp(got, (int[]){5, 654, 76543, 8765432, 987654321}, sizeof got) == 0);
}
