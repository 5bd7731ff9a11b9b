#include "ir/simplify.h"

#include "base/text.h"
#include "ir/fold.h"

enum {
    ROUNDS = 2,           /* the second profits from what the first made constant or small */
    MAX_SELECT_COST = 10, /* of both sides of a branch that becomes straight code */
    MAX_PROMOTED = 64     /* elements of an array that becomes variables */
};

/* A variable's value as far as it is known, or NULL. */
typedef struct knowledge {
    int var;
    ir_inst *value;
} knowledge;

typedef struct simplifier {
    ir_builder b;
    ir_folder folder;
    /* By old id: */
    ir_inst **map;
    int *breaks;        /* from a region */
    bool *needs_memory; /* an array with an index that is not constant */
    int *first_element; /* of a promoted array, among `vars`; a VAR's own place there */
    /* By place: */
    BR_LIST(ir_inst *) vars;
    BR_LIST(ir_inst *) known;
    BR_LIST(knowledge) undo;
} simplifier;

static bool is_promoted(const simplifier *s, const ir_inst *memory) {
    return memory->op == IR_ARRAY && memory->array.space == IR_PRIVATE &&
           memory->array.element != IR_U8 && memory->array.count <= MAX_PROMOTED &&
           !s->needs_memory[memory->id];
}

static bool has_constant_index(const ir_inst *access) {
    const ir_inst *index = access->args[0];
    return !access->varying && index->op == IR_CONST &&
           index->bits < (uint64_t)access->ref->array.count;
}

static void survey(ir_inst *inst, void *data) {
    simplifier *s = data;
    if (inst->op == IR_BREAK)
        s->breaks[inst->ref->id]++;
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && inst->ref->op == IR_ARRAY)
        s->needs_memory[inst->ref->id] |= !has_constant_index(inst);
}

/* The place of the variable that an old instruction reads or writes, or -1. */
static int place_of(const simplifier *s, const ir_inst *inst) {
    if (inst->op == IR_GET || inst->op == IR_SET)
        return s->first_element[inst->ref->id];
    if ((inst->op == IR_LOAD || inst->op == IR_STORE) && is_promoted(s, inst->ref))
        return s->first_element[inst->ref->id] + (int)inst->args[0]->bits;
    return -1;
}

static void learn(simplifier *s, int var, ir_inst *value) {
    if (s->known.items[var] == value)
        return;
    BR_PUSH(s->b.arena, &s->undo, (knowledge){var, s->known.items[var]});
    s->known.items[var] = value;
}

static void forget_if_written(ir_inst *inst, void *data) {
    simplifier *s = data;
    bool writes = inst->op == IR_SET || inst->op == IR_STORE;
    if (writes && s->map[inst->ref->id] && place_of(s, inst) >= 0)
        learn(s, place_of(s, inst), NULL);
}

static void name_after(ir_inst *value, const ir_inst *var) {
    if (!value->name && !ir_constant(value))
        value->name = var->name;
}

static ir_inst *declare(simplifier *s, const char *name, ir_inst *first) {
    ir_inst *var = br_ir_var(&s->b, name, first);
    name_after(first, var);
    BR_PUSH(s->b.arena, &s->vars, var);
    BR_PUSH(s->b.arena, &s->known, first);
    return var;
}

static ir_inst *read_var(simplifier *s, int var) {
    if (!s->known.items[var])
        learn(s, var, br_ir_get(&s->b, s->vars.items[var]));
    return s->known.items[var];
}

static ir_inst *fold(simplifier *s, ir_op op, ir_inst *x, ir_inst *y, ir_inst *z) {
    ir_inst model = {.op = op,
                     .type = z ? z->type : x->type,
                     .arg_count = z   ? 3
                                  : y ? 2
                                      : 1,
                     .args = {x, y, z}};
    return br_ir_fold(&s->folder, &model);
}

/* `predicate`, if not NULL, is the condition of the branches that the write was taken out of. */
static void write_var(simplifier *s, int var, ir_inst *value, ir_inst *predicate) {
    if (predicate)
        value = fold(s, IR_SELECT, predicate, value, read_var(s, var));
    name_after(value, s->vars.items[var]);
    if (s->known.items[var] != value)
        br_ir_set(&s->b, s->vars.items[var], value);
    learn(s, var, value);
}

static ir_inst *promote(simplifier *s, const ir_inst *array) {
    ir_inst *zero =
        br_ir_fold(&s->folder, &(ir_inst){.op = IR_CONST, .type = array->array.element});
    ir_inst *var = NULL;
    for (int i = 0; i < array->array.count; i++)
        var = declare(s, array->name ? br_format(s->b.arena, "%s%d", array->name, i) : NULL, zero);
    return var;
}

