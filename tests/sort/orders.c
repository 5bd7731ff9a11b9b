/* orders.c: every type of key and every way of moving values, at sizes that interpreters can take.
 */
#include "oracle.h"

/* More than a small tile of the GPU's sort, and more than two of those with values. */
enum { PAST_A_TILE = 4700 };

TEST(each_type_of_key_sorts_alone) {
    FRESH_CONTEXT();
    for (int i = 0; i < KEY_TYPES; i++)
        check_sort(key_types[i].name, NULL, AWKWARD, PAST_A_TILE);
}

TEST(equal_keys_keep_the_order_of_their_values) {
    FRESH_CONTEXT();
    for (int i = 0; i < KEY_TYPES; i++)
        check_sort(key_types[i].name, "int", AWKWARD, 300);
    check_sort("float", "int", AWKWARD, PAST_A_TILE);
    check_sort("long", "int", CLUSTERED, PAST_A_TILE);
}

TEST(values_may_have_any_size) {
    static const char *const types[] = {"uchar", "short", "uchar3", "float", "double", "Padded"};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(types); i++) {
        check_sort("char", types[i], ANY_BITS, PAST_A_TILE);
        check_sort("short", types[i], UNIFORM, 100);
    }
    check_sort("ushort", "float3", ANY_BITS, PAST_A_TILE);
}

TEST(counts_may_end_anywhere_in_a_tile) {
    static const int counts[] = {0, 1, 2, 3, 16, 17, 33, 2303, 2304, 2305, 4608, 4609};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(counts); i++)
        check_sort("uchar", "int", AWKWARD, counts[i]);
    for (int count = 0; count < 4; count++)
        check_sort("float", NULL, AWKWARD, count);
}

/* With size=large a block of the portable sort takes two tiles of 2816. */
TEST(counts_may_end_anywhere_in_a_share) {
    static const int counts[] = {255, 257, 2815, 2816, 2817, 5632, 5633};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(counts); i++)
        check_sort("uchar", "int", AWKWARD, counts[i]);
}

TEST(large_tiles_fill_up_too) {
    FRESH_CONTEXT();
    check_sort("float", NULL, AWKWARD, 22000);
    check_sort("double", "long", AWKWARD, 11000);
    check_sort("char", "Padded", ANY_BITS, 15000);
}

TEST(keys_may_come_in_any_pattern) {
    FRESH_CONTEXT();
    for (pattern kind = 0; kind < PATTERNS; kind++)
        check_sort("int", "int", kind, 1000);
}
