/* variables.c: what each variable may hold on the paths to a point.
 * It has a variable of the kernel for each class that it ever has, so `x = single(x)` is fine, and
 * only reading it where paths of different classes have met is an error. Whether it is assigned at
 * all is left to the element, since `if x > 0 ... elseif x <= 0` misses only NaN. */
#include "compiler.h"

/* Beside the bits of the classes, which are their mxClassID. */
enum { UNASSIGNED = 1 << 28, FIXED = 1 << 29, CONFLICT = 1 << 30, CLASSES = UNASSIGNED - 1 };

typedef struct af_variable {
    const char *name;
    const element_class *classes[16]; /* those declared so far */
    int class_count;
} af_variable;

static int find(const af_frame *frame, const char *name) {
    for (int i = 0; i < frame->variable_count; i++)
        if (af_is(frame->variables[i].name, name))
            return i;
    return -1;
}

static void add(af_frame *frame, const char *name, af_place place) {
    if (find(frame, name) >= 0)
        return;
    if (frame->variable_count == AF_MAX_VARIABLES)
        AF_REFUSE(place, "more than %d variables in one function", AF_MAX_VARIABLES);
    int i = frame->variable_count++;
    frame->variables = mxRealloc(frame->variables, (size_t)(i + 1) * sizeof(af_variable));
    frame->variables[i] = (af_variable){.name = name};
    af_emit_at(&frame->declarations, af_format("bool has%d_%d = false;", frame->id, i));
}

static void add_names(af_frame *frame, const af_node *names) {
    for (; names; names = names->next)
        if (names->kind == AF_NAME)
            add(frame, names->text, names->place);
}

static void add_assigned(af_frame *frame, const af_node *node) {
    for (; node; node = node->next) {
        if (node->kind == AF_FOR)
            add(frame, node->text, node->place);
        if (node->kind == AF_ASSIGN)
            add_names(frame, node->list);
        else
            add_assigned(frame, node->list);
        add_assigned(frame, node->b);
    }
}

void af_start_variables(af_frame *frame) {
    const af_node *definition = frame->function->definition;
    add_names(frame, definition->list);
    for (const af_binding *b = frame->function->captures; b; b = b->next)
        add(frame, b->name, definition->place);
    if (definition->kind == AF_FUNCTION) {
        add_names(frame, definition->a);
        add_assigned(frame, definition->b);
    }
    frame->flow = mxCalloc((size_t)frame->variable_count + 1, sizeof(af_holding));
    for (int i = 0; i < frame->variable_count; i++)
        frame->flow[i].possible = UNASSIGNED;
}

bool af_is_variable(const af_frame *frame, const char *name) {
    return find(frame, name) >= 0;
}

bool af_may_be_assigned(const af_frame *frame, const char *name) {
    int i = find(frame, name);
    return i >= 0 && (!frame->flow || frame->flow[i].possible != UNASSIGNED);
}

static const char *storage(af_frame *frame, int i, const element_class *class) {
    af_variable *variable = &frame->variables[i];
    const char *name = af_format("v%d_%d_%s", frame->id, i, class->name);
    for (int k = 0; k < variable->class_count; k++)
        if (variable->classes[k] == class)
            return name;
    variable->classes[variable->class_count++] = class;
    af_emit_at(&frame->declarations, af_format("%s %s;", class->type, name));
    return name;
}

void af_assign(af_compiler *c, const char *name, af_value given) {
    af_frame *frame = c->frame;
    if (!frame->flow)
        return;
    int i = find(frame, name);
    AF_EMIT(c, "has%d_%d = true;", frame->id, i);
    af_value *kept = AF_NEW(af_value);
    *kept = given;
    if (given.kind != AF_SCALAR) {
        frame->flow[i] = (af_holding){FIXED, .fixed = kept};
        return;
    }
    AF_EMIT(c, "%s = %s;", storage(frame, i, given.class), given.text);
    /* In a loop a constant would cost each inner loop another pass. */
    frame->flow[i] =
        (af_holding){1u << given.class->id, .known = given.is_known && !frame->loop ? kept : NULL};
}

void af_unassign(af_compiler *c, const char *name) {
    af_frame *frame = c->frame;
    int i = find(frame, name);
    AF_EMIT(c, "has%d_%d = false;", frame->id, i);
    if (frame->flow)
        frame->flow[i] = (af_holding){.possible = UNASSIGNED};
}

static const element_class *only_class(const af_variable *variable, unsigned possible,
                                       af_place place) {
    const element_class *found = NULL;
    for (int k = 0; k < variable->class_count; k++) {
        const element_class *class = variable->classes[k];
        if (!(possible & 1u << class->id))
            continue;
        if (found)
            AF_REFUSE(place,
                      "the class of '%s' depends on the path: it is %s or %s; convert it where it "
                      "is assigned",
                      variable->name, found->name, class->name);
        found = class;
    }
    return found;
}

af_value af_read(af_compiler *c, const af_node *name) {
    af_frame *frame = c->frame;
    if (!frame->flow)
        return af_number("double", 0);
    int i = find(frame, name->text);
    af_holding held = frame->flow[i];
    if (held.known)
        return *held.known;
    const char *undefined = af_format("'%s' is used before it is assigned", name->text);
    if (held.possible == UNASSIGNED) {
        if (!frame->loop)
            af_raise(name->place, undefined);
        frame->unassigned = frame->unassigned ? frame->unassigned : name;
        frame->flow = NULL;
        return af_number("double", 0);
    }
    if (held.possible & CONFLICT || (held.possible & FIXED && held.possible & CLASSES))
        AF_REFUSE(name->place, "which array, string or function '%s' is depends on the path",
                  name->text);
    if (held.possible & UNASSIGNED)
        af_fault(c, name->place, af_format("!has%d_%d", frame->id, i), undefined);
    if (held.possible & FIXED)
        return *held.fixed;
    const element_class *class = only_class(&frame->variables[i], held.possible, name->place);
    return af_temporary(c, class->name, storage(frame, i, class));
}

af_flow af_copy_flow(const af_frame *frame, af_flow flow) {
    size_t size = ((size_t)frame->variable_count + 1) * sizeof *flow;
    return flow ? memcpy(mxMalloc(size), flow, size) : NULL;
}

bool af_merge(const af_frame *frame, af_flow *flow, af_flow other) {
    if (!other)
        return false;
    if (!*flow) {
        *flow = af_copy_flow(frame, other);
        return true;
    }
    bool has_changed = false;
    for (int i = 0; i < frame->variable_count; i++) {
        af_holding *held = &(*flow)[i];
        unsigned possible = held->possible | other[i].possible;
        if (!held->fixed)
            held->fixed = other[i].fixed;
        else if (other[i].fixed && other[i].fixed != held->fixed)
            possible |= CONFLICT;
        const af_value *known = held->known == other[i].known ? held->known : NULL;
        has_changed |= possible != held->possible || known != held->known;
        held->known = known;
        held->possible = possible;
    }
    return has_changed;
}
