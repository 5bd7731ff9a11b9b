/* calls.c: expands a call of the user's function in place. */
#include "compiler.h"

static bool binds(const af_node *names, const af_binding *captures, const char *name) {
    for (; names; names = names->next)
        if (af_is(names->text, name))
            return true;
    for (; captures; captures = captures->next)
        if (af_is(captures->name, name))
            return true;
    return false;
}

/* The copy belongs to the whole kernel, since the function may be returned. */
static af_value snapshot(af_compiler *c, af_value given) {
    if (given.kind != AF_SCALAR || given.is_known)
        return given;
    af_value copy = {.text = af_format("t%d", c->names++), .class = given.class};
    af_line *top = &c->first;
    af_emit_at(&top, af_format("%s %s;", copy.class->type, copy.text));
    AF_EMIT(c, "%s = %s;", copy.text, given.text);
    return copy;
}

static void capture(af_compiler *c, af_function *closure, const af_node *node) {
    for (; node; node = node->next) {
        af_enter(c, node);
        if (node->kind == AF_NAME && af_may_be_assigned(c->frame, node->text) &&
            !binds(closure->definition->list, closure->captures, node->text)) {
            af_binding *added = AF_NEW(af_binding);
            *added = (af_binding){node->text, snapshot(c, af_read(c, node)), closure->captures};
            closure->captures = added;
        }
        capture(c, closure, node->a);
        capture(c, closure, node->b);
        capture(c, closure, node->c);
        if (node->kind != AF_LAMBDA)
            capture(c, closure, node->list);
        af_leave(c);
    }
}

af_value af_close_over(af_compiler *c, const af_node *lambda) {
    af_function *closure = AF_NEW(af_function);
    *closure = (af_function){"the anonymous function", lambda, c->frame->function->unit, NULL};
    capture(c, closure, lambda->a);
    return (af_value){AF_CALLABLE, .text = "", .function = closure};
}

static void check_call(const af_frame *frame, af_place place) {
    const af_node *definition = frame->function->definition;
    const char *name = frame->function->name;
    for (const af_frame *outer = frame->caller; outer; outer = outer->caller)
        if (definition->kind == AF_FUNCTION && outer->function->definition == definition)
            AF_REFUSE(place, "recursion is not supported: %s is already running", name);
    if (frame->depth > AF_MAX_CALL_DEPTH)
        AF_REFUSE(place, "more than %d levels of calls", AF_MAX_CALL_DEPTH);
    if (binds(definition->list, NULL, "varargin") ||
        (definition->kind == AF_FUNCTION && binds(definition->a, NULL, "varargout")))
        AF_REFUSE(definition->place, "varargin and varargout are not supported");
    if (frame->given > af_count(definition->list))
        AF_REFUSE(place, "%s is called with too many inputs", name);
    if (definition->kind == AF_FUNCTION && frame->wanted > af_count(definition->a))
        AF_REFUSE(place, "%s is called with too many outputs", name);
}

static void run_function(af_compiler *c, const af_node *definition, const af_call *call) {
    af_frame *frame = c->frame;
    AF_EMIT(c, "bool returned%d = false;", frame->id);
    af_line *head = c->cursor;
    af_open(c, definition->place, "");
    af_run(c, definition->b);
    af_close(c);
    if (frame->returned) {
        af_emit_at(&head, "do");
        af_emit_at(&c->cursor, "while (false);");
    }
    af_merge(frame, &frame->flow, frame->returned);
    const af_node *output = definition->a;
    for (int i = 0; i < call->wanted; i++, output = output->next) {
        if (!af_may_be_assigned(frame, output->text))
            AF_REFUSE(output->place, "the output '%s' is never assigned", output->text);
        call->results[i] = af_read(c, output);
    }
}

void af_invoke(af_compiler *c, const af_function *function, const af_call *call) {
    const af_node *definition = function->definition;
    if (!definition) {
        af_call_builtin(c, function->name, call);
        return;
    }
    af_frame *caller = c->frame, *frame = AF_NEW(af_frame);
    *frame = (af_frame){function,
                        caller,
                        c->names++,
                        caller ? caller->depth + 1 : 1,
                        call->count,
                        call->wanted,
                        .declarations = c->cursor};
    af_emit_at(&c->cursor, ""); /* keeps the cursor behind the declarations */
    check_call(frame, call->place);
    c->frame = frame;
    af_start_variables(frame);
    for (const af_binding *b = function->captures; b; b = b->next)
        af_assign(c, b->name, b->value);
    const af_node *parameter = definition->list;
    for (int i = 0; i < call->count; i++, parameter = parameter->next)
        af_assign(c, parameter->text, call->args[i]);
    if (definition->kind == AF_LAMBDA)
        af_evaluate_into(c, definition->a, call->wanted, call->results);
    else
        run_function(c, definition, call);
    if (caller && !frame->flow)
        caller->flow = NULL;
    c->frame = caller;
}
