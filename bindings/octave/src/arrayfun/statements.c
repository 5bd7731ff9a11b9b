/* statements.c: assignments, branches and jumps. What no path reaches is not looked at. */
#include "compiler.h"

/* y(mask) = v, as in code that was written for arrays. The mask does not decide the class. */
static void run_masked_assignment(af_compiler *c, const af_node *node) {
    const af_node *target = node->list;
    if (target->kind != AF_APPLY || target->a->kind != AF_NAME || af_count(target->list) != 1 ||
        !af_may_be_assigned(c->frame, target->a->text))
        AF_REFUSE(node->place, "only whole variables can be assigned to");
    af_value put = af_scalar(c, node->a), mask = af_scalar(c, target->list);
    af_value old = af_scalar(c, target->a);
    if (mask.class->id != mxLOGICAL_CLASS)
        AF_REFUSE(node->place, "only whole variables can be assigned to, or through a mask");
    if (put.class != old.class && (put.class->id != mxDOUBLE_CLASS || old.class == mask.class))
        AF_REFUSE(node->place, "assigning %s to a part of %s is not supported", put.class->name,
                  old.class->name);
    put = af_operate(c, old.class->name, &put, 1, node->place);
    const char *chosen = af_format("%s ? %s : %s", mask.text, put.text, old.text);
    af_assign(c, target->a->text, af_temporary(c, old.class->name, chosen));
}

static void run_assignment(af_compiler *c, const af_node *node) {
    int wanted = af_count(node->list);
    if (wanted > AF_MAX_ARGUMENTS)
        AF_REFUSE(node->place, "more than %d outputs", AF_MAX_ARGUMENTS);
    if (node->list && node->list->kind != AF_NAME) {
        run_masked_assignment(c, node);
        return;
    }
    af_value *results = mxCalloc((size_t)wanted + 1, sizeof *results);
    af_evaluate_into(c, node->a, wanted, results);
    for (const af_node *target = node->list; target; target = target->next)
        af_assign(c, target->text, *results++);
}

static af_value equals_label(af_compiler *c, af_value subject, const af_node *node) {
    af_value pair[] = {subject, af_evaluate(c, node)};
    if (subject.kind == AF_TEXT && pair[1].kind == AF_TEXT)
        return af_number("logical", af_is(subject.text, pair[1].text));
    return af_operate(c, "eq", pair, 2, node->place);
}

static af_value matches(af_compiler *c, af_value subject, const af_node *label) {
    if (label->kind != AF_CELL)
        return equals_label(c, subject, label);
    af_value any = af_number("logical", 0);
    for (const af_node *node = label->list; node; node = node->next) {
        af_value pair[] = {any, equals_label(c, subject, node)};
        any = af_operate(c, "or", pair, 2, node->place);
    }
    return any;
}

/* Adds the statements' paths to `after`, and leaves the flow as it was. */
static void run_branch(af_compiler *c, af_place place, const char *head, const af_node *statements,
                       af_flow *after) {
    af_frame *frame = c->frame;
    af_flow before = af_copy_flow(frame, frame->flow);
    af_open(c, place, head);
    af_run(c, statements);
    af_close(c);
    af_merge(frame, after, frame->flow);
    frame->flow = before;
}

/* The arms follow each other under a flag, so that a long chain of them does not nest. */
static void run_choice(af_compiler *c, const af_node *node) {
    af_frame *frame = c->frame;
    af_value subject = node->kind == AF_SWITCH ? af_evaluate(c, node->a) : (af_value){0};
    const char *is_open = af_temporary(c, "logical", "true").text;
    const af_node *rest = node->b;
    af_flow after = NULL;
    for (const af_node *arm = node->list; arm && frame->flow; arm = arm->next) {
        af_open(c, arm->place, af_format("if (%s)", is_open));
        af_value holds = subject.text ? matches(c, subject, arm->a) : af_condition(c, arm->a, true);
        if (!holds.is_known) {
            AF_EMIT(c, "%s = !%s;", is_open, holds.text);
            run_branch(c, arm->place, af_format("if (%s)", holds.text), arm->b, &after);
        }
        af_close(c);
        if (holds.is_known && holds.number != 0) {
            rest = arm->b;
            break;
        }
    }
    run_branch(c, node->place, af_format("if (%s)", is_open), rest, &after);
    frame->flow = after;
}

static void jump(af_compiler *c, af_flow *target, const char *statement) {
    af_merge(c->frame, target, c->frame->flow);
    c->frame->flow = NULL;
    af_emit_at(&c->cursor, statement);
}

/* A function's body is a loop that runs once, and the flag takes a return out of inner loops. */
static void run_return(af_compiler *c) {
    af_frame *frame = c->frame;
    if (frame->loop) {
        frame->loop->has_return = true;
        AF_EMIT(c, "returned%d = true;", frame->id);
    }
    jump(c, &frame->returned, "break;");
}

void af_run(af_compiler *c, const af_node *statements) {
    af_frame *frame = c->frame;
    for (const af_node *node = statements; node && frame->flow; node = node->next) {
        af_enter(c, node);
        switch (node->kind) {
        case AF_ASSIGN: run_assignment(c, node); break;
        case AF_IF:
        case AF_SWITCH: run_choice(c, node); break;
        case AF_BREAK: jump(c, &frame->loop->broken, "break;"); break;
        case AF_CONTINUE: jump(c, &frame->loop->continued, "continue;"); break;
        case AF_RETURN: run_return(c); break;
        default: af_run_loop(c, node); break;
        }
        af_leave(c);
    }
}
