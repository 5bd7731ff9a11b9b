/* barriers.c: CUDA's barrier waits only for the threads that have not returned, but in GLSL every
 * thread must come to it. So where threads may have parted, all of them walk through each region
 * that holds a barrier, and those that should not be there skip the stretches between barriers.
 *
 * A thread's `resume` is 0 while it runs, and else the depth of the region at whose end it goes on.
 * A loop repeats while any thread of the block runs. */
#include "emit/glsl/dialect.h"

#include "ir/uniformity.h"

typedef struct gatherer {
    ir_builder b, start; /* the second adds to the start of the function */
    ir_uniformity uniformity;
    /* By old id: */
    int *depth; /* of a region that holds a barrier; else 0 */
    ir_inst **map;
    ir_inst **home;    /* the variable that carries a value out of its stretch */
    ir_inst **made_in; /* the stretch in which `map` holds */
    ir_inst *resume, *stretch, *votes, *round;
    int barriers, parted_until; /* the least depth that a partial break leads to */
    bool is_needed;
} gatherer;

static void survey(gatherer *g, const ir_list *list, int depth, bool is_parted) {
    IR_EACH (inst, list) {
        if (inst->op == IR_BARRIER) {
            g->barriers++;
            g->is_needed |= is_parted || g->parted_until != INT32_MAX;
        } else if (inst->op == IR_BREAK && g->uniformity.is_partial[inst->id]) {
            g->parted_until = (int)br_min(g->parted_until, g->depth[inst->ref->id]);
        } else if (ir_is_region(inst)) {
            int before = g->barriers;
            bool parts = is_parted || (inst->op == IR_IF && g->uniformity.varies[inst->id]);
            g->depth[inst->id] = depth;
            survey(g, &inst->body, depth + 1, parts);
            survey(g, &inst->otherwise, depth + 1, parts);
            if (g->barriers == before)
                g->depth[inst->id] = 0;
            else if (inst->op == IR_LOOP)
                g->is_needed |= g->parted_until != INT32_MAX;
            if (g->parted_until == depth)
                g->parted_until = INT32_MAX;
        }
    }
}

static ir_inst *number(gatherer *g, int value) {
    return br_ir_int(&g->b, IR_I32, value);
}

static ir_inst *resumes_at(gatherer *g, int depth) {
    return br_ir_with_int(&g->b, IR_EQ, br_ir_get(&g->b, g->resume), depth);
}

static void resume_if(gatherer *g, ir_inst *condition, ir_inst *depth) {
    br_ir_set(&g->b, g->resume,
              br_ir_ternary(&g->b, IR_SELECT, condition, depth, br_ir_get(&g->b, g->resume)));
}

static ir_inst *value_here(gatherer *g, const ir_inst *old) {
    bool is_far = g->home[old->id] && g->made_in[old->id] != g->stretch;
    return is_far ? br_ir_get(&g->b, g->home[old->id]) : g->map[old->id];
}

static ir_inst here(gatherer *g, const ir_inst *inst) {
    ir_inst model = *inst;
    for (int i = 0; i < inst->arg_count; i++)
        model.args[i] = value_here(g, inst->args[i]);
    model.ref = inst->ref ? value_here(g, inst->ref) : NULL;
    return model;
}

static void copy_plain(gatherer *g, const ir_inst *inst) {
    if (inst->op == IR_BREAK && g->depth[inst->ref->id] > 0) {
        br_ir_set(&g->b, g->resume, number(g, g->depth[inst->ref->id]));
        br_ir_break(&g->b, g->stretch);
        return;
    }
    ir_inst model = here(g, inst);
    if (!ir_is_region(inst)) {
        g->map[inst->id] = br_ir_emit(&g->b, &model);
        return;
    }
    ir_inst *region = g->map[inst->id] = br_ir_open_like(&g->b, &model);
    IR_EACH (nested, &inst->body)
        copy_plain(g, nested);
    if (inst->op == IR_IF)
        br_ir_else(&g->b, region);
    IR_EACH (nested, &inst->otherwise)
        copy_plain(g, nested);
    br_ir_end(&g->b);
}

static ir_inst *lasting_variable(gatherer *g, const ir_inst *like) {
    return br_ir_var(&g->start, like->name, br_ir_bits(&g->start, like->type, 0));
}

static void end_stretch(gatherer *g) {
    if (g->stretch) {
        br_ir_end(&g->b);
        br_ir_end(&g->b);
    }
    g->stretch = NULL;
}

