/* print.c: the text of br_stream_print. */
#include "fixture.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

enum { ROOM = 1 << 16 };

static void append(void *data, const char *text, size_t size) {
    CHECK(strlen(data) + size < ROOM);
    CHECK(stats().calls >= 0); /* the context is not locked */
    strncat(data, text, size);
}

static const char *printed(br_stream *stream) {
    char *text = host_memory(ROOM, 1);
    CHECK_OK(br_stream_print(stream, append, text));
    return text;
}

#define CHECK_PRINTS(stream, expected)                                                             \
    do {                                                                                           \
        const char *got_ = printed(stream);                                                        \
        if (strcmp(got_, expected) != 0)                                                           \
            FAIL("it prints:\n%s", got_);                                                          \
    } while (0)

TEST(a_newline_ends_each_innermost_row) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(2, 3);
    CHECK_PRINTS(x, "0.00 1.00 2.00 \n3.00 4.00 5.00 \n");
    CHECK_PRINTS(window(x, 0, 2, 2, 3), "2.00 \n5.00 \n");
    CHECK_PRINTS(counting(SHAPED("float", 2, 1, 2)), "0.00 1.00 \n2.00 3.00 \n");
    CHECK_PRINTS(zeros(0), "");
    CHECK_EQUAL(strlen(printed(zeros(5000))), 5 * 5000 + 1);
}

TEST(special_values_have_their_own_spellings) {
    FRESH_CONTEXT();
    CHECK_PRINTS(FLOATS(-1e-7f, -0.0f, -0.001f, INFINITY, -INFINITY, -NAN, -1234.567f),
                 "0.00 0.00 -0.00 inf inf NaN -1234.57 \n");
    const char *largest = printed(new_stream(SHAPED("double", 1), &(double){-DBL_MAX}));
    CHECK_EQUAL(strlen(largest), 1 + 309 + 5);
    CHECK_CONTAINS(largest, "858368.00 \n");
}

TEST(integers_print_all_their_digits) {
    FRESH_CONTEXT();
    CHECK_PRINTS(new_stream(SHAPED("char", 2), (int8_t[]){-3, 7}), "-3.00 7.00 \n");
    CHECK_PRINTS(new_stream(SHAPED("ulong", 1), &(uint64_t){UINT64_MAX}),
                 "18446744073709551615.00 \n");
}

TEST(vectors_and_structs_have_braces_and_fixed_numbers_are_fractions) {
    FRESH_CONTEXT();
    CHECK_PRINTS(new_stream(SHAPED("float2", 2), ramp(4)), "{0.00, 1.00}{2.00, 3.00}\n");
    CHECK_PRINTS(new_stream(SHAPED("fixed", 2), (uint8_t[]){255, 51}), "1.00 0.20 \n");
    br_stream_desc desc = {.type = "Outer", .shape = {1}};
    const char *source = "typedef struct { uchar n; fixed2 f; } Inner;\n"
                         "typedef struct { Inner in[2]; shortfixed s; uchar2 m; } Outer;";
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &desc.module));
    CHECK_PRINTS(new_stream(&desc, (uint8_t[]){9, 255, 51, 8, 0, 102, 255, 255, 255, 1}),
                 "{9.00, 1.00, 0.20, 8.00, 0.00, 0.40, 1.00, 255.00, 1.00}\n");
    br_module_release(desc.module);
}

TEST(the_hosts_rounding_mode_plays_no_part) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(0.121f);
    fesetround(FE_UPWARD);
    CHECK_PRINTS(x, "0.12 \n");
    CHECK(fegetround() == FE_UPWARD);
    fesetround(FE_TONEAREST);
}
