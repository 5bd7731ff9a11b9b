/* Other libraries' tensors in host memory, as streams. */
#include "tensors.h"

#include <sys/mman.h>

TEST(results_land_in_the_tensor_and_its_changes_count) {
    FRESH_CONTEXT();
    float *data = ramp(8);
    foreign *tensor = TENSOR(data, 2, 3);
    tensor->managed.dl_tensor.byte_offset = 2 * sizeof(float);
    br_stream *x = import(tensor, BR_OFF);
    CHECK(br_stream_rank(x) == 2 && br_stream_extent(x, 0) == 2);
    CALL("affine", R(2), R(0), S(x), S(x));
    CHECK_OK(br_stream_sync(x));
    CHECK_ARRAY(data, 0, 1, 4, 6, 8, 10, 12, 14);
    data[2] = -1;
    CHECK_STREAM(x, -1, 6, 8, 10, 12, 14);
    CHECK_EQUAL(tensor->deletions, 0);
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(tensor->deletions, 1);
}

TEST(pending_calls_and_views_outlive_the_tensor) {
    FRESH_CONTEXT();
    float *data = ramp(3);
    foreign *tensor = TENSOR(data, 3);
    br_stream *x = import(tensor, BR_OFF), *y = affine(2, 1, x), *tail = span(x, 1, 3);
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(tensor->deletions, 1);
    memset(data, 0xff, 3 * sizeof *data);
    CHECK_STREAM(y, 1, 3, 5);
    CHECK_STREAM(tail, 1, 2);
}

TEST(the_deleter_goes_with_swapped_memory_and_may_call_brook) {
    FRESH_CONTEXT();
    foreign *tensor = TENSOR(ramp(3), 3);
    tensor->released_by_deleter = zeros(1);
    br_stream *x = import(tensor, BR_OFF), *other = zeros(5);
    CHECK_OK(br_stream_swap(x, other));
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(tensor->deletions, 0);
    CHECK_OK(br_stream_release(other));
    CHECK_EQUAL(tensor->deletions, 1);
}

TEST(the_end_of_the_context_lands_results_and_deletes) {
    static float data[] = {1, 2};
    FRESH_CONTEXT();
    foreign *tensor = TENSOR(data, 2);
    br_stream *x = import(tensor, BR_OFF);
    CHECK(import(TENSOR(data, 2), BR_OFF) == x);
    CALL("affine", R(2), R(0), S(x), S(x));
    FRESH_CONTEXT();
    CHECK_EQUAL(tensor->deletions, 1);
    CHECK_ARRAY(data, 2, 4);
}

TEST(the_same_elements_are_one_stream_and_other_overlaps_are_copied) {
    FRESH_CONTEXT();
    float *data = ramp(4);
    foreign *first = TENSOR(data, 4), *second = TENSOR(data, 4);
    br_stream *x = import(first, BR_OFF), *refused;
    CHECK(import(second, BR_OFF) == x);
    CHECK_ERROR(try_import(TENSOR(data, 2, 2), BR_OFF, &refused), BR_ERROR_ARGUMENT, "overlaps");
    CHECK_STREAM(import(TENSOR(data + 1, 2), BR_DEFAULT), 1, 2);
    CHECK_OK(br_stream_release(x));
    CHECK(first->deletions == 0 && second->deletions == 1);
    CALL("affine", R(2), R(0), S(x), S(x));
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(first->deletions, 1);
    CHECK_ARRAY(data, 0, 2, 4, 6);
}

