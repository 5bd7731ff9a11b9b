/* streams.c: large uploads and downloads among running kernels. */
#include "fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MB = 1 << 20, LARGE = 40 * MB + 13, HUGE = 300 * MB + 1, SLACK = 4096 };

static uint8_t byte_at(int64_t index) {
    return (uint8_t)((uint32_t)index * 2654435761U >> 24);
}

static const uint8_t *source(void) {
    static uint8_t *bytes;
    if (!bytes) {
        CHECK(bytes = malloc(HUGE + SLACK));
        for (int64_t i = 0; i < HUGE + SLACK; i++)
            bytes[i] = byte_at(i);
    }
    return bytes;
}

/* Into untouched memory, from memory that is overwritten at once. */
static void round_trip(br_context *on, int64_t size, int offset) {
    br_stream *stream;
    uint8_t *given = malloc((size_t)size), *got = calloc(1, (size_t)size + SLACK);
    CHECK(given && got);
    memcpy(given, source() + offset, (size_t)size);
    CHECK_OK(br_stream_create(on, SHAPED("uchar", size), &stream));
    CHECK_OK(br_stream_upload(stream, given, size));
    memset(given, 0, (size_t)size);
    CALL("add", br_arg_int(3), S(stream), S(stream));
    CHECK_OK(br_stream_download(stream, got + offset, size));
    for (int64_t i = 0; i < size; i++)
        if (got[offset + i] != (uint8_t)(byte_at(offset + i) + 3))
            FAIL("byte %ld of %ld is wrong", (long)i, (long)size);
    CHECK(!got[offset - 1] && !got[offset + size]);
    CHECK_OK(br_stream_release(stream));
    free(given);
    free(got);
}

/* One copy this large has the context pin its memory. */
static void start_staging(br_context_desc desc) {
    open_context(desc);
    round_trip(context, HUGE, 1);
}

TEST(odd_sizes_and_offsets) {
    static const int64_t sizes[] = {1, 2 * MB - 1, 2 * MB, 4 * MB + 1, 17 * MB + 63, LARGE};
    for (int threads = 0; threads <= 3; threads += 3) {
        start_staging((br_context_desc){.threads = threads});
        for (size_t i = 0; i < BR_COUNTOF(sizes); i++)
            round_trip(context, sizes[i], 1 + 13 * (int)i);
    }
}

/* With no streams to take turns, each is released at once and the pool hands its memory on. */
static void add_up_uploads(int streams) {
    enum { UPLOADS = 7 };
    br_stream *total = new_stream(SHAPED("uchar", LARGE), NULL), *parts[UPLOADS];
    br_grid_desc grid = {.blocks = {LARGE / 256 + 1}, .threads = {256}};
    for (int i = 0; i < UPLOADS; i++) {
        parts[i] =
            streams && i >= streams ? parts[i - streams] : new_stream(SHAPED("uchar", LARGE), NULL);
        CHECK_OK(br_stream_upload(parts[i], source() + i, LARGE));
        CHECK_OK(br_call_grid(context, kernel_named("add_slowly"), &grid,
                              ARGS(S(total), S(parts[i]), br_arg_int(LARGE), br_arg_int(4096))));
        if (!streams)
            CHECK_OK(br_stream_release(parts[i]));
    }
    const uint8_t *got = elements(total), *given = source();
    for (int64_t i = 0; i < LARGE; i++) {
        uint8_t expected = 0;
        for (int part = 0; part < UPLOADS; part++)
            expected += given[i + part];
        if (got[i] != expected)
            FAIL("byte %ld is wrong with %d streams", (long)i, streams);
    }
}

TEST(uploads_do_not_overtake_kernels_that_use_their_memory) {
    start_staging((br_context_desc){0});
    for (int streams = 0; streams < 3; streams++)
        add_up_uploads(streams);
}

TEST(wrapped_host_memory_goes_there_and_back) {
    start_staging((br_context_desc){0});
    uint8_t *memory = (uint8_t *)host_memory(LARGE + 1, 1) + 1;
    br_stream *wrapped = wrap_host(SHAPED("uchar", LARGE), memcpy(memory, source(), LARGE));
    CALL("add", br_arg_int(9), S(wrapped), S(wrapped));
    CHECK_OK(br_stream_sync(wrapped));
    for (int64_t i = 0; i < LARGE; i++)
        CHECK(memory[i] == (uint8_t)(byte_at(i) + 9));
}

static void *use_own_context(void *unused) {
    br_context *own;
    CHECK_OK(br_context_create(NULL, &own));
    round_trip(own, HUGE, 5);
    br_context_destroy(own);
    return unused;
}

static void give_up_the_gpu(void) {
    br_stream *stream = new_stream(SHAPED("uchar", LARGE), NULL);
    CHECK_ERROR(br_stream_upload(stream, source(), LARGE), BR_ERROR_UNAVAILABLE, "after a fork");
    br_context_destroy(context);
    _exit(0);
}

TEST(contexts_copy_side_by_side_and_a_child_can_end_one) {
    pthread_t other;
    start_staging((br_context_desc){0});
    CHECK(pthread_create(&other, NULL, use_own_context, NULL) == 0);
    round_trip(context, HUGE, 2);
    pthread_join(other, NULL);
    CHECK_EQUAL(wait_for_child(start_child(give_up_the_gpu)), 0);
    round_trip(context, LARGE, 3);
}
