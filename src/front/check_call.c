/* check_call.c: calls of constructors, helpers and builtins. */
#include "front/builtins.h"
#include "front/check.h"
#include "ir/eval.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 100 };

static bool any_is_bad(expr_list args) {
    for (size_t i = 0; i < args.count; i++)
        if (is_bad(args.items[i]))
            return true;
    return false;
}

ast_expr *br_with_operands(br_parser *p, expr_kind kind, const br_token *at, const ast_type *type,
                           expr_list args) {
    if (any_is_bad(args))
        return br_bad_expr(p, at);
    ast_expr *expr = br_new_expr(p, kind, at, type, (int)args.count);
    for (size_t i = 0; i < args.count; i++)
        expr->operands[i] = args.items[i];
    return expr;
}

ast_expr *br_check_constructor(br_parser *p, const br_token *at, const ast_type *type,
                               expr_list args) {
    if (type->kind == TYPE_ERROR || any_is_bad(args))
        return br_bad_expr(p, at);
    if (type->kind != TYPE_NUMBER) {
        ast_expr *bad = br_reject(p, at, "'%s' has no constructor", type->name);
        if (type->kind == TYPE_STRUCT)
            BR_HINT(p, "write (%s){...}", type->name);
        return bad;
    }
    if (args.count == 1 && type_is_scalar(args.items[0]->type))
        return br_check_cast(p, at, type, br_to_scalar_type(p, args.items[0], type->scalar));
    int *offsets = BR_NEW(p->arena, int, args.count);
    int components = 0;
    for (size_t i = 0; i < args.count; i++) {
        if (!br_common_width(p, at, &args.items[i], 1))
            return br_bad_expr(p, at);
        args.items[i] = br_to_scalar_type(p, args.items[i], type->scalar);
        offsets[i] = components;
        components += args.items[i]->type->count;
    }
    if (components != type->count)
        return br_reject(p, at, "'%s' has %d component%s but is given %d", type->name, type->count,
                         type->count == 1 ? "" : "s", components);
    ast_expr *expr = br_with_operands(p, EXPR_AGGREGATE, at, type, args);
    expr->offsets = offsets;
    return expr;
}

bool br_check_argument_count(br_parser *p, const br_token *at, size_t wanted, size_t given) {
    if (given != wanted)
        br_reject(p, at, "'%s' takes %zu argument%s but is given %zu", br_spelling(p, at), wanted,
                  wanted == 1 ? "" : "s", given);
    return given == wanted;
}

/* A gather parameter takes a gather, or an array with as many axes. */
static bool fits_gather(const ast_type *given, const ast_type *gather) {
    if (given->kind == TYPE_GATHER)
        return given->count == gather->count &&
               br_value_type(given->element) == br_value_type(gather->element);
    for (int axis = 0; axis < gather->count; axis++, given = given->element)
        if (given->kind != TYPE_ARRAY)
            return false;
    return br_value_type(given) == br_value_type(gather->element);
}

/* Only a vout is handed to a vout, and only a scatter output to a scatter output. */
static bool check_role(br_parser *p, const ast_symbol *param, const ast_expr *arg) {
    ir_param_kind given = arg->kind == EXPR_VARIABLE ? arg->symbol->role : IR_PARAM_CONSTANT;
    if (param->role == IR_PARAM_GATHER && given == IR_PARAM_SCATTER) {
        br_reject(p, arg->at, "scatter output '%s' cannot be read as a gather", arg->symbol->name);
        BR_HINT(p, "declare the parameter '%s' as 'out'", param->name);
        return false;
    }
    if (param->role == given || (param->role != IR_PARAM_SCATTER && param->role != IR_PARAM_VOUT))
        return true;
    br_reject(p, arg->at, "parameter '%s' takes the name of a %s", param->name,
              param->role == IR_PARAM_VOUT ? "'vout' parameter" : "scatter output");
    if (arg->type->kind == TYPE_ARRAY)
        BR_HINT(p, "to let a helper write to a local array, put the array in a struct");
    return false;
}

static ast_expr *check_argument(br_parser *p, const ast_symbol *param, ast_expr *arg) {
    bool is_indexed = param->type->kind == TYPE_GATHER;
    if (param->is_reference)
        return br_bind_reference(p, arg, param->type);
    if (param->role == IR_PARAM_CONSTANT || param->role == IR_PARAM_INPUT)
        return br_convert(p, arg, param->type);
    if (is_bad(arg) || !check_role(p, param, arg) || (!is_indexed && !br_check_target(p, arg)))
        return br_bad_expr(p, arg->at);
    if (is_indexed ? fits_gather(arg->type, param->type) : arg->type == br_value_type(param->type))
        return arg;
    ast_expr *bad = br_reject(p, arg->at, "parameter '%s' is a '%s' but is given a '%s'",
                              param->name, param->type->name, br_settle(p, arg)->type->name);
    BR_HINT(p, "it refers to its argument, so nothing can be converted");
    return bad;
}

