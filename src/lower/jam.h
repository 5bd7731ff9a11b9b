/* jam.h: a group's maps for several elements of one thread, which go through their loops together.
 *
 * Control that is the same for all elements is built once, and so is a value for all elements that
 * agree on the axes that it depends on. A schedule may build the counted loops of one call itself,
 * and supply what they read. Each element still does the same operations in the same order. */
#ifndef BR_LOWER_JAM_H
#define BR_LOWER_JAM_H

#include "ir/loops.h"
#include "lower/lowering.h"

/* The analysis of a call that holds for the group's shapes, or NULL. */
static inline const ir_loops *br_loops_of(const br_group *group, int call) {
    const ir_loops *loops = group->calls[call].summary->loops[group->shapes.long_axis];
    return group->shapes.in_rows && loops && loops->in_rows ? loops->in_rows : loops;
}

static inline int br_wire_of_read(const br_group *group, int call, const ir_read *read) {
    return group->calls[call].ports[read->gather->field.param].wire;
}

static inline int br_words_of(ir_type type) {
    return br_ir_type_size(type) == 8 ? 2 : 1;
}

static inline int br_read_words(const ir_read *read) {
    int words = 0;
    for (size_t i = 0; i < read->scalars.count; i++)
        words += br_words_of(read->scalars.items[i]->type);
    return words;
}

/* A counted loop's trips, as an i32. The launch must have found that br_ir_trips is not -1. */
ir_inst *br_trips(br_lowering *l, int call, const ir_loop *loop);

/* Where a closed value is computed. Only what it depends on is needed. */
typedef struct br_point {
    br_place place;
    ir_inst *trips[IR_MAX_NEST]; /* i32, by depth */
} br_point;

/* Builds a closed value of a call's analysis. Gathers clamp, so any point is safe. */
ir_inst *br_value_at(br_lowering *l, int call, const ir_inst *value, const br_point *point);

typedef struct br_jam br_jam;

struct br_jam {
    br_lowering *l;
    int call; /* the one that is jammed; the others are inlined for each element in turn */
    bool takes_all_calls; /* that have an analysis; `call` is then the one at hand */
    /* Elements agree on an axis if their coordinates there are one instruction. Places come in runs
     * as for br_lower_elements, and must lie in the box if the group has inputs. */
    const br_place *places;
    int count, run;
    /* Straight code in loops is built for one element after another, which keeps fewer values
     * alive. No call may then have a local array. */
    bool is_by_element;

    /* Optional. Builds a counted loop from calls of br_jam_trip, or returns false to leave it. */
    bool (*build_loop)(br_jam *jam, const ir_loop *loop);
    /* Optional. The value of one of a read's gathers for an element, or NULL to gather it. */
    ir_inst *(*supply)(br_jam *jam, const ir_read *read, const ir_inst *gather, int element);
    /* Optional. What stands for an instruction, given a model with built operands; or NULL. */
    ir_inst *(*replace)(br_jam *jam, const ir_inst *inst, const ir_inst *model, int element);
    void *data;

    ir_inst *trips[IR_MAX_NEST]; /* of the counted loops that are being built */
    struct br_jam_state *state;
};

/* Returns what the wires carry, as br_lower_elements does, but stores nothing. No call of the group
 * may have a scatter output. Inputs are loaded, and other calls run, no sooner than needed. */
br_element *br_jam_elements(br_jam *jam);

/* Builds one trip of the loop for all elements. The trips must run in order, each of them once. */
void br_jam_trip(br_jam *jam, const ir_loop *loop, ir_inst *trip);

/* What was built for an element from an instruction of the call at hand. */
ir_inst *br_jam_copy(const br_jam *jam, const ir_inst *inst, int element);

#endif
