/* Each region where lanes may part has a mask variable. A break by some lanes clears them from
 * every mask up to its target's. Except in short, harmless branches, code runs only while its
 * mask has a lane, so uniform loops end and uniform accesses are in range. */
#include "lower/vectorise.h"

#include "ir/uniformity.h"
#include "lower/lanes.h"

/* Up to this cost a branch runs under its mask without first testing for a lane. */
enum { MAX_UNTESTED_COST = 16 };

typedef struct masked {
    struct masked *outer;
    const ir_inst *old;
    ir_inst *mask; /* a variable */
    ir_inst *exit; /* what to break from once the mask is empty */
    ir_inst *all;  /* as br_lanes has it, while no lane can have left */
} masked;

typedef struct vectoriser {
    br_gang gang;
    ir_uniformity facts;
    br_lanes *lanes; /* by old id */
    masked *region;  /* the innermost, or NULL while all lanes run */
    BR_LIST(ir_inst) serial;
} vectoriser;

static ir_inst *current_mask(vectoriser *v) {
    return v->region ? br_ir_get(&v->gang.b, v->region->mask) : NULL;
}

static ir_inst *within_mask(vectoriser *v, ir_inst *test) {
    return v->region ? br_ir_binary(&v->gang.b, IR_AND, current_mask(v), test) : test;
}

static ir_inst *value_of(const vectoriser *v, const ir_inst *old) {
    return v->lanes[old->id].value;
}

static ir_inst *varying_of(vectoriser *v, const ir_inst *old) {
    return br_varying(&v->gang, value_of(v, old));
}

static void leave_if_empty(vectoriser *v) {
    ir_builder *b = &v->gang.b;
    br_ir_break_if(b, br_ir_unary(b, IR_NOT, br_ir_unary(b, IR_ANY_LANE, current_mask(v))),
                   v->region->exit);
}

/* The running lanes for which `test` holds, or all of them, leave `target`. */
static void remove_lanes(vectoriser *v, const ir_inst *target, ir_inst *test) {
    ir_builder *b = &v->gang.b;
    ir_inst *leaving = test ? within_mask(v, test) : current_mask(v);
    for (masked *region = v->region; region; region = region->outer) {
        ir_inst *gone = test && region == v->region ? test : leaving;
        br_ir_set(
            b, region->mask,
            br_ir_binary(b, IR_AND, br_ir_get(b, region->mask), br_ir_unary(b, IR_NOT, gone)));
        if (region->old == target)
            break;
    }
}

static void copy_list(vectoriser *v, const ir_list *list);

static bool is_harmless(const ir_list *list) {
    int cost = 0;
    IR_EACH (inst, list) {
        bool is_safe = ir_is_pure(inst->op) || inst->op == IR_VAR || inst->op == IR_GET ||
                       inst->op == IR_SET || (inst->op == IR_LOAD && inst->access.speculable) ||
                       inst->op == IR_BREAK;
        if (!is_safe || (cost += br_ir_ops[inst->op].cost) > MAX_UNTESTED_COST)
            return false;
    }
    return true;
}

/* Whether lanes can break out of the region from within `list`. A target is built before what it
 * holds, so one outside has a lower id. */
static bool has_escape(const ir_list *list, const ir_inst *region) {
    IR_EACH (inst, list)
        if ((inst->op == IR_BREAK && inst->ref->id < region->id) ||
            has_escape(&inst->body, region) || has_escape(&inst->otherwise, region))
            return true;
    return false;
}

static void copy_masked(vectoriser *v, const ir_inst *old, const ir_list *list, ir_inst *mask,
                        ir_inst *all) {
    ir_builder *b = &v->gang.b;
    masked region = {
        .outer = v->region, .old = old, .mask = br_ir_var(b, "mask", mask), .all = all};
    region.exit = old->op == IR_IF ? br_ir_block(b) : br_ir_open_like(b, old);
    v->lanes[old->id].value = region.exit;
    v->region = &region;
    copy_list(v, list);
    v->region = region.outer;
    br_ir_end(b);
}

static void copy_side(vectoriser *v, const ir_inst *branch, const ir_list *list, br_lanes mask) {
    ir_builder *b = &v->gang.b;
    if (!list->first)
        return;
    if (is_harmless(list))
        mask.any = br_ir_int(b, IR_BOOL, true);
    br_ir_if(b, mask.any ? mask.any : br_ir_unary(b, IR_ANY_LANE, mask.value));
    copy_masked(v, branch, list, mask.value, has_escape(list, branch) ? NULL : mask.all);
    br_ir_end(b);
}

