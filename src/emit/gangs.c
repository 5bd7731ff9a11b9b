/* gangs.c: a block kernel on a CPU runs its gangs in turn, each up to its next barrier. There the
 * gang leaves what it still needs in scratch memory, and notes where to go on. So barriers may
 * stand in any loop or branch, and no gang needs a stack of its own. */
#include "emit/printer.h"

#include <inttypes.h>

enum { ALIGNMENT = 64 };

static void count_stops(ir_inst *inst, void *data) {
    br_printer *p = data;
    p->barrier_count += inst->op == IR_BARRIER || inst->op == IR_YIELD;
    p->has_yield |= inst->op == IR_YIELD;
}

int64_t br_reserve_scratch(br_printer *p, int64_t bytes) {
    int64_t start = p->entry_scratch_bytes;
    p->entry_scratch_bytes += br_round_up(bytes, ALIGNMENT);
    return start;
}

const char *br_reserve_for_gangs(br_printer *p, int64_t bytes) {
    bytes = bytes < ALIGNMENT ? bytes : br_round_up(bytes, ALIGNMENT);
    return br_format(p->arena, "(scratch + %" PRId64 " + gang * %" PRId64 ")",
                     br_reserve_scratch(p, bytes * p->function->gangs), bytes);
}

void br_open_gangs(br_printer *p) {
    int gangs = p->function->gangs;
    p->barrier_count = p->barriers_printed = 0;
    p->has_yield = false;
    br_ir_visit(&p->function->body, count_stops, p);
    if (p->barrier_count == 0) {
        br_print_line(p, "for (u32 gang = 0; gang < %d; gang++) {", gangs);
        p->depth++;
        return;
    }
    p->homes = BR_NEW(p->arena, const char *, p->function->id_count);
    br_print_line(p, "i32 resume[%d] = {0};", gangs);
    if (p->has_yield)
        br_print_line(p, "u32 yielded[%d] = {0}, waiting = 0, only_waiting = 0;", gangs);
    br_print_line(p, "for (u32 gang = 0, left = %d; left > 0; gang = gang < %d ? gang + 1 : 0) {",
                  gangs, gangs - 1);
    p->depth++;
    /* After a round in which gangs yielded, the others stay at their barrier. */
    if (p->has_yield) {
        br_print_line(p, "if (gang == 0) { only_waiting = waiting; waiting = 0; }");
        br_print_line(p, "if (only_waiting && !yielded[gang]) continue;");
        br_print_line(p, "yielded[gang] = 0;");
    }
    br_print_line(p, "switch (resume[gang]) {");
    br_print_line(p, "case -1: continue;");
    for (int i = 1; i <= p->barrier_count; i++)
        br_print_line(p, "case %d: goto past_barrier%d;", i, i);
    br_print_line(p, "}");
}

void br_close_gangs(br_printer *p) {
    if (p->barrier_count > 0) {
        br_print_line(p, "resume[gang] = -1;");
        br_print_line(p, "left--;");
        br_print_line(p, "next_gang:;");
    }
    p->depth--;
    br_print_line(p, "}");
}

static void move_value(br_printer *p, const ir_inst *value, bool saves) {
    int parts = value->op == IR_SPLAT ? 1 : br_part_count(p, value);
    if (!p->homes[value->id])
        p->homes[value->id] = br_reserve_for_gangs(
            p, parts * (value->varying ? 4 * br_simd_lanes(p->target->simd) : 8));
    for (int part = 0; part < parts; part++) {
        const char *home = br_format(p->arena, "((%s *)%s)[%d]", br_type_text(p, value),
                                     p->homes[value->id], part);
        const char *name = br_value_text(p, value, part);
        br_print_line(p, "%s = %s;", saves ? home : name, saves ? name : home);
    }
}

void br_keep_for_gang(br_printer *p, const ir_inst *value) {
    if (p->barrier_count > 0 && value->op != IR_VAR && p->uses[value->id].outlives_barrier)
        move_value(p, value, true);
}

void br_print_gang_barrier(br_printer *p, const ir_inst *barrier) {
    int number = ++p->barriers_printed, position = p->uses[barrier->id].position;
    for (size_t i = 0; i < p->visible.count; i++)
        if (p->visible.items[i]->op == IR_VAR &&
            p->uses[p->visible.items[i]->id].last_use > position)
            move_value(p, p->visible.items[i], true);
    br_print_line(p, "resume[gang] = %d;", number);
    if (barrier->op == IR_YIELD)
        br_print_line(p, "yielded[gang] = waiting = 1;");
    br_print_line(p, "goto next_gang;");
    br_print_line(p, "past_barrier%d:;", number);
    for (size_t i = 0; i < p->visible.count; i++)
        if (p->uses[p->visible.items[i]->id].last_use > position)
            move_value(p, p->visible.items[i], false);
}
