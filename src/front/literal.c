/* literal.c: numbers, characters, and the constants that need no header. */
#include "front/check.h"
#include "front/parse.h"
#include "ir/eval.h"

#include <errno.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static ast_expr *real_constant(br_parser *p, const br_token *at, ir_type scalar, double value) {
    bool is_flexible = scalar == IR_VOID;
    scalar = is_flexible ? IR_F64 : scalar;
    ast_expr *expr =
        br_constant(p, at, scalar, br_convert_bits(scalar, IR_F64, ir_from_f64(value)));
    expr->is_flexible = is_flexible && !p->now.is_block;
    return expr;
}

static ast_expr *floating_literal(br_parser *p, const br_token *token, bool is_hex) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return br_reject(p, token, "no memory is left to read this number");
    char last = (char)(token->text[token->length - 1] | 0x20);
    char *end;
    double value = last == 'f' ? strtof_l(token->text, &end, plain) /* rounded only once */
                               : strtod_l(token->text, &end, plain);
    freelocale(plain);
    size_t length = (size_t)(end - token->text);
    bool has_suffix = last == 'f' || last == 'l';
    if (length + has_suffix != (size_t)token->length ||
        (is_hex && !memchr(token->text, 'p', length) && !memchr(token->text, 'P', length)))
        return br_reject(p, token, "'%s' is not a valid number", br_spelling(p, token));
    return real_constant(p, token, last == 'f' ? IR_F32 : has_suffix ? IR_F64 : IR_VOID, value);
}

static ast_expr *integer_literal(br_parser *p, const br_token *token, int base) {
    char *end;
    errno = 0;
    const char *digits = token->text + (base == 2 ? 2 : 0);
    uint64_t value = strtoull(digits, &end, base);
    if (errno == ERANGE)
        return br_reject(p, token, "'%s' does not fit in 64 bits", br_spelling(p, token));
    int unsigneds = 0, longs = 0;
    const char *at = end, *stop = token->text + token->length;
    if (p->is_brookgpu && base == 8) /* the old compiler read 0179 as 017 */
        at += strspn(at, "0123456789");
    for (; at < stop && strchr("uUlL", *at); at++)
        *((*at | 0x20) == 'u' ? &unsigneds : &longs) += 1;
    if (at != stop || end == digits || unsigneds > 1 || longs > 2) {
        ast_expr *bad = br_reject(p, token, "'%s' is not a valid number", br_spelling(p, token));
        if (*end == '8' || *end == '9')
            BR_HINT(p, "a leading 0 makes a number octal");
        else if ((*end | 0x20) == 'f')
            BR_HINT(p, "write '%.*s.0f'", (int)(end - token->text), token->text);
        return bad;
    }
    ir_type scalar = unsigneds || value > INT64_MAX ? IR_U64 : IR_I64;
    if (!longs && !unsigneds && value <= INT32_MAX)
        scalar = IR_I32;
    else if (!longs && (unsigneds || base != 10) && value <= UINT32_MAX)
        scalar = IR_U32;
    ast_expr *literal = br_constant(p, token, scalar, value);
    br_start_numeral(p, literal);
    return literal;
}

static ast_expr *character_literal(br_parser *p, const br_token *token) {
    const char *at = token->text + 1;
    uint32_t code = br_read_escape(&at);
    if (token->text[0] != '\'' || at != token->text + token->length - 1 || code > UINT8_MAX)
        return br_reject(p, token, "a character constant in a kernel is exactly one byte");
    return br_constant(p, token, IR_I32, br_convert_bits(IR_I8, IR_I32, code));
}

ast_expr *br_literal(br_parser *p, const br_token *token) {
    if (token->kind == TOKEN_CHARACTER)
        return character_literal(p, token);
    int base = 10;
    if (token->text[0] == '0' && token->length > 1)
        base = (token->text[1] | 0x20) == 'x' ? 16 : (token->text[1] | 0x20) == 'b' ? 2 : 8;
    for (int i = 0; i < token->length && base != 2; i++)
        if (token->text[i] == '.' || (token->text[i] | 0x20) == (base == 16 ? 'p' : 'e'))
            return floating_literal(p, token, base == 16);
    return integer_literal(p, token, base);
}

/* `count` includes the final zero. */
static ast_expr *string_of(br_parser *p, const br_token *at, const uint64_t *bytes, size_t count) {
    const ast_type *type = br_checked_array(p, at, br_number_type(IR_I8, 1), (int64_t)count);
    ast_symbol *symbol = br_new_symbol(p, SYMBOL_VARIABLE, at, br_checked_local(p, at, type));
    symbol->name = "string";
    symbol->is_const = true;
    symbol->data = bytes;
    ast_expr *text = br_check_symbol(p, at, symbol);
    text->qualifiers = 0; /* as in C, a plain `char *` may point to it */
    return text;
}

