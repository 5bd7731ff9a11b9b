/* control.c: the dialect for GLSL, and its statements. There is no goto, so a BLOCK is a loop that
 * runs once, and a break from further in sets a flag that each loop on the way tests. */
#include "emit/glsl/dialect.h"

#include <string.h>

static void find_far_breaks(glsl_printer *g, const ir_list *list, const ir_inst *innermost) {
    IR_EACH (inst, list) {
        if (inst->op == IR_BREAK && inst->ref != innermost)
            g->has_flag[inst->ref->id] = true;
        find_far_breaks(g, &inst->body, inst->op == IR_IF ? innermost : inst);
        find_far_breaks(g, &inst->otherwise, innermost);
    }
}

static void note_leaving(glsl_printer *g, size_t since, const ir_inst *target) {
    for (size_t i = since; i < g->leaving.count; i++)
        if (g->leaving.items[i] == target)
            return;
    BR_PUSH(g->p.arena, &g->leaving, target);
}

/* After a region, goes on with the breaks that came out of it. */
static void pass_breaks_on(glsl_printer *g, const ir_inst *region, size_t since) {
    size_t end = g->leaving.count;
    g->leaving.count = since;
    for (size_t i = since; i < end; i++)
        if (g->leaving.items[i] != region)
            note_leaving(g, since, g->leaving.items[i]);
    for (size_t i = since; i < g->leaving.count; i++)
        br_print_line(&g->p, "if (%s) break;", g->p.names[g->leaving.items[i]->id]);
}

static void print_region(glsl_printer *g, const ir_inst *region) {
    br_printer *p = &g->p;
    const ir_inst *outer = p->loop;
    size_t since = g->leaving.count;
    if (g->has_flag[region->id])
        br_print_line(p, "bool %s = false;", p->names[region->id] = br_fresh_name(p, "leaves"));
    p->loop = region;
    br_print_line(p, region->op == IR_LOOP ? "while (ALWAYS) {" : "do {");
    br_print_nested(p, &region->body);
    br_print_line(p, region->op == IR_LOOP ? "}" : "} while (false);");
    p->loop = outer;
    pass_breaks_on(g, region, since);
}

static void print_break(glsl_printer *g, const ir_inst *target) {
    if (target != g->p.loop) {
        br_print_line(&g->p, "%s = true;", g->p.names[target->id]);
        BR_PUSH(g->p.arena, &g->leaving, target);
    }
    br_print_line(&g->p, "break;");
}

static bool print_statement(br_printer *p, const ir_inst *inst) {
    glsl_printer *g = (glsl_printer *)p;
    switch (inst->op) {
    case IR_BLOCK:
    case IR_LOOP: print_region(g, inst); return true;
    case IR_BREAK: print_break(g, inst->ref); return true;
    case IR_ARRAY: br_glsl_print_array(g, inst); return true;
    case IR_LOAD:
    case IR_STORE:
    case IR_ATOMIC: br_glsl_print_access(g, inst); return true;
    default: return false;
    }
}

static void print_barrier(br_printer *p, const ir_inst *barrier) {
    (void)barrier;
    bool orders_buffers = ((glsl_printer *)p)->orders_buffers;
    br_print_line(p, orders_buffers ? "groupMemoryBarrier();" : "memoryBarrierShared();");
    br_print_line(p, "barrier();");
}

static void open_entry(br_printer *p) {
    glsl_printer *g = (glsl_printer *)p;
    g->has_flag = BR_NEW(p->arena, bool, p->function->id_count);
    find_far_breaks(g, &p->function->body, NULL);
    for (size_t i = 0; i < g->objects.list.count; i++) {
        const ir_inst *origin = g->objects.list.items[i].origin;
        g->objects.list.items[i].name = origin->op == IR_BUFFER ? p->buffer_names[origin->slot]
                                        : origin->op == IR_ARGUMENT
                                            ? p->scalar_names[origin->slot]
                                            : br_fresh_name(p, origin->name);
    }
    p->depth = 1;
}

static bool is_reserved(const char *name) {
    return strncmp(name, "gl_", 3) == 0 || strncmp(name, "GL_", 3) == 0;
}

const br_dialect br_glsl_dialect = {
    .thread_id = "i32(gl_LocalInvocationID.x)",
    .block_id = "i32(block_idx.x)",
    .fences = {[IR_SCOPE_DEVICE] = "memoryBarrier();",
               [IR_SCOPE_BLOCK] = "groupMemoryBarrier();",
               [IR_SCOPE_SYSTEM] = "memoryBarrier();"},
    .open_entry = open_entry,
    .barrier = print_barrier,
    .long_suffix = "l",
    .exact = "precise ",
    .is_reserved = is_reserved,
    .has_operator = br_glsl_has_operator,
    .may_inline = br_glsl_may_inline,
    .own_expression = br_glsl_expression,
    .own_statement = print_statement,
};
