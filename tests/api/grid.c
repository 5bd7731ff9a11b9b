/* grid.c: block kernels on streams, among the calls of stream kernels. */
#include "fixture.h"

#include <stdio.h>
#include <unistd.h>

static const char source[] =
    "__device__ int count = 5;\n"
    "__global__ void add(float *to, const float *from, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    if (i < n) to[i] += from[i];\n"
    "}\n"
    "__global__ void tick(void *out, float2 step) { *(float *)out = ++count * step.y; }\n"
    /* The quoted word is also a name in generated code. */
    "__global__ void say() { printf(\"\\\"words2\\\" %u\\n\", blockIdx.y); }\n";

static br_module *blocks;

static br_kernel *block_kernel(const char *name) {
    br_kernel *kernel;
    if (!blocks)
        CHECK_OK(br_module_load(&(br_module_desc){.source = source, .path = "blocks.br"}, &blocks));
    CHECK_OK(br_module_kernel(blocks, name, &kernel));
    return kernel;
}

static br_status add_on(br_grid_desc grid, br_arg to, br_arg from, int64_t n) {
    return br_call_grid(context, block_kernel("add"), &grid, (br_arg[]){to, from, br_arg_int(n)},
                        3);
}

static const br_grid_desc usual = {.blocks = {4}, .threads = {32}, .file = "main.br", .line = 7};

static void add(br_stream *to, br_stream *from) {
    CHECK_OK(add_on(usual, S(to), S(from), br_stream_count(to)));
}

TEST(runs_in_order_with_calls) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(SHAPED("float", 100), ramp(100));
    br_stream *y = affine(2, 1, x), *z = zeros(100);
    br_stream *earlier = affine(10, 0, y);
    add(y, x);
    add(z, y);
    add(z, z);
    CHECK_LINE(affine(1, 1, z), 6, 3);
    CHECK_LINE(y, 3, 1);
    CHECK_LINE(earlier, 20, 10);
    CHECK_LINE(x, 1, 0);
}

TEST(leaves_an_assigned_copy_alone) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2, 3), *copy = zeros(3);
    CHECK_OK(br_stream_assign(copy, x));
    add(x, copy);
    add(x, copy);
    CHECK_STREAM(x, 3, 6, 9);
    CHECK_STREAM(copy, 1, 2, 3);
    CHECK_EQUAL(stats().calls, 2);
    CHECK_EQUAL(stats().launches, 2);

    int64_t peak = stats().peak_bytes;
    add(copy, x);
    CHECK_EQUAL(stats().peak_bytes, peak);
    CHECK_OK(add_on((br_grid_desc){.threads = {2}}, S(copy), S(x), 3));
    CHECK_STREAM(copy, 7, 14, 12);
}

TEST(lands_in_wrapped_memory) {
    FRESH_CONTEXT();
    float *memory = ramp(3);
    br_stream *wrapped = wrap_host(SHAPED("float", 3), memory), *ones = FLOATS(1, 1, 1);
    add(wrapped, ones);
    br_stream *reader = affine(2, 0, wrapped);
    add(wrapped, ones);
    CHECK_OK(br_stream_sync(wrapped));
    CHECK_ARRAY(memory, 2, 3, 4);

    memory[0] = 50;
    br_stream *copy = zeros(3);
    CHECK_OK(br_stream_assign(copy, wrapped));
    add(copy, ones);
    add(wrapped, copy);
    CHECK_OK(br_stream_release(wrapped));
    CHECK_ARRAY(memory, 101, 7, 9);
    CHECK_STREAM(copy, 51, 4, 5);
    CHECK_STREAM(reader, 2, 4, 6);
}

static float tick(void) {
    br_stream *out = new_stream(SHAPED("int", 1), NULL);
    br_arg args[] = {S(out), br_arg_data((float[]){0, 2}, 2 * sizeof(float))};
    CHECK_OK(br_call_grid(context, block_kernel("tick"), &(br_grid_desc){0}, args, 2));
    return *(float *)elements(out);
}

