/* builtins.c: the builtins that C does not have, and the search for any by name. */
#include "front/builtins.h"

#include <math.h>
#include <string.h>

static ir_inst *clamp(ir_builder *b, ir_inst **x) {
    return br_ir_binary(b, IR_MIN, br_ir_binary(b, IR_MAX, x[0], x[1]), x[2]);
}

ir_inst *br_expand_saturate(ir_builder *b, ir_inst **x) {
    return br_ir_with_int(b, IR_MIN, br_ir_with_int(b, IR_MAX, x[0], 0), 1);
}

static ir_inst *sign(ir_builder *b, ir_inst **x) {
    ir_type type = x[0]->type;
    ir_inst *zero = br_ir_int(b, type, 0);
    ir_inst *above = br_ir_convert(b, type, br_ir_binary(b, IR_LT, zero, x[0]));
    ir_inst *below = br_ir_convert(b, type, br_ir_binary(b, IR_LT, x[0], zero));
    return br_ir_binary(b, IR_SUB, above, below);
}

static ir_inst *fraction(ir_builder *b, ir_inst **x) {
    return br_ir_binary(b, IR_SUB, x[0], br_ir_unary(b, IR_FLOOR, x[0]));
}

static ir_inst *interpolate(ir_builder *b, ir_inst **x) {
    return br_ir_ternary(b, IR_MULADD, br_ir_binary(b, IR_SUB, x[1], x[0]), x[2], x[0]);
}

static ir_inst *to_degrees(ir_builder *b, ir_inst **x) {
    return with_real(b, IR_MUL, x[0], 180 / M_PI);
}

static ir_inst *to_radians(ir_builder *b, ir_inst **x) {
    return with_real(b, IR_MUL, x[0], M_PI / 180);
}

/* Vectors */

/* Fused exactly as x.x*y.x + x.y*y.y + ... would be. */
static ir_inst *sum_of_products(ir_builder *b, ir_inst *const *x, ir_inst *const *y, int width) {
    int plain = width > 1;
    ir_inst *sum = br_ir_binary(b, IR_MUL, x[plain], y[plain]);
    for (int i = 0; i < width; i++) {
        if (i != plain && ir_is_float(sum->type))
            sum = br_ir_ternary(b, IR_MULADD, x[i], y[i], sum);
        else if (i != plain)
            sum = br_ir_binary(b, IR_ADD, sum, br_ir_binary(b, IR_MUL, x[i], y[i]));
    }
    return sum;
}

static ir_inst *norm(ir_builder *b, ir_inst *const *x, int width) {
    if (width == 1)
        return br_ir_unary(b, IR_ABS, x[0]);
    return br_ir_unary(b, IR_SQRT, sum_of_products(b, x, x, width));
}

static void dot(ir_builder *b, const builtin_args *args, ir_inst **result) {
    result[0] = sum_of_products(b, args->of[0], args->of[1], args->width);
}

static void length(ir_builder *b, const builtin_args *args, ir_inst **result) {
    result[0] = norm(b, args->of[0], args->width);
}

static void distance(ir_builder *b, const builtin_args *args, ir_inst **result) {
    ir_inst *difference[4] = {0};
    for (int i = 0; i < args->width; i++)
        difference[i] = br_ir_binary(b, IR_SUB, args->of[0][i], args->of[1][i]);
    result[0] = norm(b, difference, args->width);
}

static void normalize(ir_builder *b, const builtin_args *args, ir_inst **result) {
    ir_inst *size = norm(b, args->of[0], args->width);
    for (int i = 0; i < args->width; i++)
        result[i] = br_ir_binary(b, IR_DIV, args->of[0][i], size);
}

/* Not fused, so that cross(v, v) is exactly zero. */
static void cross(ir_builder *b, const builtin_args *args, ir_inst **result) {
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3, k = (i + 2) % 3;
        ir_inst *first = br_ir_binary(b, IR_MUL, args->of[0][j], args->of[1][k]);
        ir_inst *second = br_ir_binary(b, IR_MUL, args->of[0][k], args->of[1][j]);
        result[i] = br_ir_binary(b, IR_SUB, first, second);
    }
}

static ir_inst *fold_components(ir_builder *b, ir_op op, const builtin_args *args) {
    ir_inst *result = args->of[0][0];
    for (int i = 1; i < args->width; i++)
        result = br_ir_binary(b, op, result, args->of[0][i]);
    return result;
}

static void any(ir_builder *b, const builtin_args *args, ir_inst **result) {
    result[0] = fold_components(b, IR_OR, args);
}

static void all(ir_builder *b, const builtin_args *args, ir_inst **result) {
    result[0] = fold_components(b, IR_AND, args);
}

/* Random numbers */

static void split_words(ir_builder *b, ir_inst *wide, ir_inst **words) {
    words[0] = br_ir_convert(b, IR_U32, wide);
    words[1] = br_ir_convert(b, IR_U32, br_ir_with_int(b, IR_SHR, wide, 32));
}

