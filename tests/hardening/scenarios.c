/* scenarios.c: each starts from streams that count 0, 1, 2, ..., so its results have closed forms.
 */
#include "scenarios.h"

#include "brook/array.h"
#include "brook/dlpack.h"
#include "test.h"

enum { N = 64, LARGE = 4096, TOTAL = N * (N - 1) / 2 };

static br_module *module;
static float counting[LARGE], got[LARGE];

void prepare_scenarios(void) {
    CHECK_OK(br_module_load(&(br_module_desc){.path = TESTS "/hardening/kernels.br"}, &module));
    for (int i = 0; i < LARGE; i++)
        counting[i] = (float)i;
}

static br_kernel *kernel(const char *name) {
    br_kernel *found;
    CHECK_OK(br_module_kernel(module, name, &found));
    return found;
}

#define CALL(name, ...)                                                                            \
    br_call(kernel(name), (br_arg[]){__VA_ARGS__}, BR_COUNTOF(((br_arg[]){__VA_ARGS__})))
#define S br_arg_stream

/* Element i of the stream, which has `count` floats, must equal `formula`. */
#define EXPECT(stream, count, formula)                                                             \
    do {                                                                                           \
        BR_TRY(br_stream_download(stream, got, (count) * sizeof(float)));                          \
        for (int i = 0; i < (count); i++)                                                          \
            expect(__LINE__, i, formula);                                                          \
    } while (0)

static void expect(int line, int index, int expected) {
    if (got[index] != (float)expected)
        test_fail(__FILE__, line, "element %d is %g, not %d", index, got[index], expected);
}

static br_status zeros(br_context *context, int64_t count, br_stream **made) {
    return br_stream_create(context, &(br_stream_desc){.shape = {count}, .label = "made"}, made);
}

/* `x` counts, and `y` is zero. */
static br_status pair(br_context *context, int64_t count, br_stream **x, br_stream **y) {
    BR_TRY(zeros(context, count, x));
    BR_TRY(zeros(context, count, y));
    return br_stream_upload(*x, counting, count * (int64_t)sizeof(float));
}

static br_status use_module(br_context *context, br_module *loaded) {
    br_stream *y;
    br_kernel *fill;
    BR_TRY(br_module_kernel(loaded, "fill", &fill));
    BR_TRY(br_stream_create(context, &(br_stream_desc){"Two", loaded, .shape = {N / 2}}, &y));
    BR_TRY(br_call(fill, (br_arg[]){S(y)}, 1));
    EXPECT(y, N, 7 * (i % 2));
    return BR_OK;
}

static br_status modules(br_context *context) {
    br_module *loaded;
    br_module_desc desc = {"typedef struct { float a, b; } Two;\n"
                           "kernel void fill(out Two y<>) { y.b = SEVEN; }",
                           .defines = (const char *[]){"SEVEN=7", NULL}};
    BR_TRY(br_module_load(&desc, &loaded));
    br_status status = use_module(context, loaded);
    br_module_release(loaded);
    BR_TRY(status);
    status = br_module_load(&(br_module_desc){"kernel void f(float x<>) { x = q; }"}, &loaded);
    CHECK(status != BR_OK && !loaded);
    return status == BR_ERROR_SOURCE ? BR_OK : status;
}

static br_status module_files(br_context *context) {
    br_module *loaded;
    br_stream *items;
    BR_TRY(br_module_load(&(br_module_desc){.path = TESTS "/deploying/format1.brm"}, &loaded));
    br_stream_desc desc = {"Item", loaded, .shape = {N / 2}};
    br_status status = br_stream_create(context, &desc, &items);
    br_module_release(loaded);
    BR_TRY(status);
    EXPECT(items, N, 0);
    return BR_OK;
}

static br_status maps(br_context *context) {
    br_stream *x, *y;
    float total;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(CALL("add", S(x), S(x), S(y)));
    BR_TRY(CALL("add_three", S(x), S(y), S(y), S(y)));
    BR_TRY(CALL("sum", S(y), br_arg_result(&total, sizeof total)));
    CHECK_EQUAL(total, 10 * TOTAL);
    BR_TRY(br_stream_swap(x, y));
    BR_TRY(br_stream_assign(y, x));
    EXPECT(y, N, 10 * i);
    return br_stream_release(x);
}

