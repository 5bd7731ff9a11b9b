/* loops.c: for, while and do-until. A loop is written again until the paths that come back to its
 * head bring no new class. */
#include "compiler.h"

#include <math.h>

typedef struct range {
    af_value base, step, limit;
    const char *class, *count;
    bool is_never_empty;
} range;

static bool is_floating(const char *class) {
    return af_is(class, "double") || af_is(class, "single");
}

static const char *class_of_range(const af_value *parts, af_place place) {
    const char *class = "double";
    for (int i = 0; i < 3; i++) {
        const char *part = parts[i].class->name;
        if (af_is(part, "logical") || strstr(part, "64"))
            AF_REFUSE(place, "a range of class %s is not supported", part);
        if (!is_floating(class) && !is_floating(part) && !af_is(class, part))
            AF_REFUSE(place, "a range cannot mix %s and %s", class, part);
        if (is_floating(class) && !af_is(part, "double"))
            class = part;
    }
    return class;
}

static void count_integers(af_compiler *c, range *r, af_place place) {
    const char *type = class_named(r->class)->type;
    const char *a = r->base.text, *s = r->step.text, *b = r->limit.text;
    af_fault(c, place,
             af_format("(%s != (%s)%s) | (%s != (%s)%s) | (%s != floor(%s)) | isinf(%s)", a, type,
                       a, b, type, b, s, s, s),
             af_format("a bound or the step of the range is no %s", r->class));
    const char *count = af_format("%s == 0 ? 0 : floor((%s - %s) / %s) + 1", s, b, a, s);
    r->count = af_temporary(c, "double", count).text;
}

/* A limit that rounding has left just short of an element still counts, and takes its place. */
static void count_reals(af_compiler *c, range *r) {
    const char *a = r->base.text, *s = r->step.text, *b = r->limit.text;
    const char *slack = af_is(r->class, "single") ? "3 * FLT_EPSILON" : "3 * DBL_EPSILON";
    const char *steps =
        af_temporary(c, r->class, af_format("(%s - %s + %s) / %s", b, a, s, s)).text;
    const char *n = af_temporary(c, r->class, af_format("floor(%s)", steps)).text;
    AF_EMIT(c, "%s += %s + 1 - %s < min(%s * (%s + 1), 0.5);", n, n, steps, slack, n);
    const char *near[3];
    for (int i = 0; i < 3; i++) {
        const char *offset = af_temporary(c, r->class, af_format("(%s - %d) * %s", n, i, s)).text;
        const char *x = af_temporary(c, r->class, af_format("%s + %s", a, offset)).text;
        const char *test =
            af_format("abs(%s - %s) < max(abs(%s), abs(%s)) * (%s)", x, b, x, b, slack);
        near[i] = af_temporary(c, "logical", test).text;
    }
    AF_EMIT(c, "%s += %s ? 0 : %s ? -1 : %s ? 1 : 0;", n, near[1], near[2], near[0]);
    AF_EMIT(c, "%s = (%s > 0 ? %s + %s > %s : %s + %s < %s) ? 1 : %s;", n, s, a, s, b, a, s, b, n);
    AF_EMIT(c, "%s = (%s == 0) | (%s > 0 ? %s > %s : %s < %s) ? 0 : %s;", n, s, s, a, b, a, b, n);
    /* A range that has no count is one NaN. */
    AF_EMIT(c, "if (isnan(%s) | isnan(%s) | isnan(%s) | isnan(%s)) { %s = 1; %s = NAN; }", a, s, b,
            n, n, a);
    r->count = n;
}

static range start_range(af_compiler *c, const af_node *node) {
    af_value parts[3];
    parts[0] = af_scalar(c, node->a);
    parts[1] = node->b ? af_scalar(c, node->b) : af_number("double", 1);
    parts[2] = af_scalar(c, node->c);
    range r = {.class = class_of_range(parts, node->place)};
    r.is_never_empty = parts[0].is_known && parts[1].is_known && parts[2].is_known &&
                       af_is(r.class, "double") && parts[1].number != 0 &&
                       (parts[2].number - parts[0].number) * copysign(1, parts[1].number) >= 0;
    const char *working = is_floating(r.class) ? r.class : "double";
    r.base = af_temporary(c, working, parts[0].text);
    r.step = af_temporary(c, working, parts[1].text);
    r.limit = af_temporary(c, working, parts[2].text);
    if (is_floating(r.class))
        count_reals(c, &r);
    else
        count_integers(c, &r, node->place);
    return r;
}

