/* draft.h: what the builders of adapters share. An element is a value for each of its scalars. */
#ifndef BR_PLAN_ADAPTERS_DRAFT_H
#define BR_PLAN_ADAPTERS_DRAFT_H

#include "plan/adapters/adapters.h"
#include "plan/general.h"

/* Whether an index into this many elements gets 64 bits. */
static inline bool br_is_wide(const br_recording *recording, const br_shape *shape) {
    return br_shape_count(shape) > INT32_MAX || br_is_general(recording->graph);
}

/* The rank of a blueprint that indexes this shape. */
static inline int br_rank_for(const br_recording *recording, const br_shape *shape) {
    return br_is_general(recording->graph) ? BR_MAX_RANK : br_shape_rank(shape);
}

/* The type of positions and indices, as the blueprint has it. */
static inline ir_type br_draft_index_type(const br_draft *d) {
    return d->blueprint.is_wide ? IR_I64 : IR_I32;
}

/* int or long */
const ir_layout *br_index_layout(bool is_wide);

/* These add a parameter and return its number. A gather or a scatter output has the blueprint's
 * rank. The second adds a constant with a number for each axis, as a br_shape has. */
int br_draft_param(br_draft *d, ir_param_kind kind, const char *name, const ir_layout *type);
int br_draft_axes(br_draft *d, const char *name);

/* These give the index type. */
ir_inst *br_draft_axis(br_draft *d, int param, int axis);
ir_inst *br_draft_position(br_draft *d, int axis);
ir_inst *br_draft_ordinal(br_draft *d);

/* An index for each of the blueprint's axes, from a row-major one. The slowest is not bounded. */
ir_inst **br_draft_unflatten(br_draft *d, ir_inst *flat, int extents);

ir_inst **br_draft_element(br_draft *d, const ir_layout *type);

/* Of a constant, an input or an accumulator. */
ir_inst **br_draft_read(br_draft *d, int param);

/* `at` has an index for each axis, x first. */
ir_inst **br_draft_gather(br_draft *d, int param, ir_inst *const *at);
void br_draft_scatter(br_draft *d, int param, ir_inst *const *at, ir_inst *const *element);

void br_draft_result(br_draft *d, int param, ir_inst *const *element);

/* Whether `index` is the first, or the last, of a run of equal keys in a gather of rank 1. */
ir_inst *br_draft_starts_run(br_draft *d, int keys, ir_inst *index);
ir_inst *br_draft_ends_run(br_draft *d, int keys, ir_inst *index, ir_inst *count);

/* The blueprint of a kernel that applies `op`, and the operator on two elements within it. */
br_blueprint br_operator_blueprint(const br_operator *op, void (*build)(br_draft *d),
                                   const char *label);
ir_inst **br_draft_combine(br_draft *d, ir_inst **earlier, ir_inst **later);

#endif
