/* planning.c: what the planner does with stencils of its own accord, on streams past the cache. */
#include "noise.h"

enum { HEIGHT = 1531, WIDTH = 2003, BYTES = HEIGHT * WIDTH * sizeof(uint32_t) };

/* Few threads have little cache between them, on any machine. */
static void open_with(br_context_desc desc) {
    desc.threads = 2;
    open_context(desc);
}

static void swap_steps(br_stream *u, br_stream *next, int steps) {
    for (int step = 0; step < steps; step++) {
        CALL("mix", I(step), S(u), S(next));
        CHECK_OK(br_stream_swap(u, next));
    }
}

TEST(a_long_loop_takes_few_passes_and_no_third_stream) {
    enum { STEPS = 136 };
    open_with((br_context_desc){0});
    uint32_t *expected = noise(HEIGHT * WIDTH);
    br_stream *u = new_stream(SHAPED("uint", HEIGHT, WIDTH), expected);
    br_stream *next = new_stream(SHAPED("uint", HEIGHT, WIDTH), NULL);
    swap_steps(u, next, STEPS);
    const uint32_t *last = elements(u);
    CHECK(stats().launches <= STEPS / 4);
    CHECK(stats().peak_bytes < 2.1 * BYTES);

    /* The step before the last was not stored, and is still there to be read. */
    mix_plainly(expected, HEIGHT, WIDTH, 0, STEPS - 1);
    CHECK_BYTES(next, expected, BYTES);
    mix_plainly(expected, HEIGHT, WIDTH, STEPS - 1, STEPS);
    CHECK(memcmp(last, expected, BYTES) == 0);
}

TEST(without_fusion_each_step_is_a_launch) {
    open_with((br_context_desc){.fuse = BR_OFF});
    br_stream *u = new_stream(SHAPED("uint", HEIGHT, WIDTH), NULL);
    swap_steps(u, new_stream(SHAPED("uint", HEIGHT, WIDTH), NULL), 4);
    CHECK_OK(br_stream_sync(u));
    CHECK_EQUAL(stats().launches, 4);
}

/* One by one, `v` is updated in place. Together, the steps would need two of each field. */
TEST(steps_that_do_not_fit_together_run_one_by_one) {
    enum { SIDE = 128, COUNT = SIDE * SIDE * SIDE, STEPS = 2 };
    const uint32_t *results[2];
    static uint32_t uncapped[COUNT];
    for (int is_capped = 0; is_capped < 2; is_capped++) {
        open_with((br_context_desc){.debug = "size=large", .memory_limit = is_capped * 11 * COUNT});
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
