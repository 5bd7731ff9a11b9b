/* arguments.c: descriptors and arguments, good and bad. A bad one is refused at once, with a
 * message that names it, and changes nothing. */
#include "fixture.h"

#define CHECK_NULL_REFUSED(call) CHECK_ERROR(call, BR_ERROR_ARGUMENT, "NULL")

TEST(descriptors_have_defaults_and_streams_describe_themselves) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(&(br_stream_desc){.shape = {2, 3}}, NULL);
    CHECK(br_stream_context(x) == context && strcmp(br_stream_type(x), "float") == 0);
    CHECK(br_stream_rank(x) == 2 && br_stream_count(x) == 6 && br_stream_bytes(x) == 24);
    CHECK(br_stream_extent(x, 0) == 2 && br_stream_extent(x, 1) == 3);
    CHECK(br_stream_extent(x, 2) == 0 && br_stream_extent(x, -1) == 0);
    x = new_stream(&(br_stream_desc){0}, NULL);
    CHECK(br_stream_rank(x) == 1 && br_stream_count(x) == 0);
    CHECK(strcmp(br_stream_type(new_stream(SHAPED("unsigned char", 1), NULL)), "uchar") == 0);
    CHECK_EQUAL(br_stream_bytes(new_stream(SHAPED("float3", 5), NULL)), 60);
    CHECK(strcmp(br_version(), BR_VERSION) == 0);
}

TEST(null_handles_are_refused_or_ignored) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2), *stream;
    br_module *loaded;
    br_kernel *kernel;
    float data[2];
    CHECK_NULL_REFUSED(br_context_create(NULL, NULL));
    CHECK_NULL_REFUSED(br_context_shared(NULL));
    CHECK_NULL_REFUSED(br_context_sync(NULL));
    CHECK_NULL_REFUSED(br_context_stats(NULL, &(br_stats){0}));
    CHECK_NULL_REFUSED(br_context_stats(context, NULL));
    CHECK_NULL_REFUSED(br_module_load(NULL, &loaded));
    CHECK_NULL_REFUSED(br_module_load(&(br_module_desc){.source = ""}, NULL));
    CHECK_NULL_REFUSED(br_module_kernel(NULL, "add", &kernel));
    CHECK_NULL_REFUSED(br_module_kernel(module, NULL, &kernel));
    CHECK_NULL_REFUSED(br_module_kernel(module, "add", NULL));
    CHECK_NULL_REFUSED(br_stream_create(NULL, SHAPED("float", 1), &stream));
    CHECK_NULL_REFUSED(br_stream_create(context, NULL, &stream));
    CHECK_NULL_REFUSED(br_stream_create(context, SHAPED("float", 1), NULL));
    CHECK_NULL_REFUSED(br_stream_wrap(NULL, SHAPED("float", 1), BR_MEMORY_HOST, data, &stream));
    CHECK_NULL_REFUSED(br_stream_upload(NULL, data, sizeof data));
    CHECK_NULL_REFUSED(br_stream_upload(x, NULL, sizeof data));
    CHECK_NULL_REFUSED(br_stream_download(NULL, data, sizeof data));
    CHECK_NULL_REFUSED(br_stream_download(x, NULL, sizeof data));
    CHECK_NULL_REFUSED(br_stream_sync(NULL));
    CHECK_NULL_REFUSED(br_stream_swap(x, NULL));
    CHECK_NULL_REFUSED(br_stream_swap(NULL, x));
    CHECK_NULL_REFUSED(br_stream_assign(x, NULL));
    CHECK_NULL_REFUSED(br_stream_assign(NULL, x));
    CHECK_NULL_REFUSED(br_call(NULL, (br_arg[]){S(x)}, 1));
    CHECK_NULL_REFUSED(br_call(kernel_named("add"), NULL, 3));
    CHECK_NULL_REFUSED(TRY_CALL("add", S(x), S(NULL), S(x)));
    CHECK_NULL_REFUSED(TRY_CALL("fill", br_arg_data(NULL, sizeof(float)), S(x)));
    CHECK_NULL_REFUSED(TRY_CALL("sum", S(x), br_arg_result(NULL, sizeof(float))));

    br_context_destroy(NULL);
    br_module_release(NULL);
    CHECK_OK(br_stream_release(NULL));
    CHECK(!br_stream_context(NULL) && !br_stream_type(NULL) && !br_stream_rank(NULL));
    CHECK(!br_stream_extent(NULL, 0) && !br_stream_count(NULL) && !br_stream_bytes(NULL));
    CHECK_STREAM(x, 1, 2);
}