ast_expr *br_check_call(br_parser *p, const br_token *at, ast_function *function, expr_list args) {
    if (function->has_bad_signature)
        return br_bad_expr(p, at);
    if (function->is_block && !p->now.is_block)
        return br_reject_block_feature(p, at);
    if (function->is_global)
        return br_reject_device_launch(p, at);
    size_t given = args.count;
    while (args.count < function->params.count && function->params.items[args.count]->default_value)
        BR_PUSH(p->arena, &args, function->params.items[args.count]->default_value);
    if (args.count != function->params.count) {
        br_check_argument_count(p, at, function->params.count, given);
        BR_HINT(p, "it is declared on line %d", function->at->line);
        return br_bad_expr(p, at);
    }
    for (size_t i = 0; i < given; i++)
        args.items[i] = check_argument(p, function->params.items[i], args.items[i]);
    ast_expr *expr = br_with_operands(p, EXPR_CALL, at, function->result, args);
    expr->function = function;
    if (p->now.function)
        BR_PUSH(p->arena, &p->now.function->calls, expr);
    return expr;
}

/* The type that a letter of a builtin's signature stands for, or IR_VOID if that varies. */
static ir_type letter_type(char letter) {
    static const char letters[] = "bkulUrd"; /* in the order of ir_type */
    const char *found = strchr(letters, letter);
    return found ? (ir_type)(IR_BOOL + (found - letters)) : IR_VOID;
}

/* C++ computes in double once an argument is an integer, but CUDA has pow(float, int). */
static common_type overloaded_type(const builtin *function, const char *params, expr_list args,
                                   common_type common) {
    bool is_power = function->op == IR_POW && ir_is_float(args.items[0]->type->scalar);
    for (size_t i = 0; i < args.count && !is_power; i++)
        if (params[i] == 'f' && !ir_is_float(args.items[i]->type->scalar))
            common.scalar = IR_F64;
    return (common_type){common.scalar, false};
}

static common_type builtin_common_type(const char *params, expr_list args, bool as_float) {
    ast_expr *generic[BUILTIN_MAX_ARGS];
    int count = 0;
    bool all_constant = true, any_varying = false;
    for (size_t i = 0; i < args.count; i++) {
        ast_expr *arg = args.items[i];
        if (strchr("fni", params[i]))
            generic[count++] = arg;
        all_constant &= arg->is_constant;
        any_varying |= type_is_vector(arg->type) || params[i] == 'o';
    }
    common_type common = br_common_type(generic, count);
    if (strchr(params, 'f') && !ir_is_float(common.scalar))
        common = (common_type){all_constant ? IR_F64 : IR_F32, all_constant};
    if (as_float || (common.is_flexible && any_varying))
        return (common_type){IR_F32, false};
    return common;
}

static ast_expr *check_builtin_argument(br_parser *p, const br_token *at, char letter,
                                        ast_expr *arg, common_type common) {
    if (letter_type(letter) != IR_VOID)
        return br_to_scalar_type(p, arg, letter_type(letter));
    if (letter == 'i' && ir_is_float(arg->type->scalar))
        return br_reject(p, arg->at, "'%s' needs an integer, not '%s'", br_spelling(p, at),
                         br_settle(p, arg)->type->name);
    if (letter != '4' && letter != '8')
        return br_to_common_type(p, arg, common);
    ir_type scalar = arg->is_flexible && letter == '4' ? IR_F32 : promoted(arg->type->scalar);
    if (br_ir_type_size(scalar) != letter - '0')
        return br_reject(p, arg->at, "'%s' needs a type of %c bytes, not '%s'", br_spelling(p, at),
                         letter, arg->type->name);
    return br_to_scalar_type(p, arg, scalar);
}

static ast_expr *check_second_result(br_parser *p, const br_token *at, ast_expr *arg, int width) {
    if (!br_check_target(p, arg))
        return br_bad_expr(p, at);
    if (arg->type->count != width)
        return br_reject(p, arg->at, "'%s' needs a variable with %d components here",
                         br_spelling(p, at), width);
    return arg;
}

/* In a kernel only the operations that give the same bits on every device may be done now. Data at
 * file scope is the host's too, and so comes from the host's math library. */