static af_value element_of(af_compiler *c, const range *r, const char *index) {
    const element_class *working = r->base.class;
    const char *a = r->base.text, *s = r->step.text, *b = r->limit.text;
    const char *offset = af_format("(%s)%s * %s", working->type, index, s);
    offset = af_temporary(c, working->name, offset).text;
    const char *x = af_temporary(c, working->name, af_format("%s + %s", a, offset)).text;
    /* The last element does not pass the limit, unless all are whole. */
    const char *is_past = af_format("(%s + 1 >= %s) & (%s > 0 ? %s >= %s : %s <= %s)", index,
                                    r->count, s, x, b, x, b);
    AF_EMIT(c, "if ((%s != floor(%s)) | (%s != floor(%s))) %s = %s ? %s : %s;", a, a, s, s, x,
            is_past, b, x);
    return af_temporary(c, r->class, af_format("%s == 0 ? %s : %s", index, a, x));
}

static void run_body(af_compiler *c, const af_node *node) {
    af_run(c, node->b);
    af_merge(c->frame, &c->frame->flow, c->frame->loop->continued);
}

/* Leaves the loop where the condition equals `stops_at`. */
static void test(af_compiler *c, const af_node *node, bool stops_at) {
    af_frame *frame = c->frame;
    af_value holds = af_condition(c, node->a, node->kind == AF_WHILE);
    AF_EMIT(c, "if (%s%s) break;", stops_at ? "" : "!", holds.text);
    if (!holds.is_known || (holds.number != 0) == stops_at)
        af_merge(frame, &frame->loop->broken, frame->flow);
    if (holds.is_known && (holds.number != 0) == stops_at)
        frame->flow = NULL;
}

/* The test stands before the body, so that `continue` reaches it. */
static void run_until(af_compiler *c, const af_node *node, const char *index) {
    af_line *head = c->cursor;
    af_emit_at(&c->cursor, "");
    run_body(c, node);
    af_line *tail = c->cursor;
    c->cursor = head;
    af_open(c, node->place, af_format("if (%s > 0)", index));
    if (c->frame->flow)
        test(c, node, true);
    af_close(c);
    c->cursor = tail;
}

static void run_pass(af_compiler *c, const af_node *node, const range *r, const char *index) {
    af_frame *frame = c->frame;
    if (node->kind == AF_FOR) {
        af_assign(c, node->text, element_of(c, r, index));
        run_body(c, node);
        af_merge(frame, &frame->loop->broken, frame->flow);
    } else if (node->kind == AF_WHILE) {
        test(c, node, false);
        run_body(c, node);
    } else {
        run_until(c, node, index);
    }
}

static af_loop run_passes(af_compiler *c, const af_node *node, const range *r, const char *index) {
    af_frame *frame = c->frame;
    af_loop loop, *outer = frame->loop;
    af_flow head = frame->flow;
    af_line *start = c->cursor, *following = start->next;
    const af_node *unassigned = frame->unassigned;
    frame->loop = &loop;
    do {
        loop = (af_loop){0};
        c->cursor = start;
        start->next = following;
        frame->unassigned = unassigned;
        frame->flow = af_copy_flow(frame, head);
        run_pass(c, node, r, index);
    } while (af_merge(frame, &head, frame->flow));
    frame->loop = outer;
    return loop;
}

void af_run_loop(af_compiler *c, const af_node *node) {
    af_frame *frame = c->frame;
    const char *index = af_format("t%d", c->names++), *goes_on = "failure == 0";
    range r = {0};
    af_flow skipped = NULL;
    if (node->kind == AF_FOR) {
        if (node->a->kind != AF_RANGE)
            AF_REFUSE(node->place, "'for' is supported only over a range, such as 1:n");
        r = start_range(c, node->a);
        goes_on = af_format("(%s < %s) & (failure == 0)", index, r.count);
        /* After an empty range the variable is an empty array. */
        af_unassign(c, node->text);
        skipped = r.is_never_empty ? NULL : af_copy_flow(frame, frame->flow);
    }
    if (!frame->flow)
        return;
    af_open(c, node->place, af_format("for (double %s = 0; %s; %s++)", index, goes_on, index));
    af_loop loop = run_passes(c, node, &r, index);
    af_close(c);
    if (frame->unassigned && !frame->loop)
        AF_REFUSE(frame->unassigned->place, "'%s' is used before it is assigned",
                  frame->unassigned->text);
    if (loop.has_return) {
        AF_EMIT(c, "if (returned%d) break;", frame->id);
        if (frame->loop)
            frame->loop->has_return = true;
    }
    frame->flow = loop.broken;
    af_merge(frame, &frame->flow, skipped);
}
