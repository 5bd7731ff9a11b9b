/* cuda_memory.c: streams in device memory that the caller allocated in the primary context, as
 * the CUDA runtime and the libraries built on it do. */
#include "fixture.h"

#include <dlfcn.h>

typedef unsigned long long device_pointer;
typedef struct CUctx_st *driver_context;

/* clang-format off */
#define DRIVER_FUNCTIONS(X) \
    X(cuDeviceGet, int *, int) \
    X(cuDevicePrimaryCtxRetain, driver_context *, int) \
    X(cuCtxSetCurrent, driver_context) \
    X(cuCtxGetCurrent, driver_context *) \
    X(cuMemAlloc_v2, device_pointer *, size_t) \
    X(cuMemFree_v2, device_pointer) \
    X(cuMemcpyHtoD_v2, device_pointer, const void *, size_t) \
    X(cuMemcpyDtoH_v2, void *, device_pointer, size_t)
/* clang-format on */

#define AS_MEMBER(name, ...)                                                                       \
    unsigned (*name)(__VA_ARGS__); /* NOLINT(bugprone-macro-parentheses)                           \
                                    */
static struct { DRIVER_FUNCTIONS(AS_MEMBER) } cu;

#ifdef HAVE_CUDA_H
#include <cuda.h>
#define AS_ASSERTION(name, ...)                                                                    \
    _Static_assert(__builtin_types_compatible_p(__typeof__(&(name)), __typeof__(cu.name)), #name);
DRIVER_FUNCTIONS(AS_ASSERTION)
#endif

static driver_context primary;

static void start(void) {
    FRESH_CONTEXT();
    if (primary)
        return;
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    CHECK(library);
#define AS_LOOKUP(name, ...) CHECK((*(void **)&cu.name = dlsym(library, #name)) != NULL);
    DRIVER_FUNCTIONS(AS_LOOKUP)
    int device;
    CHECK_EQUAL(cu.cuDeviceGet(&device, 0), 0);
    CHECK_EQUAL(cu.cuDevicePrimaryCtxRetain(&primary, device), 0);
    CHECK_EQUAL(cu.cuCtxSetCurrent(primary), 0);
}

static device_pointer device_ramp(int count) {
    device_pointer memory;
    CHECK_EQUAL(cu.cuMemAlloc_v2(&memory, count * sizeof(float)), 0);
    CHECK_EQUAL(cu.cuMemcpyHtoD_v2(memory, ramp(count), count * sizeof(float)), 0);
    return memory;
}

static const float *fetch(device_pointer memory, int count) {
    float *copy = host_memory(count, sizeof(float));
    CHECK_EQUAL(cu.cuMemcpyDtoH_v2(copy, memory, count * sizeof(float)), 0);
    return copy;
}

static br_status wrap(const br_stream_desc *desc, device_pointer memory, br_stream **stream) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    return br_stream_wrap(context, desc, BR_MEMORY_CUDA, (void *)(uintptr_t)memory, stream);
}

TEST(results_land_in_place_at_any_element_boundary) {
    enum { COUNT = 100001, ROOM = COUNT + 8 };
    start();
    for (int first = 0; first < 5; first++) {
        device_pointer memory = device_ramp(ROOM);
        br_stream *x;
        CHECK_OK(wrap(SHAPED("float", COUNT), memory + first * sizeof(float), &x));
        CALL("affine", R(-1), R(0), S(x), S(x));
        CHECK_OK(br_stream_release(x));
        const float *got = fetch(memory, ROOM);
        for (int i = 0; i < ROOM; i++)
            CHECK_EQUAL(got[i], i >= first && i < first + COUNT ? -i : i);
        CHECK_EQUAL(cu.cuMemFree_v2(memory), 0);
    }
}

TEST(wrapped_inputs_and_outputs_are_not_copied) {
    enum { COUNT = 1 << 20 };
    start();
    device_pointer in = device_ramp(COUNT), out = device_ramp(COUNT);
    br_stream *x, *y;
    CHECK_OK(wrap(SHAPED("float", COUNT), in, &x));
    CHECK_OK(wrap(SHAPED("float", COUNT), out, &y));
    CALL("affine", R(2), R(1), S(x), S(y));
    CHECK_OK(br_stream_release(y));
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(fetch(out, COUNT)[COUNT - 1], 2 * COUNT - 1);
    CHECK(stats().peak_bytes < COUNT);
    CHECK(cu.cuMemFree_v2(in) == 0 && cu.cuMemFree_v2(out) == 0);
}

TEST(the_memory_is_the_callers_again_after_a_sync) {
    start();
    device_pointer memory = device_ramp(9);
    br_stream *x;
    CHECK_OK(wrap(SHAPED("float", 3, 3), memory, &x));
    br_stream *earlier = affine(2, 0, x);
    CALL("add_transpose", S(x), S(x), S(x));
    CHECK_OK(br_stream_sync(x));
    CHECK_ARRAY(fetch(memory, 9), 0, 4, 8, 4, 8, 12, 8, 12, 16);
    CHECK_EQUAL(cu.cuMemcpyHtoD_v2(memory, ramp(10) + 1, 9 * sizeof(float)), 0);
    CHECK_EQUAL(sum(x), 45);
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(cu.cuMemFree_v2(memory), 0);
    CHECK_LINE(earlier, 2, 0);
}

TEST(a_stream_must_fit_its_allocation) {
    start();
    device_pointer memory = device_ramp(1000);
    br_stream *x;
    CHECK_ERROR(wrap(SHAPED("float", 1 << 24), memory, &x), BR_ERROR_ARGUMENT, "bytes");
    CHECK_EQUAL(cu.cuMemFree_v2(memory), 0);
    check_context_works();
    driver_context current;
    CHECK(cu.cuCtxGetCurrent(&current) == 0 && current == primary);
}