TEST(keeps_variables_for_each_context_and_module) {
    FRESH_CONTEXT();
    CHECK_EQUAL(tick(), 12);
    CHECK_EQUAL(tick(), 14);
    br_module_release(blocks);
    blocks = NULL;
    CHECK_EQUAL(tick(), 12);
    FRESH_CONTEXT();
    CHECK_EQUAL(tick(), 12);
}

TEST(prints_at_a_sync) {
    FRESH_CONTEXT();
    test_begin_capture(STDOUT_FILENO);
    br_status status =
        br_call_grid(context, block_kernel("say"), &(br_grid_desc){.blocks = {1, 2}}, NULL, 0);
    br_status synced = br_context_sync(context);
    const char *text = test_end_capture();
    CHECK_OK(synced);
    if (device_is("gl")) {
        CHECK_ERROR(status, BR_ERROR_UNAVAILABLE, "OpenGL does not support printf");
        return;
    }
    CHECK_OK(status);
    CHECK_EQUAL(strlen(text), 22);
    CHECK_CONTAINS(text, "\"words2\" 0\n");
    CHECK_CONTAINS(text, "\"words2\" 1\n");
}

TEST(refuses_bad_launches) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2), *integers = new_stream(SHAPED("int", 2), NULL);
    CHECK_ERROR(add_on(usual, S(x), S(integers), 2), BR_ERROR_TYPE,
                "main.br:7: in the call of 'add': 'from' takes a stream of 'float'");
    CHECK_ERROR(add_on(usual, S(x), R(1), 2), BR_ERROR_TYPE, "is not a stream");
    CHECK_ERROR(add_on(usual, S(NULL), S(x), 2), BR_ERROR_ARGUMENT, "the stream for 'to' is NULL");
    CHECK_ERROR(add_on((br_grid_desc){.threads = {33, 32}}, S(x), S(x), 2), BR_ERROR_LIMIT,
                "1056 threads");
    CHECK_ERROR(add_on((br_grid_desc){.blocks = {1, 1, 65536}}, S(x), S(x), 2), BR_ERROR_LIMIT,
                "65536 blocks in z");
    CHECK_ERROR(add_on((br_grid_desc){.shared_bytes = 1 << 20}, S(x), S(x), 2), BR_ERROR_LIMIT,
                "shared memory");
    CHECK_ERROR(add_on((br_grid_desc){.shared_bytes = -1}, S(x), S(x), 2), BR_ERROR_LIMIT,
                "-1 bytes");
    CHECK_ERROR(add_on((br_grid_desc){.reserved = {1}}, S(x), S(x), 2), BR_ERROR_ARGUMENT,
                "reserved");
    CHECK_ERROR(br_call_grid(context, block_kernel("add"), &usual, NULL, 0), BR_ERROR_ARGUMENT,
                "takes 3 arguments");
    CHECK_ERROR(br_call_grid(context, kernel_named("affine"), &usual, NULL, 0), BR_ERROR_TYPE,
                "call it with br_call");
    CHECK_ERROR(br_call(block_kernel("say"), NULL, 0), BR_ERROR_TYPE, "br_call_grid");

    br_context *other;
    br_stream *foreign;
    CHECK_OK(br_context_create(&(br_context_desc){.device = "check"}, &other));
    CHECK_OK(br_stream_create(other, SHAPED("float", 2), &foreign));
    CHECK_ERROR(add_on(usual, S(x), S(foreign), 2), BR_ERROR_ARGUMENT, "a different context");
    br_context_destroy(other);
    CHECK_EQUAL(stats().calls, 0);
    CHECK_STREAM(x, 1, 2);
}

TEST(accepts_empty_streams_and_reports_overruns) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2), *empty = zeros(0);
    add(empty, empty);
    if (!device_is("check"))
        return;
    CHECK_ERROR(add_on(usual, S(x), S(x), 3), BR_ERROR_DEVICE, "blocks.br:4: error: ");
    CHECK_ERROR(add_on(usual, S(x), S(empty), 1), BR_ERROR_DEVICE, "blocks.br:4: error: ");
    check_context_works();
}
