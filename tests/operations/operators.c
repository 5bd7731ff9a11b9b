#include "api/handles.h"

#include "operators.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct float3 {
    float x, y, z;
} float3;

typedef struct matrix {
    uint32_t a, b, c, d;
} matrix;

typedef struct wide {
    uint32_t s[40];
} wide;

typedef struct digest {
    uint32_t hash, length;
} digest;

typedef struct candidate {
    float value;
    int at;
} candidate;

/* `made` is an expression of `random`, and `combined` one of `l` and `r`. */
#define FOLD(name, type, T, made, combined)                                                        \
    static void make_##name(void *element, uint32_t random) {                                      \
        *(T *)element = (made);                                                                    \
    }                                                                                              \
    static void combine_##name(void *earlier, const void *later) {                                 \
        T l = *(T *)earlier, r = *(const T *)later;                                                \
        *(T *)earlier = (combined);                                                                \
    }                                                                                              \
    const fold name = {#name, type, sizeof(T), make_##name, combine_##name}

/* So small, and so evenly signed, that floats add exactly in any order. */
static float small(uint32_t random) {
    return (float)(random % 15) - 7;
}

static float awkward(uint32_t random) {
    static const float values[] = {NAN, 0x1p-149f, -0x1p-149f, 0x1p-140f, 0.0f, -0.0f};
    return random % 4 ? values[random / 4 % BR_COUNTOF(values)] : small(random / 4);
}

static float lesser(float l, float r) {
    return isnan(l) || r < l || (r == l && signbit(r)) ? r : l;
}

static float greater(float l, float r) {
    return isnan(l) || r > l || (r == l && !signbit(r)) ? r : l;
}

/* Its determinant is 1, so a product never dies away. */
static matrix shear(uint32_t p, uint32_t q) {
    return (matrix){1 + p * q, p, q, 1};
}

static matrix product(matrix l, matrix r) {
    return (matrix){l.a * r.a + l.b * r.c, l.a * r.b + l.b * r.d, l.c * r.a + l.d * r.c,
                    l.c * r.b + l.d * r.d};
}

static wide odd_words(uint32_t random) {
    wide w;
    for (int i = 0; i < 40; i++)
        w.s[i] = scramble((int64_t)random + i) | 1;
    return w;
}

static wide widened(wide l, wide r) {
    for (int i = 0; i < 36; i++)
        l.s[i] += r.s[i];
    l.s[37] = r.s[37];
    l.s[38] = l.s[38] * r.s[39] + r.s[38];
    l.s[39] *= r.s[39];
    return l;
}

static digest appended(digest l, digest r) {
    for (uint32_t i = 0; i < r.length; i++)
        l.hash *= 31;
    return (digest){l.hash + r.hash, l.length + r.length};
}

FOLD(add_uchar, "uchar", uint8_t, (uint8_t)random, (uint8_t)(l + r));
FOLD(add_int, "int", uint32_t, random, l + r);
FOLD(add_long, "long", uint64_t, (uint64_t)random << 20 | 1, l + r);
FOLD(add_float, "float", float, small(random), l + r);
FOLD(add_double, "double", double, random >> 4, l + r);
FOLD(add_float3, "float3", float3,
     ((float3){small(random), small(random >> 8), small(random >> 16)}),
     ((float3){l.x + r.x, l.y + r.y, l.z + r.z}));
FOLD(multiply, "int", uint32_t, random | 1, (l * r));
FOLD(least, "float", float, awkward(random), lesser(l, r));
FOLD(greatest, "float", float, awkward(random), greater(l, r));
FOLD(compound, "int", uint32_t, random, l + r + 2 * l * r);
FOLD(best, "Best", candidate, ((candidate){small(random), (int)(random >> 8)}),
     r.value > l.value || (r.value == l.value && r.at < l.at) ? r : l);
FOLD(chain, "Matrix", matrix, shear(random, random >> 9), product(l, r));
FOLD(widen, "Wide", wide, odd_words(random), widened(l, r));
FOLD(append, "Digest", digest, ((digest){random, random >> 30}), appended(l, r));

bool is_fast(void) {
    return !device_is("check") &&
           (!context->graph.here->device.is_emulated || getenv("TEST_FULL_SIZES"));
}

uint32_t scramble(int64_t number) {
    uint64_t z = ((uint64_t)number + 1) * 0x9e3779b97f4a7c15;
    return (uint32_t)((z ^ z >> 29) * 0xbf58476d1ce4e5b9 >> 32);
}

char *make_elements(const fold *f, int64_t count, int seed) {
    char *data = host_memory(count, f->size);
    for (int64_t i = 0; i < count; i++)
        f->make(data + i * f->size, scramble(i + ((int64_t)seed << 40)));
    return data;
}

/* Streams */

int64_t count_of(shape s) {
    int64_t count = s.extents[0];
    for (int axis = 1; axis < BR_MAX_RANK && s.extents[axis]; axis++)
        count *= s.extents[axis];
    return count;
}

br_stream *stream_of(const char *type, shape s, const void *data) {
    br_stream_desc desc = {.type = type, .module = module};
    memcpy(desc.shape, s.extents, sizeof desc.shape);
    return new_stream(&desc, data);
}

void release(br_stream *stream) {
    CHECK_OK(br_stream_release(stream));
}

static const char *kernel_for(const char *prefix, const fold *f) {
    static char name[32];
    snprintf(name, sizeof name, "%s_%s", prefix, f->type);
    return name;
}

/* Each of two streams has some of the elements, and zeros for the rest. */
static void merge(const fold *f, shape s, const char *data, br_stream *merged) {
    int64_t count = count_of(s);
    char *sides = calloc((size_t)count + 1, 1 + 2 * f->size), *parts = sides + count;
    CHECK(sides);
    for (int64_t i = 0; i < count; i++) {
        sides[i] = (char)(i % 3 == 0);
        memcpy(parts + (sides[i] ? i : count + i) * f->size, data + i * f->size, f->size);
    }
    br_stream *side = stream_of("uchar", s, sides), *a = stream_of(f->type, s, parts),
              *b = stream_of(f->type, s, parts + count * f->size);
    free(sides);
    CALL(kernel_for("merge", f), S(side), S(a), S(b), S(merged));
    release(side), release(a), release(b);
}

static void reverse(const fold *f, shape s, const char *data, br_stream *reversed) {
    int64_t count = count_of(s);
    char *backwards = calloc((size_t)count + 1, f->size);
    CHECK(backwards);
    for (int64_t i = 0; i < count; i++)
        memcpy(backwards + (count - 1 - i) * f->size, data + i * f->size, f->size);
    int extents[] = {1, 1, 1, 1}, rank = br_stream_rank(reversed);
    for (int axis = 0; axis < rank; axis++)
        extents[rank - 1 - axis] = (int)s.extents[axis];
    br_stream *table = stream_of(f->type, (shape){{count}}, backwards);
    free(backwards);
    CALL(kernel_for("reverse", f), br_arg_data(extents, sizeof extents), S(table), S(reversed));
    release(table);
}

br_stream *feed(const fold *f, shape s, feeding how, const void *data) {
    br_stream *stream = stream_of(f->type, s, how == STORED ? data : NULL);
    if (how != STORED)
        (how == MAPPED ? merge : reverse)(f, s, data, stream);
    return stream;
}

/* NaNs may differ in their payloads. */
static bool agree(const char *got, const char *expected, size_t size, bool is_float) {
    return memcmp(got, expected, size) == 0 ||
           (is_float && isnan(*(const float *)got) && isnan(*(const float *)expected));
}

void expect(br_stream *stream, const void *expected, int64_t count, const char *what, ...) {
    char label[200];
    va_list args;
    va_start(args, what);
    vsnprintf(label, sizeof label, what, args);
    va_end(args);
    int64_t bytes = br_stream_bytes(stream);
    char *got = calloc((size_t)bytes + sizeof(uint32_t), 1);
    CHECK(got);
    if (br_stream_download(stream, got, bytes) != BR_OK)
        FAIL("%s: %s", label, br_last_error());
    if (br_stream_count(stream) != count)
        FAIL("%s: %lld elements, not %lld", label, (long long)br_stream_count(stream),
             (long long)count);
    size_t size = count ? (size_t)(bytes / count) : 0;
    bool is_float = strcmp(br_stream_type(stream), "float") == 0;
    for (int64_t i = 0; i < count; i++) {
        const char *wanted = (const char *)expected + i * size;
        if (agree(got + i * size, wanted, size, is_float))
            continue;
        uint32_t words[2] = {0};
        memcpy(&words[0], got + i * size, size < 4 ? size : 4);
        memcpy(&words[1], wanted, size < 4 ? size : 4);
        FAIL("%s: element %lld differs; it starts with 0x%x, and should with 0x%x", label,
             (long long)i, words[0], words[1]);
    }
    free(got);
    release(stream);
}
