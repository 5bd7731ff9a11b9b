/* parse_kernel.c: the signatures and bodies of kernels, reductions and helpers. */
#include "base/text.h"
#include "front/check.h"
#include "front/parse.h"
#include "ir/grid_limits.h"

/* stream-mark: '<' '>' */
static bool accept_stream_mark(br_parser *p) {
    if (!br_accept(p, "<"))
        return false;
    if (!br_accept(p, ">")) {
        br_reject(p, br_peek(p, 0), "expected '>': a stream parameter is written 'name<>'");
        BR_HINT(p, "it takes its shape from the argument");
        br_lose_track(p);
    }
    return true;
}

/* gather-mark: ('[' ... ']')*
 * The stream that is passed gives the extents, so what stands in the brackets has no effect. */
static int parse_gather_mark(br_parser *p, const ast_symbol *param) {
    int rank = 0, sizes = 0;
    for (; br_accept(p, "["); rank++) {
        sizes += !br_sees(p, "]");
        while (!br_sees(p, "]") && !br_sees(p, "{") && br_peek(p, 0)->kind != TOKEN_END)
            br_next(p);
        br_expect(p, "]");
    }
    if (sizes > 0 && sizes < rank) {
        br_reject(p, param->at, "'%s' has sizes for only some of its axes", param->name);
        BR_HINT(p, "give all or none; the stream that is passed has the extents");
    }
    return rank;
}

static ir_param_kind role_of(const ast_function *function, const specifiers *s, int rank,
                             bool is_stream) {
    if (s->reduce_word || (s->out_word && rank == 0 && function->reduces_into_out))
        return IR_PARAM_ACCUMULATOR;
    if (rank > 0)
        return s->out_word ? IR_PARAM_SCATTER : IR_PARAM_GATHER;
    return s->out_word    ? IR_PARAM_OUTPUT
           : s->vout_word ? IR_PARAM_VOUT
           : is_stream    ? IR_PARAM_INPUT
                          : IR_PARAM_CONSTANT;
}

static bool check_iterator(br_parser *p, const ast_symbol *param) {
    const ast_type *type = param->type;
    if (param->role == IR_PARAM_INPUT && type->kind == TYPE_NUMBER && ir_is_float(type->scalar) &&
        !type->has_fixed)
        return true;
    br_reject(p, param->at,
              "an iterator is an input stream of float or double, or of their vectors");
    BR_HINT(p, "write it as: iter float %s<>", param->name);
    return false;
}

/* Gives the parameter its role; the error type if its marks contradict each other. */
static const ast_type *apply_marks(br_parser *p, const ast_function *function, ast_symbol *param,
                                   const specifiers *s) {
    int rank = parse_gather_mark(p, param);
    bool is_stream = accept_stream_mark(p) || s->stream_word;
    param->role = role_of(function, s, rank, is_stream);
    param->most_pushes = s->most_pushes;
    param->is_iterator = s->iter_word != NULL;
    if (param->type->kind == TYPE_ERROR)
        return param->type;
    int other_words = !!s->reduce_word + !!s->vout_word + !!s->iter_word;
    if (other_words + (s->out_word || rank > 0) > 1 || (rank > 0 && is_stream) || s->kernel_word ||
        s->is_typedef)
        return br_reject(p, param->at, "'%s' is declared as two kinds of parameter", param->name)
            ->type;
    if (rank > BR_MAX_RANK)
        return br_reject(p, param->at, "a %s has at most %d axes",
                         s->out_word ? "scatter output" : "gather", BR_MAX_RANK)
            ->type;
    if (!br_check_element(p, param->at, param->type) || (s->iter_word && !check_iterator(p, param)))
        return &br_error_type;
    return rank > 0 ? br_gather_type(p->arena, param->type, rank) : param->type;
}

