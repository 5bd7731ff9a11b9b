#include "types.h"

#include <float.h>
#include <math.h>
#include <string.h>

static const struct {
    const char *name;
    int size, weight;
} scalars[SCALAR_COUNT] = {
    {"bool", 1, 1},   {"char", 1, 1},  {"uchar", 1, 2},  {"short", 2, 1},
    {"ushort", 2, 1}, {"int", 4, 5},   {"uint", 4, 3},   {"long", 8, 2},
    {"ulong", 8, 1},  {"float", 4, 7}, {"double", 8, 3},
};

int scalar_size(scalar kind) {
    return scalars[kind].size;
}

scalar random_scalar(dice *d, unsigned set) {
    for (;;) {
        scalar kind = (scalar)roll(d, SCALAR_COUNT);
        if (is_in(kind, set) && roll(d, 7) < scalars[kind].weight)
            return kind;
    }
}

const type *vector_type(br_arena *arena, scalar kind, int width) {
    static const char *const paths[] = {".x", ".y", ".z", ".w"};
    int size = scalar_size(kind);
    type *t = BR_NEW(arena, type, 1);
    *t = (type){scalars[kind].name, kind, width, .size = size * width, .alignment = size};
    if (width > 1)
        t->name = br_format(arena, "%s%d", t->name, width);
    for (int i = 0; i < width && i < (int)BR_COUNTOF(paths); i++)
        BR_PUSH(arena, &t->leaves, (leaf){kind, i * size, width > 1 ? paths[i] : ""});
    return t;
}

const type *random_vector(br_arena *arena, dice *d, unsigned set) {
    scalar kind = random_scalar(d, set);
    return vector_type(arena, kind, one_in(d, 3) ? roll_between(d, 2, 4) : 1);
}

const type *random_fixed(br_arena *arena, dice *d) {
    type *t = BR_NEW(arena, type, 1);
    *t = *random_vector(arena, d, 1 << UCHAR | 1 << USHORT);
    t->name = br_format(arena, "%sfixed%.*d", t->kind == USHORT ? "short" : "", t->width > 1,
                        t->width > 1 ? t->width : 0);
    t->in_kernels = vector_type(arena, FLOAT, t->width);
    return t;
}

static void add_member(br_arena *arena, type *t, member m) {
    t->size = (int)br_round_up(t->size, m.type->alignment);
    t->alignment = (int)br_max(t->alignment, m.type->alignment);
    for (int i = 0; i < br_max(m.length, 1); i++, t->size += m.type->size) {
        const char *index = m.length ? br_format(arena, "[%d]", i) : "";
        for (size_t k = 0; k < m.type->leaves.count; k++) {
            leaf inner = m.type->leaves.items[k];
            inner.offset += t->size;
            inner.path = br_format(arena, ".m%zu%s%s", t->members.count, index, inner.path);
            BR_PUSH(arena, &t->leaves, inner);
        }
    }
    BR_PUSH(arena, &t->members, m);
}

const type *random_struct(dice *d, br_text *source, const char *name, const type *inner) {
    br_arena *arena = source->arena;
    type *t = BR_NEW(arena, type, 1);
    t->name = name;
    br_text_add(source, "typedef struct {");
    for (int i = 0, count = roll_between(d, 2, 3); i < count; i++) {
        member m = {inner && i == 1 ? inner : random_vector(arena, d, ALL_SCALARS), 0};
        br_text_printf(source, " %s m%d", m.type->name, i);
        if (m.type->leaves.count <= 3 && one_in(d, 3)) {
            m.length = roll_between(d, 1, m.type->width == 1 ? 4 : 2);
            br_text_printf(source, "[%d]", m.length);
        }
        br_text_add(source, ";");
        add_member(arena, t, m);
    }
    t->size = (int)br_round_up(t->size, t->alignment);
    br_text_printf(source, " } %s;\n", name);
    return t;
}

static bool avoids_tiny_floats;

void keep_tiny_floats_out_of_data(void) {
    avoids_tiny_floats = true;
}

static double random_real(dice *d, bool special) {
    static const double specials[] = {0,       INFINITY, NAN,       0x1p-149,      FLT_MIN,
                                      FLT_MAX, 0.5,      2.5,       0x1p23,        0x1p31,
                                      0x1p32,  0x1p63,   0x1p64,    255.5,         2.9999,
                                      0.75,    DBL_MAX,  0x1p-1074, 0x1.fffffep-2, 0x1p52};
    double magnitude = special        ? PICK(d, specials)
                       : one_in(d, 4) ? roll(d, 33) / 4.0
                                      : (double)(roll_bits(d) >> 11) * 0x1p-49;
    if (avoids_tiny_floats && magnitude >= FLT_TRUE_MIN && magnitude <= FLT_MIN)
        magnitude = 0x1p-40;
    return one_in(d, 3) ? -magnitude : magnitude;
}

static uint64_t random_integer(dice *d, int size, bool special) {
    uint64_t top = UINT64_C(1) << (8 * size - 1);
    const uint64_t specials[] = {0, UINT64_MAX, top, top - 1, top + 1, 32, 64, 0x100000001};
    if (special)
        return PICK(d, specials);
    return one_in(d, 5) ? roll_bits(d) : (uint64_t)roll_between(d, -6, 20);
}

static void fill_scalar(dice *d, scalar kind, bool special, void *address) {
    union {
        uint64_t bits;
        float f32;
        double f64;
    } value;
    if (kind == FLOAT)
        value.f32 = (float)random_real(d, special);
    else if (kind == DOUBLE)
        value.f64 = random_real(d, special);
    else
        value.bits = kind == BOOL ? one_in(d, 2) : random_integer(d, scalar_size(kind), special);
    memcpy(address, &value, (size_t)scalar_size(kind));
}

void fill_elements(const type *t, uint64_t seed, void *data, int64_t count) {
    dice d = {seed};
    memset(data, 0xa5, (size_t)(count * t->size));
    for (char *element = data; count-- > 0; element += t->size)
        for (size_t k = 0; k < t->leaves.count; k++) {
            bool special = seed % 2 && one_in(&d, 8);
            fill_scalar(&d, t->leaves.items[k].kind, special, element + t->leaves.items[k].offset);
        }
}

double read_real(scalar kind, const void *address) {
    union {
        float f32;
        double f64;
    } value;
    memcpy(&value, address, (size_t)scalar_size(kind));
    return kind == FLOAT ? value.f32 : value.f64;
}
