/* eviction.c: which streams leave a full device, and what is refused. */
#include "api/handles.h"
#include "brook/array.h"
#include "plan/spill/evict.h"
#include "plan/spill/host.h"
#include "plan/storage.h"
#include "support.h"

#include <stdlib.h>

enum { THIRD = CAP / 3 / sizeof(float) };

static int count_holdings(br_stream *stream, bool on_device) {
    int count = 0;
    for (const br_holding *h = stream->contents.value->holdings; h; h = h->next)
        count += (h->buffer != NULL) == on_device;
    return count;
}

#define IS_ON_DEVICE(stream) (count_holdings(stream, true) > 0)

TEST(idle_streams_make_room_and_come_back) {
    enum { STREAMS = 12 };
    OPEN_CAPPED();
    br_stream *all[STREAMS];
    for (int i = 0; i < STREAMS; i++)
        all[i] = COUNTING(THIRD);
    for (int i = 0; i < 3 * STREAMS; i++) {
        CALL("affine", R(1), R(i % STREAMS), S(all[i % STREAMS]), S(all[i % STREAMS]));
        CHECK_OK(br_stream_sync(all[i % STREAMS]));
    }
    for (int i = 0; i < STREAMS; i++)
        CHECK_LINE(all[i], 1, 3 * i);
    CHECK_CAP();
}

TEST(the_stream_that_was_used_longest_ago_leaves_and_a_copy_is_only_dropped) {
    enum { QUARTER = CAP / 4 / sizeof(float) + 100 };
    OPEN_CAPPED();
    SKIP_CASE_IF(context->graph.here->device.is_reference,
                 "the reference runs calls without the planner");
    br_stream *a = COUNTING(QUARTER), *b = COUNTING(QUARTER), *c = COUNTING(QUARTER);
    sum(a);
    br_stream *d = COUNTING(QUARTER);
    CHECK(IS_ON_DEVICE(a) && !IS_ON_DEVICE(b) && IS_ON_DEVICE(c) && IS_ON_DEVICE(d));
    const br_store *home = b->contents.value->holdings->store;
    sum(b);
    CHECK(IS_ON_DEVICE(b) && !IS_ON_DEVICE(c));
    sum(a), sum(d), sum(c);
    CHECK(!IS_ON_DEVICE(b) && count_holdings(b, false) == 1);
    CHECK(b->contents.value->holdings->store == home);
    CHECK_LINE(b, 1, 0);
}

TEST(aliases_leave_together) {
    for (int is_in_file = 0; is_in_file < 2; is_in_file++) {
        OPEN_CAPPED();
        if (is_in_file && !context->graph.here->device.shares_host_memory)
            open_cramped(CAP, 1);
        br_scope_begin();
        br_array *flat = br_array_upload(context, "float", 1, (int64_t[]){THIRD}, ramp(THIRD));
        br_stream *rows = br_array_stream(br_array_reshape(flat, 2, (int64_t[]){64, THIRD / 64}));
        for (int i = 0; i < 3; i++)
            COUNTING(THIRD);
        CHECK(!IS_ON_DEVICE(rows) && !IS_ON_DEVICE(br_array_stream(flat)));
        CALL("affine", R(2), R(0), S(rows), S(rows));
        CHECK_LINE(rows, 2, 0);
        CHECK_LINE(br_array_stream(flat), 1, 0);
        br_scope_end(NULL);
        CHECK_CAP();
    }
}

TEST(a_sort_gets_room_from_idle_streams) {
    OPEN_CAPPED();
    br_stream *keys = affine(-1, 0, COUNTING(THIRD / 2)), *idle[3];
    CHECK_OK(br_stream_sync(keys));
    for (int i = 0; i < 3; i++)
        idle[i] = COUNTING(THIRD);
    CHECK_OK(br_stream_sort(keys, NULL));
    CHECK_LINE(keys, 1, 1 - THIRD / 2.0);
    for (int i = 0; i < 3; i++)
        CHECK_LINE(idle[i], 1, 0);
    CHECK_CAP();
}

TEST(what_cannot_flow_tells_the_bytes_and_loses_nothing) {
    OPEN_CAPPED();
    br_stream *big = COUNTING(COUNT), *half = COUNTING(2 * THIRD), *y = zeros(2);
    CHECK_ERROR(br_stream_sort(big, NULL), BR_ERROR_MEMORY,
                "518216 bytes are needed at once, and 98304 are available under the memory limit");
    CHECK_ERROR(br_stream_sort(half, NULL), BR_ERROR_MEMORY, "131072 bytes are needed");
    CHECK_LINE(half, 1, 0);

    br_module *blocks;
    br_kernel *clear;
    const char *source = "__global__ void clear(float *x) { x[threadIdx.x] = 0; }";
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &blocks));
    CHECK_OK(br_module_kernel(blocks, "clear", &clear));
    CHECK_ERROR(br_call_grid(context, clear, &(br_grid_desc){0}, ARGS(S(big))), BR_ERROR_MEMORY,
                "259136 bytes are needed");
    br_module_release(blocks);

    CHECK_OK(br_stream_gather(y, INTS(5, 60000), big, BUILTIN(FETCH)));
    if (!context->graph.here->device.is_reference)
        CHECK_ERROR(br_stream_sync(y), BR_ERROR_MEMORY, "and 98304 are available");
    CHECK_LINE(big, 1, 0);
    CHECK_CAP();
}

/* The memory is never written, so the test takes none. */
TEST(the_hosts_room_is_not_given_out_twice) {
    open_context((br_context_desc){.device = "check"});
    br_graph *graph = &context->graph;
    int64_t room = br_room_on_host(graph);
    br_box most = {.shape = {{room / 3 * 2, 1, 1, 1}}};
    br_store *first, *second;
    br_begin_turn(graph);
    CHECK_OK(br_spill_store_create(graph, graph->here, &most, 1, &first));
    setenv("TMPDIR", "/no/such/folder", 1);
    CHECK_ERROR(br_spill_store_create(graph, graph->here, &most, 1, &second), BR_ERROR_MEMORY,
                "/no/such/folder");
    unsetenv("TMPDIR");
    br_store_drop(first);

    br_begin_turn(graph);
    context->settings.share.ranks = 8;
    CHECK(br_room_on_host(graph) < room / 4);
}
