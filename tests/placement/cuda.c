/* cuda.c: "auto" on a machine with an NVIDIA GPU, by its own figures. */
#include "scratch.h"
#include "support.h"

static void require_cuda(void) {
    open_context((br_context_desc){.device = "cuda"});
}

static void open_real_auto(const char *cache_dir) {
    open_context((br_context_desc){.device = "auto", .debug = "", .cache_dir = cache_dir});
}

static int steps_on_the_cpu(const char *cache_dir) {
    enum { COUNT = 1 << 24, MOST_STEPS = 100000 };
    open_real_auto(cache_dir);
    br_stream *x = zeros(COUNT);
    int steps = 0;
    while (steps < MOST_STEPS && (step(x), !is_on_gpu()))
        steps++;
    for (int i = 0; i < 100; i++) {
        step(x);
        CHECK(device_is("cuda:0"));
    }
    CHECK_LINE(x, 0, steps + 101);
    return steps;
}

TEST(a_small_job_stays_on_the_cpu) {
    require_cuda();
    open_real_auto(NULL);
    check_context_works();
    CHECK(!has_started_gpu());
}

TEST(a_long_loop_moves_at_the_same_step_in_the_first_run_and_the_next) {
    require_cuda();
    path cache = scratch("cache");
    int first = steps_on_the_cpu(cache.text);
    CHECK(first > 0);
    CHECK_EQUAL(steps_on_the_cpu(cache.text), first);
}

TEST(calls_on_wrapped_cuda_memory_run_on_the_gpu) {
    require_cuda();
    br_context *owner;
    CHECK_OK(br_context_create(&(br_context_desc){.device = "cuda"}, &owner));
    br_device *gpu = &owner->graph.here->device;
    float values[] = {1, 2, 3};
    void *memory;
    CHECK_OK(gpu->driver->allocate(gpu, sizeof values, &memory));
    CHECK_OK(gpu->driver->copy(gpu, BR_TO_DEVICE, memory, values, sizeof values));
    open_real_auto(NULL);
    br_stream *x, *made_on_cpu = affine(10, 0, FLOATS(1, 2, 3));
    CHECK_OK(br_stream_sync(made_on_cpu));
    CHECK_OK(br_stream_wrap(context, SHAPED("float", 3), BR_MEMORY_CUDA, memory, &x));
    CALL("add", S(x), S(made_on_cpu), S(x));
    CHECK_OK(br_stream_release(x));
    CHECK(device_is("cuda:0"));
    CHECK_OK(gpu->driver->copy(gpu, BR_TO_HOST, values, memory, sizeof values));
    CHECK_ARRAY(values, 11, 22, 33);
    gpu->driver->release(gpu, memory, sizeof values);
    br_context_destroy(owner);
}
