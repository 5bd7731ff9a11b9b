/* DLPack and cuBLAS on the second GPU of a mock driver. */
#include "mock_gpu.h"
#include "products.h"
#include "tensors.h"

#include "api/handles.h"

#include <pthread.h>

static foreign *on_gpu(int ordinal, float first, float second) {
    float *memory = mock_gpu_allocate(ordinal, 2 * sizeof(float));
    memory[0] = first;
    memory[1] = second;
    foreign *tensor = TENSOR(memory, 2);
    tensor->managed.dl_tensor.device = (br_dl_device){DL_CUDA, ordinal};
    return tensor;
}

TEST(an_export_copies_nothing_and_keeps_the_gpu_open) {
    FRESH_CONTEXT();
    int others = mock_gpu.retained - 1;
    br_stream *x = FLOATS(1, 2);
    size_t copied = mock_gpu.copied_bytes;
    br_dl_versioned *tensor = export(x, (br_export_desc){0});
    const br_dl_tensor *t = &tensor->dl_tensor;
    CHECK(t->device.device_type == DL_CUDA && t->device.device_id == 1);
    CHECK_EQUAL(mock_gpu.copied_bytes, copied);
    CHECK_OK(br_stream_upload(x, (float[]){3, 4}, 8));
    open_context((br_context_desc){.device = "check"});
    CHECK_ARRAY(t->data, 3, 4);
    CHECK(mock_gpu.retained == others + 1 && mock_gpu.allocations == 1);
    int waits = mock_gpu.waits_for_all_queues;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, delete_tensor, tensor) == 0);
    pthread_join(thread, NULL);
    CHECK(mock_gpu.retained == others && mock_gpu.allocations == 0);
    CHECK_EQUAL(mock_gpu.waits_for_all_queues, waits + 1);
}

TEST(another_device_needs_a_copy) {
    FRESH_CONTEXT();
    br_dl_versioned *tensor;
    br_stream *x = FLOATS(1, 2), *on_host = import(TENSOR(ramp(2), 2), BR_OFF);
    CHECK_ERROR(try_export(x, (br_export_desc){BR_OFF, DL_CPU}, &tensor), BR_ERROR_ARGUMENT,
                "another device");
    tensor = export(x, (br_export_desc){.device_type = DL_CPU});
    CHECK(tensor->flags == DL_IS_COPIED && tensor->dl_tensor.device.device_type == DL_CPU);
    CHECK_ARRAY(tensor->dl_tensor.data, 1, 2);
    tensor->deleter(tensor);
    tensor = export(on_host, (br_export_desc){.device_type = DL_CUDA});
    CHECK(tensor->flags == DL_IS_COPIED && tensor->dl_tensor.device.device_type == DL_CUDA);
    CHECK_ARRAY(tensor->dl_tensor.data, 0, 1);
    tensor->deleter(tensor);
}

TEST(imports_share_or_copy_the_memory_of_this_gpu_only) {
    FRESH_CONTEXT();
    foreign *ours = on_gpu(1, 1, 2), *others = on_gpu(0, 1, 2);
    float *memory = ours->managed.dl_tensor.data;
    br_stream *x = import(ours, BR_OFF), *copy = import(ours, BR_ON), *none;
    CHECK_OK(br_stream_assign(x, FLOATS(3, 4)));
    CHECK_OK(br_stream_release(x));
    CHECK_ARRAY(memory, 3, 4);
    CHECK_STREAM(copy, 1, 2);
    CHECK_ERROR(try_import(others, BR_OFF, &none), BR_ERROR_ARGUMENT, "cuda:0, not of cuda:1");
    CHECK_ERROR(try_import(others, BR_ON, &none), BR_ERROR_ARGUMENT, "cuda:0, not of cuda:1");
    CHECK_ERROR(try_import(STRIDED(ours, 2), BR_ON, &none), BR_ERROR_ARGUMENT, "allocation ends");
    mock_gpu_free(memory);
    mock_gpu_free(others->managed.dl_tensor.data);
}

TEST(auto_exports_to_the_host_unless_asked_and_takes_gpu_memory) {
    open_context((br_context_desc){.device = "auto"});
    br_stream *x = FLOATS(1, 2);
    br_dl_versioned *tensor = export(x, (br_export_desc){.device_type = DL_CUDA});
    CHECK(tensor->dl_tensor.device.device_type == DL_CUDA && tensor->flags == DL_IS_COPIED);
    br_stream *back;
    CHECK_OK(br_stream_from_dlpack(context, (struct DLManagedTensorVersioned *)tensor,
                                   &(br_import_desc){BR_OFF}, &back));
    CHECK_STREAM(back, 1, 2);
    int32_t type, id;
    CHECK_OK(br_stream_dlpack_device(back, &type, &id));
    CHECK(type == DL_CUDA && id == 0);
    CHECK_OK(br_stream_dlpack_device(x, &type, &id));
    CHECK_EQUAL(type, DL_CPU);
}

