/* parse_declaration.c: variables and typedefs, in a kernel and, on demand, at file scope. */
#include "front/check.h"
#include "front/outline.h"

static ast_symbol *new_typedef(br_parser *p, const specifiers *s, declarator d) {
    if (d.is_unsized)
        d.type = br_reject(p, d.name, "an array type needs a size")->type;
    ast_symbol *symbol = br_new_symbol(p, SYMBOL_TYPEDEF, d.name, d.type);
    symbol->is_const = s->is_const;
    return symbol;
}

/* variable: declarator ('=' initializer)?
 * Returns the first value, or NULL. */
static ast_expr *parse_variable(br_parser *p, ast_symbol *symbol, declarator d) {
    if (d.type->kind == TYPE_VOID)
        d.type = br_reject(p, d.name, "variable '%s' cannot be void", symbol->name)->type;
    symbol->type = d.is_unsized ? &br_error_type : d.type;
    if (!br_accept(p, "=")) {
        if (d.is_unsized)
            br_reject(p, d.name, "array '%s' needs a size or an initializer", symbol->name);
        return NULL;
    }
    ast_expr *value = br_parse_initializer(p, d);
    if (d.is_unsized && symbol->is_used)
        br_reject(p, d.name, "array '%s' is used before its size is known", symbol->name);
    if (d.is_unsized || (is_bad(value) && symbol->is_const))
        symbol->type = value->type;
    return value;
}

static void parse_local(br_parser *p, ast_list *list, const specifiers *s, declarator d) {
    ast_symbol *symbol = br_new_symbol(p, SYMBOL_VARIABLE, d.name, d.type);
    symbol->is_const = s->is_const;
    br_declare(p, symbol);
    ast_stmt *stmt = br_add_statement(p, list, STMT_DECLARE, d.name);
    stmt->symbol = symbol;
    stmt->value = parse_variable(p, symbol, d);
    stmt->reads_itself = symbol->is_used;
    if (stmt->value && (symbol->is_const || symbol->type->has_array))
        symbol->data = br_constant_data(p, stmt->value, NULL);
}

/* declaration: specifiers (variable (',' variable)*)? ';' */
void br_parse_declaration(br_parser *p, ast_list *list) {
    specifiers s = br_parse_specifiers(p, false);
    const br_token *storage = s.extern_word ? s.extern_word : s.is_const ? NULL : s.static_word;
    if (storage) {
        br_reject(p, storage, "kernels cannot have '%s' variables", br_spelling(p, storage));
        BR_HINT(p, "nothing lasts from one element to the next; use 'const' for fixed data");
    }
    if (br_accept(p, ";"))
        return;
    do {
        declarator d = br_parse_declarator(p, s.type, "a name");
        if (d.name && s.is_typedef)
            br_declare(p, new_typedef(p, &s, d));
        else if (d.name)
            parse_local(p, list, &s, d);
    } while (br_accept(p, ","));
    br_expect(p, ";");
}

static ast_symbol *read_global_declarator(br_parser *p, const file_name *global) {
    const specifiers *s = &global->decl->specifiers;
    const br_token *start = global->pointer ? global->pointer : global->at;
    br_seek(p, (br_span){(size_t)(start - p->tokens.items), global->decl->span.end});
    if (br_reject_pointers(p) || s->type->kind == TYPE_ERROR)
        return NULL;
    declarator d = br_parse_declarator(p, s->type, "a name");
    if (!d.name)
        return NULL;
    ast_symbol *symbol = NULL;
    if (global->kind == GLOBAL_TYPEDEF) {
        symbol = new_typedef(p, s, d);
    } else {
        symbol = br_new_symbol(p, SYMBOL_VARIABLE, d.name, d.type);
        symbol->is_const = true;
        const ast_expr *value = parse_variable(p, symbol, d), *culprit = NULL;
        symbol->data = value ? br_constant_data(p, value, &culprit) : NULL;
        if (culprit && !is_bad(culprit)) {
            br_reject(p, culprit->at, "the value of '%s' is not a constant", symbol->name);
            BR_HINT(p, "compute it in the kernel, or pass it as a parameter");
        }
    }
    if (!br_sees(p, ","))
        br_expect(p, ";");
    return symbol->kind == SYMBOL_TYPEDEF || symbol->data ? symbol : NULL;
}

static void read_global(br_parser *p, file_name *global) {
    file_decl *decl = global->decl;
    if (decl->state == VISIT_NEW) {
        decl->state = VISIT_OPEN;
        br_seek(p, decl->span);
        decl->specifiers = br_parse_specifiers(p, false);
        decl->state = VISIT_DONE;
    }
    if (global->kind == GLOBAL_TYPEDEF || global->kind == GLOBAL_CONSTANT)
        global->symbol = read_global_declarator(p, global);
}

ast_symbol *br_resolve(br_parser *p, file_name *global, const br_token *use) {
    if (global->symbol)
        return global->symbol;
    const char *name = br_spelling(p, global->at);
    ast_symbol *useless = br_new_symbol(p, SYMBOL_VARIABLE, global->at, &br_error_type);
    if (global->is_being_read || global->decl->state == VISIT_OPEN) {
        if (!br_token_is(&use[1], "*"))
            br_reject(p, use, "'%s' is used before its definition is complete", name);
        return useless;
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
    p->now = (parse_state){.errors_when_found = errors, .needs_constant = true};
    global->is_being_read = true;
    read_global(p, global);
    p->now = outer;
    p->nesting--;

    bool has_errors = br_error_count(errors) > errors_before;
    if (!global->symbol || (has_errors && is_system))
        global->symbol = useless;
    if (global->symbol->type->kind == TYPE_ERROR && (is_system || br_error_count(errors) == 0))
        br_reject(p, use, "kernels cannot use '%s', from %s", name, global->at->file);
    else if (has_errors && (p->now.function || p->nesting == 0))
        BR_HINT(p, "'%s' is needed at %s:%d", name, use->file, use->line);
    return global->symbol;
}
