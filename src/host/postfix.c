/* postfix.c: names, literals, members, subscripts and the start of calls. */
#include "host/cuda.h"

#include <stdlib.h>
#include <string.h>

static c_value number(walker *w) {
    const char *text = text_at(w, w->at++);
    char *suffix = NULL;
    unsigned long long value = strtoull(text, &suffix, 0);
    bool is_integer = suffix[strspn(suffix, "lL")] == '\0' && value <= INT32_MAX;
    return (c_value){.type = &br_c_number, .has_value = is_integer, .value = (int64_t)value};
}

const br_kernel_decl *br_walk_find_kernel(const walker *w, const char *name) {
    for (size_t i = 0; i < w->unit->kernels.count; i++)
        if (br_token_is(w->unit->kernels.items[i].name, name))
            return &w->unit->kernels.items[i];
    return NULL;
}

/* C would guess at the kernel's declaration, and the guess would be wrong. */
static void check_undeclared_call(walker *w, size_t at) {
    const char *name = text_at(w, at);
    const br_kernel_decl *kernel = br_walk_find_kernel(w, name);
    if (kernel && kernel->kernel) {
        WALK_ERROR(w, at, "kernel '%s' is called before it is declared", name);
        br_hint(w->diagnostics, "move it above this call, or put its prototype there");
    }
}

static c_value undeclared_name(walker *w, size_t at) {
    if (is_at(w, at, "true") || is_at(w, at, "false")) {
        br_edit_replace(&w->edits, at, is_at(w, at, "true") ? "1" : "0");
        return (c_value){.type = &br_c_number};
    }
    if (is_at(w, at, "__builtin_offsetof") && next_is(w, "(")) {
        w->at++;
        br_walk_typed_name(w);
        w->at = after(w, at + 1);
        return (c_value){.type = &br_c_number};
    }
    br_cpp_undeclared(w, at);
    if (next_is(w, "(") && !token_at(w, at)->in_system_header)
        check_undeclared_call(w, at);
    return (c_value){.type = &br_c_unknown, .is_lvalue = true};
}

static void refuse_plain_call(walker *w, size_t at) {
    const char *name = text_at(w, at);
    WALK_ERROR(w, at, "'%s' is a __global__ function, and must be launched", name);
    br_hint(w->diagnostics, "write '%s<<<blocks, threads>>>(...)'", name);
}

static c_value kernel_name(walker *w, size_t at, c_symbol *symbol) {
    const br_kernel_decl *decl = symbol->kernel;
    const char *name = text_of(w, decl->name);
    if (br_walk_starts_launch(w))
        return (c_value){.type = &br_c_unknown, .symbol = symbol};
    if (!decl->kernel && !w->kernels_failed) {
        WALK_ERROR(w, at, "'%s' can be called only from kernels", name);
        br_hint(w->diagnostics,
                w->is_cuda ? "declare it '__host__ __device__' to call it from both sides"
                           : "the host calls reductions, and kernels that return void and have "
                             "an 'out' stream");
    } else if (decl->kernel && decl->kernel->is_block) {
        refuse_plain_call(w, at);
    } else if (decl->kernel && next_is(w, "(")) {
        return br_walk_kernel_call(w, symbol);
    } else if (decl->kernel && next_is(w, ".")) {
        return br_walk_range_setting(w, decl);
    }
    br_edit_replace(&w->edits, at, br_kernel_plain_name(w->arena, name));
    return (c_value){.type = &br_c_unknown, .symbol = symbol};
}

static c_value object(walker *w, size_t at, c_symbol *symbol) {
    c_value value = {.type = symbol->type, .symbol = symbol, .is_lvalue = true};
    c_kind kind = symbol->type->kind;
    bool is_called = next_is(w, "(");
    if (w->wants_constant > 0 && br_walk_can_spell(w, symbol)) {
        br_edit_replace(&w->edits, at, symbol->constant);
        value.has_value = symbol->has_value;
        value.value = symbol->value;
        return value;
    }
    /* The address of an array or a function is a constant, and a call counts for itself. */
    w->runtime_uses += kind != C_FUNCTION && !is_called && (kind != C_ARRAY || symbol->c_name);
    if (symbol->c_name)
        br_edit_replace(&w->edits, at, symbol->c_name);
    if (symbol->kernel && is_called && !symbol->hidden)
        refuse_plain_call(w, at);
    return value;
}

/* make_float4 is another spelling of float4 in a .br file. */
static c_symbol *made_vector(walker *w, size_t at) {
    const char *name = text_at(w, at);
    if (w->is_cuda || strncmp(name, "make_", strlen("make_")) != 0 || !next_is(w, "("))
        return NULL;
    c_symbol *type = br_scope_find_type(&w->scopes, name + strlen("make_"));
    return type && type->kind == SYMBOL_TYPEDEF && type->type->layout ? type : NULL;
}

