#include "oracle.h"

#include <math.h>
#include <stdlib.h>

const key_type key_types[KEY_TYPES] = {
    {"bool", 1, TRUTH},   {"char", 1, SIGNED},     {"uchar", 1, UNSIGNED}, {"fixed", 1, UNSIGNED},
    {"short", 2, SIGNED}, {"ushort", 2, UNSIGNED}, {"int", 4, SIGNED},     {"uint", 4, UNSIGNED},
    {"long", 8, SIGNED},  {"ulong", 8, UNSIGNED},  {"float", 4, REAL},     {"double", 8, REAL}};

static uint64_t random_bits(void) {
    static uint64_t state = 88172645463325252U;
    state ^= state << 13;
    state ^= state >> 7;
    return state ^= state << 17;
}

static uint64_t bits_of(const key_type *type, double number) {
    uint64_t bits = 0;
    if (type->kind != REAL)
        return (uint64_t)(int64_t)number;
    if (type->size == 8)
        memcpy(&bits, &number, 8);
    else
        memcpy(&bits, &(float){(float)number}, 4);
    return bits;
}

static uint64_t awkward_bits(const key_type *type) {
    uint64_t sign = (uint64_t)1 << (8 * type->size - 1);
    uint64_t top = type->kind == REAL ? bits_of(type, INFINITY) : sign / 2;
    const uint64_t magnitudes[] = {0, 0, 1, top - 1, top, top + 1, top + sign / 1024, sign - 1};
    uint64_t choice = random_bits();
    return magnitudes[choice % BR_COUNTOF(magnitudes)] | (choice & 256 ? sign : 0);
}

static uint64_t make_key(const key_type *type, pattern kind, int64_t index, int64_t count) {
    uint64_t bits = random_bits();
    double fraction = (double)(int64_t)bits * 0x1p-63;
    switch (kind) {
    case AWKWARD: return bits >> 63 ? awkward_bits(type) : random_bits();
    case UNIFORM: return bits_of(type, type->kind == REAL ? fraction : 1000 * fraction);
    case SKEWED: return bits >> (63 - random_bits() % (uint64_t)(8 * type->size));
    case CLUSTERED: return bits % 5 * 0x3141592653589793U + (bits >> 56);
    case FEW_VALUED: return bits_of(type, (double)(bits % 3) - 1);
    case CONSTANT: return bits_of(type, -7);
    case ASCENDING: return bits_of(type, (double)(index - 100));
    case DESCENDING: return bits_of(type, (double)(count - index - 100));
    default: return bits;
    }
}

/* A long double holds every key exactly. */
static long double number_at(const key_type *type, const char *key) {
    uint64_t bits = 0;
    memcpy(&bits, key, (size_t)type->size);
    int unused = 64 - 8 * type->size;
    switch (type->kind) {
    case REAL: return type->size == 4 ? *(const float *)key : *(const double *)key;
    case SIGNED: return (long double)((int64_t)(bits << unused) >> unused);
    case TRUTH: return bits != 0;
    default: return (long double)bits;
    }
}

typedef struct entry {
    long double number;
    int64_t index;
    bool is_nan;
} entry;

static int compare(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->is_nan != b->is_nan)
        return a->is_nan - b->is_nan;
    if (!a->is_nan && a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* The first place at which the stream does not hold what `order` takes from `before`, or -1. */
static int64_t first_difference(br_stream *stream, const char *before, const entry *order) {
    int64_t count = br_stream_count(stream), size = count ? br_stream_bytes(stream) / count : 0;
    const char *after = elements(stream);
    for (int64_t i = 0; i < count; i++)
        if (memcmp(after + i * size, before + order[i].index * size, (size_t)size) != 0)
            return i;
    return -1;
}

static char *fill_at_random(br_stream *stream) {
    int64_t size = br_stream_bytes(stream);
    uint64_t *words = host_memory(size / 8 + 1, 8);
    for (int64_t i = 0; i <= size / 8; i++)
        words[i] = random_bits();
    CHECK_OK(br_stream_upload(stream, words, size));
    return (char *)words;
}

/* Every other time a second stream keeps the elements, so that they cannot be sorted in place. */
static br_stream *maybe_share(br_stream *stream, const char *type) {
    br_stream *other = new_stream(SHAPED(type, 0), NULL);
    if (random_bits() >> 63)
        CHECK_OK(br_stream_assign(other, stream));
    return other;
}

static void check_kept(br_stream *other, const char *before) {
    CHECK(memcmp(elements(other), before, (size_t)br_stream_bytes(other)) == 0);
    CHECK_OK(br_stream_release(other));
}

void check_sort(const char *keys, const char *values, pattern kind, int64_t count) {
    const key_type *type = key_types;
    while (strcmp(type->name, keys) != 0)
        type++;
    char *old_keys = host_memory(count, (size_t)type->size);
    entry *order = calloc((size_t)count + 1, sizeof *order);
    CHECK(order);
    for (int64_t i = 0; i < count; i++) {
        char *key = old_keys + i * type->size;
        memcpy(key, &(uint64_t){make_key(type, kind, i, count)}, (size_t)type->size);
        long double number = number_at(type, key);
        order[i] = (entry){number, i, isnan(number)};
    }
    qsort(order, (size_t)count, sizeof *order, compare);

    br_stream *key_stream = new_stream(SHAPED(keys, count), old_keys);
    br_stream *value_stream = new_stream(SHAPED(values ? values : "char", count), NULL);
    char *old_values = fill_at_random(value_stream);
    br_stream *other_keys = maybe_share(key_stream, keys);
    br_stream *other_values = maybe_share(value_stream, values ? values : "char");
    CHECK_OK(br_stream_sort(key_stream, &(br_sort_desc){.values = values ? value_stream : NULL}));
    int64_t key_at = first_difference(key_stream, old_keys, order);
    int64_t value_at = values ? first_difference(value_stream, old_values, order) : -1;
    free(order);
    if (key_at >= 0 || value_at >= 0)
        FAIL("%lld %s keys in pattern %d, with %s values: %s %lld is wrong", (long long)count, keys,
             kind, values ? values : "no", key_at >= 0 ? "key" : "value",
             (long long)(key_at >= 0 ? key_at : value_at));
    check_kept(other_keys, old_keys);
    check_kept(other_values, old_values);
    CHECK_OK(br_stream_release(key_stream));
    CHECK_OK(br_stream_release(value_stream));
}