TEST(cublas_gets_each_form) {
    begin_tracing((br_context_desc){0});
    int before = mock_blas.products;
    check_product("float", PLAIN(250, 260), PLAIN(260, 270));
    check_product("double", TURNED(2, 2, 160, 150), PLAIN(2, 2, 160, 180));
    check_product("float", PLAIN(4, 1, 150, 160), TURNED(180, 160));
    CHECK_EQUAL(mock_blas.products - before, 3);
    check_product("float", TURNED(2, 1, 140, 130), TURNED(3, 160, 140));
    CHECK_EQUAL(mock_blas.products - before, 5);
    CHECK(mock_blas.handles == 1 && stats().launches == 4);
    CHECK_EQUAL(count_traced("cuBLAS"), 4);
    CHECK_EQUAL(mock_blas.handles, 0);
}

TEST(auto_multiplies_gpu_memory_where_it_is) {
    enum { N = 256 };
    open_context((br_context_desc){.device = "auto"});
    float *memory = mock_gpu_allocate(0, sizeof(float[N][N]));
    for (int i = 0; i < N * N; i++)
        memory[i] = 2;
    foreign *tensor = TENSOR(memory, N, N);
    tensor->managed.dl_tensor.device.device_type = DL_CUDA;
    br_stream *x = import(tensor, BR_OFF);
    int before = mock_blas.products;
    br_scope_begin();
    CHECK_LINE(br_array_stream(br_array_matmul(br_array_of(x), br_array_of(x))), 0, 4 * N);
    br_scope_end(NULL);
    CHECK_EQUAL(mock_blas.products, before + 1);
    CHECK_OK(br_stream_release(x));
    mock_gpu_free(memory);
}

/* Whether the product was left pending, for a kernel. */
static bool is_left_to_kernel(const char *type, int64_t rows, int64_t depth) {
    int before = mock_blas.products;
    br_scope_begin();
    br_array *a = br_array_zeros(context, type, 2, (int64_t[]){rows, depth});
    CHECK_OK(br_array_status(br_array_matmul_with(a, a, &(br_matmul_desc){.transpose_b = true})));
    br_scope_end(NULL);
    return mock_blas.products == before;
}

TEST(what_cublas_does_not_get) {
    FRESH_CONTEXT();
    CHECK(is_left_to_kernel("float", 100, 100));
    CHECK(is_left_to_kernel("int", 300, 300));
    CHECK(is_left_to_kernel("float", 2, (int64_t)1 << 31));
    CHECK_EQUAL(mock_blas.handles, 0);
    mock_blas.create_status = 1;
    CHECK(is_left_to_kernel("float", 300, 300));
    mock_blas.create_status = 0;
}

TEST(a_failure_marks_the_result_alone) {
    FRESH_CONTEXT();
    br_scope_begin();
    br_array *a = br_array_zeros(context, NULL, 2, (int64_t[]){256, 256});
    mock_blas.gemm_status = 13;
    br_array *failed = br_array_matmul(a, a);
    mock_blas.gemm_status = 0;
    CHECK_ERROR(br_array_sync(failed), BR_ERROR_DEVICE, "cuBLAS failed with the status 13");
    CHECK_ERROR(br_array_sync(br_array_matmul(a, failed)), BR_ERROR_DEVICE, "status 13");
    CHECK_LINE(br_array_stream(br_array_matmul(a, a)), 0, 0);
    br_scope_end(NULL);
}

static void check_dealt(const char *device, int place, const char *expected) {
    br_context *of_rank;
    br_machine_share share = {.place = place, .ranks = 4, .threads = 1};
    CHECK_OK(br_context_create_sharing(&(br_context_desc){.device = device}, share, &of_rank));
    CHECK_CONTAINS(br_context_device(of_rank), expected);
    br_context_destroy(of_rank);
}

TEST(the_ranks_of_a_machine_take_its_gpus_in_turn) {
    FRESH_CONTEXT();
    for (int place = 0; place < 4; place++) {
        check_dealt("cuda", place, place % 2 ? "cuda:1" : "cuda:0");
        check_dealt("auto", place, place % 2 ? "cuda:1" : "cuda:0");
        check_dealt("cuda:0", place, "cuda:0");
    }
}
