/* check_stream.c: what only stream kernels have: positions, vouts, scatter outputs and groups. */
#include "front/check.h"

static ast_expr *position(br_parser *p, const br_token *at, const ast_type *type) {
    if (p->now.function)
        br_note_use(&p->now.function->position, at);
    return br_new_expr(p, type->count == 1 ? EXPR_ORDINAL : EXPR_POSITION, at, type, 0);
}

ast_expr *br_check_indexof(br_parser *p, const br_token *at, const br_token *name) {
    ast_symbol *stream = br_find_local(p, br_name_of(p, name), false);
    if (!stream || stream->role == IR_PARAM_CONSTANT || stream->role == IR_PARAM_GATHER) {
        ast_expr *bad = br_reject(p, name, "'%s' is not an input or output stream parameter",
                                  br_spelling(p, name));
        BR_HINT(p, "instance() gives the position without naming a stream");
        return bad;
    }
    ast_expr *expr = position(p, at, br_number_type(IR_F32, 4));
    expr->symbol = stream;
    return expr;
}

static ast_expr *check_push(br_parser *p, const br_token *at, expr_list args) {
    if (!br_check_argument_count(p, at, 1, args.count))
        return br_bad_expr(p, at);
    const ast_expr *arg = args.items[0];
    if (is_bad(arg) || (arg->kind == EXPR_VARIABLE && arg->symbol->role == IR_PARAM_VOUT))
        return br_with_operands(p, EXPR_PUSH, at, &br_void_type, args);
    ast_expr *bad = br_reject(p, arg->at, "'push' takes the name of a 'vout' parameter");
    BR_HINT(p, "declare 'vout[] float kept<>', assign the value to it, and then push(kept)");
    return bad;
}

static ast_expr *check_group_call(br_parser *p, const br_token *at) {
    if (p->now.function)
        br_note_use(&p->now.function->group_word, at);
    return br_token_is(at, "syncGroup")
               ? br_new_expr(p, EXPR_SYNC_GROUP, at, &br_void_type, 0)
               : br_new_expr(p, EXPR_PLACE_IN_GROUP, at, br_number_type(IR_I32, 4), 0);
}

bool br_is_stream_function(br_parser *p, const br_token *name) {
    return !p->is_cuda &&
           br_token_is_among(name, "instance instance_index push instanceInGroup syncGroup");
}

ast_expr *br_check_stream_call(br_parser *p, const br_token *at, expr_list args) {
    if (br_token_is(at, "push"))
        return check_push(p, at, args);
    if (args.count > 0)
        return br_reject(p, at, "'%s' takes no arguments", br_spelling(p, at));
    if (br_token_is(at, "instance"))
        return position(p, at, br_number_type(IR_I32, 4));
    if (br_token_is(at, "instance_index"))
        return position(p, at, br_number_type(IR_I64, 1));
    return check_group_call(p, at);
}

ast_expr *br_scattered_element(ast_expr *target) {
    while (target->kind >= EXPR_MEMBER && target->kind <= EXPR_ELEMENT)
        target = target->operands[0];
    return target->kind == EXPR_GATHER && target->operands[0]->symbol->role == IR_PARAM_SCATTER
               ? target
               : NULL;
}

void br_check_scatters_unread(br_parser *p, bool has_errors) {
    for (size_t i = 0; i < p->scattered.count && !has_errors; i++) {
        const ast_expr *element = p->scattered.items[i], *output = element->operands[0];
        if (element->is_target)
            continue;
        br_reject(p, output->at, "scatter output '%s' can only be assigned to, with '='",
                  output->symbol->name);
        BR_HINT(p, "compute in a variable; to read the old elements, pass the stream as a gather "
                   "too, and to add to them use streamScatterOp");
    }
    p->scattered.count = 0;
}