static br_status gathers(br_context *context) {
    br_stream *x, *y;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(CALL("total_of", br_arg_int(N), S(x), S(y)));
    EXPECT(y, N, TOTAL);
    for (int step = 0; step < 3; step++)
        BR_TRY(CALL("left", S(x), S(x)));
    EXPECT(x, N, i < 3 ? 0 : i - 3);
    return BR_OK;
}

static br_status folds(br_context *context) {
    br_stream *x, *y, *pairs;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(zeros(context, N / 2, &pairs));
    BR_TRY(CALL("sum", S(x), S(pairs)));
    EXPECT(pairs, N / 2, 4 * i + 1);
    BR_TRY(br_stream_scan(y, x, &(br_op_desc){kernel("sum")}));
    EXPECT(y, N, i * (i + 1) / 2);
    BR_TRY(br_stream_scan_exclusive(y, x, &(br_op_desc){NULL, BR_OP_MAX}, &(float){5}, 4));
    EXPECT(y, N, i < 6 ? 5 : i - 1);
    BR_TRY(CALL("odd", S(x), S(y)));
    EXPECT(y, N / 2, 2 * i + 1);
    return BR_OK;
}

static br_status scatters(br_context *context) {
    br_stream *x, *y, *index, *fetched;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(zeros(context, N, &fetched));
    BR_TRY(br_stream_create(context, &(br_stream_desc){"int", .shape = {N}}, &index));
    BR_TRY(CALL("narrow", S(x), S(index)));
    BR_TRY(br_stream_scatter(y, index, x, &(br_op_desc){NULL, BR_OP_ASSIGN}));
    BR_TRY(br_stream_scatter(y, index, x, &(br_op_desc){NULL, BR_OP_ADD}));
    BR_TRY(br_stream_gather(fetched, index, y, &(br_op_desc){NULL, BR_OP_INC}));
    BR_TRY(CALL("place", S(x), S(y)));
    EXPECT(fetched, N, 2 * i);
    EXPECT(y, N, i < N / 2 ? i : 2 * i + 1);
    return BR_OK;
}

static br_status sorts(br_context *context) {
    br_stream *x, *values, *unused;
    BR_TRY(pair(context, N, &x, &unused));
    BR_TRY(pair(context, N, &values, &unused));
    BR_TRY(br_call_grid(context, kernel("reverse"), &(br_grid_desc){.threads = {N}},
                        (br_arg[]){S(x)}, 1));
    BR_TRY(br_stream_sort(x, &(br_sort_desc){values}));
    EXPECT(x, N, i);
    EXPECT(values, N, N - 1 - i);
    return BR_OK;
}

static void count_text(void *count, const char *text, size_t size) {
    *(size_t *)count += text ? size : 0;
}

static br_status views(br_context *context) {
    static float wrapped[N / 2];
    br_stream *x, *y, *half, *ramp, *mine;
    size_t printed = 0;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(br_stream_domain(y, 1, &(int64_t){N / 2}, &(int64_t){N}, &half));
    br_stream_desc desc = {.shape = {N / 2}};
    BR_TRY(br_stream_iterator(context, &desc, &(float){0}, &(float){N * 0.5F}, 4, &ramp));
    BR_TRY(CALL("add", S(ramp), S(ramp), S(half)));
    BR_TRY(br_stream_wrap(context, &desc, BR_MEMORY_HOST, wrapped, &mine));
    br_status status = CALL("add", S(half), S(ramp), S(mine));
    BR_TRY(br_stream_release(mine));
    BR_TRY(status);
    BR_TRY(CALL("add", S(ramp), S(x), S(x)));
    BR_TRY(br_stream_print(y, count_text, &printed));
    CHECK(printed > N && wrapped[N / 2 - 1] == 3 * (N * 0.5F - 1));
    EXPECT(y, N, i < N / 2 ? 0 : 2 * i - N);
    EXPECT(x, N, i + i / 2);
    return BR_OK;
}

