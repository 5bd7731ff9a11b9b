/* unit.c: the steps from a unit's tokens to its kernels, and what the host side asks of it. */
#include "base/text.h"
#include "front/check.h"
#include "front/generate.h"
#include "front/outline.h"
#include "ir/verify.h"

#include <string.h>

typedef BR_LIST(ast_function *) function_list;

static bool is_device_function(const ast_function *function) {
    return function->is_block && !function->is_global;
}

static bool same_parameters(const ast_function *a, const ast_function *b) {
    bool same = a->params.count == b->params.count;
    for (size_t i = 0; same && i < a->params.count; i++)
        same = a->params.items[i]->role == b->params.items[i]->role &&
               a->params.items[i]->most_pushes == b->params.items[i]->most_pushes &&
               a->params.items[i]->is_iterator == b->params.items[i]->is_iterator &&
               a->params.items[i]->is_reference == b->params.items[i]->is_reference &&
               br_same_type(a->params.items[i]->type, b->params.items[i]->type);
    return same;
}

static bool same_signature(const ast_function *a, const ast_function *b) {
    if (a->has_bad_signature || b->has_bad_signature)
        return true;
    return br_same_type(a->result, b->result) && a->is_block == b->is_block &&
           a->is_global == b->is_global &&
           (a->group_size == b->group_size || !a->group_size || !b->group_size) &&
           same_parameters(a, b);
}

/* __device__ functions may share a name. This finds the place of the one with these parameters. */
static ast_function **slot_of(br_name *name, const ast_function *function) {
    ast_function **slot = &name->function;
    while (*slot && is_device_function(*slot) && is_device_function(function) &&
           !same_parameters(*slot, function))
        slot = &(*slot)->overload;
    return slot;
}

/* What one declaration of a function says holds for the other too. */
static void inherit(ast_function *function, const ast_function *other) {
    if (!function->group_size)
        function->group_size = other->group_size;
    if (!function->max_threads) {
        function->max_threads = other->max_threads;
        function->min_blocks = other->min_blocks;
    }
    for (size_t i = 0; i < function->params.count && i < other->params.count; i++)
        if (!function->params.items[i]->default_value)
            function->params.items[i]->default_value = other->params.items[i]->default_value;
}

static void register_function(br_parser *p, ast_function *function, br_kernel_decl *decl) {
    ast_function **slot = slot_of(br_name_of(p, function->at), function), *earlier = *slot;
    if (earlier &&
        (!same_signature(earlier, function) || (earlier->body_at && function->body_at))) {
        br_reject(p, function->at,
                  earlier->body_at && function->body_at ? "'%s' is defined twice"
                                                        : "'%s' differs from its other declaration",
                  function->name);
        BR_HINT(p, "the other one is at %s:%d", earlier->at->file, earlier->at->line);
    }
    decl->is_static = function->is_static |= earlier && earlier->is_static;
    if (earlier) {
        inherit(function, earlier);
        inherit(earlier, function);
        function->overload = earlier->overload;
    }
    if (!earlier || (function->body_at && !earlier->body_at))
        *slot = function;
}

static bool is_for_host(const ast_function *function) {
    if (function->has_bad_signature || function->result->kind != TYPE_VOID)
        return false;
    for (size_t i = 0; i < function->params.count; i++) {
        ir_param_kind role = function->params.items[i]->role;
        if (role == IR_PARAM_OUTPUT || role == IR_PARAM_SCATTER || role == IR_PARAM_VOUT)
            return true;
    }
    return function->is_reduction || function->is_global;
}

static void check_has_effect(br_parser *p, const ast_function *function) {
    if (function->has_bad_signature || function->result->kind != TYPE_VOID || function->discard ||
        function->group_word || function->is_block || is_for_host(function))
        return;
    br_reject(p, function->at, "kernel '%s' has no output", function->name);
    BR_HINT(p, "add a parameter such as 'out float result<>'");
}

static void check_has_group(br_parser *p, const ast_function *function) {
    if (!function->group_word || function->group_size > 0 || !is_for_host(function) ||
        function->is_reduction || function->is_block)
        return;
    br_reject(p, function->group_word, "'%s' needs a group, and kernel '%s' has none",
              br_spelling(p, function->group_word), function->name);
    BR_HINT(p, "put 'Attribute[GroupSize(64, 1, 1)]' before the kernel");
}

static const ir_layout *layout_of(const br_parser *p, const ast_type *type) {
    const ir_layout *layout = br_type_layout(p->arena, type);
    if (layout->alignment == br_type_alignment(type, p->is_cuda))
        return layout;
    ir_layout *aligned = BR_NEW(p->arena, ir_layout, 1);
    *aligned = *layout;
    aligned->alignment = br_type_alignment(type, p->is_cuda);
    return aligned;
}