/* parameter: specifiers name? (stream-mark | gather-mark) */
static br_span parse_parameter(br_parser *p, ast_function *function) {
    br_span spelling = {.first = p->now.at};
    const br_token *first = br_peek(p, 0);
    specifiers s = br_parse_specifiers(p, true);
    spelling.end = p->now.at;
    if (br_reject_pointers(p))
        s.type = &br_error_type;
    const br_token *name = br_word_of(p, br_peek(p, 0)) == WORD_PLAIN ? br_next(p) : NULL;
    ast_symbol *param = br_new_symbol(p, SYMBOL_PARAMETER, name ? name : first, s.type);
    if (!name)
        param->name = br_format(p->arena, "#%zu", function->params.count + 1);
    param->is_const = s.qualifiers & QUALIFIER_CONST;
    param->type = apply_marks(p, function, param, &s);
    br_parse_attributes(p);
    function->has_bad_signature |= param->type->kind == TYPE_ERROR;
    function->is_reduction |= param->role == IR_PARAM_ACCUMULATOR;
    BR_PUSH(p->arena, &function->params, param);
    return spelling;
}

/* parameters: '(' ('void' | parameter (',' parameter)*)? ')' */
static void parse_parameters(br_parser *p, ast_function *function, parameter_parser *parse_one,
                             br_kernel_decl *decl) {
    BR_LIST(br_span) types = {0};
    br_expect(p, "(");
    if (br_sees(p, "void") && br_token_is(br_peek(p, 1), ")"))
        br_next(p);
    for (bool more = !br_sees(p, ")"); more; more = br_accept(p, ",")) {
        if (function->params.count == IR_MAX_PARAMS) {
            br_reject(p, br_peek(p, 0), "a kernel has at most %d parameters", IR_MAX_PARAMS);
            BR_HINT(p, "group them in structs");
            br_lose_track(p);
            break;
        }
        br_span spelling = parse_one(p, function);
        BR_PUSH(p->arena, &types, spelling);
    }
    if (!br_accept(p, ")"))
        br_expected(p, "',' or ')'");
    decl->param_types = types.items;
}

void br_finish_signature(br_parser *p, ast_function *function, parameter_parser *parse_one,
                         br_kernel_decl *decl) {
    parse_parameters(p, function, parse_one, decl);
    br_parse_attributes(p);
    if (br_sees(p, "{"))
        function->body_at = p->now.at;
    else if (!br_accept(p, ";"))
        br_expected(p, "'{' or ';'");
    function->has_bad_signature |= p->now.is_lost;
    decl->name = function->at;
    decl->is_static = function->is_static;
    decl->is_definition = function->body_at != 0;
}

static int count_role(const ast_function *function, ir_param_kind role, const ast_symbol **last) {
    int count = 0;
    for (size_t i = 0; i < function->params.count; i++) {
        if (function->params.items[i]->role == role) {
            *last = function->params.items[i];
            count++;
        }
    }
    return count;
}

static bool check_reduction(br_parser *p, const ast_function *function) {
    const ast_symbol *input = NULL, *accumulator = NULL, *output = NULL;
    int inputs = count_role(function, IR_PARAM_INPUT, &input);
    int accumulators = count_role(function, IR_PARAM_ACCUMULATOR, &accumulator);
    count_role(function, IR_PARAM_OUTPUT, &output);
    count_role(function, IR_PARAM_SCATTER, &output);
    count_role(function, IR_PARAM_VOUT, &output);
    if (function->result->kind != TYPE_VOID || output || inputs != 1 || accumulators != 1) {
        br_reject(
            p, output ? output->at : function->at,
            "a reduction is void, with one input stream, one 'reduce' parameter and no 'out'");
        BR_HINT(p, "write it as: reduce void %s(float v<>, reduce float total)", function->name);
        return false;
    }
    if (input->type != accumulator->type) {
        br_reject(p, accumulator->at, "a reduction needs one type, but has '%s' and '%s'",
                  input->type->name, accumulator->type->name);
        BR_HINT(p, "convert the elements in a kernel that runs before it; the two are fused");
    }
    return input->type == accumulator->type;
}

