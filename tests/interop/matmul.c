/* The shapes, types and refusals of the matrix product, at sizes that Brook's kernel takes. */
#include "products.h"

#define ARRAY(type, rank, shape, ...)                                                              \
    br_array_upload(context, #type, rank, shape, (type[]){__VA_ARGS__})
#define SHAPE(...) ((int64_t[]){__VA_ARGS__})

typedef unsigned char uchar;

TEST(matrices_plain_and_transposed) {
    FRESH_CONTEXT();
    check_product("float", PLAIN(5, 7), PLAIN(7, 19));
    check_product("float", TURNED(7, 5), PLAIN(7, 3));
    check_product("double", PLAIN(5, 7), TURNED(3, 7));
    check_product("int", TURNED(7, 5), TURNED(3, 7));
    check_product("float", PLAIN(4, 1), PLAIN(1, 3));
}

TEST(vectors_lose_their_axis) {
    FRESH_CONTEXT();
    check_product("float", PLAIN(5, 7), PLAIN(7));
    check_product("float", PLAIN(7), PLAIN(7, 3));
    check_product("float", TURNED(7), TURNED(3, 7));
    check_product("int", PLAIN(300), PLAIN(300));
    check_product("float", PLAIN(1, 1, 9), PLAIN(9, 1));
    check_product("float", PLAIN(2, 3, 4, 5), PLAIN(5));
    check_product("float", PLAIN(5), PLAIN(2, 5, 3));
}

TEST(batches_broadcast) {
    FRESH_CONTEXT();
    check_product("float", PLAIN(3, 2, 4), PLAIN(3, 4, 5));
    check_product("float", PLAIN(2, 4), PLAIN(3, 4, 5));
    check_product("float", PLAIN(2, 1, 3, 4), TURNED(5, 2, 4));
    check_product("float", TURNED(1, 3, 4, 2), PLAIN(2, 1, 4, 1));
}

TEST(empty_shapes) {
    FRESH_CONTEXT();
    check_product("float", PLAIN(3, 0), PLAIN(0, 2));
    check_product("float", PLAIN(0), PLAIN(0));
    check_product("float", PLAIN(0, 3), PLAIN(3, 2));
    check_product("int", PLAIN(0, 2, 3), PLAIN(1, 3, 2));
    CHECK_EQUAL(stats().launches, 0);
}

TEST(types_are_promoted_and_integers_wrap) {
    FRESH_CONTEXT();
    br_scope_begin();
    br_array *bytes = ARRAY(uchar, 2, SHAPE(2, 2), 200, 100, 1, 2);
    br_array *links = ARRAY(bool, 2, SHAPE(2, 2), 1, 1, 0, 1),
             *v = ARRAY(uchar, 1, SHAPE(2), 200, 3);
    CHECK_HOLDS(br_array_stream(br_array_matmul(bytes, bytes)), uchar, 164, 232, 202, 104);
    CHECK_HOLDS(br_array_stream(br_array_matmul(v, v)), uchar, 73);
    CHECK_HOLDS(br_array_stream(br_array_matmul(links, links)), bool, 1, 1, 0, 1);
    br_array *all = ARRAY(bool, 1, SHAPE(2), 1, 1);
    CHECK_HOLDS(br_array_stream(br_array_matmul(all, all)), bool, 1);
    br_array *halves = ARRAY(float, 1, SHAPE(2), 0.5f, 0.25f);
    CHECK_HOLDS(br_array_stream(br_array_matmul(bytes, halves)), float, 125, 1);
    br_array *wide = ARRAY(long, 2, SHAPE(2, 1), 1L << 40, -3);
    CHECK_HOLDS(br_array_stream(br_array_matmul(bytes, wide)), long, (200L << 40) - 300,
                (1L << 40) - 6);
    br_scope_end(NULL);
}

TEST(factors_may_be_pending_and_reshaped) {
    FRESH_CONTEXT();
    br_scope_begin();
    br_array *a = br_array_reshape(br_array_range(context, "float", 0, 6, 1), 2, SHAPE(2, 3));
    br_array *gram = br_array_add(br_array_matmul(a, br_array_transpose(a)), br_array_int(1));
    CHECK_STREAM(br_array_stream(gram), 6, 15, 15, 51);
    br_scope_end(NULL);
}

#define REFUSED(a, b, status, why)                                                                 \
    CHECK_ERROR(br_array_status(br_array_matmul(a, b)), BR_ERROR_##status, why)

TEST(refusals_name_the_cause) {
    FRESH_CONTEXT();
    br_context *other;
    CHECK_OK(br_context_create(NULL, &other));
    br_scope_begin();
    br_array *a = br_array_zeros(context, NULL, 3, SHAPE(2, 3, 4));
    br_array *tall = br_array_zeros(context, NULL, 2, SHAPE(1L << 40, 0));
    REFUSED(a, a, SHAPE, "br_array_matmul: the inner extents of <2, 3, 4> and <2, 3, 4> differ");
    REFUSED(a, br_array_zeros(context, NULL, 3, SHAPE(3, 4, 1)), SHAPE, "do not broadcast");
    REFUSED(a, br_array_zeros(context, NULL, 0, NULL), SHAPE, "no axes");
    REFUSED(a, br_array_int(2), ARGUMENT, "scalar");
    REFUSED(NULL, a, ARGUMENT, "NULL");
    REFUSED(a, br_array_zeros(other, NULL, 1, SHAPE(4)), ARGUMENT, "different contexts");
    REFUSED(tall, br_array_zeros(context, NULL, 2, SHAPE(0, 1L << 40)), LIMIT, "too large");
    CHECK_ERROR(br_array_status(br_array_matmul_with(a, a, &(br_matmul_desc){.reserved = {1}})),
                BR_ERROR_ARGUMENT, "reserved");
    br_scope_end(NULL);
    br_context_destroy(other);
}