static void describe_pointer(const br_parser *p, const ast_symbol *symbol, ir_param *param) {
    const ast_type *pointee = symbol->type->element;
    while (pointee->kind == TYPE_ARRAY)
        pointee = pointee->element;
    if (pointee->size > 0 && !pointee->has_pointer && pointee->scalars <= IR_MAX_SCALARS)
        param->pointee = layout_of(p, pointee);
    param->points_to_const = symbol->type->qualifiers & QUALIFIER_CONST;
    param->is_restrict = symbol->is_restrict;
}

static ir_param *describe_params(const br_parser *p, const ast_function *function) {
    br_arena *arena = p->arena;
    ir_param *params = BR_NEW(arena, ir_param, function->params.count);
    for (size_t i = 0; i < function->params.count; i++) {
        const ast_symbol *param = function->params.items[i];
        bool is_indexed = param->type->kind == TYPE_GATHER;
        params[i] =
            (ir_param){.name = param->name,
                       .kind = param->role,
                       .type = layout_of(p, is_indexed ? param->type->element : param->type),
                       .rank = is_indexed ? param->type->count : 0,
                       .most_pushes = param->most_pushes,
                       .is_iterator = param->is_iterator};
        if (type_is_pointer(param->type))
            describe_pointer(p, param, &params[i]);
    }
    return params;
}

static br_status make_kernels(br_unit *unit, function_list functions, br_diagnostics *diagnostics) {
    br_arena *arena = unit->parser->arena;
    bool is_sound = br_error_count(diagnostics) == 0;
    int64_t budget = MAX_UNIT_INSTRUCTIONS;
    for (size_t i = 0; i < functions.count; i++) {
        const ast_function *function = functions.items[i];
        if (!is_for_host(function))
            continue;
        ir_param *params = describe_params(unit->parser, function);
        ir_kernel *kernel = BR_NEW(arena, ir_kernel, 1);
        *kernel = (ir_kernel){.name = function->name,
                              .location = {function->at->file, function->at->line},
                              .is_reduction = function->is_reduction,
                              .is_brookgpu = unit->parser->is_brookgpu && !function->is_block,
                              .group_size = function->group_size,
                              .param_count = (int)function->params.count,
                              .params = params,
                              .is_block = function->is_block,
                              .max_threads = function->max_threads,
                              .min_blocks = function->min_blocks,
                              .symbols = function->is_block ? unit->symbols.items : NULL,
                              .symbol_count = function->is_block ? (int)unit->symbols.count : 0};
        unit->kernels.items[i].kernel = kernel;
        if (!is_sound || !function->body_at)
            continue;
        is_sound =
            br_generate(arena, diagnostics, function, unit->is_cuda, kernel, params, &budget);
        if (is_sound)
            BR_TRY(br_ir_verify_kernel(arena, kernel, "the front end"));
    }
    return BR_OK;
}

br_status br_unit_compile(br_arena *arena, const br_tokens *tokens, br_diagnostics *diagnostics,
                          br_unit *unit) {
    br_parser *p = br_parser_create(arena, tokens, unit, diagnostics);
    *unit = (br_unit){.is_cuda = unit->is_cuda, .is_brookgpu = unit->is_brookgpu, .parser = p};
    /* Where the lexer has dropped characters, what is left would only give false errors. */
    if (tokens->is_damaged)
        return BR_OK;
    br_outline(p);
    br_seek(p, (br_span){0, 0});
    br_collect_symbols(p, unit);

    /* All signatures come first, so that a helper may be used above its definition. */
    function_list functions = {0};
    for (size_t i = 0; i < p->kernel_spans.count; i++) {
        br_kernel_decl decl = {.span = p->kernel_spans.items[i]};
        ast_function *function = br_cuda_declaration(p, decl.span.first) == CUDA_FUNCTION
                                     ? br_parse_block_signature(p, decl.span, &decl)
                                     : br_parse_signature(p, decl.span, &decl);
        if (function) {
            register_function(p, function, &decl);
            BR_PUSH(arena, &functions, function);
            BR_PUSH(arena, &unit->kernels, decl);
        }
    }
    bool *has_errors = BR_NEW(arena, bool, functions.count);
    for (size_t i = 0; i < functions.count; i++) {
        size_t errors = br_error_count(diagnostics);
        if (functions.items[i]->body_at)
            br_parse_body(p, functions.items[i], unit->kernels.items[i].span);
        has_errors[i] = br_error_count(diagnostics) > errors;
    }
    br_seek(p, (br_span){0, 0});
    for (size_t i = 0; i < functions.count; i++) {
        br_check_calls(p, functions.items[i]);
        check_has_group(p, functions.items[i]);
        if (functions.items[i]->body_at && !has_errors[i])
            check_has_effect(p, functions.items[i]);
    }
    return make_kernels(unit, functions, diagnostics);
}

