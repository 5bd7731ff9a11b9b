/* expressions.c: the value of an expression, after the statements that compute it. */
#include "compiler.h"

#include <math.h>

/* For scalars the matrix operators are the element-wise ones. */
static const char *const binary_names[][2] = {
    {"+", "plus"},     {"-", "minus"},    {"*", "times"},     {".*", "times"}, {"/", "rdivide"},
    {"./", "rdivide"}, {"\\", "ldivide"}, {".\\", "ldivide"}, {"^", "power"},  {".^", "power"},
    {"<", "lt"},       {"<=", "le"},      {">", "gt"},        {">=", "ge"},    {"==", "eq"},
    {"!=", "ne"},      {"&", "and"},      {"|", "or"}};

af_value af_need_scalar(af_value given, af_place place) {
    switch (given.kind) {
    case AF_SCALAR: return given;
    case AF_ARRAY: AF_REFUSE(place, "a captured array can only be indexed, measured or passed on");
    case AF_TEXT: AF_REFUSE(place, "a string is not supported as a number");
    case AF_CALLABLE: AF_REFUSE(place, "a function handle is not a number");
    default: AF_REFUSE(place, "%s is not supported", given.text);
    }
}

af_value af_scalar(af_compiler *c, const af_node *node) {
    return af_need_scalar(af_evaluate(c, node), node->place);
}

static af_value short_circuit(af_compiler *c, const af_node *node, bool is_lazy) {
    bool is_or = node->text[0] == '|';
    af_value left = af_condition(c, node->a, is_lazy);
    if (left.is_known)
        return (left.number != 0) == is_or ? left : af_condition(c, node->b, is_lazy);
    af_value result = af_temporary(c, "logical", left.text);
    af_flow skipped = c->frame->flow;
    af_open(c, node->place, af_format("if (%s%s)", is_or ? "!" : "", result.text));
    af_value right = af_condition(c, node->b, is_lazy);
    AF_EMIT(c, "%s = %s;", result.text, right.text);
    af_close(c);
    c->frame->flow = skipped;
    return result;
}

af_value af_condition(af_compiler *c, const af_node *node, bool is_lazy) {
    if (is_lazy && node->kind == AF_BINARY && (af_is(node->text, "|") || af_is(node->text, "&"))) {
        af_enter(c, node);
        af_value result = short_circuit(c, node, true);
        af_leave(c);
        return result;
    }
    af_value tested = af_scalar(c, node);
    if (tested.is_known && !isnan(tested.number))
        return af_number("logical", tested.number != 0);
    return af_operate(c, "logical", &tested, 1, node->place);
}

static af_value binary(af_compiler *c, const af_node *node) {
    if (af_is(node->text, "||") || af_is(node->text, "&&"))
        return short_circuit(c, node, false);
    af_value operands[2];
    operands[0] = af_scalar(c, node->a);
    operands[1] = af_scalar(c, node->b);
    size_t i = 0;
    while (!af_is(binary_names[i][0], node->text))
        i++;
    return af_operate(c, binary_names[i][1], operands, 2, node->place);
}

static af_value unary(af_compiler *c, const af_node *node) {
    af_value operand = af_scalar(c, node->a);
    char op = node->text[0];
    const char *name = op == '-' ? "uminus" : op == '+' ? "uplus" : "not";
    return op == '\'' ? operand : af_operate(c, name, &operand, 1, node->place);
}

static const af_function *function_named(af_compiler *c, const af_node *name) {
    return af_find_function(c, c->frame->function->unit, name->text, name->place);
}

/* As in Octave, a variable that has no value yet leaves its name to the function. */
static bool names_function(const af_frame *frame, const af_node *name, bool has_arguments) {
    return name->kind == AF_NAME && !af_may_be_assigned(frame, name->text) &&
           (has_arguments || !af_is_variable(frame, name->text) || af_is_constant(name->text));
}

static void call(af_compiler *c, const af_function *function, const af_node *node, int wanted,
                 af_value *results) {
    af_call made = {node->place, af_count(node->list), wanted, NULL, results};
    if (made.count > AF_MAX_ARGUMENTS)
        AF_REFUSE(node->place, "more than %d arguments", AF_MAX_ARGUMENTS);
    af_value *next = made.args = mxCalloc((size_t)made.count + 1, sizeof(af_value));
    for (const af_node *arg = node->list; arg; arg = arg->next)
        *next++ = af_evaluate(c, arg);
    af_invoke(c, function, &made);
}

static void apply(af_compiler *c, const af_node *node, int wanted, af_value *results) {
    if (names_function(c->frame, node->a, true)) {
        call(c, function_named(c, node->a), node, wanted, results);
        return;
    }
    af_value applied = af_evaluate(c, node->a);
    if (applied.kind == AF_CALLABLE)
        call(c, applied.function, node, wanted, results);
    else
        results[0] = af_index(c, applied, node);
}

static af_value single_value(af_compiler *c, const af_node *node) {
    switch (node->kind) {
    case AF_NUMBER: return af_literal(node);
    case AF_STRING: return (af_value){.kind = AF_TEXT, .text = node->text};
    case AF_NAME: return af_read(c, node);
    case AF_HANDLE: return (af_value){AF_CALLABLE, .text = "", .function = function_named(c, node)};
    case AF_LAMBDA: return af_close_over(c, node);
    case AF_UNARY: return unary(c, node);
    case AF_BINARY: return binary(c, node);
    case AF_RANGE: AF_REFUSE(node->place, "a range is supported only in 'for'");
    case AF_COLON: AF_REFUSE(node->place, "':' as an index of an array is not supported");
    case AF_CELL: AF_REFUSE(node->place, "a cell array is supported only in 'case'");
    case AF_MATRIX: AF_REFUSE(node->place, "building an array with [ ] is not supported");
    default: AF_REFUSE(node->place, "%s is not supported", node->text);
    }
}

void af_evaluate_into(af_compiler *c, const af_node *node, int wanted, af_value *results) {
    af_enter(c, node);
    if (node->kind == AF_APPLY)
        apply(c, node, wanted, results);
    else if (node->kind == AF_NAME && af_is(node->text, "end") && c->frame->end)
        results[0] = af_temporary(c, "double", c->frame->end);
    else if (names_function(c->frame, node, false))
        call(c, function_named(c, node), node, wanted, results);
    else
        results[0] = single_value(c, node);
    if (wanted > 0 && !results[wanted - 1].text)
        AF_REFUSE(node->place, "this does not give %d value%s", wanted, wanted > 1 ? "s" : "");
    af_leave(c);
}

af_value af_evaluate(af_compiler *c, const af_node *node) {
    af_value result = {0};
    af_evaluate_into(c, node, 1, &result);
    return result;
}
