/* objects.c: the memory that a function names, and where each pointer may point. The order of
 * instructions plays no part: a variable may point wherever any of its values does. */
#include "emit/glsl/dialect.h"

typedef struct finder {
    br_arena *arena;
    glsl_objects found;
    size_t words;         /* of a set of targets */
    glsl_targets escaped; /* of pointers that were put in memory or made integers */
    glsl_targets outside; /* of those that the host or another kernel made */
    bool changed;
} finder;

static bool is_origin(const ir_inst *inst) {
    return inst->op == IR_BUFFER || (inst->op == IR_ARGUMENT && inst->type == IR_PTR) ||
           (inst->op == IR_ARRAY && !glsl_is_typed_private(inst));
}

/* Copies of a kernel share their tables. */
static bool is_same(const ir_inst *a, const ir_inst *b) {
    if (a->op != b->op)
        return false;
    return a->op != IR_ARRAY ? a->slot == b->slot
                             : a == b || (a->array.data && a->array.data == b->array.data);
}

glsl_object *br_glsl_object_of(const glsl_objects *objects, const ir_inst *origin) {
    for (size_t i = 0; i < objects->list.count; i++)
        if (is_same(objects->list.items[i].origin, origin))
            return &objects->list.items[i];
    return NULL;
}

static void list_object(ir_inst *inst, void *data) {
    finder *f = data;
    if (is_origin(inst) && !br_glsl_object_of(&f->found, inst))
        BR_PUSH(f->arena, &f->found.list, (glsl_object){.origin = inst});
}

static void add_target(glsl_targets targets, size_t object) {
    targets[object / 64] |= (uint64_t)1 << object % 64;
}

static void start_targets(ir_inst *inst, void *data) {
    finder *f = data;
    if (inst->type != IR_PTR && inst->op != IR_ARRAY && inst->op != IR_BUFFER)
        return;
    glsl_targets targets = f->found.targets[inst->id] = BR_NEW(f->arena, uint64_t, f->words);
    if (!is_origin(inst))
        return;
    size_t object = (size_t)(br_glsl_object_of(&f->found, inst) - f->found.list.items);
    add_target(targets, object);
    if (inst->op == IR_ARGUMENT)
        add_target(f->outside, object);
}

static void merge(finder *f, glsl_targets into, const uint64_t *from) {
    for (size_t i = 0; i < f->words; i++) {
        f->changed |= (from[i] & ~into[i]) != 0;
        into[i] |= from[i];
    }
}

/* A typed array of pointers is like one variable. */
static void propagate(ir_inst *inst, void *data) {
    finder *f = data;
    glsl_targets *targets = f->found.targets;
    bool is_kept = inst->ref && (inst->ref->op == IR_VAR || glsl_is_typed_private(inst->ref));
    glsl_targets into = inst->type == IR_PTR ? targets[inst->id]
                        : is_kept            ? targets[inst->ref->id]
                                             : f->escaped;
    for (int i = 0; i < inst->arg_count; i++)
        if (inst->args[i]->type == IR_PTR && br_ir_ops[inst->op].kind != IR_CLASS_COMPARE)
            merge(f, into, targets[inst->args[i]->id]);
    if (inst->type != IR_PTR)
        return;
    if (inst->ref && (is_kept || inst->op == IR_ADDRESS)) {
        merge(f, into, targets[inst->ref->id]);
    } else if (inst->op == IR_LOAD || inst->op == IR_BITCAST) {
        merge(f, into, f->escaped);
        merge(f, into, f->outside);
    }
}

glsl_objects br_glsl_find_objects(br_arena *arena, const ir_function *function) {
    finder f = {.arena = arena, .found.targets = BR_NEW(arena, glsl_targets, function->id_count)};
    br_ir_visit(&function->body, list_object, &f);
    f.words = f.found.list.count / 64 + 1;
    f.escaped = BR_NEW(arena, uint64_t, f.words);
    f.outside = BR_NEW(arena, uint64_t, f.words);
    add_target(f.outside, f.found.list.count);
    br_ir_visit(&function->body, start_targets, &f);
    do {
        f.changed = false;
        br_ir_visit(&function->body, propagate, &f);
    } while (f.changed);
    return f.found;
}