const ir_layout *br_unit_type(br_unit *unit, br_span spelling) {
    br_parser *p = unit->parser;
    if (p->tokens.is_damaged)
        return NULL;
    br_seek(p, spelling);
    const ast_type *type = br_parse_specifiers(p, true).type;
    if (br_reject_pointers(p) || type->kind == TYPE_ERROR)
        return NULL;
    if (br_peek(p, 0)->kind != TOKEN_END) {
        br_expected(p, "the end of the type");
        return NULL;
    }
    bool is_element = br_check_element(p, &p->tokens.items[spelling.first], type);
    return is_element ? br_type_layout(p->arena, type) : NULL;
}

/* A parser of its own keeps the unit's errors and needs as they are. */
const br_named_type *br_unit_types(br_unit *unit, size_t *count) {
    br_arena *arena = unit->parser->arena;
    BR_LIST(br_named_type) types = {0};
    *count = 0;
    if (unit->parser->type_names.count == 0)
        return BR_NEW(arena, br_named_type, 0);
    br_parser *p =
        br_parser_create(arena, &unit->parser->tokens, unit, br_diagnostics_create(arena, NULL));
    br_outline(p);
    for (size_t i = 0; i < p->type_names.count; i++) {
        file_name *global = p->type_names.items[i];
        const br_name *name = br_name_of(p, global->at);
        const ast_type *type = br_resolve(p, global, global->at)->type;
        const char *spelling = name->text;
        if (global->kind == GLOBAL_TAG)
            spelling = br_format(arena, "%s %s", type->kind == TYPE_STRUCT ? "struct" : "enum",
                                 name->text);
        else if (br_is_vector_name(name))
            type = name->builtin_type;
        if (br_check_element(p, global->at, type))
            BR_PUSH(arena, &types, (br_named_type){spelling, br_type_layout(arena, type)});
    }
    *count = types.count;
    return types.items;
}

static const br_span *needed_spans(const br_parser *p, bool with_symbols, size_t *count) {
    BR_LIST(br_span) needed = {0};
    for (size_t i = 0; i < p->declarations.count; i++)
        if (p->declarations.items[i]->is_device ? with_symbols
                                                : p->declarations.items[i]->state != VISIT_NEW)
            BR_PUSH(p->arena, &needed, p->declarations.items[i]->span);
    *count = needed.count;
    return needed.items;
}

const br_span *br_unit_needed(br_unit *unit, size_t *count) {
    return needed_spans(unit->parser, false, count);
}

/* `last` is the token that was added before, or NULL. */
static void add_token(br_text *out, const br_token *token, const br_token *last) {
    enum { MOST_BLANK_LINES = 8 };
    int lines = last && last->file == token->file ? token->line - last->line : -1;
    if (token->unroll)
        br_text_printf(out, "\n#pragma unroll %.0d", (int)br_max(token->unroll, 0));
    if (token->unroll || lines < 0 || lines > MOST_BLANK_LINES) {
        br_text_printf(out, "%s# %d ", out->length ? "\n" : "", token->line);
        br_text_c_literal(out, token->file, strlen(token->file));
        br_text_add(out, "\n");
    } else if (lines > 0) {
        br_text_append(out, "\n\n\n\n\n\n\n\n", (size_t)lines);
    } else if (last->text + last->length != token->text) {
        br_text_add(out, " ");
    }
    br_text_append(out, token->text, (size_t)token->length);
}

const char *br_unit_source(br_unit *unit) {
    size_t count;
    const br_span *needed = needed_spans(unit->parser, true, &count);
    br_text out = {.arena = unit->parser->arena};
    const br_token *tokens = unit->parser->tokens.items, *last = NULL;
    for (size_t n = 0, k = 0; n < count || k < unit->kernels.count;) {
        bool kernel_is_next = n == count || (k < unit->kernels.count &&
                                             unit->kernels.items[k].span.first < needed[n].first);
        br_span span = kernel_is_next ? unit->kernels.items[k++].span : needed[n++];
        for (size_t i = span.first; i < span.end; last = &tokens[i++])
            add_token(&out, &tokens[i], last);
    }
    br_text_add(&out, "\n");
    return out.data;
}
