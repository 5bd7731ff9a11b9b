/* sort_loops.c: each loop is written once, and expanded with its sizes as constants. It works on
 * copies of its arguments, which its stores cannot alias. */
#include "device/cpu/sort_loops.h"

#define EXPANDED static inline __attribute__((always_inline))

#define WITH_KEY_SIZE(size, loop, ...)                                                             \
    ((size) == 4   ? loop(4, __VA_ARGS__)                                                          \
     : (size) == 8 ? loop(8, __VA_ARGS__)                                                          \
     : (size) == 2 ? loop(2, __VA_ARGS__)                                                          \
                   : loop(1, __VA_ARGS__))

#define WITH_SIZES(rows, loop, ...)                                                                \
    ((rows)->value_size == 0   ? WITH_KEY_SIZE((rows)->key_size, loop, 0, __VA_ARGS__)             \
     : (rows)->value_size == 4 ? WITH_KEY_SIZE((rows)->key_size, loop, 4, __VA_ARGS__)             \
     : (rows)->value_size == 8                                                                     \
         ? WITH_KEY_SIZE((rows)->key_size, loop, 8, __VA_ARGS__)                                   \
         : WITH_KEY_SIZE((rows)->key_size, loop, (rows)->value_size, __VA_ARGS__))

/* Defines br_NAME from NAME. The build for AVX2 and BMI2 has vector minima and cheaper shifts. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists */
#if defined(__x86_64__)
#define EXPORT(name, parameters, rows, ...)                                                        \
    __attribute__((target("avx2,bmi2"))) static void name##_with_avx2 parameters {                 \
        name(rows, __VA_ARGS__);                                                                   \
    }                                                                                              \
    void br_##name parameters {                                                                    \
        rows->has_avx2 ? name##_with_avx2(rows, __VA_ARGS__) : name(rows, __VA_ARGS__);            \
    }
#else
#define EXPORT(name, parameters, ...)                                                              \
    void br_##name parameters {                                                                    \
        name(__VA_ARGS__);                                                                         \
    }
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

enum { WORDS_AT_ONCE = 128 };

/* Compilers vectorise a loop of fixed length in the keys' own type. */
EXPANDED br_key_range range_of_words(const uint32_t *keys, uint32_t flip) {
    uint32_t low = UINT32_MAX, high = 0, any = 0, all = UINT32_MAX;
    for (int i = 0; i < WORDS_AT_ONCE; i++) {
        uint32_t key = keys[i] ^ flip;
        low = key < low ? key : low;
        high = key > high ? key : high;
        any |= key;
        all &= key;
    }
    return (br_key_range){low, high, any, all};
}

EXPANDED br_key_range range_of_keys(int size, br_rows rows) {
    br_key_range range = {.low = UINT64_MAX, .all = UINT64_MAX};
    int64_t i = 0;
    for (; size == 4 && i + WORDS_AT_ONCE <= rows.count; i += WORDS_AT_ONCE)
        br_widen_range(&range,
                       range_of_words((const uint32_t *)rows.keys + i, (uint32_t)rows.flip));
    for (; i < rows.count; i++) {
        uint64_t key = br_key_bits(rows.keys, size, i) ^ rows.flip;
        br_widen_range(&range, (br_key_range){key, key, key, key});
    }
    return range;
}

EXPANDED void measure_keys(const br_rows *rows, br_key_range *range) {
    *range = WITH_KEY_SIZE(rows->key_size, range_of_keys, *rows);
}

EXPORT(measure_keys, (const br_rows *rows, br_key_range *range), rows, range)

EXPANDED void count_digits_loop(int size, int digits, br_rows rows, br_digit lowest,
                                br_digit_counts *counts) {
    uint64_t mask = ((uint64_t)1 << lowest.width) - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < rows.count; i++) {
        uint64_t rest =
            ((br_key_bits(rows.keys, size, i) ^ rows.flip) - lowest.low) >> lowest.shift;
#pragma GCC unroll 4
        for (int digit = 0; digit < digits; digit++, rest >>= lowest.width)
            counts[digit][rest & mask]++;
    }
}

EXPANDED void count_digits(const br_rows *rows, br_digit lowest, int digits,
                           br_digit_counts *counts) {
    if (digits == 1)
        WITH_KEY_SIZE(rows->key_size, count_digits_loop, 1, *rows, lowest, counts);
    else if (digits == 2)
        WITH_KEY_SIZE(rows->key_size, count_digits_loop, 2, *rows, lowest, counts);
    else
        WITH_KEY_SIZE(rows->key_size, count_digits_loop, BR_MAX_DIGITS, *rows, lowest, counts);
}

EXPORT(count_digits, (const br_rows *rows, br_digit lowest, int digits, br_digit_counts *counts),
       rows, lowest, digits, counts)

EXPANDED void count_buckets_loop(int size, bool has_classes, br_rows rows, br_splitters by,
                                 int64_t *counts) {
#pragma GCC unroll 4
    for (int64_t i = 0; i < rows.count; i++) {
        uint64_t key = br_key_bits(rows.keys, size, i) ^ (has_classes ? 0 : rows.flip);
        counts[by.buckets[br_cell_of(&by, has_classes, key)]]++;
    }
}