TEST(a_read_only_tensor_is_never_written) {
    FRESH_CONTEXT();
    float *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy(page, (float[]){3, 1, 2}, 3 * sizeof *page);
    CHECK(mprotect(page, 4096, PROT_READ) == 0);
    foreign *tensor = TENSOR(page, 3);
    tensor->managed.flags = DL_READ_ONLY;
    br_stream *x = import(tensor, BR_OFF), *y = zeros(3), *tail = span(x, 1, 3);
    const char *why = "stream 'given' cannot be written: it shares a read-only tensor";
    CHECK_ERROR(TRY_CALL("affine", R(2), R(0), S(y), S(x)), BR_ERROR_TYPE, why);
    CHECK_ERROR(TRY_CALL("sum", S(y), S(span(x, 0, 1))), BR_ERROR_TYPE, why);
    CHECK_ERROR(br_stream_upload(tail, ramp(2), 8), BR_ERROR_TYPE, why);
    CHECK_ERROR(br_stream_assign(x, y), BR_ERROR_TYPE, why);
    CHECK_ERROR(br_stream_sort(x, NULL), BR_ERROR_TYPE, why);
    CHECK_ERROR(br_stream_scan(x, y, BUILTIN(ADD)), BR_ERROR_TYPE, why);
    CHECK_ERROR(br_call_grid(context, kernel_named("clear_first"), &(br_grid_desc){0}, ARGS(S(x))),
                BR_ERROR_TYPE, why);
    CHECK_OK(br_stream_assign(y, x));
    CALL("affine", R(2), R(0), S(y), S(y));
    CHECK_OK(br_stream_sync(x));
    CHECK_STREAM(y, 6, 2, 4);
    CHECK_OK(br_stream_assign(y, x));
    CHECK_OK(br_stream_sort(y, NULL));
    CHECK_OK(br_stream_release(x));
    CHECK_STREAM(y, 1, 2, 3);
    munmap(page, 4096);
}

TEST(strided_tensors_are_copied) {
    FRESH_CONTEXT();
    float *data = ramp(24);
    foreign *turned = STRIDED(TENSOR(data, 3, 2), 1, 3);
    br_stream *x;
    CHECK_ERROR(try_import(turned, BR_OFF, &x), BR_ERROR_ARGUMENT, "not packed");
    CHECK(!x && turned->deletions == 0);
    x = import(turned, BR_DEFAULT);
    CHECK_EQUAL(turned->deletions, 1);
    CHECK_STREAM(x, 0, 3, 1, 4, 2, 5);
    CHECK_ERROR(TRY_CALL("affine", R(2), R(0), S(x), S(x)), BR_ERROR_TYPE, "would not reach");
    CHECK_STREAM(import(STRIDED(TENSOR(data + 5, 2, 2), -4, -1), BR_DEFAULT), 5, 4, 1, 0);
    CHECK_STREAM(import(STRIDED(TENSOR(data, 2, 2), 0, 1), BR_DEFAULT), 0, 1, 0, 1);
    CHECK_STREAM(import(STRIDED(TENSOR(data, 2, 1, 2, 2), 1, 99, 12, 4), BR_DEFAULT), 0, 4, 12, 16,
                 1, 5, 13, 17);
    CHECK_STREAM(import(STRIDED(TENSOR(data, 1, 3, 1), 0, 1, -7), BR_OFF), 0, 1, 2);
}

TEST(a_large_strided_tensor_is_gathered_beside_a_stream_that_wraps_it) {
    enum { W = 3, Z = 5, Y = 127, X = 139, COUNT = W * Z * Y * X };
    FRESH_CONTEXT();
    float *data = ramp(COUNT);
    import(TENSOR(data, COUNT), BR_OFF);
    foreign *tensor = STRIDED(TENSOR(data + W - 1, W, Z, Y, X), -1, W, W * Z, W * Z * Y);
    br_stream *x = import(tensor, BR_DEFAULT);
    CHECK(tensor->deletions == 1 && br_stream_rank(x) == 4 && br_stream_extent(x, 3) == X);
    memset(data, 0, COUNT * sizeof *data);
    const float *got = elements(x);
    for (int i = 0; i < COUNT; i++) {
        int w = i / X / Y / Z, z = i / X / Y % Z, y = i / X % Y;
        CHECK_EQUAL(got[i], W - 1 - w + W * (z + Z * (y + Y * (i % X))));
    }
}

TEST(a_copy_on_request_is_independent_and_writable) {
    FRESH_CONTEXT();
    float *data = ramp(2);
    br_stream *x = import(TENSOR(data, 2), BR_ON);
    data[0] = 7;
    CALL("affine", R(2), R(1), S(x), S(x));
    CHECK_OK(br_stream_sync(x));
    CHECK_STREAM(x, 1, 3);
    CHECK_ARRAY(data, 7, 1);
}

