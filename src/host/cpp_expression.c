/* cpp_expression.c: the casts of C++, `new` and `delete`, as C. */
#include "host/cuda.h"

#include <string.h>

bool br_cpp_is_conversion(const walker *w, size_t index) {
    const c_symbol *symbol = symbol_at(w, index);
    if (!symbol || (symbol->kind != SYMBOL_TYPEDEF && symbol->kind != SYMBOL_TYPE_WORD) ||
        !(is_cpp(w, index) || is_dim3(symbol->type)))
        return false;
    /* In a .br file `float2(1, 2)` is a constructor, and `float (*p)<>` a declaration. */
    if (!w->is_cuda && is_at(w, index + 1, "(") && !is_dim3(symbol->type) &&
        (symbol->type->record || is_at(w, index + 2, "*")))
        return false;
    /* `float (*rows)[4]` and `int (*f)(void)` are declarations. */
    return is_at(w, index + 1, "{") ||
           (is_at(w, index + 1, "(") && !is_among(w, after(w, index + 1), "( [ ="));
}

static c_value converted(const c_type *type, const c_value *operand) {
    bool keeps_value = type->layout && type->layout->size >= 4 && operand->value >= 0 &&
                       !br_layout_is_real(type->layout);
    return (c_value){
        .type = type, .has_value = keeps_value && operand->has_value, .value = operand->value};
}

/* T(x), T() or T{...} */
static c_value conversion(walker *w) {
    size_t name = w->at, open = name + 1;
    const c_type *type = br_walk_specifiers(w).type;
    c_value result = {.type = type};
    if (next_is(w, "{")) {
        c_value list = br_walk_braces(w);
        br_fit_list(w, &list, type);
    } else if (is_dim3(type)) {
        br_edit_replace(&w->edits, name, "");
        return br_walk_dim3(w);
    } else if (is_at(w, open + 1, ")")) {
        const char *usual = br_default_value(w, type);
        br_edit_replace(&w->edits, open, usual ? usual : "{0}");
        br_edit_replace(&w->edits, open + 1, "");
        w->at += 2;
    } else {
        if (br_walk_has_comma(w, open))
            br_cpp_outside(w, name, "constructors of types other than dim3 are");
        c_value operand = br_walk_primary(w);
        result = converted(type, &operand);
    }
    br_edit_wrap(&w->edits, (br_span){name, open}, "(", ")");
    br_edit_wrap(&w->edits, (br_span){name, w->at}, "(", ")");
    return result;
}

/* static_cast<T>(x). A cast to a reference goes through the address. */
static c_value named_cast(walker *w) {
    size_t keyword = w->at;
    w->at += 2;
    const c_type *type = br_walk_typed_name(w).type;
    size_t close = w->at;
    if (!take(w, ">") || !next_is(w, "(")) {
        WALK_ERROR(w, close, "expected '>(' after the type of this cast");
        return (c_value){.type = &br_c_unknown};
    }
    c_value operand = br_walk_primary(w);
    br_edit_replace(&w->edits, keyword, type->referent ? "(*" : "(");
    br_edit_replace(&w->edits, keyword + 1, "(");
    br_edit_replace(&w->edits, close, type->referent ? ")&" : ")");
    br_edit_after(&w->edits, w->at - 1, ")");
    return type->referent ? (c_value){.type = type->target, .is_lvalue = true}
                          : converted(type, &operand);
}

/* Reads what follows the type and count of `new`, and gives br_cuda_new's last two arguments. */
static const char *new_values(walker *w, const c_type *element, const char *type, bool is_array) {
    size_t open = w->at;
    if (!is_among(w, open, "( {") || after(w, open) == open + 2) {
        w->at += is_among(w, open, "( {") ? 2 : 0;
        return "0, 0";
    }
    if (next_is(w, "(")) {
        if (br_walk_has_comma(w, open) && !is_dim3(element))
            br_cpp_outside(w, open, "constructors of types other than dim3 are");
        c_value value = is_dim3(element) ? br_walk_dim3(w) : br_walk_primary(w);
        return br_format(w->arena, "1, (%s[1]){%s}", type, br_span_edited(&w->edits, value.span));
    }
    c_value list = br_walk_braces(w);
    br_fit_list(w, &list, is_array ? br_c_derive(w->arena, C_ARRAY, element) : element);
    const char *values = br_format(w->arena, "(%s%s)%s", type, is_array ? "[]" : "",
                                   br_span_edited(&w->edits, list.span));
    return br_format(w->arena, "sizeof(%s) / sizeof(%s), &%s", values, type, values);
}

/* "new" type "*"* ("[" count "]" ("[" constant "]")*)? initialiser? */
static c_value allocation(walker *w) {
    size_t keyword = w->at++;
    if (next_is(w, "("))
        br_cpp_outside(w, keyword, "'new' with a placement is");
    const c_type *element = br_walk_specifiers(w).type;
    while (is_among(w, w->at, "* const"))
        element = is_at(w, w->at++, "*") ? br_c_derive(w->arena, C_POINTER, element) : element;
    const char *base = br_span_edited(&w->edits, (br_span){keyword + 1, w->at}), *count = "1";
    bool is_array = next_is(w, "[");
    if (is_array) {
        size_t open = w->at;
        br_walk_list(w);
        count = br_span_edited(&w->edits, (br_span){open + 1, w->at - 1});
    }
    size_t bounds = w->at;
    w->wants_constant++;
    for (; next_is(w, "["); element = br_c_derive(w->arena, C_ARRAY, element))
        br_walk_list(w);
    w->wants_constant--;
    const char *type = br_format(w->arena, "__typeof__(%s%s)", base,
                                 br_span_edited(&w->edits, (br_span){bounds, w->at}));
    const char *each = br_default_value(w, element);
    const char *values = new_values(w, element, type, is_array);
    br_edit_replace_span(&w->edits, (br_span){keyword, w->at},
                         br_format(w->arena, "((%s *)br_cuda_new(%s, sizeof(%s), %s, (%s), %s))",
                                   type, br_walk_place(w, keyword), type,
                                   each ? br_format(w->arena, "&(%s)%s", type, each) : "0", count,
                                   values));
    w->runtime_uses++;
    return (c_value){.type = br_c_derive(w->arena, C_POINTER, element)};
}

static c_value deallocation(walker *w) {
    size_t keyword = w->at++;
    if (next_is(w, "["))
        w->at = after(w, w->at);
    br_edit_replace_span(&w->edits, (br_span){keyword, w->at}, "__builtin_free((void *)");
    br_walk_unary(w);
    br_edit_after(&w->edits, w->at - 1, ")");
    return (c_value){.type = &br_c_void};
}

bool br_cpp_primary(walker *w, c_value *value) {
    if (br_cpp_is_conversion(w, w->at)) {
        *value = conversion(w);
        return true;
    }
    if (!is_cpp(w, w->at))
        return false;
    if (is_among(w, w->at, "static_cast reinterpret_cast const_cast") && is_at(w, w->at + 1, "<")) {
        *value = named_cast(w);
    } else if (w->is_cuda && next_is(w, "new")) {
        *value = allocation(w);
    } else if (w->is_cuda && next_is(w, "delete")) {
        *value = deallocation(w);
    } else if (next_is(w, "nullptr")) {
        br_edit_replace(&w->edits, w->at++, "((void *)0)");
        *value = (c_value){.type = br_c_derive(w->arena, C_POINTER, &br_c_void)};
    } else {
        return false;
    }
    return true;
}