static br_status try_create(const br_stream_desc *desc) {
    br_stream *stream = FLOATS(1);
    br_status status = br_stream_create(context, desc, &stream);
    CHECK(status == BR_OK || stream == NULL);
    return status;
}

TEST(bad_stream_descriptors_are_refused) {
    FRESH_CONTEXT();
    const int64_t big = INT64_C(1) << 32;
    CHECK_ERROR(try_create(SHAPED("float5", 1)), BR_ERROR_TYPE, "float5");
    CHECK_ERROR(try_create(&(br_stream_desc){.type = "Matrix"}), BR_ERROR_TYPE, "Matrix");
    CHECK_ERROR(try_create(&(br_stream_desc){.rank = 5}), BR_ERROR_SHAPE, "rank");
    CHECK_ERROR(try_create(&(br_stream_desc){.rank = -1}), BR_ERROR_SHAPE, "rank");
    CHECK_ERROR(try_create(SHAPED("float", 2, -3)), BR_ERROR_SHAPE, "-3");
    CHECK_ERROR(try_create(SHAPED("float", big, big)), BR_ERROR_LIMIT, "4294967296");
    CHECK_ERROR(try_create(SHAPED("double4", INT64_MAX / 16)), BR_ERROR_LIMIT, "overflows");
    CHECK_ERROR(try_create(&(br_stream_desc){.reserved[15] = 1}), BR_ERROR_ARGUMENT, "reserved");
    check_context_works();
}

TEST(copies_must_have_the_streams_size) {
    FRESH_CONTEXT();
    br_stream *x = new_stream(&(br_stream_desc){.shape = {3}, .label = "100%s heights"}, ramp(3));
    float data[4] = {7, 7, 7, 7};
    CHECK_ERROR(br_stream_upload(x, data, 16), BR_ERROR_SHAPE, "100%s heights");
    CHECK_CONTAINS(br_last_error(), "12");
    CHECK_ERROR(br_stream_upload(x, data, -12), BR_ERROR_SHAPE, "-12");
    CHECK_ERROR(br_stream_download(x, data, 8), BR_ERROR_SHAPE, "8");
    CHECK_ARRAY(data, 7, 7, 7, 7);
    CHECK_LINE(x, 1, 0);
}

TEST(calls_check_their_arguments) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2, 3, 4), *y = FLOATS(5, 6, 7, 8);
    br_stream *ints = new_stream(&(br_stream_desc){"int", .shape = {4}, .label = "counts"}, NULL);
    br_stream *square = new_stream(SHAPED("float", 2, 2), NULL);
    float single;
    double wide = 0;
    CHECK_ERROR(CALL_AT("job.br", 7, "add", S(x), S(y)), BR_ERROR_ARGUMENT, "3 arguments");
    CHECK(strncmp(br_last_error(), "job.br:7: ", 10) == 0);
    CHECK_ERROR(TRY_CALL("add", S(x), S(ints), S(y)), BR_ERROR_TYPE, "counts");
    CHECK_CONTAINS(br_last_error(), "'b'");
    CHECK_CONTAINS(br_last_error(), "float");
    CHECK_ERROR(TRY_CALL("add", S(x), R(1), S(y)), BR_ERROR_TYPE, "'b'");
    CHECK_ERROR(TRY_CALL("add", S(x), (br_arg){0}, S(y)), BR_ERROR_TYPE, "'b'");
    CHECK_ERROR(TRY_CALL("fill", S(x), S(y)), BR_ERROR_TYPE, "'value'");
    CHECK_ERROR(TRY_CALL("fill", br_arg_data(&wide, sizeof wide), S(y)), BR_ERROR_TYPE, "has 8");
    CHECK_ERROR(TRY_CALL("shift", R(1.5), S(x), S(y)), BR_ERROR_TYPE, "'by'");
    CHECK_ERROR(TRY_CALL("fill", R(1), INTO(single)), BR_ERROR_TYPE, "'y'");
    CHECK_ERROR(TRY_CALL("sum", S(x), INTO(wide)), BR_ERROR_TYPE, "has 8");
    CHECK_ERROR(TRY_CALL("add", S(x), S(zeros(5)), S(y)), BR_ERROR_SHAPE, "5");
    CHECK_ERROR(TRY_CALL("sum_and_difference", S(x), S(x), S(y), S(square)), BR_ERROR_SHAPE, "2");
    CHECK_ERROR(TRY_CALL("shift", br_arg_int(0), S(square), S(y)), BR_ERROR_SHAPE, "'g'");
    CHECK_ERROR(TRY_CALL("sum_and_difference", S(x), S(x), S(y), S(y)), BR_ERROR_ARGUMENT,
                "'difference'");
    CHECK_ERROR(br_stream_swap(y, ints), BR_ERROR_TYPE, "counts");
    CHECK_ERROR(br_stream_assign(y, ints), BR_ERROR_TYPE, "counts");
    CHECK_EQUAL(stats().calls, 0);
    CHECK_STREAM(y, 5, 6, 7, 8);
    check_context_works();
}

