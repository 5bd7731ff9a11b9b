/* large.c: flows of streams that are pinned, with steps long enough for copies to overlap them. */
#include "fixture.h"

#include <stdlib.h>

enum { ROWS = 4099, COLUMNS = 8191, COUNT = ROWS * COLUMNS, BYTES = 4 * COUNT, RESULTS = 4 };

typedef struct outcome {
    float total;
    void *streams[RESULTS];
    int64_t sizes[RESULTS];
} outcome;

static float element(int64_t index) {
    return (float)((int)((uint32_t)index * 2654435761U >> 20) - 2000) / 3;
}

static outcome run(int64_t limit, bool wraps) {
    open_context((br_context_desc){.memory_limit = limit});
    const br_stream_desc *shape = SHAPED("float", ROWS, COLUMNS);
    float *data = host_memory(COUNT, sizeof *data);
    for (int i = 0; i < COUNT; i++)
        data[i] = element(i);
    br_stream *x = wraps ? wrap_host(shape, data) : new_stream(shape, data), *results[RESULTS];
    for (int i = 0; i < RESULTS; i++)
        results[i] = new_stream(shape, NULL);
    CALL("affine", R(2), R(0), S(x), S(results[0]));
    for (int i = 0; i < 3; i++) {
        CHECK_OK(br_stream_sync(results[0]));
        CALL("add", S(results[0]), S(results[0]), S(results[0]));
    }
    CHECK_OK(br_stream_scan(results[1], results[0], USING("sum")));
    CALL("positives", S(x), S(results[2]));
    CHECK_OK(br_stream_assign(results[3], x));
    for (int i = 0; i < 6; i++)
        CALL("cross_sum", S(results[3]), S(results[3]));
    outcome seen = {sum(results[3])};
    for (int i = 0; i < RESULTS; i++) {
        CHECK(seen.streams[i] = malloc((size_t)(seen.sizes[i] = br_stream_bytes(results[i]))));
        CHECK_OK(br_stream_download(results[i], seen.streams[i], seen.sizes[i]));
    }
    CHECK(!limit || stats().peak_bytes <= limit);
    return seen;
}

static void release(outcome *seen) {
    for (int i = 0; i < RESULTS; i++)
        free(seen->streams[i]);
}

TEST(an_eighth_of_the_memory_gives_the_same_bits) {
    outcome whole = run(0, false);
    for (int i = 0; i < COUNT; i++)
        CHECK_EQUAL(((float *)whole.streams[0])[i], 16 * element(i));
    for (int wraps = 0; wraps < 2; wraps++) {
        outcome capped = run(BYTES / 8, wraps);
        CHECK_EQUAL(capped.total, whole.total);
        for (int i = 0; i < RESULTS; i++)
            CHECK(capped.sizes[i] == whole.sizes[i] &&
                  memcmp(capped.streams[i], whole.streams[i], (size_t)whole.sizes[i]) == 0);
        release(&capped);
    }
    release(&whole);
}
