/* decisions.c: where "auto" runs work, in cases that can be worked out by hand. With the figures of
 * support.h, a step over 1000 floats takes the CPU 8 ms. */
#include "brook/array.h"
#include "scratch.h"
#include "support.h"

#include <stdio.h>

#define OPEN(adjust) open_auto(adjust, (br_context_desc){0})

enum { MOST_STEPS = 40 };

/* 1000 floats cross it in 10 ms, which is 2 ms more than the CPU takes to copy them. */
static void slow_link(void) {
    gpu_figures.upload = gpu_figures.download = 4e5;
}

static int steps_on_the_cpu(br_stream *x) {
    int steps = 0;
    while (steps < MOST_STEPS && (step(x), !is_on_gpu()))
        steps++;
    return steps;
}

TEST(one_round_moves_if_it_saves_the_start_up) {
    OPEN(NULL);
    step(COUNTING(12400));
    CHECK(!has_started_gpu());
    OPEN(NULL);
    br_stream *x = COUNTING(12600);
    step(x);
    CHECK(is_on_gpu());
    CHECK_LINE(x, 1, 1);
}

/* The transfers take 12 ms and the start 100. An upload straight to the GPU would have saved 4, and
 * a step of a loop counts as 14. So the step after 12 is the first to pass: 4 + 12 * 8 + 14 > 112.
 */
TEST(a_loop_moves_once_staying_has_cost_as_much_and_then_stays) {
    OPEN(slow_link);
    br_stream *x = COUNTING(1000);
    CHECK_EQUAL(steps_on_the_cpu(x), 12);
    for (int i = 0; i < 50; i++) {
        step(x);
        CHECK(is_on_gpu());
    }
    CHECK_EQUAL(context->graph.stations[0].pool.used, 0);
    CHECK_LINE(x, 1, 63);
}

static void quicker_link(void) {
    gpu_figures.upload = gpu_figures.download = 6e5;
}

/* A flow crosses the link in every step, both ways at once: in 10 ms, or 6.7 on the quicker one. */
TEST(a_loop_that_would_flow_moves_only_if_the_link_beats_the_cpu) {
    open_auto(slow_link, (br_context_desc){.memory_limit = 2000});
    CHECK_EQUAL(steps_on_the_cpu(COUNTING(1000)), MOST_STEPS);
    open_auto(quicker_link, (br_context_desc){.memory_limit = 20000});
    br_stream *x = COUNTING(10000);
    int steps = steps_on_the_cpu(x);
    CHECK(steps < MOST_STEPS);
    CHECK_LINE(x, 1, steps + 1);
}

TEST(a_loop_that_swaps_streams_moves_at_the_same_step) {
    OPEN(slow_link);
    br_stream *x = COUNTING(1000), *y = zeros(1000);
    for (int i = 0; i < 13; i++) {
        CHECK(!has_started_gpu());
        CALL("affine", R(1), R(1), S(x), S(y));
        CHECK_OK(br_stream_sync(y));
        CHECK_OK(br_stream_swap(x, y));
    }
    CHECK(is_on_gpu());
    CHECK_LINE(x, 1, 13);
}

/* The reshape that this reads ends with it. */
static void sum_rows(br_array *flat) {
    br_scope_begin();
    float sums[2];
    br_array *rows = br_array_reshape(flat, 2, (int64_t[]){2, 500});
    CHECK_OK(br_array_download(br_array_sum(rows, 1), sums, sizeof sums));
    CHECK_ARRAY(sums, 124750, 374750);
    br_scope_end(NULL);
}

TEST(a_loop_over_reshapes_moves_their_array_once) {
    OPEN(slow_link);
    br_array *flat = br_array_upload(context, "float", 1, (int64_t[]){1000}, ramp(1000));
    for (int i = 0; i < MOST_STEPS; i++)
        sum_rows(flat);
    CHECK(is_on_gpu());
    CHECK_EQUAL(context->graph.stations[1].pool.used, context->graph.stations[0].pool.used);

    br_stream *x = br_array_stream(flat);
    br_array *rows = br_array_reshape(flat, 2, (int64_t[]){2, 500});
    br_stream *before = br_array_stream(rows);
    step(x);
    CHECK_LINE(x, 1, 1);
    CHECK_LINE(before, 1, 0);
    br_array_release(rows);
    br_array_release(flat);
    CHECK_EQUAL(context->graph.stations[0].pool.used + context->graph.stations[1].pool.used, 0);
}

static void slower_link(void) {
    gpu_figures.upload = gpu_figures.download = 1e5;
}

TEST(data_that_is_used_once_never_pays_for_a_slow_link) {
    OPEN(slower_link);
    br_stream *x = zeros(1000);
    for (int i = 0; i < 100; i++) {
        CHECK_OK(br_stream_upload(x, ramp(1000), 4000));
        CALL("affine", R(1), R(i), S(x), S(x));
        CHECK_LINE(x, 1, i);
    }
    CHECK(!has_started_gpu());
}

static void slow_arithmetic(void) {
    cpu_figures.bandwidth = 1e18;
    cpu_figures.peak[IR_SINGLE] = 2e6;
}

