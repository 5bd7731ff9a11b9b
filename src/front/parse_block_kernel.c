/* parse_block_kernel.c: the signatures of __global__ and __device__ functions. */
#include "base/text.h"
#include "front/check.h"
#include "front/parse.h"

static void reject_stream_word(br_parser *p) {
    const br_token *at = br_peek(p, 0);
    if (p->is_cuda || at[1].kind != TOKEN_NAME || br_starts_type(p, at) ||
        !br_token_is_among(at, "out reduce vout iter"))
        return;
    br_reject(p, br_next(p), "a block kernel cannot have '%s' parameters", br_spelling(p, at));
    BR_HINT(p, "write results through a pointer parameter, which takes a stream");
    br_lose_track(p);
}

/* A parameter that is written as an array is a pointer. */
static declarator decayed(br_parser *p, declarator d) {
    if (d.type->kind == TYPE_ERROR || (!d.is_unsized && d.type->kind != TYPE_ARRAY))
        return d;
    const ast_type *element = d.is_unsized ? d.type : d.type->element;
    return (declarator){.name = d.name, .type = br_pointer_type(p->arena, element, d.qualifiers)};
}

static ast_expr *parse_default_value(br_parser *p, declarator d) {
    const ast_expr *culprit = NULL;
    p->now.needs_constant = true;
    ast_expr *value = d.is_reference && d.type->element
                          ? br_parse_initializer(p, (declarator){.type = d.type->element})
                          : br_parse_initializer(p, d);
    p->now.needs_constant = false;
    br_constant_data(p, value, &culprit);
    if (culprit && !is_bad(culprit))
        return br_reject(p, culprit->at, "a default argument must be a constant");
    return d.is_reference ? br_bind_reference(p, value, d.type) : value;
}

static bool check_parameter(br_parser *p, const ast_function *function, const ast_symbol *param) {
    if (param->type->kind == TYPE_ERROR)
        return false;
    if (function->is_global && param->is_reference) {
        br_reject(p, param->at, "a __global__ function cannot take a reference");
        BR_HINT(p, "pass a value, or a pointer to device memory");
        return false;
    }
    return (!function->is_global && param->type->size > 0) ||
           br_check_element(p, param->at, param->type);
}

/* parameter: specifiers declarator ('=' initializer)? */
static br_span parse_parameter(br_parser *p, ast_function *function) {
    br_span spelling = {.first = p->now.at};
    const br_token *first = br_peek(p, 0);
    reject_stream_word(p);
    specifiers s = br_parse_specifiers(p, false);
    if (s.shared_word || s.constant_word)
        br_reject(p, first, "a parameter cannot be __shared__ or __constant__");
    declarator d = decayed(p, br_parse_declarator(p, &s, ""));
    spelling.end = d.name ? (size_t)(d.name - p->tokens.items) : p->now.at;
    ast_symbol *param = br_declared_symbol(p, SYMBOL_PARAMETER, d.name ? d.name : first, d);
    if (!d.name)
        param->name = br_format(p->arena, "#%zu", function->params.count + 1);
    function->has_bad_signature |= !check_parameter(p, function, param);
    if (br_accept(p, "="))
        param->default_value = parse_default_value(p, d);
    BR_PUSH(p->arena, &function->params, param);
    return spelling;
}

static const ast_type *check_result(br_parser *p, const specifiers *s, declarator d) {
    if (d.type->kind == TYPE_ERROR)
        return d.type;
    if (s->global_word && (s->device_word || s->host_word))
        return br_reject(p, s->global_word,
                         "a __global__ function cannot also be __device__ or __host__")
            ->type;
    if (!s->global_word && !s->device_word)
        return br_reject(p, d.name, "a function cannot be __shared__, __constant__ or __managed__")
            ->type;
    if (s->global_word && d.type->kind != TYPE_VOID) {
        br_reject(p, d.name, "a __global__ function must be void");
        BR_HINT(p, "write its results through a pointer parameter");
        return &br_error_type;
    }
    if (d.is_reference)
        return br_reject_feature(p, d.name, "functions that return a reference", "return a pointer")
            ->type;
    if (d.type->kind == TYPE_ARRAY)
        return br_reject(p, d.name, "a function cannot return an array")->type;
    return d.type;
}

/* block-function: specifiers pointers attributes name parameters attributes (block | ';') */
static ast_function *parse_signature(br_parser *p, br_kernel_decl *decl) {
    specifiers s = br_parse_specifiers(p, false);
    declarator d = br_parse_pointers(p, &s);
    br_parse_attributes(p);
    d.name = br_expect_name(p, "the function's name");
    if (!d.name)
        return NULL;
    ast_function *function = BR_NEW(p->arena, ast_function, 1);
    *function = (ast_function){.name = br_spelling(p, d.name),
                               .at = d.name,
                               .result = check_result(p, &s, d),
                               .is_static = s.static_word != NULL,
                               .is_block = true,
                               .is_global = s.global_word != NULL};
    function->has_bad_signature = function->result->kind == TYPE_ERROR;
    br_finish_signature(p, function, parse_parameter, decl);
    function->max_threads = p->now.max_threads;
    function->min_blocks = p->now.min_blocks;
    decl->is_host_too = s.host_word != NULL;
    return function;
}

ast_function *br_parse_block_signature(br_parser *p, br_span span, br_kernel_decl *decl) {
    br_seek(p, span);
    p->now.is_block = true;
    p->now.max_threads = p->now.min_blocks = 0;
    ast_function *function = parse_signature(p, decl);
    p->now.is_block = false;
    return function;
}
