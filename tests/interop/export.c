/* Streams as tensors. Those that the host reads here are in its memory on every device. */
#include "brook/array.h"
#include "tensors.h"

#include <pthread.h>

static const br_export_desc shared = {.copy = BR_OFF}, on_host = {.device_type = DL_CPU};

/* On cuda a stream's own memory is the GPU's, so a wrapped one stands in. */
static br_stream *counting_on_host(br_stream_desc *desc, int64_t count) {
    return device_is("cuda") ? wrap_host(desc, ramp(count)) : counting(desc);
}

TEST(a_tensor_shares_the_streams_memory) {
    FRESH_CONTEXT();
    br_stream *x = counting_on_host(SHAPED("float", 2, 3), 6);
    CALL("affine", R(2), R(0), S(x), S(x));
    br_stream *earlier = affine(1, 0, x);
    br_dl_versioned *tensor = export(x, shared), *again = export(x, shared);
    const br_dl_tensor *t = &tensor->dl_tensor;
    CHECK(tensor->version.major == 1 && tensor->flags == 0 && t->device.device_type == DL_CPU);
    CHECK(t->ndim == 2 && t->shape[0] == 2 && t->shape[1] == 3 && t->byte_offset == 0);
    CHECK(t->strides[0] == 3 && t->strides[1] == 1 && again->dl_tensor.data == t->data);
    again->deleter(again);
    CHECK_ARRAY(t->data, 0, 2, 4, 6, 8, 10);
    *(float *)t->data = 100;
    CALL("affine", R(1), R(1), S(x), S(x));
    CHECK_OK(br_stream_release(x));
    CHECK_ARRAY(t->data, 101, 3, 5, 7, 9, 11);
    CHECK_STREAM(earlier, 0, 2, 4, 6, 8, 10);
    tensor->deleter(tensor);
}

TEST(stored_elements_stay_where_they_are) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(1024);
    br_dl_versioned *tensor = export(x, shared);
    CHECK_EQUAL(stats().peak_bytes, 4096);
    if (device_is("cuda") || device_is("cpu"))
        CHECK_EQUAL(stats().bytes, 0);
    tensor->deleter(tensor);
    CHECK_LINE(affine(2, 0, x), 2, 0);
    CHECK_ERROR(TRY_CALL("keep_positive", S(x), S(x)), BR_ERROR_SHAPE, "wraps memory");
}

TEST(other_holders_of_the_elements_do_not_see_later_writes) {
    FRESH_CONTEXT();
    br_stream *x = counting_on_host(SHAPED("float", 4), 4), *same = zeros(1), *square = zeros(1);
    br_scope_begin();
    CHECK_OK(br_stream_assign(same, x));
    CHECK_OK(br_array_store(br_array_reshape(br_array_of(x), 2, (int64_t[]){2, 2}), square));
    br_scope_end(NULL);
    br_dl_versioned *tensor = export(x, shared);
    *(float *)tensor->dl_tensor.data = 9;
    CHECK_STREAM(x, 9, 1, 2, 3);
    CHECK_STREAM(same, 0, 1, 2, 3);
    CHECK_STREAM(square, 0, 1, 2, 3);
    tensor->deleter(tensor);
}