TEST(constants_are_converted_or_copied_at_the_call) {
    FRESH_CONTEXT();
    br_stream *y = new_stream(SHAPED("double4", 1), NULL);
    float pair[] = {5, 3};
    CALL("echo", br_arg_int(-2), br_arg_int(4000000000), br_arg_int(-(INT64_C(1) << 40)),
         br_arg_int(7), br_arg_data(pair, sizeof pair), S(y));
    pair[0] = 0;
    const double *got = elements(y);
    CHECK(got[0] == 3999999998 && got[1] == -0x1p40 && got[2] == 7 && got[3] == 2);
}

TEST(streams_of_two_contexts_do_not_mix) {
    FRESH_CONTEXT();
    br_context *other;
    br_stream *ours = FLOATS(1), *theirs;
    CHECK_OK(br_context_create(NULL, &other));
    CHECK_OK(br_stream_create(other, SHAPED("float", 1), &theirs));
    CHECK_ERROR(TRY_CALL("accumulate", S(ours), S(theirs)), BR_ERROR_ARGUMENT, "context");
    CHECK_ERROR(br_stream_swap(ours, theirs), BR_ERROR_ARGUMENT, "context");
    CHECK_ERROR(br_stream_assign(ours, theirs), BR_ERROR_ARGUMENT, "context");
    CHECK_LINE(theirs, 0, 0);
    br_context_destroy(other);
    CHECK_STREAM(ours, 1);
}

TEST(bad_modules_are_refused) {
    FRESH_CONTEXT();
    br_module *bad = module;
    br_kernel *kernel;
    br_module_desc desc = {.source = "kernel void f(out float y<>) {\n  y = p;\n  y = q;\n}",
                           .path = "bad.br"};
    CHECK_ERROR(br_module_load(&desc, &bad), BR_ERROR_SOURCE, "bad.br:2:7: error: ");
    CHECK_CONTAINS(br_last_error(), "bad.br:3:7: error: ");
    CHECK(bad == NULL);
    CHECK_ERROR(br_module_load(&(br_module_desc){.path = "absent.br"}, &bad), BR_ERROR_FILE,
                "absent.br");
    CHECK_ERROR(br_module_load(&(br_module_desc){0}, &bad), BR_ERROR_ARGUMENT, "source");
    CHECK_ERROR(br_module_load(&(br_module_desc){.source = "", .reserved = {1}}, &bad),
                BR_ERROR_ARGUMENT, "reserved");
    CHECK_ERROR(br_module_kernel(module, "absent", &kernel), BR_ERROR_ARGUMENT, "absent");
}

static br_stream *stream_of_matrix_in(const char *source) {
    br_stream_desc desc = {.type = "Matrix", .shape = {1}};
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &desc.module));
    br_stream *stream = new_stream(&desc, (uint32_t[]){1, 2, 3, 4});
    br_module_release(desc.module);
    return stream;
}

TEST(a_struct_is_the_same_type_in_any_module_that_declares_it_alike) {
    FRESH_CONTEXT();
    uint32_t got[4];
    br_stream *unlike = stream_of_matrix_in("typedef struct { float a, b, c, d; } Matrix;");
    CHECK_ERROR(TRY_CALL("product", S(unlike), INTO(got)), BR_ERROR_TYPE, "Matrix");
    br_stream *alike = stream_of_matrix_in("typedef struct { uint a, b, c, d; } Matrix;");
    CALL("product", S(alike), INTO(got));
    CHECK(got[0] == 1 && got[3] == 4 && strcmp(br_stream_type(alike), "Matrix") == 0);
}
