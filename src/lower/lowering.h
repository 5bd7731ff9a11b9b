/* lowering.h: what the schedules share: a group's work for one element, and its memory accesses. */
#ifndef BR_LOWER_LOWERING_H
#define BR_LOWER_LOWERING_H

#include "ir/walk.h"
#include "lower/lower.h"

/* An element is an array of values, one for each scalar of its layout. */
typedef ir_inst **br_element;

typedef struct br_lowering {
    br_arena *arena;
    const br_target *target;
    const br_group *group;
    br_schedule *schedule;
    ir_type index;                  /* i32 or i64 */
    ir_summary maps;                /* of the calls but the reduction, together */
    const br_group_call *reduction; /* or NULL */
    const ir_layout *reduced;       /* its type */
    int reduced_wire;
    int *slots; /* each wire's buffer */
    int partials_slot, folded_slot;

    /* For the entry being built: */
    ir_builder b;
    ir_inst **buffers;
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

/* element.c */

/* The launch's scalar from `source`, which is added to the program on first use. */
ir_inst *br_scalar_argument(br_lowering *l, br_scalar_source source, ir_type type, const char *name,
                            const char *suffix);

ir_inst *br_shape_scalar(br_lowering *l, br_scalar_kind kind, int owner, int item);

/* Finds the coordinates by division. */
br_place br_place_at(br_lowering *l, ir_inst *index);

/* Runs the group's maps on `count` consecutive elements, from loads to stores. If there is a
 * reduction, `reduced` receives the elements of its input. With several elements the class must
 * be aligned, and the first index a multiple of `count`. */
void br_lower_elements(br_lowering *l, const br_place *places, int count, br_element *reduced);

/* The reduction's operator. */
br_element br_operate(br_lowering *l, br_element earlier, br_element later);

/* Variables for an element of the reduction, which start at zero. */
br_element br_element_vars(br_lowering *l, const char *name);
br_element br_element_get(br_lowering *l, br_element vars);
void br_element_set(br_lowering *l, br_element vars, br_element value);

/* Uninitialised arrays of `count` such elements for each block. */
br_element br_element_arrays(br_lowering *l, const char *name, int count);
br_element br_element_load(br_lowering *l, br_element arrays, ir_inst *index);
void br_element_store(br_lowering *l, br_element arrays, ir_inst *index, br_element value);

/* access.c */

/* `count` consecutive elements in a buffer. If `aligned`, the buffer starts at a multiple of 16
 * and `index` is a multiple of `count`. */
typedef struct br_run {
    ir_inst *buffer, *index;
    const ir_layout *type;
    int count;
    bool aligned, speculable, streaming;
    const char *name;
} br_run;

ir_inst *br_load_scalar(br_lowering *l, const br_run *run, int element, int scalar);
br_element br_load_element(br_lowering *l, const br_run *run, int element);

/* Padding is written as zeros. */
void br_store_run(br_lowering *l, const br_run *run, const br_element *elements);

/* The fewest elements that fill whole 16-byte accesses. */
int br_elements_per_access(const ir_layout *type);

/* The schedules. Each builds one entry, and returns its threads per block. */

int br_lower_gpu_map(br_lowering *l, br_tiling *tiling);
int br_lower_gpu_reduction(br_lowering *l, int entry);
br_tiling br_gpu_reduction_tiling(const ir_layout *type);

int br_lower_cpu_map(br_lowering *l, br_tiling *tiling);
int br_lower_cpu_reduction(br_lowering *l, int entry);
br_tiling br_cpu_reduction_tiling(const br_target *target, const ir_layout *type);
int64_t br_cpu_task(const br_lowering *l);

/* Small forms of the builder's calls, which schedules use on every line. */

static inline ir_inst *op2(br_lowering *l, ir_op op, ir_inst *x, ir_inst *y) {
    return br_ir_binary(&l->b, op, x, br_ir_convert(&l->b, x->type, y));
}

static inline ir_inst *op_int(br_lowering *l, ir_op op, ir_inst *x, int64_t y) {
    return br_ir_with_int(&l->b, op, x, y);
}

static inline ir_inst *i32(br_lowering *l, int value) {
    return br_ir_int(&l->b, IR_I32, value);
}

static inline ir_inst *named(const char *name, ir_inst *inst) {
    inst->name = name;
    return inst;
}

static inline ir_inst *thread_id(br_lowering *l) {
    return br_ir_leaf(&l->b, IR_THREAD_ID, IR_I32, 0);
}

static inline ir_inst *block_id(br_lowering *l) {
    return br_ir_convert(&l->b, l->index, br_ir_leaf(&l->b, IR_BLOCK_ID, IR_I32, 0));
}

static inline ir_inst *launch_scalar(br_lowering *l, br_scalar_kind kind) {
    return br_shape_scalar(l, kind, 0, 0);
}

/* The first position of this block's chunk. */
static inline ir_inst *chunk_start(br_lowering *l) {
    ir_inst *skipped = op2(l, IR_MUL, block_id(l), launch_scalar(l, BR_SCALAR_CHUNK));
    return named("first", op2(l, IR_ADD, skipped, launch_scalar(l, BR_SCALAR_BEGIN)));
}

/* The end of the chunk that starts at `first`. */
static inline ir_inst *chunk_end(br_lowering *l, ir_inst *first) {
    ir_inst *full = op2(l, IR_ADD, first, launch_scalar(l, BR_SCALAR_CHUNK));
    return named("last", op2(l, IR_MIN, full, launch_scalar(l, BR_SCALAR_END)));
}

/* The run of partial results that a reduction's entry reads (`slot` is partials_slot) or writes. */
static inline br_run partial_run(br_lowering *l, int slot, ir_inst *index, int count) {
    return (br_run){.buffer = l->buffers[slot],
                    .index = index,
                    .type = l->reduced,
                    .count = count,
                    .aligned = count > 1};
}

static inline void store_partial(br_lowering *l, int entry, br_element value) {
    br_run run =
        partial_run(l, entry == BR_ENTRY_MAIN ? l->partials_slot : l->folded_slot, block_id(l), 1);
    br_store_run(l, &run, &value);
}

#endif
