/* large.c: arrays that take many blocks, against closed forms. */
#include "support.h"

enum { ROWS = 300, COLUMNS = 517, PRIME = 521 };

/* No two elements of a row or a column are equal. */
static int64_t scrambled(int64_t row, int64_t column) {
    return (row * 31 + column * 17) % PRIME;
}

static br_array *table(void) {
    br_array *rows = br_array_expand(br_array_range(context, "int", 0, ROWS, 1), 1);
    return br_array_formula(
        "(r * 31 + c * 17) % p", "r c p",
        OPERANDS(rows, br_array_range(context, "int", 0, COLUMNS, 1), br_array_int(PRIME)));
}

#define EACH_CELL for (int64_t i = 0, r = 0, c = 0; r < ROWS; i++, r = i / COLUMNS, c = i % COLUMNS)

TEST(a_transpose_moves_every_element) {
    FRESH_CONTEXT();
    const double *got = elements(br_array_transpose(table()));
    EACH_CELL CHECK_EQUAL(got[c * ROWS + r], scrambled(r, c));
}

TEST(cumulative_sums_run_along_each_axis) {
    FRESH_CONTEXT();
    const double *got = elements(br_array_cumsum(table(), 0));
    EACH_CELL CHECK_EQUAL(got[i], (r ? got[i - COLUMNS] : 0) + (double)scrambled(r, c));
    got = elements(br_array_cumsum(table(), 1));
    EACH_CELL CHECK_EQUAL(got[i], (c ? got[i - 1] : 0) + (double)scrambled(r, c));
    got = elements(br_array_cumsum(br_array_reshape(table(), SHAPE(-1, 3)), 0));
    EACH_CELL CHECK_EQUAL(got[i], (i >= 3 ? got[i - 3] : 0) + (double)scrambled(r, c));
}

TEST(sorts_and_extremes_keep_to_their_lines) {
    FRESH_CONTEXT();
    const double *got = elements(br_array_argsort(table(), 0, BR_DESCENDING));
    EACH_CELL
    CHECK(r == 0 || scrambled((int64_t)got[i - COLUMNS], c) > scrambled((int64_t)got[i], c));
    got = elements(br_array_argmax(table(), 1));
    EACH_CELL CHECK(scrambled(r, (int64_t)got[r]) >= scrambled(r, c));
}
