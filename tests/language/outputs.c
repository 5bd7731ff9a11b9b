/* outputs.c: the kernels of outputs.br, which mean the same in both dialects. The names of the
 * tests begin with the topic of the BrookGPU and Brook+ languages that they cover. */
#include "harness.h"

#include <math.h>

#define IN_BOTH_DIALECTS(name)                                                                     \
    static void name##_in(br_module *m);                                                           \
    TEST(name) {                                                                                   \
        name##_in(kernels(false));                                                                 \
        name##_in(kernels(true));                                                                  \
    }                                                                                              \
    static void name##_in(br_module *m)

#define S br_arg_stream

static br_module *kernels(bool is_old) {
    static br_module *modules[2];
    if (!modules[is_old])
        modules[is_old] =
            load((br_module_desc){.path = HERE "/outputs.br", .std = is_old ? "brookgpu" : NULL});
    return modules[is_old];
}

static void check_holds(br_stream *stream, const void *expected, size_t size, int line) {
    unsigned char got[256];
    CHECK(size <= sizeof got);
    CHECK_OK(br_stream_sync(stream));
    CHECK_OK(br_stream_download(stream, got, (int64_t)size));
    if (memcmp(got, expected, size) != 0)
        FAIL("the stream differs from what line %d expects", line);
}

#define CHECK_HOLDS(stream, type, ...)                                                             \
    check_holds(stream, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}), __LINE__)

typedef struct item {
    int id;
    unsigned char marks[3][2];
    double weight;
} item;

static br_stream *struct_stream(br_module *m, const char *type, const void *data, int64_t count) {
    return new_stream((br_stream_desc){.type = type, .module = m, .shape = {count}}, data);
}

static void check_items(br_stream *stream, const item expected[4]) {
    item got[4];
    CHECK_OK(br_stream_download(stream, got, sizeof got));
    for (int i = 0; i < 4; i++) {
        CHECK_EQUAL(got[i].id, expected[i].id);
        CHECK(memcmp(got[i].marks, expected[i].marks, sizeof got[i].marks) == 0);
        CHECK_EQUAL(got[i].weight, expected[i].weight);
    }
}

IN_BOTH_DIALECTS(variable_output_is_ordered_by_element_and_then_by_push) {
    br_stream *numbers = STREAM("int", NULL, 1), *seen = STREAM("int", NULL, 4);
    br_stream *items = struct_stream(m, "Item", NULL, 1);
    CALL(m, "spread", S(STREAM("int", ((int[]){2, 1, 0, 3}), 4)), S(numbers), S(items), S(seen));
    CHECK_HOLDS(numbers, int, 0, 1, 0, 0, 1, 2);
    CHECK_HOLDS(seen, int, 2, 1, 0, 3);
    check_items(items, (item[]){{1, {[1] = {0, 1}}, 0},
                                {1, {[1] = {0, 1}}, 0.5},
                                {3, {[2] = {0, 3}}, 0},
                                {3, {[2] = {0, 3}}, 0.5}});
}

IN_BOTH_DIALECTS(scatter_outputs_round_indices_and_drop_what_is_outside) {
    const float where[4][2] = {{1.9999F, 0}, {0.5F, 1}, {3, 0}, {-0.5F, 1}};
    const float old[6] = {9, 9, 9, 9, 9, 9};
    br_stream *line = STREAM("float", old, 3), *plane = STREAM("float", old, 2, 3),
              *turned = STREAM("float", old, 3, 2);
    CALL(m, "place", S(STREAM("float2", where, 4)), S(line), S(plane), S(turned));
    CHECK_HOLDS(line, float, 2, 9, 1);
    CHECK_HOLDS(plane, float, 9, 1, 9, 2, 9, 9);
    CHECK_HOLDS(turned, float, 9, 2, 9, 9, 1, 9);
}

IN_BOTH_DIALECTS(scatter_outputs_keep_the_parts_that_are_not_written) {
    item old[4];
    for (int i = 0; i < 4; i++)
        old[i] = (item){-1, {{1, 1}, {1, 1}, {1, 1}}, 2};
    br_stream *items = struct_stream(m, "Item", old, 4);
    br_stream *colours = STREAM("float4", ((float[]){5, 6, 7, 8, 5, 6, 7, 8}), 2);
    CALL(m, "amend", S(STREAM("int", ((int[]){0, 1, 2, 3}), 4)), S(items), S(colours));
    check_items(items, (item[]){{7, {{1, 2}, {3, 4}, {5, 6}}, 0.25},
                                {-1, {{1, 1}, {1, 1}, {8, 9}}, 2},
                                {-1, {{1, 1}, {1, 44}, {1, 1}}, 2},
                                {-1, {{1, 1}, {1, 1}, {1, 44}}, 2}});
    CHECK_HOLDS(colours, float, 0, 6, 7, 10, 1, 6, 7, 11);
}