TEST(misaligned_memory_is_copied) {
    FRESH_CONTEXT();
    char *bytes = host_memory(9, 1);
    memcpy(bytes + 1, (float[]){1.5f, 2.5f}, 8);
    br_stream *x;
    CHECK_ERROR(try_import(TENSOR(bytes + 1, 2), BR_OFF, &x), BR_ERROR_ARGUMENT, "not aligned");
    CHECK_STREAM(import(TENSOR(bytes + 1, 2), BR_DEFAULT), 1.5f, 2.5f);
}

TEST(empty_tensors_and_those_without_axes) {
    FRESH_CONTEXT();
    foreign *empty = TENSOR(NULL, 3, 0), *scalar = new_tensor(ramp(2) + 1, 0, NULL);
    br_stream *x = import(empty, BR_OFF);
    CHECK(br_stream_rank(x) == 2 && br_stream_extent(x, 0) == 3 && br_stream_count(x) == 0);
    CHECK_EQUAL(empty->deletions, 1);
    scalar->managed.dl_tensor.shape = NULL;
    scalar->managed.deleter = NULL;
    CHECK_STREAM(import(scalar, BR_OFF), 1);
}

static void count_legacy(br_dl_legacy *tensor) {
    ++*(int *)tensor->manager_ctx;
}

TEST(a_legacy_tensor) {
    FRESH_CONTEXT();
    int deletions = 0;
    br_dl_legacy legacy = {TENSOR(ramp(2), 2)->managed.dl_tensor, &deletions, count_legacy};
    br_stream *x;
    CHECK_OK(br_stream_from_dlpack_legacy(context, (struct DLManagedTensor *)&legacy, NULL, &x));
    CALL("affine", R(2), R(1), S(x), S(x));
    CHECK_OK(br_stream_release(x));
    CHECK_ARRAY(legacy.dl_tensor.data, 1, 3);
    CHECK_EQUAL(deletions, 1);
}

#define REFUSED(change, status, why)                                                               \
    do {                                                                                           \
        foreign *t = STRIDED(TENSOR(ramp(6), 2, 3), 3, 1);                                         \
        br_stream *x;                                                                              \
        t->change;                                                                                 \
        CHECK_ERROR(try_import(t, BR_DEFAULT, &x), BR_ERROR_##status, why);                        \
        CHECK(!x && t->deletions == 0);                                                            \
    } while (0)

TEST(a_refused_tensor_stays_the_callers) {
    FRESH_CONTEXT();
    REFUSED(managed.version.major = 2, ARGUMENT, "DLPack 2.3");
    REFUSED(managed.dl_tensor.dtype.bits = 16, TYPE, "float16");
    REFUSED(managed.dl_tensor.dtype.code = DL_COMPLEX, TYPE, "complex32");
    REFUSED(managed.dl_tensor.dtype.code = 200, TYPE, "code 200");
    REFUSED(managed.dl_tensor.dtype.lanes = 4, TYPE, "4 lanes");
    REFUSED(managed.dl_tensor.device.device_type = 10, ARGUMENT, "device of type 10");
    REFUSED(managed.dl_tensor.device.device_type = DL_CUDA, ARGUMENT, "CUDA memory");
    REFUSED(managed.dl_tensor.ndim = 5, SHAPE, "5 axes");
    REFUSED(managed.dl_tensor.ndim = -1, SHAPE, "-1 axes");
    REFUSED(managed.dl_tensor.shape = NULL, ARGUMENT, "shape is NULL");
    REFUSED(managed.dl_tensor.data = NULL, ARGUMENT, "data is NULL");
    REFUSED(managed.dl_tensor.byte_offset = UINT64_MAX, LIMIT, "byte offset");
    REFUSED(shape[0] = -2, SHAPE, "negative extent -2");
    REFUSED(shape[0] = INT64_MAX, LIMIT, "2^50");
    REFUSED(strides[1] = INT64_MIN, LIMIT, "stride");
    br_stream *none;
    CHECK_ERROR(try_import(TENSOR(ramp(1), 1), 3, &none), BR_ERROR_ARGUMENT, "copy must be");
    CHECK_ERROR(br_stream_from_dlpack(context, NULL, NULL, &none), BR_ERROR_ARGUMENT, "NULL");
}