/* 100 elements, and a microsecond for each trip. */
TEST(a_loops_work_follows_its_constants) {
    br_kernel *halve = kernel_from("kernel void halve(int trips, float x<>, out float y<>) {"
                                   "    y = x;"
                                   "    for (int i = 0; i < trips; i++) y = 0.5f * y + 1;"
                                   "}");
    OPEN(slow_arithmetic);
    br_stream *x = zeros(100);
    for (int trips = 100; trips <= 2000; trips *= 20) {
        CHECK_OK(br_call(halve, ARGS(br_arg_int(trips), S(x), S(x))));
        CHECK_LINE(x, 0, 2);
        CHECK_EQUAL(has_started_gpu(), trips == 2000);
    }
}

static void slow_launches(void) {
    gpu_figures.launch = 1e-3;
}

TEST(uploads_follow_the_work_on_data_of_their_size) {
    OPEN(slow_launches);
    step(COUNTING(10));
    step(COUNTING(20000));
    CHECK(is_on_gpu());
    const br_pool *host = &context->graph.stations[0].pool;
    int64_t used = host->used;
    br_stream *large = COUNTING(30000);
    CHECK_EQUAL(host->used, used);
    br_stream *small = COUNTING(10);
    CHECK(host->used > used);
    step(small);
    CHECK(!is_on_gpu());
    CHECK_LINE(large, 1, 0);
}

static void slow_compiles(void) {
    slow_link();
    gpu_figures.compile = 0.4; /* of which a fifth counts: ten more steps */
}

TEST(compiles_count_alike_with_a_cold_cache_and_a_warm_one) {
    path cache = scratch("kernels");
    for (int run = 0; run < 2; run++) {
        open_auto(slow_compiles, (br_context_desc){.cache_dir = cache.text});
        CHECK_EQUAL(steps_on_the_cpu(COUNTING(1000)), 22);
        CHECK_EQUAL(context->graph.stations[0].device.compiles, run == 0);
    }
}

/* By these figures a step would pay for the start, but a small job does not look at them. */
static void cache_figures(void) {
    br_calibration_supplier = NULL;
    br_calibration_store(&context->settings, "cpu", &cpu_figures);
    br_calibration_store(&context->settings, "cuda:0", &gpu_figures);
}

TEST(the_machines_own_figures_count_once_a_job_is_not_small) {
    br_kernel *spin = kernel_from("kernel void spin(int trips, float x<>, out float y<>) {"
                                  "    y = x;"
                                  "    for (int i = 0; i < trips; i++) {"
                                  "        if (y >= 0) break;"
                                  "        y = sin(y);"
                                  "    }"
                                  "}");
    path cache = scratch("figures");
    br_context_desc desc = {.cache_dir = cache.text, .threads = 1};
    open_auto(NULL, desc);
    open_auto(cache_figures, desc);
    br_stream *x = COUNTING(20000);
    step(x);
    CHECK(!has_started_gpu());
    /* The usual figures give this 0.2 s, which is too little for their start-up of 0.3. */
    CHECK_OK(br_call(spin, ARGS(br_arg_int(10000), S(x), S(x))));
    CHECK_LINE(x, 1, 1);
    CHECK(is_on_gpu());
}

TEST(a_sort_is_placed_too) {
    OPEN(NULL);
    br_stream *few = FLOATS(3, 1, 2), *many = affine(-1, 0, COUNTING(2000));
    CHECK_OK(br_stream_sort(few, NULL));
    CHECK_STREAM(few, 1, 2, 3);
    CHECK(!has_started_gpu());
    CHECK_OK(br_stream_sort(many, NULL));
    CHECK(is_on_gpu());
    CHECK_LINE(many, 1, -1999);
}

TEST(a_block_kernel_runs_on_the_gpu_however_small) {
    br_kernel *twice = kernel_from("__global__ void twice(float *x) { x[threadIdx.x] *= 2; }");
    OPEN(slow_launches);
    float memory[] = {1, 2, 3};
    br_stream *x = wrap_host(SHAPED("float", 3), memory);
    step(x);
    CHECK(!has_started_gpu());
    CHECK_OK(br_call_grid(context, twice, &(br_grid_desc){.threads = {3}}, ARGS(S(x))));
    CHECK(is_on_gpu());
    step(x);
    CHECK_ARRAY(memory, 5, 7, 9);
}

TEST(the_trace_has_the_start_and_the_move) {
    path file = scratch("trace.json");
    open_auto(slow_link, (br_context_desc){.trace = file.text});
    steps_on_the_cpu(COUNTING(1000));
    OPEN(NULL);
    FILE *trace = fopen(file.text, "r");
    char order[64] = "", line[4096];
    for (size_t length = 0;
         trace && length + 1 < sizeof order && fgets(line, sizeof line, trace);) {
        const char *category = strstr(line, "\"cat\":\"");
        if (category && category[7] != 'c')
            order[length++] = (char)(strstr(line, "\"device\":\"cpu\"") ? '.' : category[7]);
    }
    /* The upload and 12 launches on the CPU; then the start, the move, a transfer and a launch. */
    CHECK(trace && strcmp(order, ".............smtl") == 0);
    fclose(trace);
}