IN_BOTH_DIALECTS(indexof_a_resized_input_is_the_place_in_that_input) {
    br_stream *t = NULL, *r = STREAM("float4", NULL, 4);
    CHECK_OK(br_stream_iterator(context(), &(br_stream_desc){.type = "float", .shape = {4}},
                                &(float){1}, &(float){2}, sizeof(float), &t));
    CALL(m, "resized", S(STREAM("float", NULL, 2)), S(t), S(r));
    CHECK_HOLDS(r, float, 0, 0, 0, 1, 0, 0, 1, 1.25F, 1, 1, 2, 1.5F, 1, 1, 3, 1.75F);
}

typedef struct pixel {
    unsigned char colour[3];
    unsigned short depth;
    unsigned char tag;
} pixel;

IN_BOTH_DIALECTS(types_fixed_reads_as_a_fraction_of_its_largest_value) {
    const pixel k = {{0, 0, 255}, 65535, 3};
    br_stream *r = STREAM("float4", NULL, 2);
    CALL(m, "widen", S(STREAM("fixed", ((uint8_t[]){255, 51}), 2)),
         S(STREAM("shortfixed2", ((uint16_t[]){0, 65535, 13107, 1}), 2)), br_arg_data(&k, sizeof k),
         S(r));
    CHECK_HOLDS(r, float, 1, 0, 1, 5, 0.2F, 0.2F, 1 / 65535.0F, 5);
}

IN_BOTH_DIALECTS(types_fixed_sums_of_bytes_are_exact) {
    enum { SIDE = 256 };
    static uint8_t a[SIDE][SIDE], b[SIDE][SIDE], sums[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            a[i][j] = b[j][i] = (uint8_t)i;
    br_stream *sum = STREAM("fixed", NULL, SIDE, SIDE);
    CALL(m, "add", S(STREAM("fixed", a, SIDE, SIDE)), S(STREAM("fixed", b, SIDE, SIDE)), S(sum));
    download(sum, sums);
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            CHECK_EQUAL(sums[i][j], br_min(i + j, 255));
}

IN_BOTH_DIALECTS(types_fixed_stores_saturate_and_round) {
    enum { COUNT = 6 };
    const float x[COUNT] = {-1, 0.25F, 0.001F, INFINITY, NAN, 7};
    const int bytes[COUNT] = {0, 64, 0, 255, 0, 2}, words[COUNT] = {0, 16384, 66, 65535, 0, 4};
    pixel got[COUNT] = {[5] = {{1, 2, 3}, 4, 5}};
    br_stream *p = struct_stream(m, "Pixel", got, COUNT), *pushed = STREAM("fixed2", NULL, 1),
              *scattered = STREAM("shortfixed", NULL, COUNT);
    CALL(m, "narrow", S(STREAM("float", x, COUNT)), S(p), S(pushed), S(scattered));
    download(p, got);
    for (int i = 0; i < COUNT; i++)
        CHECK(got[i].colour[1] == bytes[i] && got[i].depth == words[i] &&
              got[i].tag == (i < 5 ? 9 : 5));
    CHECK_HOLDS(pushed, uint8_t, 0, 0, 64, 0, 0, 0, 255, 0, 0, 0);
    CHECK_HOLDS(scattered, uint16_t, 0, 16384, 66, 65535, 0, 0);
}

IN_BOTH_DIALECTS(reductions_take_either_order_and_fixed_types) {
    uint8_t top[2] = {255, 255};
    CALL(m, "brightest", br_arg_result(top, sizeof top),
         S(STREAM("fixed2", ((uint8_t[]){1, 200, 77, 3, 5, 9}), 3)));
    CHECK(top[0] == 77 && top[1] == 200);
}

IN_BOTH_DIALECTS(reductions_run_their_body_once_less_than_there_are_elements) {
    const float v[5] = {1, 2, 3, 4, 5};
    float total = 1000;
    CALL(m, "padded", S(STREAM("float", v, 5)), br_arg_real(100),
         br_arg_result(&total, sizeof total));
    CHECK_EQUAL(total, 415);
    CALL(m, "padded", S(STREAM("float", v, 1)), br_arg_real(100),
         br_arg_result(&total, sizeof total));
    CHECK_EQUAL(total, 1);
}

IN_BOTH_DIALECTS(the_2003_prototype_has_stream_and_reducekernel) {
    br_stream *doubled = STREAM("float", NULL, 3);
    float total, last;
    CALL(m, "twice", S(STREAM("float", ((float[]){1, 2, 4}), 3)), S(doubled));
    CALL(m, "sum", S(doubled), br_arg_result(&total, sizeof total));
    CALL(m, "last", S(doubled), br_arg_result(&last, sizeof last));
    CHECK(total == 14 && last == 8);
}

IN_BOTH_DIALECTS(groups_share_arrays_whose_indices_are_clamped) {
    static const int sources[8] = {3, 3, 2, 1, 7, 7, 6, 5};
    float v[8][4], got[8][4];
    for (int i = 0; i < 8 * 4; i++)
        v[i / 4][i % 4] = (float)i;
    br_stream *r = STREAM("float4", NULL, 8);
    CALL(m, "mirror", S(STREAM("float4", v, 8)), S(r));
    download(r, got);
    for (int i = 0; i < 8 * 4; i++)
        CHECK_EQUAL(got[i / 4][i % 4], i % 4 == 3 ? 0 : v[sources[i / 4]][i % 4]);
}