static br_status tensors(br_context *context) {
    br_stream *x, *y, *again;
    struct DLManagedTensorVersioned *tensor;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(br_stream_to_dlpack(x, &(br_export_desc){.copy = BR_ON}, &tensor));
    br_status status = br_stream_from_dlpack(context, tensor, NULL, &again);
    if (status != BR_OK) {
        /* How a versioned tensor starts in every release of DLPack. */
        struct {
            uint32_t version[2];
            void *manager;
            void (*deleter)(struct DLManagedTensorVersioned *);
        } start;
        memcpy(&start, (void *)tensor, sizeof start);
        start.deleter(tensor);
        return status;
    }
    BR_TRY(CALL("add", S(again), S(x), S(y)));
    EXPECT(y, N, 2 * i);
    return br_stream_release(again);
}

static br_status files(br_context *context) {
    br_stream *x, *y;
    BR_TRY(pair(context, N, &x, &y));
    BR_TRY(br_stream_save(x, "x.npy", NULL));
    BR_TRY(br_stream_load(y, "x.npy", NULL));
    BR_TRY(CALL("add", S(x), S(y), S(y)));
    br_file_desc swapped = {BR_FILE_RAW, BR_BIG_ENDIAN};
    BR_TRY(br_stream_save(y, "y.raw", &swapped));
    BR_TRY(br_stream_load(x, "y.raw", &swapped));
    EXPECT(x, N, 2 * i);
    return BR_OK;
}

static br_status spilling(br_context *context) {
    br_stream *x, *y;
    float total;
    BR_TRY(pair(context, LARGE, &x, &y));
    BR_TRY(CALL("left", S(x), S(y)));
    BR_TRY(CALL("sum", S(x), br_arg_result(&total, sizeof total)));
    CHECK_EQUAL(total, LARGE * (LARGE - 1.0) / 2);
    BR_TRY(CALL("odd", S(x), S(x)));
    EXPECT(y, LARGE, i ? i - 1 : 0);
    EXPECT(x, LARGE / 2, 2 * i + 1);
    return BR_OK;
}

static br_status compute_arrays(br_context *context) {
    br_array *x = br_array_upload(context, "float", 1, &(int64_t){N}, counting);
    br_array *square = br_array_reshape(x, 2, (int64_t[]){8, -1});
    br_array *ones = br_array_full(context, "float", 1, &(int64_t){8}, br_array_int(1));
    br_array *columns = br_array_matmul(br_array_transpose(square), ones);
    br_array *late = br_array_mask(x, br_array_ge(x, br_array_real(N - 8)));
    br_array *sum = br_array_formula("a + b", "a, b", (br_array *[]){columns, late}, 2);
    sum = br_array_slice(br_array_sort(sum, 0, BR_DESCENDING), 1, &(br_slice){-1, BR_END, -1});
    BR_TRY(br_array_download(sum, got, 8 * sizeof(float)));
    for (int i = 0; i < 8; i++)
        expect(__LINE__, i, 224 + 8 * i + N - 8 + i);
    int64_t last;
    BR_TRY(br_array_to_int(br_array_argmax(x, BR_ALL_AXES), &last));
    CHECK_EQUAL(last, N - 1);
    return BR_OK;
}

static br_status arrays(br_context *context) {
    br_scope_begin();
    br_status status = compute_arrays(context);
    br_scope_end(NULL);
    return status;
}

const scenario scenarios[] = {
    {"modules", modules},
    {"module-files", module_files},
    {"maps", maps},
    {"general-forms", folds, .debug = "general=1"},
    {"split", maps, {.limits = "inputs=2", .trace = "trace.json"}},
    {"cold-cache", maps, {.cache_dir = "/dev/null/none"}},
    {"gathers", gathers, .debug = "size=large"},
    {"folds", folds},
    {"pieces", folds, .debug = "pieces=3"},
    {"scatters", scatters},
    {"sorts", sorts},
    {"views", views},
    {"tensors", tensors},
    {"files", files},
    {"spilling", spilling, {.memory_limit = 12 << 10}},
    /* With wider vectors, one leaf of the sum would not fit. */
    {"scratch-files", spilling, {.memory_limit = 12 << 10}, "host=12K,simd=avx2"},
    {"arrays", arrays},
    {0},
};