static void copy_varying_branch(vectoriser *v, const ir_inst *branch) {
    ir_builder *b = &v->gang.b;
    const br_lanes *test = &v->lanes[branch->args[0]->id];
    const ir_inst *only = branch->body.first;
    if (only && only->op == IR_BREAK && !branch->otherwise.first) {
        remove_lanes(v, only->ref, test->value);
        return;
    }
    br_lanes taking = v->region ? (br_lanes){.value = within_mask(v, test->value)} : *test;
    br_lanes rest = {.value = within_mask(v, br_ir_unary(b, IR_NOT, test->value))};
    copy_side(v, branch, &branch->body, taking);
    copy_side(v, branch, &branch->otherwise, rest);
}

static void copy_region(vectoriser *v, const ir_inst *old) {
    ir_builder *b = &v->gang.b;
    if (!v->facts.varies[old->id]) {
        ir_inst *made =
            old->op == IR_IF ? br_ir_if(b, value_of(v, old->args[0])) : br_ir_open_like(b, old);
        v->lanes[old->id].value = made;
        copy_list(v, &old->body);
        if (old->op == IR_IF)
            br_ir_else(b, made);
        copy_list(v, &old->otherwise);
        br_ir_end(b);
        return;
    }
    if (old->op == IR_IF)
        copy_varying_branch(v, old);
    else
        copy_masked(v, old, &old->body,
                    v->region ? current_mask(v) : br_varying(&v->gang, br_ir_int(b, IR_BOOL, true)),
                    NULL);
    if (has_escape(&old->body, old) || has_escape(&old->otherwise, old))
        leave_if_empty(v);
}

static void copy_break(vectoriser *v, const ir_inst *old) {
    const masked *region = v->facts.is_partial[old->id] ? v->region : NULL;
    if (region)
        remove_lanes(v, old->ref, NULL);
    br_ir_break(&v->gang.b, region ? region->exit : value_of(v, old->ref));
}

static void copy_set(vectoriser *v, const ir_inst *old) {
    ir_builder *b = &v->gang.b;
    ir_inst *var = value_of(v, old->ref);
    ir_inst *value = var->varying ? varying_of(v, old->args[0]) : value_of(v, old->args[0]);
    if (v->facts.is_partial[old->id])
        value = br_ir_ternary(b, IR_SELECT, current_mask(v), value, br_ir_get(b, var));
    br_ir_set(b, var, value);
}

/* Takes the varying accesses from `first` on that share its memory and index; returns the last. */
static ir_inst *copy_accesses(vectoriser *v, ir_inst *first) {
    ir_builder *b = &v->gang.b;
    BR_LIST(const ir_inst *) insts = {0};
    BR_LIST(ir_inst *) values = {0};
    ir_inst *last = first;
    for (ir_inst *inst = first;
         inst && inst->op == first->op && inst->ref == first->ref &&
         inst->args[0] == first->args[0] && inst->access.stride == first->access.stride;
         inst = inst->next) {
        BR_PUSH(b->arena, &insts, last = inst);
        BR_PUSH(b->arena, &values, inst->op == IR_STORE ? varying_of(v, inst->args[1]) : NULL);
        if (first->ref->op == IR_ARRAY)
            break;
    }
    br_accesses run = {insts.items, (int)insts.count, value_of(v, first->ref),
                       v->lanes[first->args[0]->id], .values = values.items};
    bool is_per_lane = first->ref->op == IR_ARRAY && v->facts.varies[first->ref->id];
    if (first->ref->op != IR_ARRAY && run.memory->varying) {
        run.index =
            br_lanes_address(&v->gang, &v->lanes[first->ref->id], &run.index, first->access.stride);
        run.memory = br_ir_int(b, IR_U64, 0);
        run.is_address = true;
    }
    if (is_per_lane)
        run.index = br_lanes_interleave(&v->gang, &run.index);
    /* Every lane has its own copy of an element at a uniform index, so all may load or blend. */
    bool may_touch_all = is_per_lane && run.index.first;
    if (may_touch_all && first->op == IR_STORE && v->facts.is_partial[first->id]) {
        ir_inst load = {.op = IR_LOAD,
                        .type = first->args[1]->type,
                        .arg_count = 1,
                        .access = first->access},
                *old = NULL;
        br_lanes_access(&v->gang, &(br_accesses){&(const ir_inst *){&load}, 1, run.memory,
                                                 run.index, .values = &old});
        run.values[0] = br_ir_ternary(b, IR_SELECT, current_mask(v), run.values[0], old);
    }
    if (v->region && !may_touch_all && !(first->op == IR_LOAD && first->access.speculable))
        run.mask = (br_lanes){.value = current_mask(v), .all = v->region->all};
    br_lanes_access(&v->gang, &run);
    for (int i = 0; i < run.count; i++)
        v->lanes[run.insts[i]->id].value = run.values[i];
    return last;
}

