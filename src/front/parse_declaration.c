/* parse_declaration.c: variables and typedefs, in a kernel and, on demand, at file scope. */
#include "front/check.h"
#include "front/outline.h"

ast_symbol *br_declared_symbol(br_parser *p, symbol_kind kind, const br_token *at, declarator d) {
    ast_symbol *symbol = br_new_symbol(p, kind, at, d.type);
    symbol->is_const = d.qualifiers & QUALIFIER_CONST;
    symbol->is_volatile = d.qualifiers & QUALIFIER_VOLATILE;
    symbol->is_restrict = d.qualifiers & QUALIFIER_RESTRICT;
    symbol->is_reference = d.is_reference;
    return symbol;
}

static ast_symbol *new_typedef(br_parser *p, declarator d) {
    if (d.is_unsized)
        d.type = br_reject(p, d.name, "an array type needs a size")->type;
    if (d.is_reference || p->now.alignment) {
        d.type = br_reject(p, d.name, "a typedef cannot be a reference or have an alignment")->type;
        if (!d.is_reference)
            BR_HINT(p, "put the alignment after the word 'struct'");
    }
    return br_declared_symbol(p, SYMBOL_TYPEDEF, d.name, d);
}

static ast_symbol *new_variable(br_parser *p, const specifiers *s, declarator d) {
    ast_symbol *symbol = br_declared_symbol(p, SYMBOL_VARIABLE, d.name, d);
    if (s->shared_word)
        symbol->storage = s->extern_word ? STORAGE_DYNAMIC : STORAGE_SHARED;
    else if (s->constant_word)
        symbol->storage = STORAGE_CONSTANT;
    else if (s->device_word || s->managed_word)
        symbol->storage = STORAGE_DEVICE;
    if (symbol->storage != STORAGE_LOCAL && d.is_reference)
        br_reject(p, d.name, "only a parameter or a local variable can be a reference");
    return symbol;
}

static void check_shared(br_parser *p, ast_symbol *symbol, declarator d) {
    if (br_sees(p, "=")) {
        br_reject(p, br_peek(p, 0), "a %s variable cannot have an initializer",
                  p->now.is_block ? "__shared__" : "shared");
        BR_HINT(p, "let the threads write it, and then call %s()",
                p->now.is_block ? "__syncthreads" : "syncGroup");
        br_lose_track(p);
    }
    if (symbol->storage == STORAGE_DYNAMIC && d.is_unsized && d.type->kind != TYPE_ERROR) {
        symbol->type = br_array_of_type(p->arena, d.type, 0);
    } else if (d.is_unsized && d.type->kind != TYPE_ERROR) {
        br_reject(p, d.name, "array '%s' needs a size", symbol->name);
        if (p->now.is_block)
            BR_HINT(p, "with 'extern __shared__' the launch gives it one");
    } else if (d.type->has_fixed) {
        symbol->type = br_reject_fixed(p, d.name, d.type, "shared variables");
    }
}

/* single-value: '=' assignment | '(' assignment ')' | '{' assignment '}' */
static ast_expr *parse_single_value(br_parser *p) {
    const char *close = br_accept(p, "(") ? ")" : br_accept(p, "{") ? "}" : NULL;
    if (!close)
        br_expect(p, "=");
    ast_expr *value = br_parse_assignment(p);
    if (close)
        br_expect(p, close);
    return value;
}

/* Gives the type of its first value to a variable declared with `auto`, `auto *` or `auto &`. */
static ast_expr *parse_deduced(br_parser *p, ast_symbol *symbol, declarator d) {
    symbol->type = &br_error_type;
    ast_expr *value = parse_single_value(p);
    if (symbol->is_used)
        return br_reject(p, d.name, "'%s' is used before its type is known", symbol->name);
    value = d.is_reference ? value : br_decay(p, value);
    const ast_type *type = value->type;
    if (is_bad(value) || d.type->kind == TYPE_ERROR)
        return br_bad_expr(p, d.name);
    if (type->size == 0 || d.is_unsized || d.type->kind == TYPE_ARRAY ||
        (type_is_pointer(d.type) && !d.is_reference && !type_is_pointer(type)))
        return br_reject(p, d.name, "'%s' cannot take its type from a '%s'", symbol->name,
                         type->name);
    if (d.is_reference) {
        symbol->type = br_pointer_type(p->arena, type, d.type->qualifiers | value->qualifiers);
        return br_bind_reference(p, value, symbol->type);
    }
    if (type_is_pointer(d.type))
        type = br_pointer_type(p->arena, type->element, d.type->qualifiers | type->qualifiers);
    symbol->type = type;
    return br_convert(p, value, type);
}

/* variable: declarator ('=' initializer | braces | single-value)?
 * Returns the first value, or NULL. */
