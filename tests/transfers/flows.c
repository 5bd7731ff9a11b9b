/* flows.c: streams that flow through the `cuda` device's memory and queues, on a mock of the
 * driver. The kernels are the strict GPU's, and run when the default queue gets to them. */
#include "api/handles.h"
#include "device/cuda/api.h"
#include "device/cuda/gpu.h"
#include "fixture.h"
#include "mock_driver.h"

#include <stdlib.h>

/* The smallest streams that are pinned. */
enum { MIB = 1 << 20, COUNT = MIB / 2 + 77, BYTES = COUNT * sizeof(float), MOST_SLOTS = 64 };

static br_cuda_gpu gpu;
static br_driver driver;
static void *interpreter_state;

typedef struct queued_launch {
    br_device *device;
    void *code;
    br_launch work;
    br_binding buffers[MOST_SLOTS];
    uint64_t scalars[MOST_SLOTS];
} queued_launch;

typedef struct counted_code {
    void *code;
    size_t buffers, scalars;
} counted_code;

static br_status compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **code) {
    counted_code *made = *code = malloc(sizeof *made);
    CHECK(made && program->buffers.count <= MOST_SLOTS && program->scalars.count <= MOST_SLOTS);
    *made = (counted_code){NULL, program->buffers.count, program->scalars.count};
    return br_check_driver.compile(device, arena, program, &made->code);
}

static void unload(br_device *device, void *code) {
    br_cuda.wait(NULL);
    br_check_driver.unload(device, ((counted_code *)code)->code);
    free(code);
}

static void interpret(void *data) {
    queued_launch *queued = data;
    CHECK_OK(br_check_driver.launch(queued->device, queued->code, &queued->work));
    free(queued);
}

static br_status launch(br_device *device, void *compiled, const br_launch *work) {
    const counted_code *code = compiled;
    queued_launch *queued = malloc(sizeof *queued);
    CHECK(queued);
    *queued = (queued_launch){device, code->code, *work};
    queued->work.buffers =
        memcpy(queued->buffers, work->buffers, code->buffers * sizeof(br_binding));
    queued->work.scalars = memcpy(queued->scalars, work->scalars, code->scalars * sizeof(uint64_t));
    for (size_t i = 0; i < code->buffers; i++)
        br_note_use(&gpu.uploads, work->buffers[i].memory, work->buffers[i].size);
    mock_launch(interpret, queued);
    return BR_OK;
}

static void close_device(br_device *device) {
    br_staging_release(&gpu.staging);
    br_gpu_end_lanes(&gpu);
    br_uploads_release(&gpu.uploads);
    device->state = interpreter_state;
    br_check_driver.close(device);
    CHECK(!mock.allocations && !mock.registered && !mock.live_events && !mock.live_queues);
}

static void open_mock(int64_t limit, int64_t room, bool hurries) {
    open_context(
        (br_context_desc){.device = "check", .debug = "schedule=gpu", .memory_limit = limit});
    mock_start();
    mock.device_room = room;
    mock.side_queues_hurry = hurries;
    gpu = (br_cuda_gpu){.context = &mock, .staging = {.context = &mock, .most_threads = 1}};
    driver = br_cuda_driver;
    driver.compile = compile;
    driver.unload = unload;
    driver.launch = launch;
    driver.close = close_device;
    driver.resident_blocks = NULL;
    br_device *device = &context->graph.here->device;
    interpreter_state = device->state;
    device->state = &gpu;
    device->driver = &driver;
}

/* The second call writes over the store that it reads. */
static void map_twice(void) {
    br_stream *x = COUNTING(COUNT), *y = affine(2, 1, x);
    CHECK_OK(br_stream_sync(y));
    CALL("subtract", S(y), S(x), S(y));
    CHECK_LINE(y, 1, 1);
    CHECK_LINE(x, 1, 0);
}

TEST(copies_keep_their_order_whether_they_are_late_or_early) {
    for (int hurries = 0; hurries < 2; hurries++) {
        open_mock(MIB / 2, 100 * MIB, hurries);
        map_twice();
        CHECK(hurries || mock.kernels_beside_copies >= 2 * (BYTES / (MIB / 2)));
        CHECK(mock.pinnings == 2 && stats().peak_bytes <= MIB / 2);
    }
}

static int64_t awaited_bytes;

static br_status count_copy(br_device *device, br_direction direction, void *to, const void *from,
                            int64_t size) {
    awaited_bytes += size;
    return br_gpu_copy(device, direction, to, from, size);
}

/* Were the difference stored, it would be pinned too. */
TEST(a_fused_reduction_waits_for_no_copy_but_its_result) {
    open_mock(MIB / 2, 100 * MIB, false);
    br_stream *x = COUNTING(COUNT), *difference = zeros(COUNT);
    driver.copy = count_copy;
    CALL("subtract", S(x), S(x), S(difference));
    CHECK_EQUAL(sum(difference), 0);
    CHECK_EQUAL(awaited_bytes, sizeof(float));
    CHECK_EQUAL(mock.pinnings, 1);
}

TEST(gathers_and_filters_mix_pinned_and_other_memory) {
    for (int hurries = 0; hurries < 2; hurries++) {
        open_mock(MIB / 2, 100 * MIB, hurries);
        float *wrapped = host_memory(COUNT, sizeof(float));
        for (int i = 0; i < COUNT; i++)
            wrapped[i] = (float)(i % 1000 == 7 ? 0 : -COUNT);
        br_stream *y = zeros(COUNT), *kept = zeros(1);
        CALL("shift", br_arg_int(3), S(COUNTING(COUNT)), S(y));
        CALL("add", S(y), S(wrap_host(SHAPED("float", COUNT), wrapped)), S(y));
        CALL("positives", S(y), S(kept));
        CHECK_EQUAL(br_stream_count(kept), br_ceil_div(COUNT - 7, 1000));
        CHECK_LINE(kept, 1000, 10);
    }
}

TEST(a_device_that_is_too_small_needs_no_limit_and_no_pinning) {
    open_mock(0, MIB, false);
    mock.refuses_pinning = true;
    br_stream *idle = COUNTING(MIB / 5);
    map_twice();
    CHECK_LINE(idle, 1, 0);
    CHECK_ERROR(br_stream_sort(COUNTING(COUNT), NULL), BR_ERROR_MEMORY,
                "4194920 bytes are needed at once, and 1048576 are available");
}

TEST(idle_streams_leave_the_driver_room_for_code) {
    enum { STREAMS = 80, EACH = MIB / 64 / sizeof(float) };
    open_mock(0, MIB, false);
    br_stream *first = COUNTING(EACH);
    for (int i = 1; i < STREAMS; i++) {
        COUNTING(EACH);
        CHECK(br_gpu_free_bytes(&context->graph.here->device) >= MIB / 16);
    }
    CHECK(stats().peak_bytes > MIB - MIB / 8);
    CHECK_LINE(first, 1, 0);
}

TEST(a_copy_that_fails_leaves_none_under_way) {
    open_mock(MIB / 2, 100 * MIB, false);
    br_stream *x = COUNTING(COUNT), *y = affine(2, 1, x);
    mock.copies_left = 5;
    CHECK_ERROR(br_stream_sync(y), BR_ERROR_DEVICE, "a planted fault");
    CHECK_LINE(x, 1, 0);
    CHECK_OK(br_stream_release(x));
    open_context((br_context_desc){.device = "check"});
}
