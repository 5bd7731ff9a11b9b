/* Products by the real OpenBLAS. */
#include "products.h"

#include <dlfcn.h>

#define LIBRARY "libopenblas.so.0"

/* It is set to its oldest kernels, which Brook takes only if its own are no wider. */
static const br_context_desc narrow = {.debug = "simd=sse2", .threads = 3};

static void *library(void) {
    void *opened = dlopen(LIBRARY, RTLD_LAZY);
    if (!opened)
        test_skip("there is no " LIBRARY);
    return opened;
}

static void multiply_small_and_thin(void) {
    FRESH_CONTEXT();
    br_scope_begin();
    br_array *small = br_array_zeros(context, NULL, 2, (int64_t[]){100, 100});
    br_array *large = br_array_zeros(context, NULL, 2, (int64_t[]){8192, 8192});
    CHECK_OK(br_array_status(br_array_matmul(small, small)));
    CHECK_OK(br_array_status(br_array_matmul(large, br_array_sum(large, 0))));
    br_scope_end(NULL);
}

TEST(small_and_thin_products_load_nothing) {
    bool was_loaded = dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD);
    multiply_small_and_thin();
    CHECK(was_loaded || !dlopen(LIBRARY, RTLD_LAZY | RTLD_NOLOAD));
}

TEST(tiles_cover_each_form) {
    library();
    begin_tracing(narrow);
    check_product("float", PLAIN(530, 65), PLAIN(65, 515));
    check_product("double", TURNED(70, 517), PLAIN(70, 480));
    check_product("float", PLAIN(2, 1, 300, 200), TURNED(2, 290, 200));
    CHECK_EQUAL(stats().compiles, 0);
    CHECK_EQUAL(count_traced("OpenBLAS"), 3);
}

enum { N = 523 };

static void square_inexactly(int threads, float *result) {
    open_context((br_context_desc){.debug = narrow.debug, .threads = threads});
    float *data = host_memory(N, N * sizeof(float));
    for (int i = 0; i < N * N; i++)
        data[i] = 1.0f / (float)(1 + i % 1009);
    br_scope_begin();
    br_array *a = br_array_upload(context, NULL, 2, (int64_t[]){N, N}, data);
    CHECK_OK(br_array_download(br_array_matmul(a, a), result, br_array_bytes(a)));
    br_scope_end(NULL);
}

TEST(no_thread_count_changes_a_bit_and_the_hosts_is_kept) {
    static uint32_t first[N * N], second[N * N];
    void (*set_threads)(int);
    int (*threads)(void);
    *(void **)&set_threads = dlsym(library(), "openblas_set_num_threads");
    *(void **)&threads = dlsym(library(), "openblas_get_num_threads");
    set_threads(1);
    square_inexactly(1, (float *)first);
    set_threads(3);
    square_inexactly(5, (float *)second);
    CHECK(memcmp(first, second, sizeof first) == 0);
    CHECK_EQUAL(threads(), 3);
}

TEST(kernels_for_an_older_processor_are_passed_over) {
    library();
    begin_tracing((br_context_desc){0});
    check_product("float", PLAIN(300, 211), PLAIN(211, 277));
    bool has_wider = false;
#ifdef __x86_64__
    has_wider = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
    CHECK_EQUAL(count_traced("OpenBLAS"), !has_wider);
}