/* What a stretch declares may be needed by later ones. */
static void copy_in_stretch(gatherer *g, const ir_inst *inst) {
    if (!g->stretch) {
        br_ir_if(&g->b, resumes_at(g, 0));
        g->stretch = br_ir_block(&g->b);
    }
    if (inst->op == IR_VAR) {
        g->map[inst->id] = lasting_variable(g, inst);
        br_ir_set(&g->b, g->map[inst->id], value_here(g, inst->args[0]));
        return;
    }
    copy_plain(g, inst);
    if (inst->type == IR_VOID)
        return;
    g->home[inst->id] = lasting_variable(g, inst);
    g->made_in[inst->id] = g->stretch;
    br_ir_set(&g->b, g->home[inst->id], g->map[inst->id]);
}

static void barrier(ir_builder *b) {
    br_ir_emit(b, &(ir_inst){.op = IR_BARRIER});
}

/* Threads that run write the round's number. With two slots, a thread that is a round ahead does
 * not disturb the others. */
static ir_inst *none_runs(gatherer *g) {
    ir_builder *b = &g->b;
    if (!g->votes) {
        ir_inst *zero = br_ir_int(&g->start, IR_I32, 0);
        g->round = br_ir_var(&g->start, "round", zero);
        g->votes = br_ir_array(&g->start, "votes", (ir_array){IR_SHARED, IR_I32, .count = 2});
        for (int slot = 0; slot < 2; slot++)
            br_ir_array_set(&g->start, g->votes, br_ir_int(&g->start, IR_I32, slot), zero);
        barrier(&g->start);
    }
    ir_inst *round = br_ir_with_int(b, IR_ADD, br_ir_get(b, g->round), 1);
    ir_inst *slot = br_ir_with_int(b, IR_AND, round, 1);
    br_ir_set(b, g->round, round);
    br_ir_if(b, resumes_at(g, 0));
    br_ir_array_set(b, g->votes, slot, round);
    br_ir_end(b);
    barrier(b);
    return br_ir_binary(b, IR_NE, br_ir_array_get(b, g->votes, slot), round);
}

static void walk_through(gatherer *g, const ir_list *list);

static void walk_through_region(gatherer *g, const ir_inst *region) {
    ir_builder *b = &g->b;
    int depth = g->depth[region->id];
    ir_inst *loop = region->op == IR_LOOP ? br_ir_loop(b) : NULL;
    if (region->op == IR_IF) {
        ir_inst *fails = br_ir_unary(b, IR_NOT, value_here(g, region->args[0]));
        resume_if(g, br_ir_binary(b, IR_AND, resumes_at(g, 0), fails), number(g, depth));
    }
    walk_through(g, &region->body);
    if (region->otherwise.first) {
        ir_inst *waited = resumes_at(g, depth);
        resume_if(g, resumes_at(g, 0), number(g, depth));
        resume_if(g, waited, number(g, 0));
        walk_through(g, &region->otherwise);
    }
    if (loop) {
        br_ir_break_if(b, none_runs(g), loop);
        br_ir_end(b);
    }
    resume_if(g, resumes_at(g, depth), number(g, 0));
}

static void walk_through(gatherer *g, const ir_list *list) {
    IR_EACH (inst, list) {
        if (inst->op == IR_CONST || inst->op == IR_ARGUMENT || inst->op == IR_GRID) {
            g->map[inst->id] = br_ir_emit(&g->start, inst);
        } else if (g->depth[inst->id] > 0) {
            end_stretch(g);
            walk_through_region(g, inst);
        } else if (inst->op == IR_BARRIER || inst->op == IR_ARRAY || inst->op == IR_ADDRESS) {
            end_stretch(g);
            copy_plain(g, inst);
        } else {
            copy_in_stretch(g, inst);
        }
    }
    end_stretch(g);
}

void br_glsl_gather_at_barriers(br_arena *arena, ir_function *function) {
    int count = function->id_count;
    gatherer g = {.depth = BR_NEW(arena, int, count), .parted_until = INT32_MAX};
    g.uniformity = br_ir_uniformity(arena, function);
    survey(&g, &function->body, 1, false);
    if (!g.is_needed)
        return;

    ir_list old = function->body, rest = {0};
    function->body = (ir_list){0};
    g.map = BR_NEW(arena, ir_inst *, count);
    g.home = BR_NEW(arena, ir_inst *, count);
    g.made_in = BR_NEW(arena, ir_inst *, count);
    g.b = g.start = br_ir_builder(arena, function);
    g.b.list = &rest;
    g.resume = br_ir_var(&g.start, "resume", br_ir_int(&g.start, IR_I32, 0));
    walk_through(&g, &old);
    function->body.last->next = rest.first;
    function->body.last = rest.last;
    br_ir_sweep(arena, function);
}
