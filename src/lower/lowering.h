/* lowering.h: what the schedules share: a group's work for one element, and its memory accesses. */
#ifndef BR_LOWER_LOWERING_H
#define BR_LOWER_LOWERING_H

#include "ir/walk.h"
#include "lower/lower.h"

/* An element is an array of values, one for each scalar of its layout. */
typedef ir_inst **br_element;

/* A reduce function as a group uses it. With no call it adds integers. */
typedef struct br_combiner {
    const br_group_call *call;
    const ir_layout *type;
    int input, result; /* wires */
} br_combiner;

/* A vout, and the number of times that one element may push to it, or 0. */
typedef struct br_vout {
    int wire, most_pushes;
} br_vout;

typedef struct br_lowering {
    br_arena *arena;
    const br_target *target;
    const br_group *group;
    br_schedule *schedule;
    ir_type index;   /* i32 or i64 */
    ir_summary maps; /* of the calls that are not reductions, together */
    br_combiner operators[BR_MAX_SIBLINGS];
    int operator_count;
    BR_LIST(br_vout) vouts;
    int *slots;     /* each wire's buffer */
    int extra_slot; /* the first buffer after those */

    /* For the entry being built: */
    int entry;
    ir_builder b;
    ir_inst **buffers;
    ir_inst **cursors; /* by wire: where the element's first push is stored; NULL to store none */
} br_lowering;

/* Where an element is within the launch's box. */
typedef struct br_place {
    ir_inst *index;
    ir_inst *coordinates[BR_MAX_RANK]; /* as many as the shape class's rank */
} br_place;

/* lower.c */

const char *br_entry_name(br_arena *arena, const char *prefix, const char *kernel);

/* Runs the target's passes on the entries as they were built. */
br_status br_finish_program(br_arena *arena, const br_target *target, ir_program *program);

/* scalars.c */

/* The launch's scalar from `source`, which is added to the program on first use. */
ir_inst *br_scalar_argument(br_lowering *l, br_scalar_source source, ir_type type, const char *name,
                            const char *suffix);

ir_inst *br_shape_scalar(br_lowering *l, br_scalar_kind kind, int owner, int item);

/* element.c */

/* Finds the coordinates by division. */
br_place br_place_at(br_lowering *l, ir_inst *index);

/* The place at these coordinates within the box, one for each axis of the class's rank. */
br_place br_place_from(br_lowering *l, ir_inst *const *coordinates);

/* Runs the group's maps on `count` elements, from loads to stores, and returns what the wires
 * carry, by element and then by wire. The places come in runs of `run` consecutive ones. If that is
 * more than 1 the class must be aligned, and each run start at a multiple of it. */
br_element *br_lower_elements(br_lowering *l, const br_place *places, int count, int run);

/* The steps of that, for schedules that order them differently. `wires` are those of one element,
 * or of a run's first; the call is a map with neither scatter outputs nor vouts. */
void br_load_wire(br_lowering *l, int wire, const br_place *first, int run, br_element *wires);
void br_inline_for_element(br_lowering *l, int call, const br_place *place, br_element *wires);
void br_store_outputs(br_lowering *l, const br_place *first, int run, br_element *wires);

/* Builds one of a stream kernel's own instructions, whose operands are already built. */
ir_inst *br_bind_for_element(br_lowering *l, int call, const br_place *place, br_element *wires,
                             const ir_inst *inst);

/* Where a gather's element at these indices, which are clamped, lies in the wire's buffer. */
ir_inst *br_gather_index(br_lowering *l, int wire, ir_inst *const *indices, int rank);

/* The operator itself. */
br_element br_operate(br_lowering *l, const br_combiner *op, br_element earlier, br_element later);

/* A constant parameter of a call. */
br_element br_constant_element(br_lowering *l, const br_group_call *call, int param);

/* access.c */

/* `count` consecutive elements in a buffer. If `aligned`, the buffer starts at a multiple of 16
 * and `index` is a multiple of `count`. */
typedef struct br_run {
    ir_inst *buffer, *index;
    const ir_layout *type;
    int count;
    bool aligned, speculable, streaming;
    bool is_mutable, is_volatile;
    const char *name;
    ir_inst **loaded; /* if set, only one wide access is needed, and is kept here */
} br_run;

/* In the buffer of a wire. */
br_run br_wire_run(br_lowering *l, int wire, ir_inst *index, int count);

ir_inst *br_load_scalar(br_lowering *l, const br_run *run, int element, int scalar);
br_element br_load_element(br_lowering *l, const br_run *run, int element);

/* Padding is written as zeros. */
void br_store_run(br_lowering *l, const br_run *run, const br_element *elements);

void br_store_scalar(br_lowering *l, const br_run *run, int scalar, ir_inst *value);

/* As IR_PREFETCH describes. */
void br_prefetch(br_lowering *l, int wire, ir_inst *index, int stride);

/* The fewest elements that fill whole 16-byte accesses. */
int br_elements_per_access(const ir_layout *type);

#endif
