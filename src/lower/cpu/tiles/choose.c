/* choose.c: which loops are tiled, what they carry, and how each read is served. */
#include "lower/cpu/tiles/tiles.h"

enum {
    MAX_PACKED_WORDS = 16,  /* of all panels together, for one element and one trip */
    MAX_CARRIED_WORDS = 32, /* of one loop */
    LOW_TILE = 6            /* rows that one tile usually holds */
};

typedef struct survey {
    br_tiles *t;
    const ir_loops *loops;
    bool *is_read; /* by id: a variable, other than as a counter */
    br_tiled_loop tiled;
    bool always_runs;
} survey;

static void note_read(ir_inst *inst, void *data) {
    survey *s = data;
    if (inst->op == IR_GET && !s->loops->counter_of[inst->id])
        s->is_read[inst->ref->id] = true;
}

/* Ids grow in the order of the text, so a lower one than the loop's was made before it. */
static void carry(survey *s, const ir_inst *inst) {
    const ir_loop *loop = s->tiled.loop;
    for (size_t i = 0; i < s->tiled.carried.count; i++)
        if (s->tiled.carried.items[i].inst == inst)
            return;
    if (inst->id < loop->inst->id)
        BR_PUSH(s->t->l->arena, &s->tiled.carried, (br_carried){inst, br_extreme_of(loop, inst)});
}

/* What the loop only reads is kept too, or every stretch would repeat the work that made it. That
 * needs a loop that always runs. */
static void note_carried(ir_inst *inst, void *data) {
    survey *s = data;
    const unsigned *depends = s->loops->depends;
    if (inst->op == IR_SET && s->is_read[inst->ref->id])
        carry(s, inst->ref);
    if (inst->op == IR_GET && !s->loops->counter_of[inst->id] && ir_axes_of(depends[inst->id]))
        carry(s, inst->ref);
    for (int i = 0; i < inst->arg_count && s->always_runs; i++)
        if (!ir_is_closed(depends[inst->args[i]->id]) && ir_axes_of(depends[inst->args[i]->id]))
            carry(s, inst->args[i]);
}

static const ir_loop *outermost(const ir_loop *loop) {
    while (loop && loop->outer)
        loop = loop->outer;
    return loop;
}

static bool has_moving_read(const ir_loops *loops, const ir_loop *loop) {
    for (size_t i = 0; i < loops->reads.count; i++) {
        const ir_read *read = loops->reads.items[i];
        if (outermost(read->loop) == loop && read->depends & IR_ON_TRIPS)
            return true;
    }
    return false;
}

/* Only a loop that runs at most once can be cut out of its kernel. */
static void find_loops(survey *s, int call, const ir_list *list) {
    IR_EACH (inst, list) {
        const ir_loop *loop = s->loops->loop_of[inst->id];
        if (loop && has_moving_read(s->loops, loop)) {
            s->tiled = (br_tiled_loop){loop, call};
            s->always_runs = list == &s->loops->function.body;
            br_ir_visit(&inst->body, note_carried, s);
            if (br_carried_words(&s->tiled) <= MAX_CARRIED_WORDS)
                BR_PUSH(s->t->l->arena, &s->t->tiled, s->tiled);
        } else if (inst->op != IR_LOOP) {
            find_loops(s, call, &inst->body);
            find_loops(s, call, &inst->otherwise);
        }
    }
}

static const br_tiled_loop *tiled_around(const br_tiles *t, int call, const ir_read *read) {
    for (size_t i = 0; i < t->tiled.count; i++)
        if (t->tiled.items[i].call == call && t->tiled.items[i].loop == outermost(read->loop))
            return &t->tiled.items[i];
    return NULL;
}

static bool can_unclamp(const br_tiles *t, const ir_read *read) {
    for (int index = 0; index < read->gather->arg_count; index++) {
        const int *slopes = read->slopes[index];
        if (!ir_is_integer(read->gather->args[index]->type) || slopes[t->down] == IR_UNSTEADY)
            return false;
        for (int depth = 0; depth <= read->loop->depth; depth++)
            if (slopes[IR_AXES + depth] == IR_UNSTEADY)
                return false;
    }
    return br_suits_lanes(read, 0);
}

/* Within one tile, registers share what the rows have in common. */
static bool is_shared_by_tiles(const br_tiles *t, const ir_read *read) {
    const br_shape_class *shapes = &t->l->group->shapes;
    bool is_one_tile = shapes->few_rows > 0 && shapes->few_rows <= LOW_TILE;
    return !br_moves_along(read, t->down) &&
           !(is_one_tile && !shapes->short_rows && can_unclamp(t, read));
}

static br_read_role role_of(const br_tiles *t, const br_tile_read *from, bool may_pack) {
    const ir_read *read = from->read;
    if (!read->loop)
        return may_pack && t->down && br_is_transposed(read, 0, t->down) ? BR_READ_TRANSPOSED
                                                                         : BR_READ_PLAIN;
    if (!from->tiled || !(read->depends & IR_ON_TRIPS))
        return BR_READ_PLAIN;
    if (may_pack && !read->loop->outer) {
        if (!br_moves_along(read, 0))
            return BR_READ_ROW_PANEL;
        if (t->down ? is_shared_by_tiles(t, read) : br_is_transposed(read, 0, IR_AXES))
            return BR_READ_COLUMN_PANEL;
    }
    return can_unclamp(t, read) ? BR_READ_UNCLAMPED : BR_READ_PLAIN;
}

static void assign_roles(br_tiles *t) {
    int room = MAX_PACKED_WORDS;
    for (int call = 0; call < t->l->group->call_count; call++) {
        const ir_loops *loops = br_loops_of(t->l->group, call);
        for (size_t i = 0; loops && i < loops->reads.count; i++) {
            const ir_read *read = loops->reads.items[i];
            br_tile_read from = {call, br_wire_of_read(t->l->group, call, read), read,
                                 tiled_around(t, call, read)};
            from.role = role_of(t, &from, br_read_words(read) <= room);
            if (from.role >= BR_READ_COLUMN_PANEL)
                room -= br_read_words(read);
            if (from.role != BR_READ_PLAIN)
                BR_PUSH(t->l->arena, &t->reads, from);
        }
    }
}

bool br_tiles_have(const br_tiles *t, const br_tiled_loop *tiled, br_read_role role) {
    for (size_t i = 0; i < t->reads.count; i++)
        if (t->reads.items[i].tiled == tiled && t->reads.items[i].role == role)
            return true;
    return false;
}

void br_choose_tiles(br_tiles *t) {
    t->first_call = -1;
    for (int call = 0; call < t->l->group->call_count; call++) {
        const ir_loops *loops = br_loops_of(t->l->group, call);
        if (!loops)
            continue;
        if (t->first_call < 0)
            t->first_call = call;
        survey s = {t, loops, BR_NEW(t->l->arena, bool, loops->function.id_count)};
        br_ir_visit(&loops->function.body, note_read, &s);
        find_loops(&s, call, &loops->function.body);
    }
    assign_roles(t);
}
