/* fallbacks.c: work that cannot run where "auto" wanted it. */
#include "scratch.h"
#include "support.h"

#include <stdlib.h>

static br_driver stingy_driver;
static const br_driver *real_driver;
static int allocations_left, refusals;

static br_status allocate(br_device *device, int64_t size, void **memory) {
    if (allocations_left-- > 0)
        return real_driver->allocate(device, size, memory);
    refusals++;
    return BR_FAIL_MEMORY();
}

/* Runs `work` on a GPU whose memory ends at each of its allocations in turn. */
static void starve(void (*work)(void)) {
    for (int allowed = 0;; allowed++) {
        open_auto(start_for_free, (br_context_desc){0});
        step(zeros(100000));
        CHECK(is_on_gpu());
        br_station *gpu = context->graph.here;
        br_pool_trim(&gpu->pool, 0);
        real_driver = gpu->device.driver;
        stingy_driver = *real_driver;
        stingy_driver.allocate = allocate;
        gpu->device.driver = &stingy_driver;
        allocations_left = allowed;
        refusals = 0;
        work();
        if (refusals == 0) {
            CHECK(allowed > 0 && is_on_gpu());
            return;
        }
    }
}

static void map_and_sum(void) {
    br_stream *x = COUNTING(4000);
    CALL("affine", R(0), R(1), S(x), S(x));
    CHECK_EQUAL(sum(x), 4000);
    CHECK_LINE(x, 0, 1);
}

static void scatter_and_filter(void) {
    br_stream *x = FLOATS(-1, 2, -3, 4), *kept = zeros(4);
    CALL("place", S(INTS(2)), S(FLOATS(9)), S(x));
    CALL("positives", S(x), S(kept));
    CHECK_STREAM(kept, 2, 9, 4);
}

static void sort(void) {
    br_stream *keys = FLOATS(3, 1, 2), *values = INTS(30, 10, 20);
    CHECK_OK(br_stream_sort(keys, &(br_sort_desc){.values = values}));
    CHECK_STREAM(keys, 1, 2, 3);
    CHECK_HOLDS(values, int, 10, 20, 30);
}

static void block_kernel(void) {
    br_kernel *add = kernel_from(
        "__global__ void add(const float *x, float *y) { y[threadIdx.x] += x[threadIdx.x]; }");
    br_stream *x = FLOATS(1, 2), *y = FLOATS(10, 20);
    int64_t calls = stats().calls;
    CHECK_OK(br_call_grid(context, add, &(br_grid_desc){.threads = {2}}, ARGS(S(x), S(y))));
    CHECK_STREAM(y, 11, 22);
    CHECK_EQUAL(stats().calls, calls + 1);
}

static void work_groups(void) {
    br_kernel *copy =
        kernel_from("Attribute[GroupSize(2)] kernel void copy(out float y[], float x[]) {"
                    "    if (instance().x < 2) y[instance().x] = x[instance().x];"
                    "}");
    br_stream *x = FLOATS(1, 2), *y = FLOATS(10, 20, 30, 40);
    CHECK_OK(br_call(copy, ARGS(S(y), S(x))));
    CHECK_STREAM(y, 1, 2, 30, 40);
}

TEST(a_gpu_that_runs_out_of_memory_leaves_the_work_to_the_cpu) {
    starve(map_and_sum);
    starve(scatter_and_filter);
    starve(sort);
    starve(block_kernel);
    starve(work_groups);
}

TEST(the_memory_limit_holds_on_each_device) {
    open_auto(NULL, (br_context_desc){.memory_limit = 100000});
    br_stream *x = COUNTING(20000);
    step(x);
    CHECK(is_on_gpu());
    CHECK_LINE(x, 1, 1);
    CHECK_EQUAL(stats().peak_bytes, 80000);
    br_stream *too_large = zeros(30000);
    CALL("fill", R(1), S(too_large));
    CHECK_LINE(too_large, 0, 1);
    CHECK(stats().peak_bytes <= 100000);
}

TEST(what_cannot_flow_runs_on_the_cpu_past_the_limit) {
    enum { COUNT = 30000 };
    open_auto(start_for_free, (br_context_desc){.memory_limit = 100000});
    br_stream *x = affine(-1, COUNT, COUNTING(COUNT)), *y = zeros(2);
    CHECK_OK(br_stream_sync(x));
    CHECK(is_on_gpu());
    CHECK_OK(br_stream_gather(y, INTS(5, 20000), x, BUILTIN(FETCH)));
    CHECK_STREAM(y, COUNT - 5, COUNT - 20000);
    CHECK(!is_on_gpu());
    CHECK_OK(br_stream_sort(x, NULL));
    step(x);
    CHECK_LINE(x, 1, 2);
    CHECK(stats().peak_bytes <= 100000);
}

TEST(a_machine_without_a_c_compiler_runs_on_the_gpu) {
    path cache = scratch("cold");
    open_auto(NULL, (br_context_desc){.compiler = "/no/such/cc", .cache_dir = cache.text});
    check_context_works();
    CHECK(is_on_gpu());
    CHECK_EQUAL(sum(FLOATS(1, 2, 3)), 6);
}

static void work_after_fork(void) {
    br_stream *x = COUNTING(20000);
    step(x);
    CHECK(!is_on_gpu());
    CHECK_LINE(x, 1, 1);
}

TEST(the_child_of_a_fork_goes_on_with_the_cpu) {
    open_auto(NULL, (br_context_desc){0});
    step(COUNTING(20000));
    CHECK(is_on_gpu());
    CHECK_EQUAL(wait_for_child(start_child(work_after_fork)), 0);
}

static void work_without_gpu(void) {
    setenv("CUDA_VISIBLE_DEVICES", "", 1);
    open_context((br_context_desc){.debug = "gpu=cuda"});
    work_after_fork();
    block_kernel();
    CHECK(!has_started_gpu());
}

/* In a child, where a driver that the parent has started cannot be used either. */
TEST(a_gpu_that_fails_to_start_leaves_the_work_on_the_cpu) {
    open_auto(NULL, (br_context_desc){0});
    CHECK_EQUAL(wait_for_child(start_child(work_without_gpu)), 0);
}
