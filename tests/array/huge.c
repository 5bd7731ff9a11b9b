/* huge.c: an axis whose positions need 64 bits. It takes 4 GB. */
#include "support.h"

static const int64_t length = (1L << 31) + 10;

/* The low byte of each position, but 255 only near the end. */
static br_array *line(void) {
    br_scope_begin();
    br_array *i = br_array_range(context, "long", 0, length, 1);
    br_formula_desc desc = {"i == peak ? 255 : i & 127", "i, peak", "uchar"};
    return br_scope_end(br_array_formula_with(&desc, OPERANDS(i, br_array_int(length - 2))));
}

TEST(positions_pass_32_bits) {
    FRESH_CONTEXT();
    br_array *x = line();
    CHECK_ARRAY(br_array_slice(x, SLICES({-3, BR_END})), "uchar<3>: 7 255 9");
    CHECK_ARRAY(br_array_take(x, VECTOR("int", 1, -2), 0), "uchar<2>: 1 255");
    CHECK_ARRAY(br_array_argmax(x, 0), "long<>: 2147483656");
    CHECK_ARRAY(br_array_nonzero(br_array_gt(x, br_array_int(200))), "long<1>: 2147483656");
    br_array *reversed = br_array_slice(br_array_expand(x, 0), SLICES({0, 1}, {-1, BR_END, -1}));
    CHECK_ARRAY(br_array_argmax(reversed, 1), "long<1>: 1");
    CHECK_ARRAY(br_array_slice(reversed, SLICES({0, 1}, {-2, BR_END})), "uchar<1, 2>: 1 0");
}
