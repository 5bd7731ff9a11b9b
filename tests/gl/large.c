/* large.c: streams that are larger than a storage block, be it the driver's or a lowered one. */
#include "support.h"

typedef struct quad {
    uint32_t at[4];
} quad;

enum { PROBES = 1000 };

static int64_t count;

static bool is_lowered(void) {
    return context->settings.debug.block_bytes > 0;
}

static uint32_t scramble(int64_t i) {
    uint32_t x = (uint32_t)i * 2654435761U;
    return x ^ x >> 15;
}

/* Random elements that fill a little more than one real block, or `lowered_blocks` lowered ones. */
static quad *start(int lowered_blocks) {
    FRESH_CONTEXT();
    int64_t per_block = features()->bank_bytes / (int64_t)sizeof(quad);
    count = per_block * (is_lowered() ? lowered_blocks : 1) + per_block / 32 + 7;
    quad *data = host_memory(count, sizeof(quad));
    for (int64_t i = 0; i < 4 * count; i++)
        data[i / 4].at[i % 4] = scramble(i);
    return data;
}

static br_stream *quads(int64_t length, const quad *data) {
    return new_stream(SHAPED("uint4", length), data);
}

static void add_to(quad *total, const quad *x) {
    for (int c = 0; c < 4; c++)
        total->at[c] += x->at[c];
}

static void check_quads(br_stream *stream, const quad *expected, int64_t length) {
    CHECK_EQUAL(br_stream_count(stream), length);
    const quad *got = elements(stream);
    for (int64_t i = 0; i < length; i++)
        if (memcmp(&got[i], &expected[i], sizeof(quad)) != 0)
            FAIL("element %ld of %ld differs", (long)i, (long)length);
}

/* Different indices: those around the end of the first block, and others all over the stream. */
static int *probes(void) {
    int *at = host_memory(PROBES, sizeof(int));
    int64_t edge = features()->bank_bytes / (int64_t)sizeof(quad), pitch = count / PROBES;
    CHECK(pitch >= 3);
    for (int i = 0; i < PROBES; i++)
        at[i] = (int)(count - 1 - i * pitch);
    int nearest = (int)((count - 1 - edge) / pitch);
    at[nearest] = (int)edge;
    at[nearest + 1] = (int)edge - 1;
    return at;
}

TEST(a_map_slides_over_more_blocks_than_a_shader_has) {
    quad *data = start(70);
    br_stream *x = quads(count, data);
    CALL("mix", S(x), S(x), S(x));
    for (int64_t i = 0; i < count; i++) {
        quad old = data[i];
        for (int c = 0; c < 4; c++)
            data[i].at[c] = old.at[3 - c] * 3 + old.at[c] + (uint32_t)i;
    }
    check_quads(x, data, count);
}

TEST(windows_slide_at_the_pace_of_each_streams_elements) {
    const uint32_t *words = start(70)->at;
    int64_t length = count * 4 / 3;
    br_stream *y = new_stream(SHAPED("uchar", length), NULL);
    CALL("thin", S(new_stream(SHAPED("uint3", length), words)), S(y));
    uint8_t *expected = host_memory(length, 1);
    for (int64_t i = 0; i < length; i++)
        expected[i] = (uint8_t)(scramble(3 * i) + scramble(3 * i + 2));
    CHECK_BYTES(y, expected, (size_t)length);
}

TEST(a_gather_chooses_among_banks) {
    const quad *data = start(5);
    const int *at = probes();
    br_stream *y = quads(PROBES, NULL);
    CALL("look_up", S(new_stream(SHAPED("int", PROBES), at)), S(quads(count, data)), S(y));
    quad expected[PROBES];
    for (int i = 0; i < PROBES; i++)
        expected[i] = data[at[i]];
    check_quads(y, expected, PROBES);
}

TEST(a_reduction_reads_every_window) {
    const quad *data = start(70);
    quad got, expected = {0};
    CALL("add", S(quads(count, data)), INTO(got));
    for (int64_t i = 0; i < count; i++)
        add_to(&expected, &data[i]);
    CHECK(memcmp(&got, &expected, sizeof got) == 0);
}

TEST(a_scan_carries_from_window_to_window) {
    quad *data = start(70);
    br_stream *y = quads(count, NULL);
    CHECK_OK(br_stream_scan(y, quads(count, data), USING("add")));
    for (int64_t i = 1; i < count; i++)
        add_to(&data[i], &data[i - 1]);
    check_quads(y, data, count);
}

TEST(a_filter_pushes_into_banks) {
    quad *data = start(4);
    br_stream *kept = quads(count, NULL);
    CALL("keep_most", S(quads(count, data)), S(kept));
    int64_t length = 0;
    for (int64_t i = 0; i < count; i++)
        if (data[i].at[0] % 64 != 0)
            data[length++] = data[i];
    CHECK(length * (int64_t)sizeof(quad) > features()->bank_bytes);
    CHECK_OK(br_stream_sync(kept));
    check_quads(kept, data, length);
}

TEST(scatters_write_and_fold_into_banks) {
    quad *data = start(5);
    const int *at = probes();
    quad values[PROBES];
    memcpy(values, data, sizeof values);
    br_stream *target = quads(count, data), *indices = new_stream(SHAPED("int", PROBES), at);
    CALL("place", S(indices), S(quads(PROBES, values)), S(target));
    CHECK_OK(br_stream_scatter(target, indices, quads(PROBES, data + PROBES), BUILTIN(ADD)));
    for (int i = 0; i < PROBES; i++)
        add_to(&values[i], &data[PROBES + i]);
    for (int i = 0; i < PROBES; i++)
        data[at[i]] = values[i];
    check_quads(target, data, count);
}

TEST(a_sort_moves_values_between_banks) {
    const quad *data = start(3);
    uint8_t *keys = host_memory(count, 1);
    int64_t next[257] = {0};
    for (int64_t i = 0; i < count; i++)
        next[(keys[i] = (uint8_t)(data[i].at[1] >> 8)) + 1]++;
    for (int key = 1; key < 256; key++)
        next[key] += next[key - 1];
    quad *expected = host_memory(count, sizeof(quad));
    for (int64_t i = 0; i < count; i++)
        expected[next[keys[i]]++] = data[i];
    br_stream *values = quads(count, data);
    CHECK_OK(br_stream_sort(new_stream(SHAPED("uchar", count), keys),
                            &(br_sort_desc){.values = values}));
    check_quads(values, expected, count);
}

TEST(a_block_kernels_pointer_reaches_all_banks) {
    quad *data = start(5);
    br_stream *words = new_stream(SHAPED("uint", 4 * count), data);
    CHECK_OK(br_call_grid(context, kernel_named("swap_ends"), &(br_grid_desc){.threads = {4}},
                          ARGS(S(words), br_arg_int(4 * count))));
    for (int c = 0; c < 4; c++) {
        data[0].at[c] = scramble(4 * count - 1 - c);
        data[count - 1].at[3 - c] = scramble(c);
    }
    CHECK_BYTES(words, data, (size_t)count * sizeof(quad));
}
