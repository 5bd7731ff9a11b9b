/* sort_piece.c: up to three counting passes, least significant digit first, over the bits in which
 * the keys differ. If there are many more of those than the count needs, the passes take only the
 * highest, and the few keys that still tie are sorted afterwards. */
#include "device/cpu/sort_piece.h"

enum {
    SPARE_BITS = 4, /* with this many beyond the count's, few keys tie */
    /* Larger pieces take narrow digits, so that the lines being written fit the nearest cache. */
    WIDE_DIGIT_BYTES = 192 << 10,
    NARROW_WIDTH = 8
};

void br_bring_home(const br_piece_of_sort *piece) {
    const br_rows *rows = &piece->rows, *home = &piece->home;
    if (rows->keys != home->keys)
        memcpy(home->keys, rows->keys, (size_t)(rows->count * rows->key_size));
    if (rows->values != home->values)
        memcpy(home->values, rows->values, (size_t)(rows->count * rows->value_size));
}

typedef struct passes {
    br_digit lowest;
    int count;
    bool leaves_ties;
} passes;

static passes choose_passes(const br_rows *rows) {
    br_key_range range;
    br_measure_keys(rows, &range);
    int top = br_bit_length(range.high - range.low);
    int varying = top - __builtin_ctzll(range.any ^ range.all);
    int count_bits = br_bit_length((uint64_t)rows->count);
    bool is_small = rows->count * (rows->key_size + rows->value_size) <= WIDE_DIGIT_BYTES;
    int widest = (int)br_min(count_bits, is_small ? BR_MAX_DIGIT_WIDTH : NARROW_WIDTH);
    int enough = (int)br_min(br_ceil_div(count_bits + SPARE_BITS, widest), BR_MAX_DIGITS);
    int all = (int)br_ceil_div(varying, widest);
    if (all <= enough)
        return (passes){{range.low, top - varying, (int)br_ceil_div(varying, all)}, all, false};
    int width = (int)br_min(br_ceil_div(count_bits + SPARE_BITS + 2, enough), widest);
    return (passes){{range.low, top - enough * width, width}, enough, true};
}

/* The first pass would otherwise miss the cache in no order that a processor can follow. */
static void prefetch(br_rows rows) {
    for (int64_t at = 0; at < rows.count * rows.key_size; at += BR_CACHE_LINE)
        __builtin_prefetch(rows.keys + at, 1, 2);
    for (int64_t at = 0; at < rows.count * rows.value_size; at += BR_CACHE_LINE)
        __builtin_prefetch(rows.values + at, 1, 2);
}

/* Its tables stay out of the frames of the recursion. */
__attribute__((noinline)) static void run_passes(br_piece_of_sort *piece, const passes *plan) {
    br_digit digit = plan->lowest;
    br_digit_counts counts[BR_MAX_DIGITS];
    for (int pass = 0; pass < plan->count; pass++)
        memset(counts[pass], 0, sizeof(uint32_t) << digit.width);
    prefetch(br_free_rows(piece));
    br_count_digits(&piece->rows, digit, plan->count, counts);
    for (int pass = 0; pass < plan->count; pass++, digit.shift += digit.width) {
        uint32_t *cursors = counts[pass], place = 0;
        for (int i = 0; i < 1 << digit.width; i++) {
            uint32_t count = cursors[i];
            cursors[i] = place;
            place += count;
        }
        br_rows to = br_free_rows(piece);
        br_move_by_digit(&piece->rows, &to, digit, cursors);
        piece->rows = to;
    }
}

static bool is_tie(const br_rows *rows, br_digit lowest, int64_t a, int64_t b) {
    return ((br_key_at(rows, a) - lowest.low) ^ (br_key_at(rows, b) - lowest.low)) >>
               lowest.shift ==
           0;
}

static void sort_ties(const br_piece_of_sort *piece, br_digit lowest) {
    const br_rows *rows = &piece->rows;
    for (int64_t end = 1; (end = br_find_descent(rows, end)) < rows->count;) {
        int64_t first = end - 1;
        while (first > 0 && is_tie(rows, lowest, first - 1, end))
            first--;
        while (++end < rows->count && is_tie(rows, lowest, first, end)) {
        }
        br_sort_piece(br_part_of_piece(piece, first, end - first));
    }
}

void br_sort_piece(br_piece_of_sort piece) {
    passes plan = {0};
    if (piece.rows.count <= BR_FEW_ROWS) {
        br_rows to = br_free_rows(&piece);
        br_move_in_order(&piece.rows, &to);
        piece.rows = to;
    } else if (br_find_descent(&piece.rows, 1) < piece.rows.count) {
        plan = choose_passes(&piece.rows);
        run_passes(&piece, &plan);
    }
    br_bring_home(&piece);
    piece.rows = piece.home;
    if (plan.leaves_ties)
        sort_ties(&piece, plan.lowest);
}