static void fold_builtin(const br_parser *p, ast_expr *call) {
    ir_class last_folded = p->now.function ? IR_CLASS_COMMUTES : IR_CLASS_LIBRARY;
    ir_op op = call->builtin->op;
    uint64_t x[3] = {0};
    if (op == IR_CONST || br_ir_ops[op].kind > last_folded)
        return;
    for (int i = 0; i < call->count; i++) {
        if (!call->operands[i]->is_constant)
            return;
        x[i] = call->operands[i]->bits;
    }
    ir_type scalar = call->operands[0]->type->scalar;
    call->is_constant = true;
    call->bits =
        br_convert_bits(call->type->scalar, scalar, br_ir_eval(op, scalar, x[0], x[1], x[2]));
}

ast_expr *br_check_builtin(br_parser *p, const br_token *at, const builtin *function, bool as_float,
                           expr_list args) {
    const char *params = strchr(function->signature, ':') + 1;
    char result = params[-2];
    if (!br_check_argument_count(p, at, strlen(params), args.count))
        return br_bad_expr(p, at);
    for (size_t i = 0; i < args.count && p->now.is_block; i++)
        if (params[i] == 'o')
            args.items[i] = br_check_dereference(p, at, args.items[i]);
    int width = br_common_width(p, at, args.items, (int)args.count);
    if (width > 1 && br_find_cuda_builtin(function->name))
        return br_reject(p, at, "'%s' takes scalars, not vectors", function->name);
    if (width && width != 3 && strcmp(function->name, "cross") == 0)
        return br_reject(p, at, "'cross' needs vectors of 3 components");
    if (!width)
        return br_bad_expr(p, at);

    common_type common = builtin_common_type(params, args, as_float);
    if (p->now.is_block && !as_float)
        common = overloaded_type(function, params, args, common);
    common.is_flexible &= result == 's';
    bool is_numeral = params[0] == 'n' && br_are_numerals(p, args.items, (int)args.count);
    for (size_t i = 0; i < args.count; i++)
        args.items[i] = params[i] == 'o'
                            ? check_second_result(p, at, args.items[i], width)
                            : check_builtin_argument(p, at, params[i], args.items[i], common);
    const ast_type *type = result == 'v'
                               ? &br_void_type
                               : br_number_type(result == 's' ? common.scalar : letter_type(result),
                                                function->signature[0] == '1' ? 1 : width);
    ast_expr *expr = br_with_operands(p, EXPR_BUILTIN, at, type, args);
    if (is_bad(expr))
        return expr;
    expr->builtin = function;
    expr->is_flexible = common.is_flexible;
    fold_builtin(p, expr);
    if (is_numeral)
        br_continue_numeral(expr);
    return expr;
}

static void follow_calls(br_parser *p, ast_function *function, int depth);

static void follow_call(br_parser *p, ast_function *caller, const ast_expr *call, int depth) {
    ast_function *callee = call->function;
    if (!callee->body_at) {
        br_reject(p, call->at, "'%s' is declared but not defined in this file", callee->name);
        BR_HINT(p, "a kernel needs the body of what it calls; share it through an included file");
    } else if (callee->visit == VISIT_OPEN) {
        br_reject(p, call->at, "this call of '%s' is recursive, which kernels cannot be",
                  callee->name);
        BR_HINT(p, "write a loop, with a local array if it needs a stack");
    } else if (depth == MAX_CALL_DEPTH) {
        br_reject(p, call->at, "calls are nested more than %d deep", MAX_CALL_DEPTH);
    } else {
        follow_calls(p, callee, depth + 1);
        if (callee->is_reduction) /* if it has any of these, that has been reported */
            return;
        br_note_use(&caller->discard, callee->discard);
        br_note_use(&caller->position, callee->position);
        br_note_use(&caller->group_word, callee->group_word);
    }
}

static void follow_calls(br_parser *p, ast_function *function, int depth) {
    if (function->visit != VISIT_NEW)
        return;
    function->visit = VISIT_OPEN;
    for (size_t i = 0; i < function->calls.count; i++)
        follow_call(p, function, function->calls.items[i], depth);
    function->visit = VISIT_DONE;
    const br_token *const forbidden[] = {function->position, function->discard,
                                         function->group_word};
    for (size_t i = 0; i < BR_COUNTOF(forbidden); i++) {
        if (forbidden[i] && function->is_block) {
            br_reject(p, forbidden[i],
                      "'%s' is for stream kernels, and block kernel code cannot use it",
                      br_spelling(p, forbidden[i]));
            BR_HINT(p, "'%s' has threadIdx and blockIdx, and writes through pointers",
                    function->name);
        } else if (forbidden[i] && function->is_reduction) {
            br_reject(p, forbidden[i], "reduction '%s' cannot use '%s'", function->name,
                      br_spelling(p, forbidden[i]));
            BR_HINT(p, "it also combines partial results; do this in a kernel that runs before it");
        }
    }
}

void br_check_calls(br_parser *p, ast_function *function) {
    follow_calls(p, function, 0);
}
