/* check_print.c: printf in block kernels. The format is rewritten so that it fits its arguments
 * exactly: an integer is an int, or a long long with "ll", and a floating number is a double. */
#include "base/text.h"
#include "front/check.h"

#include <string.h>

enum { MAX_PRINT_ARGS = 32 }; /* as in CUDA */

/* One conversion of a format: its %, its length modifier if any, and its last letter. */
typedef struct conversion {
    const char *start, *length, *letter;
} conversion;

static conversion read_conversion(const char *start) {
    static const char digits[] = "0123456789";
    const char *at = start + 1 + strspn(start + 1, "-+ #0");
    at += strspn(at, digits);
    if (*at == '.')
        at += 1 + strspn(at + 1, digits);
    return (conversion){start, at, at + strspn(at, "hlzjt")};
}

/* CUDA's printf has no %hh, so short values are narrowed here and printed as an int. */
static ast_expr *fit_integer(br_parser *p, conversion c, ast_expr *arg, br_text *out) {
    bool is_signed = strchr("dic", *c.letter) != NULL;
    size_t shorts = strspn(c.length, "h");
    if (*c.letter != 'c' && !shorts && (arg->type->size == 8 || c.letter > c.length)) {
        br_text_add(out, "ll");
        return br_to_scalar_type(p, arg, is_signed ? IR_I64 : IR_U64);
    }
    if (shorts == 1)
        arg = br_to_scalar_type(p, arg, is_signed ? IR_I16 : IR_U16);
    else if (shorts > 1)
        arg = br_to_scalar_type(p, arg, is_signed ? IR_I8 : IR_U8);
    return br_to_scalar_type(p, arg, is_signed ? IR_I32 : IR_U32);
}

/* Adds the length modifier that the converted argument needs. */
static ast_expr *fit_argument(br_parser *p, conversion c, ast_expr *arg, br_text *out) {
    const ast_type *type = arg->type;
    const char *wanted = "a pointer";
    if (strchr("diuoxXc", *c.letter)) {
        if (type_is_integer(type))
            return fit_integer(p, c, arg, out);
        wanted = "an integer";
    } else if (*c.letter == 's') {
        if (type_is_pointer(type) && type->element->size == 1)
            return arg;
        wanted = "a string";
    } else if (*c.letter != 'p') {
        if (type_is_scalar(type) && ir_is_float(type->scalar))
            return br_to_scalar_type(p, arg, IR_F64);
        wanted = "a floating number";
    } else if (type_is_pointer(type)) {
        return arg;
    }
    return br_reject(p, arg->at, "'%.*s' prints %s, but is given a '%s'",
                     (int)(c.letter + 1 - c.start), c.start, wanted, type->name);
}

/* The text of a constant string, or NULL. */
static const char *text_of(br_parser *p, const ast_expr *expr) {
    const ast_type *type = expr->type;
    if (expr->kind != EXPR_VARIABLE || !expr->symbol->is_const || !expr->symbol->data ||
        type->kind != TYPE_ARRAY || type->element != br_number_type(IR_I8, 1))
        return NULL;
    return br_arena_string(p->arena,
                           (const char *)br_data_bytes(p->arena, type, expr->symbol->data),
                           (size_t)type->size);
}

static bool check_conversion(br_parser *p, const br_token *at, conversion c, bool has_argument) {
    int length = (int)(c.letter - c.start) + (*c.letter > ' ');
    if (*c.letter == '*')
        br_reject(p, at, "printf in a kernel cannot take a width or a precision from '*'");
    else if (!*c.letter || !strchr("diuoxXcspfFeEgGaA", *c.letter))
        br_reject(p, at, "printf in a kernel has no conversion '%.*s'", length, c.start);
    else if (!has_argument)
        br_reject(p, at, "printf has no argument for '%.*s'", length, c.start);
    else
        return true;
    return false;
}

ast_expr *br_check_print(br_parser *p, const br_token *at, expr_list args) {
    const char *format = args.count ? text_of(p, args.items[0]) : NULL;
    if (!format)
        return br_reject(p, at, "in a kernel, printf's format must be a string literal");
    if (args.count > 1 + MAX_PRINT_ARGS)
        return br_reject(p, at, "printf in a kernel takes at most %d values", MAX_PRINT_ARGS);
    const br_token *format_at = args.items[0]->at;
    expr_list values = {.items = args.items + 1};
    br_text out = {.arena = p->arena};
    while (*format) {
        if (*format != '%' || format[1] == '%') {
            size_t length = *format == '%' ? 2 : strcspn(format, "%");
            br_text_append(&out, format, length);
            format += length;
            continue;
        }
        conversion c = read_conversion(format);
        if (!check_conversion(p, format_at, c, values.count + 1 < args.count))
            return br_bad_expr(p, at);
        br_text_append(&out, c.start, (size_t)(c.length - c.start));
        ast_expr **value = &values.items[values.count++];
        *value = fit_argument(p, c, br_decay(p, *value), &out);
        br_text_append(&out, c.letter, 1);
        format = c.letter + 1;
    }
    ast_expr *expr = br_with_operands(p, EXPR_PRINT, at, br_number_type(IR_I32, 1), values);
    expr->format = br_text_string(&out);
    for (size_t i = values.count + 1; i < args.count; i++) /* spare arguments are still evaluated */
        expr = br_check_comma(p, at, args.items[i], expr);
    return expr;
}