TEST(any_thread_deletes_a_tensor_after_the_context) {
    enum { COUNT = 600000, THREADS = 4 };
    FRESH_CONTEXT();
    br_stream *x = zeros(COUNT);
    br_dl_versioned *tensors[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        tensors[i] = export(x, shared);
    CHECK_OK(br_stream_upload(span(x, COUNT - 2, COUNT), (float[]){5, 6}, 8));
    FRESH_CONTEXT();
    if (tensors[0]->dl_tensor.device.device_type == DL_CPU)
        CHECK_ARRAY((float *)tensors[0]->dl_tensor.data + COUNT - 3, 0, 5, 6);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, delete_tensor, tensors[i]) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

TEST(a_round_trip_gives_the_same_stream) {
    FRESH_CONTEXT();
    br_stream *x = COUNTING(3), *back;
    struct DLManagedTensor *tensor;
    CHECK_OK(br_stream_to_dlpack_legacy(x, NULL, &tensor));
    CHECK_OK(br_stream_from_dlpack_legacy(context, tensor, NULL, &back));
    CHECK(back == x);
    CHECK_OK(br_stream_release(x));
    CHECK_STREAM(back, 0, 1, 2);
}

TEST(an_imported_tensor_lasts_while_its_export_does) {
    FRESH_CONTEXT();
    foreign *given = TENSOR(ramp(2), 2);
    given->managed.flags = DL_READ_ONLY;
    br_stream *x = import(given, BR_OFF);
    br_dl_versioned *tensor = export(x, shared);
    CHECK(tensor->flags == DL_READ_ONLY && tensor->dl_tensor.data == given->managed.dl_tensor.data);
    struct DLManagedTensor *made;
    CHECK_ERROR(br_stream_to_dlpack_legacy(x, &shared, &made), BR_ERROR_ARGUMENT, "read-only");
    CHECK_OK(br_stream_to_dlpack_legacy(x, NULL, &made));
    br_dl_legacy *copy = (br_dl_legacy *)made;
    CHECK(copy->dl_tensor.data != tensor->dl_tensor.data);
    CHECK_ARRAY(copy->dl_tensor.data, 0, 1);
    copy->deleter(copy);
    CHECK_OK(br_stream_release(x));
    CHECK_EQUAL(given->deletions, 0);
    tensor->deleter(tensor);
    CHECK_EQUAL(given->deletions, 1);
}

TEST(a_view_has_its_parents_strides) {
    FRESH_CONTEXT();
    br_stream *x = counting_on_host(SHAPED("float", 3, 4), 12), *part = window(x, 1, 1, 3, 3);
    br_dl_versioned *tensor = export(part, shared);
    const br_dl_tensor *t = &tensor->dl_tensor;
    CHECK(t->shape[0] == 2 && t->shape[1] == 2 && t->strides[0] == 4 && t->strides[1] == 1);
    ((float *)t->data)[4] = -1;
    CHECK_STREAM(part, 5, 6, -1, 10);
    tensor->deleter(tensor);
    CHECK_OK(br_stream_release(x));
    CHECK_ERROR(try_export(part, shared, &tensor), BR_ERROR_ARGUMENT, "has been released");
    tensor = export(part, on_host);
    CHECK(tensor->flags == DL_IS_COPIED && tensor->dl_tensor.strides[0] == 2);
    CHECK_ARRAY(tensor->dl_tensor.data, 5, 6, -1, 10);
    tensor->deleter(tensor);
}

TEST(a_copy_leaves_the_stream_as_it_was) {
    FRESH_CONTEXT();
    br_stream *x = affine(2, 0, COUNTING(2));
    br_dl_versioned *tensor = export(x, (br_export_desc){BR_ON, DL_CPU});
    CHECK_ARRAY(tensor->dl_tensor.data, 0, 2);
    *(float *)tensor->dl_tensor.data = 7;
    CHECK_STREAM(x, 0, 2);
    CHECK_OK(br_stream_assign(x, zeros(5)));
    tensor->deleter(tensor);
}

TEST(types_and_shapes) {
    FRESH_CONTEXT();
    br_dl_versioned *tensor = export(new_stream(SHAPED("uchar3", 1, 2, 1, 5), NULL), shared);
    const br_dl_tensor *t = &tensor->dl_tensor;
    CHECK(t->dtype.code == DL_UINT && t->dtype.bits == 8 && t->dtype.lanes == 1 && t->ndim == 5);
    CHECK(t->shape[4] == 3 && t->strides[4] == 1 && t->strides[3] == 3 && t->strides[1] == 15);
    tensor->deleter(tensor);
    tensor = export(new_stream(SHAPED("bool", 2, 0), NULL), shared);
    t = &tensor->dl_tensor;
    CHECK(t->dtype.code == DL_BOOL && t->shape[0] == 2 && t->shape[1] == 0 && !t->data);
    tensor->deleter(tensor);
    tensor = export(FLOATS(4), (br_export_desc){.device_type = DL_CPU, .is_scalar = true});
    CHECK_EQUAL(tensor->dl_tensor.ndim, 0);
    CHECK_ARRAY(tensor->dl_tensor.data, 4);
    tensor->deleter(tensor);
}

TEST(what_cannot_be_exported) {
    FRESH_CONTEXT();
    br_dl_versioned *none;
    br_stream *x = zeros(2), *counter;
    CHECK_ERROR(try_export(new_stream(SHAPED("Body", 2), NULL), shared, &none), BR_ERROR_TYPE,
                "'Body'");
    CHECK_ERROR(try_export(x, (br_export_desc){.is_scalar = true}, &none), BR_ERROR_SHAPE, "<2>");
    CHECK_ERROR(try_export(x, (br_export_desc){.device_type = 7}, &none), BR_ERROR_ARGUMENT, "7");
    CHECK_ERROR(try_export(x, (br_export_desc){.reserved = {1}}, &none), BR_ERROR_ARGUMENT,
                "reserved");
    if (!device_is("cuda"))
        CHECK_ERROR(try_export(x, (br_export_desc){.device_type = DL_CUDA}, &none),
                    BR_ERROR_ARGUMENT, "needs a cuda context");
    CHECK_OK(
        br_stream_iterator(context, SHAPED("float", 2), &(float){0}, &(float){2}, 4, &counter));
    CHECK_ERROR(try_export(counter, shared, &none), BR_ERROR_ARGUMENT, "iterator has no memory");
    CHECK(!none);
}
