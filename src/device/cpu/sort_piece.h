/* sort_piece.h: sorting rows that fit in a cache, on one thread. */
#ifndef BR_DEVICE_CPU_SORT_PIECE_H
#define BR_DEVICE_CPU_SORT_PIECE_H

#include "device/cpu/sort_loops.h"

/* `rows` must end up sorted in `home`. They are now there, or in `spare`, or in neither and then
 * not to be written. All three have the same count and flip. */
typedef struct br_piece_of_sort {
    br_rows rows, home, spare;
} br_piece_of_sort;

static inline br_piece_of_sort br_part_of_piece(const br_piece_of_sort *piece, int64_t first,
                                                int64_t count) {
    return (br_piece_of_sort){br_some_rows(piece->rows, first, count),
                              br_some_rows(piece->home, first, count),
                              br_some_rows(piece->spare, first, count)};
}

/* Where the rows may be moved to next. */
static inline br_rows br_free_rows(const br_piece_of_sort *piece) {
    return piece->rows.keys == piece->spare.keys ? piece->home : piece->spare;
}

static inline int br_bit_length(uint64_t number) {
    return number ? 64 - __builtin_clzll(number) : 0;
}

/* For rows that are in order already. */
void br_bring_home(const br_piece_of_sort *piece);

/* The count is below 2^32. */
void br_sort_piece(br_piece_of_sort piece);

#endif
