/* indices.c: float indices, which a device may compute in integers, against the same text in C. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>

/* Each adds up elements of `g` for the position x. */
/* clang-format off */
#define CASES(X) \
    X(0, sum = AT(x + 1) + 2 * AT(x - 3) + 4 * AT(-x + 9) + 8 * AT(2 * x + 1) + AT(x * -1 + 5);) \
    X(1, sum = AT(x + 0.75f) + 2 * AT(x * 0.5f); \
         sum += 4 * AT(floorf(x + 0.25f) - 1) + 8 * AT(floorf(x - 0.25f));) \
    X(2, sum = AT(x + 8388608 + 8388608 - 8388608 - 8388608) + 2 * AT(x * 4194304 * 1024);) \
    X(3, for (i = -2; i <= 2; i++) sum += AT(x + i) + 2 * AT(x - i); \
         for (i = 0; i < x; i += 3) sum += AT(i);) \
    X(4, for (i = 3; i >= 0; i--) \
             for (j = 0; j < 3; j++) sum += AT(x + i + j) + 2 * AT(j - i) + AT(2 * j);) \
    X(5, for (i = 0; i < 3e9f; i += 4000000, j += 3000000) \
             sum += AT(x + i) + 2 * AT(x - i) + 4 * AT(i - j);) \
    X(6, for (i = 0; i < 2e7f; i += 4000000) \
             sum += AT(i - 8000000 - 4000000 + x) + 2 * AT(4000000 - i + 8000000);) \
    X(7, for (j = 0; j < 8; j++) { \
             if (j < 4) i += 4000000; else i -= 4000000; \
             sum += AT(i + x); }) \
    X(8, for (i = 0; i < 9; i += 1.5f) sum += AT(i); \
         for (j = 1; j < 20; j = j * 2) sum += AT(j + x);) \
    X(9, float still = x - 2, moving = x, half = x / 2; \
         for (i = 0; i < 3; i++, still += 0, moving += 1, half -= 0) \
             sum += AT(still + i) + 2 * AT(moving) + 4 * AT(half);)
/* clang-format on */

#define AS_SOURCE(number, ...) "case " #number ": {" #__VA_ARGS__ "} break;\n"
#define AS_CODE(number, ...)                                                                       \
    case number: {                                                                                 \
        __VA_ARGS__                                                                                \
    } break;

enum { CASE_COUNT = 10, WIDTH = 70 };

static float element(int64_t index) {
    return (float)(index % 251);
}

#define AT(index) element((int64_t)fminf(fmaxf(floorf((index) + 0.25F), 0), WIDTH - 1))

static float expected_sum(int number, float x) {
    float sum = 0, i = 0, j = 0;
    switch (number) {
        CASES(AS_CODE) /* NOLINT(cert-flp30-c,clang-analyzer-security.FloatLoopCounter) */
    default: break;
    }
    return sum;
}

TEST(float_indices_round_as_floats_do) {
    br_module *module = load_text(
        "#define AT(index) g[index]\n"
        "kernel float sum_of(int number, float x, float g[]) {\n"
        "    float sum, i, j; switch (number) {" CASES(
            AS_SOURCE) "} return sum; }\n"
                       "#define CASE(n) if (instance().y == n) r = sum_of(n, indexof(r).x, g);\n"
                       "kernel void sums(float g[], out float r<>) {\n"
                       "    CASE(0) CASE(1) CASE(2) CASE(3) CASE(4) CASE(5) CASE(6) CASE(7) "
                       "CASE(8) CASE(9) }");
    float g[WIDTH], got[CASE_COUNT][WIDTH];
    for (int x = 0; x < WIDTH; x++)
        g[x] = element(x);
    br_stream *r = STREAM("float", NULL, CASE_COUNT, WIDTH);
    CALL(module, "sums", br_arg_stream(STREAM("float", g, WIDTH)), br_arg_stream(r));
    download(r, got);
    for (int number = 0; number < CASE_COUNT; number++)
        for (int x = 0; x < WIDTH; x++)
            if (got[number][x] != expected_sum(number, (float)x))
                FAIL("case %d gives %g at %d, not %g", number, got[number][x], x,
                     expected_sum(number, (float)x));
}

TEST(a_float_counter_reaches_the_end_of_a_long_stream) {
    enum { STEP = 4000000, COUNT = 3 * STEP + 1 };
    br_module *module =
        load_text("kernel void sum(uchar g[], out int r<>) {\n"
                  "    for (float i = 0; i < 2e7; i += 4000000) r = r * 10 + g[i]; }");
    uint8_t *g = calloc(COUNT, 1);
    CHECK(g);
    for (size_t i = 0; i < 4; i++)
        g[i * STEP] = (uint8_t)(i + 1);
    br_stream *r = STREAM("int", NULL, 1);
    CALL(module, "sum", br_arg_stream(STREAM("uchar", g, COUNT)), br_arg_stream(r));
    free(g);
    int got;
    download(r, &got);
    CHECK_EQUAL(got, 12344);
}