static ast_expr *parse_variable(br_parser *p, const specifiers *s, ast_symbol *symbol,
                                declarator d) {
    if (s->is_deduced && !s->shared_word)
        return parse_deduced(p, symbol, d);
    if (d.type->kind != TYPE_ERROR && d.type->size == 0)
        d.type =
            br_reject(p, d.name, "variable '%s' cannot be %s", symbol->name, d.type->name)->type;
    symbol->type = d.is_unsized ? &br_error_type : d.type;
    if (symbol->storage == STORAGE_SHARED || symbol->storage == STORAGE_DYNAMIC) {
        check_shared(p, symbol, d);
        return NULL;
    }
    if (s->is_dim3 && d.type == s->type && !d.is_unsized)
        return br_parse_dim3(p, d.name);
    if (br_sees(p, "("))
        return br_convert(p, parse_single_value(p), d.type);
    if (!br_accept(p, "=") && !(p->now.is_block && br_sees(p, "{"))) {
        if (d.is_unsized)
            br_reject(p, d.name, "array '%s' needs a size or an initializer", symbol->name);
        else if (d.is_reference)
            br_reject(p, d.name, "reference '%s' needs an initializer", symbol->name);
        return NULL;
    }
    if (d.is_reference)
        return br_bind_reference(p, br_parse_assignment(p), d.type);
    ast_expr *value = br_parse_initializer(p, d);
    if (d.is_unsized && symbol->is_used)
        br_reject(p, d.name, "array '%s' is used before its size is known", symbol->name);
    if (d.is_unsized || (is_bad(value) && symbol->is_const))
        symbol->type = value->type;
    return value;
}

static void parse_local(br_parser *p, ast_list *list, const specifiers *s, declarator d) {
    if (!s->shared_word)
        d.type = br_checked_local(p, d.name, d.type);
    ast_symbol *symbol = new_variable(p, s, d);
    br_declare(p, symbol);
    ast_stmt *stmt = br_add_statement(p, list, STMT_DECLARE, d.name);
    stmt->symbol = symbol;
    bool needed_constant = p->now.needs_constant;
    p->now.needs_constant |= s->is_constexpr;
    stmt->value = parse_variable(p, s, symbol, d);
    p->now.needs_constant = needed_constant;
    stmt->is_unwritten = p->now.is_block && !stmt->value;
    stmt->reads_itself = symbol->is_used;
    if (stmt->value && (symbol->is_const || symbol->type->has_array))
        symbol->data = br_constant_data(p, stmt->value, NULL);
}

static void check_local_storage(br_parser *p, const specifiers *s) {
    const br_token *lasting = s->extern_word                    ? s->extern_word
                              : s->qualifiers & QUALIFIER_CONST ? NULL
                                                                : s->static_word;
    const br_token *global = s->constant_word  ? s->constant_word
                             : s->managed_word ? s->managed_word
                                               : s->device_word;
    if (!p->now.is_block && (s->shared_word || global)) {
        br_reject_block_feature(p, s->shared_word ? s->shared_word : global);
    } else if (!p->now.is_block && lasting) {
        br_reject(p, lasting, "kernels cannot have '%s' variables", br_spelling(p, lasting));
        BR_HINT(p, "nothing lasts from one element to the next; use 'const' for fixed data");
    } else if (!s->shared_word && (lasting || global)) {
        const br_token *word = global ? global : lasting;
        br_reject(p, word, "a local variable cannot be '%s'", br_spelling(p, word));
        BR_HINT(p, "declare it at file scope, as __device__ or __constant__");
    }
}

static bool sees_shared_word(br_parser *p) {
    return !p->now.is_block && br_sees(p, "shared") && !br_starts_type(p, br_peek(p, 0)) &&
           br_peek(p, 1)->kind == TOKEN_NAME;
}

/* local-specifiers: 'shared'? specifiers */
static specifiers parse_local_specifiers(br_parser *p) {
    const br_token *shared = sees_shared_word(p) ? br_next(p) : NULL;
    p->now.alignment = 0;
    p->now.may_deduce = true;
    specifiers s = br_parse_specifiers(p, false);
    check_local_storage(p, &s);
    if (shared) {
        s.shared_word = shared;
        br_note_use(&p->now.function->group_word, shared);
    }
    return s;
}

/* tested-variable: specifiers variable */
ast_expr *br_parse_tested_variable(br_parser *p, ast_list *list) {
    specifiers s = parse_local_specifiers(p);
    declarator d = br_parse_declarator(p, &s, "a name");
    if (!d.name)
        return br_bad_expr(p, br_peek(p, 0));
    parse_local(p, list, &s, d);
    if (!list->last->value)
        return br_reject(p, d.name, "a variable that is declared in a condition needs a value");
    return br_check_symbol(p, d.name, list->last->symbol);
}

/* declaration: specifiers (variable (',' variable)*)? ';' */
void br_parse_declaration(br_parser *p, ast_list *list) {
    specifiers s = parse_local_specifiers(p);
    if (br_accept(p, ";"))
        return;
    do {
        declarator d = br_parse_declarator(p, &s, "a name");
        if (d.name && s.is_typedef)
            br_declare(p, new_typedef(p, d));
        else if (d.name)
            parse_local(p, list, &s, d);
    } while (br_accept(p, ","));
    br_expect(p, ";");
}