ast_expr *br_function_name(br_parser *p, const br_token *at) {
    const char *name = p->now.function->name;
    size_t count = strlen(name) + 1;
    uint64_t *bytes = BR_NEW(p->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        bytes[i] = br_convert_bits(IR_I8, IR_U32, (unsigned char)name[i]);
    return string_of(p, at, bytes, count);
}

ast_expr *br_parse_string(br_parser *p) {
    const br_token *first = br_peek(p, 0);
    BR_LIST(uint64_t) bytes = {0};
    while (br_peek(p, 0)->kind == TOKEN_STRING) {
        const br_token *token = br_next(p);
        if (token->text[0] != '"')
            return br_reject(p, token, "a string in a kernel has no prefix");
        for (const char *at = token->text + 1; at < token->text + token->length - 1;)
            BR_PUSH(p->arena, &bytes, br_convert_bits(IR_I8, IR_U32, br_read_escape(&at)));
    }
    BR_PUSH(p->arena, &bytes, 0);
    return string_of(p, first, bytes.items, bytes.count);
}

/* clang-format off */
#define NAMED(name, type) {#name, type, name}

/* IR_VOID marks those that behave as an unsuffixed literal. */
static const struct {
    const char *name;
    ir_type type;
    double value;
} reals[] = {
    NAMED(INFINITY, IR_F32), NAMED(NAN, IR_F32), NAMED(HUGE_VAL, IR_VOID), NAMED(HUGE_VALF, IR_F32),
    NAMED(M_E, IR_VOID), NAMED(M_LOG2E, IR_VOID), NAMED(M_LOG10E, IR_VOID), NAMED(M_LN2, IR_VOID),
    NAMED(M_LN10, IR_VOID), NAMED(M_PI, IR_VOID), NAMED(M_PI_2, IR_VOID), NAMED(M_PI_4, IR_VOID),
    NAMED(M_1_PI, IR_VOID), NAMED(M_2_PI, IR_VOID), NAMED(M_2_SQRTPI, IR_VOID),
    NAMED(M_SQRT2, IR_VOID), NAMED(M_SQRT1_2, IR_VOID),
    NAMED(FLT_MAX, IR_F32), NAMED(FLT_MIN, IR_F32), NAMED(FLT_EPSILON, IR_F32),
    NAMED(DBL_MAX, IR_F64), NAMED(DBL_MIN, IR_F64), NAMED(DBL_EPSILON, IR_F64),
    /* What math.h's macros call. */
    {"__builtin_inf", IR_VOID, INFINITY}, {"__builtin_inff", IR_F32, INFINITY},
    {"__builtin_huge_val", IR_VOID, INFINITY}, {"__builtin_huge_valf", IR_F32, INFINITY},
    {"__builtin_nan", IR_VOID, NAN}, {"__builtin_nanf", IR_F32, NAN},
    {"nan", IR_VOID, NAN}, {"nanf", IR_F32, NAN},
};

#define WHOLE(name, type) {#name, type, (uint64_t)(name)}

static const struct {
    const char *name;
    ir_type type;
    uint64_t value;
} integers[] = {
    WHOLE(true, IR_BOOL), WHOLE(false, IR_BOOL),
    {"CHAR_MIN", IR_I32, (uint64_t)SCHAR_MIN}, {"CHAR_MAX", IR_I32, SCHAR_MAX},
    WHOLE(UCHAR_MAX, IR_I32), WHOLE(SHRT_MIN, IR_I32), WHOLE(SHRT_MAX, IR_I32),
    WHOLE(USHRT_MAX, IR_I32), WHOLE(INT_MIN, IR_I32), WHOLE(INT_MAX, IR_I32),
    WHOLE(UINT_MAX, IR_U32), WHOLE(LONG_MIN, IR_I64), WHOLE(LONG_MAX, IR_I64),
    WHOLE(ULONG_MAX, IR_U64), WHOLE(LLONG_MIN, IR_I64), WHOLE(LLONG_MAX, IR_I64),
    WHOLE(ULLONG_MAX, IR_U64), WHOLE(INT32_MIN, IR_I32), WHOLE(INT32_MAX, IR_I32),
    WHOLE(UINT32_MAX, IR_U32), WHOLE(INT64_MIN, IR_I64), WHOLE(INT64_MAX, IR_I64),
    WHOLE(UINT64_MAX, IR_U64), WHOLE(FP_NAN, IR_I32), WHOLE(FP_INFINITE, IR_I32),
    WHOLE(FP_ZERO, IR_I32), WHOLE(FP_SUBNORMAL, IR_I32), WHOLE(FP_NORMAL, IR_I32),
};
/* clang-format on */

ast_expr *br_named_constant(br_parser *p, const br_token *token) {
    bool is_call = br_sees(p, "(");
    for (size_t i = 0; i < BR_COUNTOF(reals); i++) {
        bool is_function = reals[i].name[0] == '_' || reals[i].name[0] == 'n';
        if (is_function != is_call || !br_token_is(token, reals[i].name))
            continue;
        if (br_accept(p, "(")) {
            p->now.at += br_peek(p, 0)->kind == TOKEN_STRING;
            br_expect(p, ")");
        }
        return real_constant(p, token, reals[i].type, reals[i].value);
    }
    for (size_t i = 0; i < BR_COUNTOF(integers) && !is_call; i++)
        if (br_token_is(token, integers[i].name))
            return br_constant(p, token, integers[i].type,
                               br_convert_bits(integers[i].type, IR_U64, integers[i].value));
    return NULL;
}
