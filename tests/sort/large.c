/* large.c: sizes at which the CPU's sort splits, and splits again, and a GPU has many tiles. */
#include "oracle.h"

static void check_with_threads(int threads, const char *keys, const char *values, pattern kind,
                               int64_t count) {
    open_context((br_context_desc){.threads = threads});
    check_sort(keys, values, kind, count);
}

TEST(each_type_of_key_is_split) {
    for (int i = 0; i < KEY_TYPES; i++)
        check_with_threads(2 + i % 3, key_types[i].name, i % 2 ? NULL : "short", AWKWARD, 70001);
}

TEST(each_pattern_is_split) {
    for (pattern kind = 0; kind < PATTERNS; kind++) {
        check_with_threads(3, "int", "int", kind, 100003);
        check_with_threads(1, "double", "long", kind, 50000);
    }
}

TEST(full_buckets_are_split_again) {
    check_with_threads(16, "float", "int", CLUSTERED, 250000);
    check_with_threads(16, "ulong", "float3", SKEWED, 100000);
    check_with_threads(16, "float", NULL, FEW_VALUED, 120000);
}

TEST(a_million_keys_sort) {
    check_with_threads(0, "float", NULL, UNIFORM, 1 << 20);
}
