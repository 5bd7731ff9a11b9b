#include "ir/short_loops.h"

#include "ir/loops.h"
#include "ir/simplify.h"
#include "ir/walk.h"

enum {
    MAX_TRIPS = 8,
    MAX_ADDED = 600 /* to a kernel's size; more takes too long to compile */
};

typedef struct pass {
    ir_builder b;
    const ir_loops *loops;
    ir_inst **map; /* by old id */
    int64_t added;
} pass;

typedef struct contents {
    int64_t size;
    bool has_loop, uses_array;
} contents;

static void note(ir_inst *inst, void *data) {
    contents *found = data;
    found->size += br_ir_ops[inst->op].cost;
    found->has_loop |= inst->op == IR_LOOP;
    found->uses_array |=
        inst->ref && inst->ref->op == IR_ARRAY && inst->ref->array.space == IR_PRIVATE;
}

/* What unrolling would add to the size, or 0 if the loop is to stay. */
static int64_t growth(const pass *p, const ir_loop *loop) {
    if (!loop || loop->fixed_trips < 2 || loop->fixed_trips > MAX_TRIPS)
        return 0;
    contents found = {0};
    br_ir_visit(&loop->inst->body, note, &found);
    int64_t added = (loop->fixed_trips - 1) * found.size;
    return found.uses_array && !found.has_loop && p->added + added <= MAX_ADDED ? added : 0;
}

static void copy_list(pass *p, const ir_list *list, const ir_inst *left_out);

static void copy_region(pass *p, const ir_inst *region) {
    const ir_loop *loop = p->loops->loop_of[region->id];
    int64_t added = growth(p, loop);
    if (added > 0) {
        p->added += added;
        for (int trip = 0; trip < loop->fixed_trips; trip++)
            copy_list(p, &region->body, loop->exit);
        return;
    }
    ir_inst model = br_ir_mapped(p->map, region);
    ir_inst *made = p->map[region->id] = br_ir_open_like(&p->b, &model);
    copy_list(p, &region->body, NULL);
    if (region->op == IR_IF) {
        br_ir_else(&p->b, made);
        copy_list(p, &region->otherwise, NULL);
    }
    br_ir_end(&p->b);
}

static void copy_list(pass *p, const ir_list *list, const ir_inst *left_out) {
    IR_EACH (inst, list) {
        if (!ir_is_region(inst)) {
            ir_inst model = br_ir_mapped(p->map, inst);
            p->map[inst->id] = br_ir_emit(&p->b, &model);
        } else if (inst != left_out) {
            copy_region(p, inst);
        }
    }
}

bool br_ir_unroll_short_loops(br_arena *arena, ir_kernel *kernel, ir_summary *summary) {
    const ir_loops *loops = summary->loops[true]; /* whose function has the kernel's own indices */
    if (!loops || summary->private_bytes == 0)
        return false;
    ir_function unrolled = {.name = kernel->function.name};
    pass p = {br_ir_builder(arena, &unrolled), loops,
              BR_NEW(arena, ir_inst *, loops->function.id_count)};
    copy_list(&p, &loops->function.body, NULL);
    if (p.added == 0)
        return false;
    br_ir_simplify(arena, &unrolled);
    kernel->function = unrolled;
    *summary = br_ir_summarise(arena, kernel);
    return true;
}