static br_lanes copy_operation(vectoriser *v, const ir_inst *old) {
    ir_builder *b = &v->gang.b;
    br_lanes args[IR_MAX_OPERANDS] = {0};
    for (int i = 0; i < old->arg_count; i++) {
        args[i] = v->lanes[old->args[i]->id];
        /* Idle lanes could hold the zeros and infinities that send a library down its slow path. */
        if (br_ir_ops[old->op].kind == IR_CLASS_LIBRARY && old->op != IR_RSQRT && v->region &&
            args[i].value->varying) {
            ir_inst *harmless =
                br_varying(&v->gang, br_ir_real(b, old->type, old->op == IR_ACOSH ? 2 : 0.5));
            args[i].value = br_ir_ternary(b, IR_SELECT, current_mask(v), args[i].value, harmless);
        }
    }
    return old->op == IR_THREAD_ID ? br_lane_numbers(&v->gang)
                                   : br_lanes_apply(&v->gang, old, args);
}

/* `old` with its operands and `ref` replaced by their values so far. */
static ir_inst with_new_operands(const vectoriser *v, const ir_inst *old) {
    ir_inst model = *old;
    for (int i = 0; i < old->arg_count; i++)
        model.args[i] = value_of(v, old->args[i]);
    model.ref = old->ref ? value_of(v, old->ref) : NULL;
    return model;
}

/* An atomic, or a PRINT or one of the arguments that wait for it. */
static br_lanes copy_serial(vectoriser *v, const ir_inst *old) {
    BR_PUSH(v->gang.b.arena, &v->serial, with_new_operands(v, old));
    if (old->op == IR_PRINT_ARG)
        return (br_lanes){0};
    int count = (int)v->serial.count;
    v->serial.count = 0;
    return (br_lanes){.value = br_lane_by_lane(&v->gang, v->serial.items, count, current_mask(v))};
}

static br_lanes copy_ballot(vectoriser *v, const ir_inst *old) {
    ir_builder *b = &v->gang.b;
    ir_inst *votes = br_ir_convert(
        b, IR_U32, br_lane_bits(&v->gang, within_mask(v, varying_of(v, old->args[1]))));
    ir_inst *members = value_of(v, old->args[0]);
    return (br_lanes){.value = br_ir_binary(b, IR_AND,
                                            members->varying ? br_varying(&v->gang, votes) : votes,
                                            members)};
}

static void copy_packed_store(vectoriser *v, const ir_inst *old) {
    ir_inst model = with_new_operands(v, old);
    model.varying = true;
    model.args[1] = br_varying(&v->gang, model.args[1]);
    model.args[model.arg_count++] =
        within_mask(v, br_varying(&v->gang, br_ir_int(&v->gang.b, IR_BOOL, true)));
    br_ir_emit(&v->gang.b, &model);
}

static br_lanes copy_plain(vectoriser *v, const ir_inst *old) {
    if (old->op == IR_ATOMIC || old->op == IR_PRINT_ARG || old->op == IR_PRINT)
        return copy_serial(v, old);
    if (old->op == IR_BALLOT)
        return copy_ballot(v, old);
    bool varies = v->facts.varies[old->id];
    if (varies && ir_is_pure(old->op))
        return copy_operation(v, old);
    ir_inst model = with_new_operands(v, old);
    for (int i = 0; varies && i < model.arg_count; i++)
        model.args[i] = br_varying(&v->gang, model.args[i]);
    model.varying = varies;
    if (varies && old->op == IR_ARRAY)
        model.array.count *= v->gang.lanes;
    return (br_lanes){.value = br_ir_emit(&v->gang.b, &model)};
}

static void copy_list(vectoriser *v, const ir_list *list) {
    IR_EACH (old, list) {
        if (ir_is_region(old))
            copy_region(v, old);
        else if (old->op == IR_BREAK)
            copy_break(v, old);
        else if (old->op == IR_SET)
            copy_set(v, old);
        else if (old->op == IR_STORE && old->access.is_packed)
            copy_packed_store(v, old);
        else if ((old->op == IR_LOAD || old->op == IR_STORE) && v->facts.varies[old->id])
            old = copy_accesses(v, old);
        else
            v->lanes[old->id] = copy_plain(v, old);
    }
}

void br_vectorise(br_arena *arena, ir_function *function) {
    ir_function old = br_ir_restart(function);
    vectoriser v = {.gang = {br_ir_builder(arena, function), function->threads},
                    .facts = br_ir_uniformity(arena, &old),
                    .lanes = BR_NEW(arena, br_lanes, old.id_count)};
    copy_list(&v, &old.body);
}
