/* planning.c: what the planner does with stencils of its own accord. */
#include "data.h"
#include "plan/admission.h"

#include <stdlib.h>

enum { HEIGHT = 1031, WIDTH = 2003, BYTES = HEIGHT * WIDTH };

static br_stream *new_board(const uint8_t *cells) {
    return new_stream(SHAPED("uchar", HEIGHT, WIDTH), cells);
}

static void live(br_stream *board, br_stream *next, int generations) {
    for (int i = 0; i < generations; i++) {
        CALL("life", I(HEIGHT), I(WIDTH), S(board), S(next));
        CHECK_OK(br_stream_swap(board, next));
    }
}

TEST(a_long_loop_takes_few_passes_and_no_third_stream) {
    enum { MOVES = 36, STEPS = 4 * MOVES };
    open_context((br_context_desc){.threads = 2});
    br_stream *board = new_board(glider_after(0, HEIGHT, WIDTH)), *next = new_board(NULL);
    const uint8_t *expected = glider_after(MOVES, HEIGHT, WIDTH);
    live(board, next, STEPS);
    CHECK_BYTES(board, expected, BYTES);
    CHECK(stats().launches <= STEPS / 2);
    CHECK(stats().peak_bytes < 2.1 * BYTES);

    /* The step before the last was not stored, and is still there to be read. */
    br_stream *again = new_board(elements(next));
    live(again, next, 1);
    CHECK_BYTES(again, expected, BYTES);
}

/* Alone, each step would take its neighbours apart again, which costs more than its sums. */
TEST(steps_on_vectors_share_a_pass_even_within_the_cache) {
    enum { SIDE = 192, STEPS = 2, MIDDLE = 4 * (SIDE / 2 * SIDE + SIDE / 2) };
    open_context((br_context_desc){.device = "cpu", .threads = 1});
    float *spike = host_memory(4 * SIDE * SIDE, sizeof *spike);
    spike[MIDDLE + 3] = 16;
    br_stream *u = new_stream(SHAPED("float4", SIDE, SIDE), spike);
    for (int step = 0; step < STEPS; step++)
        CALL("spread_vectors", S(u), S(u));
    CHECK(((const float *)elements(u))[MIDDLE + 3] == 4);
    CHECK_EQUAL(stats().launches, 1);
}

TEST(without_fusion_each_step_is_a_launch) {
    open_context((br_context_desc){.fuse = BR_OFF});
    br_stream *board = new_board(NULL);
    live(board, new_board(NULL), 4);
    CHECK_OK(br_stream_sync(board));
    CHECK_EQUAL(stats().launches, 4);
}

TEST(the_step_before_the_last_can_be_read_where_only_two_streams_fit) {
    enum { STEPS = 4 };
    open_context((br_context_desc){.debug = "size=large", .memory_limit = 5 * BYTES / 2});
    br_stream *board = new_board(glider_after(0, HEIGHT, WIDTH)), *next = new_board(NULL);
    live(board, next, STEPS + 1);
    CHECK_OK(br_stream_sync(board));
    CHECK_BYTES(next, glider_after(1, HEIGHT, WIDTH), BYTES);
}

TEST(a_flag_is_folded_until_it_changes) {
    open_context((br_context_desc){.debug = "size=large"});
    br_stream *u = new_stream(SHAPED("uint", 5), (uint32_t[]){0, 1, 2, 3, 4});
    for (int step = 0; step < 2; step++)
        CALL("shift_by_flag", I(5), I(1), S(u), S(u));
    CHECK_HOLDS(u, uint32_t, 2, 3, 4, 0, 1);
    CHECK_EQUAL(stats().launches, 1);
    for (int step = 2; step < 4; step++)
        CALL("shift_by_flag", I(5), I(step), S(u), S(u));
    CHECK_HOLDS(u, uint32_t, 4, 0, 1, 1, 3);
    int64_t compiles = stats().compiles;
    for (int step = 5; step < 7; step++)
        CALL("shift_by_flag", I(5), I(step), S(u), S(u));
    CHECK_HOLDS(u, uint32_t, 1, 1, 3, 4, 4);
    CHECK_EQUAL(stats().compiles, compiles);
}

/* In one pass, each step would have its own. */
TEST(large_local_arrays_keep_steps_apart) {
    open_context((br_context_desc){.debug = "size=large"});
    br_stream *u = new_stream(SHAPED("uint", 5), (uint32_t[]){7, 7, 8, 7, 9});
    CALL("large_local_array", S(u), S(u));
    CALL("large_local_array", S(u), S(u));
    CHECK_HOLDS(u, uint32_t, 0, 1, 1, 0, 1);
    CHECK_EQUAL(stats().launches, 2);
}

/* A loop whose offsets are random would otherwise compile each of its passes. */
TEST(only_the_first_few_passes_are_compiled_before_they_come_back) {
    enum { CALLS = 8, PASSES = 100 };
    static br_graph graph = {.here = graph.stations};
    static br_wiring wiring = {.kind = BR_GROUP_STENCILS, .group.call_count = CALLS};
    static br_kernel kernel;
    static br_node call = {.kernel = &kernel, .shape = {{1 << 15, 1 << 15, 1, 1}}};
    static br_node *calls[CALLS];
    for (int i = 0; i < CALLS; i++)
        calls[i] = &call;
    wiring.nodes = calls;
    int admitted = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        kernel.id++;
        admitted += br_admit_group(&graph, &wiring);
    }
    CHECK(admitted > 0 && admitted < PASSES / 4);
    CHECK(br_admit_group(&graph, &wiring));
    free(graph.here->admission);
}

/* One by one, `v` is updated in place. Together, the steps would need two of each field. */
TEST(steps_that_do_not_fit_together_run_one_by_one) {
    enum { SIDE = 128, COUNT = SIDE * SIDE * SIDE, STEPS = 2 };
    const uint32_t *results[2];
    static uint32_t uncapped[COUNT];
    for (int is_capped = 0; is_capped < 2; is_capped++) {
        open_context(
            (br_context_desc){.debug = "size=large", .memory_limit = is_capped * 11 * COUNT});
        br_stream *u = new_stream(SHAPED("uint", SIDE, SIDE, SIDE), noise(COUNT));
        br_stream *v = new_stream(SHAPED("ushort", SIDE, SIDE, SIDE), noise(COUNT));
        for (int step = 0; step < STEPS; step++)
            CALL("leap", I(SIDE), S(u), S(v), S(u), S(v));
        results[is_capped] = elements(u);
        CHECK_EQUAL(stats().launches, is_capped ? STEPS : 1);
        if (!is_capped)
            memcpy(uncapped, results[0], sizeof uncapped);
    }
    CHECK(memcmp(results[1], uncapped, sizeof uncapped) == 0);
}