EXPANDED void count_buckets(const br_rows *rows, const br_splitters *by, int64_t *counts) {
    if (by->has_classes)
        WITH_KEY_SIZE(rows->key_size, count_buckets_loop, true, *rows, *by, counts);
    else
        WITH_KEY_SIZE(rows->key_size, count_buckets_loop, false, *rows, *by, counts);
}

EXPORT(count_buckets, (const br_rows *rows, const br_splitters *by, int64_t *counts), rows, by,
       counts)

EXPANDED void put_row(int size, int value_size, const br_rows *to, int64_t place, uint64_t bits,
                      const br_rows *from, int64_t index) {
    switch (size) {
    case 1: ((uint8_t *)to->keys)[place] = (uint8_t)bits; break;
    case 2: ((uint16_t *)to->keys)[place] = (uint16_t)bits; break;
    case 4: ((uint32_t *)to->keys)[place] = (uint32_t)bits; break;
    default: ((uint64_t *)to->keys)[place] = bits;
    }
    if (value_size > 0)
        memcpy(to->values + place * value_size, from->values + index * value_size,
               (size_t)value_size);
}

EXPANDED void move_by_digit_loop(int size, int value_size, br_rows from, br_rows to, br_digit digit,
                                 uint32_t *cursors) {
    uint64_t mask = ((uint64_t)1 << digit.width) - 1;
#pragma GCC unroll 4
    for (int64_t i = 0; i < from.count; i++) {
        uint64_t bits = br_key_bits(from.keys, size, i);
        uint32_t place = cursors[((bits ^ from.flip) - digit.low) >> digit.shift & mask]++;
        put_row(size, value_size, &to, place, bits, &from, i);
    }
}

EXPANDED void move_by_digit(const br_rows *from, const br_rows *to, br_digit digit,
                            uint32_t *cursors) {
    WITH_SIZES(from, move_by_digit_loop, *from, *to, digit, cursors);
}

EXPORT(move_by_digit, (const br_rows *from, const br_rows *to, br_digit digit, uint32_t *cursors),
       from, to, digit, cursors)

/* No processor follows this many streams by itself, so each bucket's next line is asked for. */
EXPANDED void move_to_buckets_loop(int size, int value_size, bool has_classes, br_rows from,
                                   br_rows to, br_splitters by, int64_t *cursors) {
#pragma GCC unroll 2
    for (int64_t i = 0; i < from.count; i++) {
        uint64_t bits = br_key_bits(from.keys, size, i);
        uint64_t key = bits ^ (has_classes ? 0 : from.flip);
        int64_t place = cursors[by.buckets[br_cell_of(&by, has_classes, key)]]++;
        put_row(size, value_size, &to, place, bits, &from, i);
        __builtin_prefetch(to.keys + place * size + BR_CACHE_LINE, 1, 2);
        if (value_size > 0)
            __builtin_prefetch(to.values + place * value_size + BR_CACHE_LINE, 1, 2);
    }
}

EXPANDED void move_to_buckets(const br_rows *from, const br_rows *to, const br_splitters *by,
                              int64_t *cursors) {
    if (by->has_classes)
        WITH_SIZES(from, move_to_buckets_loop, true, *from, *to, *by, cursors);
    else
        WITH_SIZES(from, move_to_buckets_loop, false, *from, *to, *by, cursors);
}

EXPORT(move_to_buckets,
       (const br_rows *from, const br_rows *to, const br_splitters *by, int64_t *cursors), from, to,
       by, cursors)

/* Counting the keys that precede each one has no branch to mispredict. */
EXPANDED void move_in_order(int size, int value_size, br_rows from, br_rows to) {
    int places[BR_FEW_ROWS];
    for (int i = 0; i < from.count; i++) {
        uint64_t key = br_key_bits(from.keys, size, i) ^ from.flip;
        int place = i;
        for (int earlier = 0; earlier < i; earlier++) {
            int is_above = (br_key_bits(from.keys, size, earlier) ^ from.flip) > key;
            places[earlier] += is_above;
            place -= is_above;
        }
        places[i] = place;
    }
    for (int i = 0; i < from.count; i++)
        put_row(size, value_size, &to, places[i], br_key_bits(from.keys, size, i), &from, i);
}

void br_move_in_order(const br_rows *from, const br_rows *to) {
    WITH_SIZES(from, move_in_order, *from, *to);
}

EXPANDED int64_t find_descent(int size, br_rows rows, int64_t start) {
    uint64_t last = br_key_bits(rows.keys, size, start - 1) ^ rows.flip;
#pragma GCC unroll 4
    for (int64_t i = start; i < rows.count; i++) {
        uint64_t key = br_key_bits(rows.keys, size, i) ^ rows.flip;
        if (key < last)
            return i;
        last = key;
    }
    return rows.count;
}

int64_t br_find_descent(const br_rows *rows, int64_t start) {
    return WITH_KEY_SIZE(rows->key_size, find_descent, *rows, start);
}