/* Whether it is all zeros, however large. */
static bool is_zero(const ast_expr *value) {
    for (int i = 0; value->kind == EXPR_AGGREGATE && i < value->count; i++)
        if (!is_zero(value->operands[i]))
            return false;
    return value->kind == EXPR_AGGREGATE || (value->is_constant && value->bits == 0);
}

/* NULL if it is of no use. */
static ast_symbol *read_global_variable(br_parser *p, const specifiers *s, declarator d) {
    if (d.type->has_fixed)
        d.type = br_reject_fixed(p, d.name, d.type, "data at file scope");
    ast_symbol *symbol = new_variable(p, s, d);
    bool is_data = symbol->storage == STORAGE_LOCAL;
    symbol->is_const |= is_data;
    const ast_expr *value = parse_variable(p, s, symbol, d), *culprit = NULL;
    if (value && (symbol->is_const || !is_zero(value)))
        symbol->data = br_constant_data(p, value, &culprit);
    if (culprit && !is_bad(culprit)) {
        br_reject(p, culprit->at, "the value of '%s' is not a constant", symbol->name);
        BR_HINT(p, "compute it in the kernel, or pass it as a parameter");
    }
    return is_data && !symbol->data ? NULL : symbol;
}

static ast_symbol *read_global_declarator(br_parser *p, const file_name *global) {
    const specifiers *s = &global->decl->specifiers;
    const br_token *start = global->pointer ? global->pointer : global->at;
    br_seek(p, (br_span){(size_t)(start - p->tokens.items), global->decl->span.end});
    if (s->type->kind == TYPE_ERROR)
        return NULL;
    declarator d = br_parse_declarator(p, s, "a name");
    if (!d.name)
        return NULL;
    ast_symbol *symbol =
        global->kind == GLOBAL_TYPEDEF ? new_typedef(p, d) : read_global_variable(p, s, d);
    if (!br_sees(p, ","))
        br_expect(p, ";");
    return symbol;
}

static void read_global(br_parser *p, file_name *global) {
    file_decl *decl = global->decl;
    if (decl->state == VISIT_NEW) {
        decl->state = VISIT_OPEN;
        br_seek(p, decl->span);
        p->now.may_deduce = true;
        decl->specifiers = br_parse_specifiers(p, false);
        decl->state = VISIT_DONE;
    }
    if (global->kind != GLOBAL_ENUMERATOR && global->kind != GLOBAL_TAG)
        global->symbol = read_global_declarator(p, global);
}

/* After `typedef struct node Node`, the members of `struct node` may point to a Node. */
static ast_symbol *struct_being_defined(br_parser *p, const file_name *global) {
    const br_token *first = &p->tokens.items[global->decl->span.first];
    if (global->kind != GLOBAL_TYPEDEF || global->pointer || br_token_is(&global->at[1], "[") ||
        !br_token_is(&first[1], "struct"))
        return NULL;
    const file_name *tag = br_name_of(p, &first[2])->global_tag;
    return tag ? tag->symbol : NULL;
}

static ast_symbol *resolve_one(br_parser *p, file_name *global, const br_token *use) {
    if (global->symbol)
        return global->symbol;
    const char *name = br_spelling(p, global->at);
    ast_symbol *useless = br_new_symbol(p, SYMBOL_VARIABLE, global->at, &br_error_type);
    if (global->is_being_read || global->decl->state == VISIT_OPEN) {
        ast_symbol *tag = struct_being_defined(p, global);
        if (!tag)
            br_reject(p, use, "'%s' is used before its definition is complete", name);
        return tag ? tag : useless;
    }
    br_descend(p);
    if (p->now.is_lost) {
        p->nesting--;
        return useless;
    }

    /* Errors inside a system header would not help the user. */
    parse_state outer = p->now;
    bool is_system = global->at->in_system_header;
    br_diagnostics *errors = is_system ? br_diagnostics_create(p->arena, NULL) : outer.errors;
    size_t errors_before = br_error_count(errors);
    p->now = (parse_state){.errors_when_found = errors,
                           .needs_constant = true,
                           .is_block = p->is_cuda || global->decl->is_device,
                           .is_shared_with_host = true};
    global->is_being_read = true;
    read_global(p, global);
    p->now = outer;
    p->nesting--;

    bool has_errors = br_error_count(errors) > errors_before;
    if (!global->symbol || (has_errors && is_system))
        global->symbol = useless;
    if (global->symbol->type->kind == TYPE_ERROR && (is_system || br_error_count(errors) == 0))
        br_reject(p, use, "kernels cannot use '%s', from %s", name, global->at->file);
    else if (has_errors && use != global->at && (p->now.function || p->nesting == 0))
        BR_HINT(p, "'%s' is needed at %s:%d", name, use->file, use->line);
    return global->symbol;
}

ast_symbol *br_resolve(br_parser *p, file_name *global, const br_token *use) {
    p->open_globals++;
    ast_symbol *symbol = resolve_one(p, global, use);
    while (p->open_globals == 1 && p->postponed_tags.count > 0)
        resolve_one(p, p->postponed_tags.items[--p->postponed_tags.count], use);
    p->open_globals--;
    return symbol;
}