static c_value name(walker *w) {
    c_symbol *symbol = br_walk_unsigned_vector(w);
    size_t at = w->at++;
    symbol = symbol ? symbol : symbol_at(w, at);
    symbol = symbol ? symbol : made_vector(w, at);
    if (!symbol)
        return undeclared_name(w, at);
    if (symbol->kind == SYMBOL_KERNEL)
        return kernel_name(w, at, symbol);
    if (symbol->kind == SYMBOL_OPERATION)
        return br_walk_operation(w, symbol);
    if (symbol->kind == SYMBOL_ENUMERATOR) {
        if (symbol->c_name)
            br_edit_replace(&w->edits, at, symbol->c_name);
        return (c_value){
            .type = symbol->type, .has_value = symbol->has_value, .value = symbol->value};
    }
    if (symbol->kind == SYMBOL_OBJECT)
        return object(w, at, symbol);
    if (symbol->kind == SYMBOL_TYPEDEF && symbol->type->kind == C_RECORD && next_is(w, "(") &&
        (symbol->type->layout || br_ir_builtin_layout(text_at(w, at)))) {
        symbol->is_used = true;
        return br_walk_constructor(w, symbol->type);
    }
    return (c_value){.type = &br_c_unknown};
}

static c_value parenthesised(walker *w) {
    size_t close = w->partner[w->at++];
    c_value value = {.type = &br_c_unknown};
    if (next_is(w, "{") && br_walk_deeper(w)) {
        w->runtime_uses++;
        br_walk_block(w);
        w->depth--;
    } else if (br_walk_deeper(w)) {
        value = br_walk_expression(w);
        w->depth--;
    }
    if (w->at != close) {
        w->at = w->at > close ? close : w->at;
        value = (c_value){.type = &br_c_unknown};
    }
    while (w->at < close) {
        size_t start = w->at;
        br_walk_expression(w);
        w->at = w->at == start ? after(w, start) : w->at;
    }
    w->at = close + 1;
    value.is_malloc = false;
    return value;
}

c_value br_walk_primary(walker *w) {
    size_t first = w->at;
    br_token_kind kind = token_at(w, first)->kind;
    c_value value = {.type = &br_c_unknown};
    if (kind == TOKEN_NAME) {
        if (!br_cpp_primary(w, &value))
            value = name(w);
    } else if (kind == TOKEN_NUMBER || kind == TOKEN_CHARACTER) {
        value = number(w);
    } else if (kind == TOKEN_STRING) {
        value.type = br_c_derive(w->arena, C_POINTER, &br_c_number);
        while (token_at(w, w->at)->kind == TOKEN_STRING)
            w->at++;
    } else if (next_is(w, "(")) {
        value = parenthesised(w);
    } else if (next_is(w, "{") && is_among(w, first - 1, "= ( , return")) {
        value = br_walk_braces(w);
    }
    value.span = (br_span){first, w->at};
    return value;
}

c_value br_walk_dereference(const c_value *pointer) {
    const c_type *target = br_c_pointee(pointer->type);
    if (pointer->type->kind == C_FUNCTION)
        target = pointer->type;
    return (c_value){.type = target ? target : &br_c_unknown,
                     .span = pointer->span,
                     .is_lvalue = true,
                     .is_indirect = pointer->type->kind != C_ARRAY || pointer->is_indirect};
}

static c_value subscript(walker *w, const c_value *array) {
    if (array->type->kind == C_STREAM) {
        WALK_ERROR(w, w->at, "host code cannot index a stream");
        br_hint(w->diagnostics, "copy it to an array with streamWrite, and index that");
    }
    c_values index = br_walk_list(w);
    w->runtime_uses++;
    bool is_reversed = array->type->kind == C_NUMBER && index.count == 1;
    return br_walk_dereference(is_reversed ? &index.items[0] : array);
}

static c_value member(walker *w, const c_value *owner) {
    c_value value = next_is(w, "->") ? br_walk_dereference(owner) : *owner;
    size_t at = ++w->at;
    const br_token *field = token_at(w, at);
    w->at += field->kind == TOKEN_NAME;
    if (value.type->kind == C_STREAM && is_at(w, at, "domain") && next_is(w, "("))
        return br_walk_domain(w, &value);
    if (owner->type->kind == C_STREAM) {
        WALK_ERROR(w, at - 1, "a stream has no members in host code but 'domain(low, high)'");
        br_hint(w->diagnostics, "streamCount gives its size, and streamWrite copies it out");
    }
    const c_type *type = value.type->record ? br_c_member(value.type->record, field) : NULL;
    w->runtime_uses += !value.is_lvalue; /* C has no constant members */
    const c_type *swizzled = type ? NULL : br_walk_swizzle(w, &value);
    if (swizzled)
        return (c_value){.type = swizzled};
    if (type && value.type->is_const)
        type = br_c_const(w->arena, type);
    return (c_value){.type = type ? type : &br_c_unknown,
                     .is_lvalue = value.is_lvalue,
                     .is_indirect = value.is_indirect};
}

c_value br_walk_postfix(walker *w, c_value value) {
    for (size_t first = value.span.first; w->at > first; value.span = (br_span){first, w->at}) {
        if (next_is(w, "[")) {
            value = subscript(w, &value);
        } else if (next_is(w, "(")) {
            value = is_cpp(w, w->at) ? br_cpp_call(w, &value) : br_walk_host_call(w, &value);
            br_walk_end_views(w, first);
        } else if (br_walk_starts_launch(w)) {
            value = br_walk_launch(w, &value);
            br_walk_end_views(w, first);
        } else if (next_is(w, ".") || next_is(w, "->")) {
            value = member(w, &value);
        } else if (next_is(w, "++") || next_is(w, "--")) {
            br_walk_convert(w, &value, &br_c_number);
            value = (c_value){.type = value.type};
            w->at++;
        } else {
            break;
        }
    }
    return value;
}
