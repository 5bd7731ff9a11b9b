/* sort_loops.h: the inner loops of the CPU's sort. They see a key as an unsigned number, which is
 * in ascending order once `flip` has been XORed into it. */
#ifndef BR_DEVICE_CPU_SORT_LOOPS_H
#define BR_DEVICE_CPU_SORT_LOOPS_H

#include "base/util.h"

#include <string.h>

/* Keys, each with its value if `value_size` is not 0. */
typedef struct br_rows {
    char *keys, *values;
    int64_t count;
    int key_size, value_size;
    uint64_t flip;
    bool has_avx2; /* the loops may use that, and BMI2 */
} br_rows;

static inline br_rows br_some_rows(br_rows rows, int64_t first, int64_t count) {
    rows.keys += first * rows.key_size;
    if (rows.value_size > 0)
        rows.values += first * rows.value_size;
    rows.count = count;
    return rows;
}

static inline uint64_t br_key_bits(const char *keys, int size, int64_t index) {
    switch (size) {
    case 1: return ((const uint8_t *)keys)[index];
    case 2: return ((const uint16_t *)keys)[index];
    case 4: return ((const uint32_t *)keys)[index];
    default: return ((const uint64_t *)keys)[index];
    }
}

static inline uint64_t br_key_at(const br_rows *rows, int64_t index) {
    return br_key_bits(rows->keys, rows->key_size, index) ^ rows->flip;
}

typedef struct br_key_range {
    uint64_t low, high;
    uint64_t any, all; /* the OR and the AND of the keys */
} br_key_range;

static inline void br_widen_range(br_key_range *range, br_key_range other) {
    range->low = other.low < range->low ? other.low : range->low;
    range->high = other.high > range->high ? other.high : range->high;
    range->any |= other.any;
    range->all &= other.all;
}

/* `width` bits of key - low, from bit `shift` up. */
typedef struct br_digit {
    uint64_t low;
    int shift, width;
} br_digit;

/* Keys fall into cells by a digit, and a table gives each cell's bucket. Two more cells are for
 * keys that are equal whatever their bits: the zeros, and then the NaNs (or the true bools). */
typedef struct br_splitters {
    br_digit digit;
    uint64_t magnitude; /* the bits that are clear in a zero */
    uint64_t infinity;  /* the magnitude above which a key is a NaN; 0 for bools */
    bool has_classes;
    uint16_t *buckets;
} br_splitters;

static inline int64_t br_cell_of(const br_splitters *by, bool has_classes, uint64_t key) {
    if (!has_classes)
        return (int64_t)((key - by->digit.low) >> by->digit.shift);
    uint64_t magnitude = key & by->magnitude;
    if (__builtin_expect(magnitude - 1 >= by->infinity, 0))
        return ((int64_t)1 << by->digit.width) + (magnitude != 0);
    return (int64_t)(key >> by->digit.shift);
}

enum { BR_MAX_DIGITS = 3, BR_MAX_DIGIT_WIDTH = 11, BR_FEW_ROWS = 16, BR_CACHE_LINE = 64 };

typedef uint32_t br_digit_counts[1 << BR_MAX_DIGIT_WIDTH];

void br_measure_keys(const br_rows *rows, br_key_range *range);

/* Counts `digits` adjacent digits, of which `lowest` is the first. */
void br_count_digits(const br_rows *rows, br_digit lowest, int digits, br_digit_counts *counts);
void br_count_buckets(const br_rows *rows, const br_splitters *by, int64_t *counts);

/* Each row goes to the place in `to` that its digit's or bucket's cursor holds, which advances. */
void br_move_by_digit(const br_rows *from, const br_rows *to, br_digit digit, uint32_t *cursors);
void br_move_to_buckets(const br_rows *from, const br_rows *to, const br_splitters *by,
                        int64_t *cursors);

/* Sorts up to BR_FEW_ROWS. */
void br_move_in_order(const br_rows *from, const br_rows *to);

/* The first index from `start`, which is not 0, whose key is below the one before; or the count. */
int64_t br_find_descent(const br_rows *rows, int64_t start);

#endif