static ir_inst *copy_plain(simplifier *s, const ir_inst *inst, ir_inst *predicate) {
    ir_inst model = br_ir_mapped(s->map, inst);
    int var = place_of(s, inst);
    if (var >= 0 && inst->type != IR_VOID)
        return read_var(s, var);
    if (var >= 0) {
        write_var(s, var, model.args[model.arg_count - 1], predicate);
        return NULL;
    }
    if (inst->op == IR_VAR || is_promoted(s, inst)) {
        s->first_element[inst->id] = (int)s->vars.count;
        return inst->op == IR_VAR ? declare(s, inst->name, model.args[0]) : promote(s, inst);
    }
    if (inst->op == IR_LOAD && inst->ref->op == IR_ARRAY && inst->ref->array.data &&
        has_constant_index(&model))
        model = (ir_inst){
            .op = IR_CONST, .type = inst->type, .bits = inst->ref->array.data[model.args[0]->bits]};
    bool is_pure = ir_is_pure(model.op) || ir_loads_constant_memory(&model);
    return is_pure ? br_ir_fold(&s->folder, &model) : br_ir_emit(&s->b, &model);
}

/* What is left of `budget` after running the list unconditionally; negative if it cannot be. */
static int spend(const ir_list *list, int budget) {
    for (const ir_inst *inst = list->first; inst && budget >= 0; inst = inst->next) {
        bool touches_var = inst->op == IR_VAR || inst->op == IR_GET || inst->op == IR_SET;
        if (inst->varying || inst->op == IR_GATHER ||
            br_ir_ops[inst->op].kind == IR_CLASS_LIBRARY ||
            !(ir_is_pure(inst->op) || touches_var || inst->op == IR_IF))
            return -1;
        budget = spend(&inst->otherwise, spend(&inst->body, budget - br_ir_ops[inst->op].cost));
    }
    return budget;
}

static void copy_list(simplifier *s, const ir_list *list, ir_inst *predicate,
                      const ir_inst *ending);

/* What is learnt in a nested list holds only there. */
static void copy_nested(simplifier *s, const ir_list *list, const ir_inst *ending) {
    size_t values = s->folder.added.count, facts = s->undo.count;
    copy_list(s, list, NULL, ending);
    br_ir_fold_forget(&s->folder, values);
    while (s->undo.count > facts) {
        knowledge old = s->undo.items[--s->undo.count];
        s->known.items[old.var] = old.value;
    }
}

static void copy_branch(simplifier *s, const ir_inst *branch, ir_inst *predicate,
                        const ir_inst *ending) {
    ir_inst *test = s->map[branch->args[0]->id];
    if (test->op == IR_CONST) {
        copy_list(s, test->bits ? &branch->body : &branch->otherwise, predicate, ending);
    } else if (spend(&branch->otherwise, spend(&branch->body, MAX_SELECT_COST)) >= 0) {
        ir_inst *opposite = fold(s, IR_NOT, test, NULL, NULL);
        copy_list(s, &branch->body, predicate ? fold(s, IR_AND, predicate, test, NULL) : test,
                  NULL);
        copy_list(s, &branch->otherwise,
                  predicate ? fold(s, IR_AND, predicate, opposite, NULL) : opposite, NULL);
    } else {
        ir_inst *made = br_ir_if(&s->b, test);
        copy_nested(s, &branch->body, ending);
        br_ir_else(&s->b, made);
        copy_nested(s, &branch->otherwise, ending);
        br_ir_end(&s->b);
        br_ir_visit(&branch->body, forget_if_written, s);
        br_ir_visit(&branch->otherwise, forget_if_written, s);
    }
}

static void copy_region(simplifier *s, const ir_inst *region) {
    if (region->op == IR_BLOCK && s->breaks[region->id] == 0) {
        copy_list(s, &region->body, NULL, NULL);
        return;
    }
    if (region->op == IR_LOOP)
        br_ir_visit(&region->body, forget_if_written, s);
    s->map[region->id] = br_ir_open_like(&s->b, region);
    copy_nested(s, &region->body, region->op == IR_BLOCK ? region : NULL);
    br_ir_end(&s->b);
    br_ir_visit(&region->body, forget_if_written, s);
}

/* `ending` is the BLOCK that ends where this list does, if any. A break from it is needless. */
static void copy_list(simplifier *s, const ir_list *list, ir_inst *predicate,
                      const ir_inst *ending) {
    IR_EACH (inst, list) {
        if (inst->op == IR_IF)
            copy_branch(s, inst, predicate, inst->next ? NULL : ending);
        else if (ir_is_region(inst))
            copy_region(s, inst);
        else if (inst->op != IR_BREAK || inst->ref != ending)
            s->map[inst->id] = copy_plain(s, inst, predicate);
    }
}

void br_ir_simplify(br_arena *arena, ir_function *function) {
    for (int round = 0; round < ROUNDS; round++) {
        ir_function old = br_ir_restart(function);
        simplifier s = {.b = br_ir_builder(arena, function),
                        .map = BR_NEW(arena, ir_inst *, old.id_count),
                        .breaks = BR_NEW(arena, int, old.id_count),
                        .needs_memory = BR_NEW(arena, bool, old.id_count),
                        .first_element = BR_NEW(arena, int, old.id_count)};
        s.folder = br_ir_folder(&s.b, old.id_count);
        br_ir_visit(&old.body, survey, &s);
        copy_list(&s, &old.body, NULL, NULL);
        br_ir_sweep(arena, function);
    }
}
