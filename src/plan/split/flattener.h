/* flattener.h: what flatten.c, which runs through a kernel, shares with parts.c. */
#ifndef BR_PLAN_SPLIT_FLATTENER_H
#define BR_PLAN_SPLIT_FLATTENER_H

#include "ir/fold.h"
#include "plan/split/flat.h"

/* The places that hold the values of variables and array elements. */
typedef BR_LIST(ir_inst **) br_cells_list;

/* Paths that meet at the end of a region. */
typedef struct br_meeting {
    ir_inst *taken;   /* whether one of them is; NULL if there is none */
    ir_inst **values; /* of the region's `written` */
} br_meeting;

/* Of an instruction of the simplified kernel, whose ids rise in the order of its text. */
typedef struct br_flat_notes {
    int end, last_use; /* ids: the last within it, and the last that names it */
    ir_inst *value;    /* in the flat function */
    ir_inst **cells;   /* of a variable or an array */

    /* Of a region: */
    br_cells_list written; /* what it may change of all that is declared before it */
    bool knows_written;
    br_meeting breaks;

    /* These hold while `stamp` is the flattener's. */
    int stamp;
    ir_inst *copy; /* in the part at hand */
    bool is_changed;
} br_flat_notes;

typedef struct br_flattener {
    const br_split_job *job;
    br_flat *flat;
    ir_builder b;
    ir_folder folder;
    br_flat_notes *notes;
    ir_inst *active;    /* whether the code at hand runs */
    int unrolling;      /* the id of the innermost loop that is being unrolled, or BR_NONE */
    int furthest_break; /* the least id of a region that the one at hand has left, or its own */
    int stamp, settled_tests;
    int64_t steps_left;
    BR_LIST(bool) reads_stream; /* by flat id, as far as it has been asked for */
    const ir_inst *last_asked;
} br_flattener;

static inline int br_cell_count(const ir_inst *storage) {
    return storage->op == IR_VAR ? 1 : storage->array.count;
}

static inline bool br_is_table(const ir_inst *inst) {
    return inst->op == IR_ARRAY && inst->array.space == IR_TABLE;
}

/* Flattens one instruction that is neither a region nor a write. */
void br_flatten_plain(br_flattener *f, const ir_inst *inst);

/* Gives a variable or an array its cells, all with this value or else zero. */
void br_declare_cells(br_flattener *f, const ir_inst *storage, ir_inst *value);

/* A break to the end of `region`, if `test` holds. */
void br_depart_if(br_flattener *f, const ir_inst *region, ir_inst *test);

/* Makes parts of the instructions from `first` to `last` of one list: one for all their values, or
 * several if that helps, and one for each stream that they scatter or push to. If a part cannot fit
 * a pass, it makes none, and returns false with what that part needs. */
bool br_keep_as_parts(br_flattener *f, const ir_inst *first, const ir_inst *last, br_limits *needs);

#endif