/* Threefry-2x32 with 20 rounds (Salmon, Moraes, Dror and Shaw, 2011), from a counter and a key. */
static void threefry(ir_builder *b, ir_inst **x, ir_inst *words[2]) {
    enum { ROUNDS = 20, KEY_PARITY = 0x1BD11BDA };
    static const int rotations[8] = {13, 15, 26, 6, 17, 29, 16, 24};
    ir_inst *key[3];
    split_words(b, x[0], words);
    split_words(b, x[1], key);
    key[2] = br_ir_with_int(b, IR_XOR, br_ir_binary(b, IR_XOR, key[0], key[1]), KEY_PARITY);
    for (int round = 0;; round++) {
        if (round % 4 == 0) {
            int step = round / 4;
            words[0] = br_ir_binary(b, IR_ADD, words[0], key[step % 3]);
            words[1] = br_ir_binary(b, IR_ADD, words[1],
                                    br_ir_with_int(b, IR_ADD, key[(step + 1) % 3], step));
        }
        if (round == ROUNDS)
            return;
        words[0] = br_ir_binary(b, IR_ADD, words[0], words[1]);
        ir_inst *high = br_ir_with_int(b, IR_SHL, words[1], rotations[round % 8]);
        ir_inst *low = br_ir_with_int(b, IR_SHR, words[1], 32 - rotations[round % 8]);
        words[1] = br_ir_binary(b, IR_XOR, br_ir_binary(b, IR_OR, high, low), words[0]);
    }
}

static ir_inst *random_bits(ir_builder *b, ir_inst **x) {
    ir_inst *words[2];
    threefry(b, x, words);
    return joined_words(b, words[1], words[0]);
}

/* A whole number of `bits` bits, as a fraction of one. Signed conversions are the cheaper. */
static ir_inst *unit_interval(ir_builder *b, ir_type real, ir_inst *word, int bits) {
    int width = 8 * br_ir_type_size(word->type);
    ir_inst *top = br_ir_with_int(b, IR_SHR, word, width - bits);
    ir_inst *whole = br_ir_convert(b, real, br_ir_convert(b, width == 32 ? IR_I32 : IR_I64, top));
    return with_real(b, IR_MUL, whole, ldexp(1, -bits));
}

static ir_inst *random_float(ir_builder *b, ir_inst **x) {
    ir_inst *words[2];
    threefry(b, x, words);
    return unit_interval(b, IR_F32, words[1], 24);
}

static ir_inst *random_double(ir_builder *b, ir_inst **x) {
    return unit_interval(b, IR_F64, random_bits(b, x), 53);
}

/* clang-format off */
#define BIT_COUNT(name, operation) \
    {name, "k:i", .op = IR_##operation}, {"__builtin_" name, "k:u", .op = IR_##operation}, \
    {"__builtin_" name "l", "k:U", .op = IR_##operation}, \
    {"__builtin_" name "ll", "k:U", .op = IR_##operation}
/* clang-format on */

static const builtin brook_builtins[] = {
    {"abs", "s:n", .op = IR_ABS},
    {"labs", "l:l", .op = IR_ABS},
    {"llabs", "l:l", .op = IR_ABS},
    {"min", "s:nn", .op = IR_MIN},
    {"max", "s:nn", .op = IR_MAX},
    {"clamp", "s:nnn", .each = clamp},
    {"sign", "s:n", .each = sign},
    {"saturate", "s:f", .each = br_expand_saturate},
    {"frac", "s:f", .each = fraction},
    {"frc", "s:f", .each = fraction},
    {"step", "s:ff", .op = IR_LE},
    {"lerp", "s:fff", .each = interpolate},
    {"degrees", "s:f", .each = to_degrees},
    {"radians", "s:f", .each = to_radians},
    {"dot", "1s:nn", .whole = dot},
    {"length", "1s:f", .whole = length},
    {"len", "1s:f", .whole = length},
    {"distance", "1s:ff", .whole = distance},
    {"normalize", "s:f", .whole = normalize},
    {"cross", "s:nn", .whole = cross},
    {"any", "1b:b", .whole = any},
    {"all", "1b:b", .whole = all},
    BIT_COUNT("popcount", POPCOUNT),
    BIT_COUNT("clz", CLZ),
    BIT_COUNT("ctz", CTZ),
    {"as_int", "k:4", .op = IR_BITCAST},
    {"as_uint", "u:4", .op = IR_BITCAST},
    {"as_float", "r:4", .op = IR_BITCAST},
    {"as_long", "l:8", .op = IR_BITCAST},
    {"as_ulong", "U:8", .op = IR_BITCAST},
    {"as_double", "d:8", .op = IR_BITCAST},
    {"random_bits", "U:UU", .each = random_bits},
    {"random_float", "r:UU", .each = random_float},
    {"random_double", "d:UU", .each = random_double},
};

const builtin *br_builtin_at(size_t index) {
    if (index < BR_COUNTOF(brook_builtins))
        return &brook_builtins[index];
    const builtin *math = &br_math_builtins[index - BR_COUNTOF(brook_builtins)];
    return math->name ? math : NULL;
}

const builtin *br_find_builtin(const char *name, bool *as_float) {
    *as_float = false;
    for (size_t i = 0; br_builtin_at(i); i++)
        if (strcmp(name, br_builtin_at(i)->name) == 0)
            return br_builtin_at(i);
    for (const builtin *math = br_math_builtins; math->name; math++) {
        size_t size = strlen(math->name);
        *as_float = strncmp(name, math->name, size) == 0 && strcmp(name + size, "f") == 0;
        if (*as_float)
            return math;
    }
    static const char prefix[] = "__builtin_";
    size_t skipped = sizeof prefix - 1;
    bool has_prefix = strncmp(name, prefix, skipped) == 0 && name[skipped] != '_';
    return has_prefix ? br_find_builtin(name + skipped, as_float) : NULL;
}