/* group-size: 'Attribute' '[' 'GroupSize' '(' integer (',' integer)* ')' ']' */
static int parse_group_size(br_parser *p) {
    if (!br_sees(p, "Attribute") || !br_token_is(br_peek(p, 1), "["))
        return 0;
    br_span rest = {br_skip_group(p, p->now.at + 1, p->now.end), p->now.end};
    p->now.at += 2;
    br_expect(p, "GroupSize");
    br_expect(p, "(");
    int size = br_parse_count(p, "a group's size", BR_MAX_BLOCK_THREADS);
    for (int axis = 1; axis < 3 && br_accept(p, ","); axis++) {
        const ast_expr *extent = br_parse_integer(p, "a group's size");
        if (!is_bad(extent) && br_integer_value(extent) != 1) {
            br_reject(p, extent->at, "only the first size of a group may differ from 1");
            BR_HINT(p, "multiply the sizes, and take instanceInGroup().x apart with / and %%");
        }
    }
    br_expect(p, ")");
    br_expect(p, "]");
    br_seek(p, rest);
    return (int)br_max(size, 1);
}

static void check_group_outputs(br_parser *p, const ast_function *function) {
    const ast_symbol *output = NULL;
    count_role(function, IR_PARAM_OUTPUT, &output);
    count_role(function, IR_PARAM_VOUT, &output);
    count_role(function, IR_PARAM_ACCUMULATOR, &output);
    if (output) {
        br_reject(p, output->at, "a kernel with a GroupSize writes only to scatter outputs");
        BR_HINT(p, "declare it 'out %s %s[]', and write to %s[instance().x]", output->type->name,
                output->name, output->name);
    }
}

/* kernel: group-size? specifiers name parameters attributes (block | ';') */
ast_function *br_parse_signature(br_parser *p, br_span span, br_kernel_decl *decl) {
    br_seek(p, span);
    int group_size = parse_group_size(p);
    specifiers s = br_parse_specifiers(p, true);
    if (br_reject_pointers(p))
        s.type = &br_error_type;
    const br_token *name = br_expect_name(p, "the kernel's name");
    if (!name)
        return NULL;
    if (s.type->kind == TYPE_ARRAY || s.out_word || s.vout_word || s.iter_word || s.stream_word)
        s.type = br_reject(p, name, "a helper returns a scalar, a vector or a struct")->type;
    ast_function *function = BR_NEW(p->arena, ast_function, 1);
    *function = (ast_function){.name = br_spelling(p, name),
                               .at = name,
                               .result = s.type,
                               .is_reduction = s.reduce_word != NULL,
                               .reduces_into_out =
                                   s.reduce_word && br_token_is(s.reduce_word, "reducekernel"),
                               .is_static = s.static_word != NULL,
                               .group_size = group_size,
                               .has_bad_signature = s.type->kind == TYPE_ERROR};
    br_finish_signature(p, function, parse_parameter, decl);
    if (function->is_reduction && !function->has_bad_signature)
        function->has_bad_signature = !check_reduction(p, function);
    if (group_size > 0 && !function->has_bad_signature)
        check_group_outputs(p, function);
    return function;
}

void br_parse_body(br_parser *p, ast_function *function, br_span span) {
    br_seek(p, (br_span){function->body_at, span.end});
    p->now.function = function;
    p->now.is_block = function->is_block;
    p->returns = 0;
    size_t scope = br_open_scope(p);
    for (size_t i = 0; i < function->params.count; i++)
        if (function->params.items[i]->name[0] != '#')
            br_declare(p, function->params.items[i]);
    br_parse_block(p, &function->body);
    br_close_scope(p, scope);
    p->now.function = NULL;
    p->now.is_block = false;
    const ast_stmt *last = function->body.last;
    function->returns_early = p->returns > (last && last->kind == STMT_RETURN);
}
