/* Products that a library takes where there is one. On cuda there must be. */
#include "products.h"

TEST(each_form) {
    begin_tracing((br_context_desc){0});
    check_product("float", PLAIN(300, 211), PLAIN(211, 277));
    check_product("double", TURNED(2, 1, 211, 300), TURNED(2, 277, 211));
    bool needs_library = device_is("cuda");
    CHECK_EQUAL(count_traced("cuBLAS"), needs_library ? 2 : 0);
}

/* TF32 has 11 bits, and would round each factor to 1. */
TEST(floats_keep_their_width) {
    enum { N = 512 };
    FRESH_CONTEXT();
    br_scope_begin();
    br_array *a = br_array_full(context, NULL, 2, (int64_t[]){N, N}, br_array_real(1 + 0x1p-13));
    br_array *ones = br_array_full(context, NULL, 2, (int64_t[]){N, N}, br_array_int(1));
    CHECK_LINE(br_array_stream(br_array_matmul(a, ones)), 0, N + N * 0x1p-13);
    br_scope_end(NULL);
}
