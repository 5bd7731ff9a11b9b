/* adapters.h: the stream operations that are made of maps, reductions, scans and scatter-folds.
 *
 * Each function records nodes, whose kernels Brook builds, and which fuse like any others. A
 * `br_value **` that is read is replaced by the result. The arguments have been checked, and unless
 * a comment says otherwise no shape is empty. */
#ifndef BR_PLAN_ADAPTERS_ADAPTERS_H
#define BR_PLAN_ADAPTERS_ADAPTERS_H

#include "plan/adapters/recording.h"

/* boxes.c. These record nothing if there is nothing to change. */

/* The elements in `box`, resized to `shape`. Both may be empty. */
br_status br_sample(br_recording *recording, const ir_layout *type, br_value **value,
                    const br_box *box, const br_shape *shape);

/* The value with `part` in the place of `box`. */
br_status br_update(br_recording *recording, const ir_layout *type, br_value **value,
                    const br_box *box, br_value *part);

/* The same elements in row-major order, followed by infinities if `shape` has more. */
br_status br_reshape(br_recording *recording, const ir_layout *type, br_value **value,
                     const br_shape *shape);

/* iterator.c */

typedef struct br_iterator {
    double low[BR_MAX_RANK], high[BR_MAX_RANK];
} br_iterator;

br_status br_iterate(br_recording *recording, const ir_layout *type, const br_iterator *iterator,
                     int rank, const br_shape *shape, br_value **value);

/* positions.c */

/* Where a call stands, for a kernel that runs only a part of its shape or resizes an input. */
typedef struct br_placement {
    int64_t offset[BR_MAX_RANK];
    br_shape whole;
    br_shape inputs[IR_MAX_PARAMS]; /* of the kernel's located_inputs */
} br_placement;

/* Replaces the kernel by one that takes the placement as one more constant. */
br_status br_place_kernel(br_recording *recording, const br_placement *placement,
                          br_kernel **kernel);

/* operators.c */

/* Whether it is one of the built-in fixed types, whose integers stand for 0 to 1. */
bool br_is_fixed(const ir_layout *type);

static inline int64_t br_fixed_one(ir_type memory) {
    return memory == IR_U8 ? UINT8_MAX : UINT16_MAX;
}

typedef struct br_operator {
    const ir_layout *type;
    const br_kernel *kernel; /* a reduction with two parameters; or NULL, and */
    ir_op op;                /* this works on each scalar */
} br_operator;

/* `first` is NULL for an inclusive scan. */
br_status br_add_scan(br_recording *recording, br_node_role role, const br_operator *op,
                      const void *first, br_value **value);

/* Whether the device has a good schedule for this br_scatter_fold. */
br_status br_can_scatter_fold(br_recording *recording, const br_operator *op,
                              const br_value *target, const br_value *indices, bool *can);

/* Folds source[p] into the element of the target whose row-major index is flat[p]. */
br_status br_scatter_fold(br_recording *recording, br_node_role role, const br_operator *op,
                          br_value **target, br_value *flat, br_value *source);

/* Folds source[p] into target[p]. */
br_status br_fold_each(br_recording *recording, const br_operator *op, br_value **target,
                       br_value *source);

/* indices.c */

typedef struct br_indices {
    br_value *value;
    const ir_layout *type; /* a built-in number or vector, x first */
    int rank;              /* how many of its components count; the other axes have extent 1 */
} br_indices;

typedef enum br_outside {
    BR_DROP_OUTSIDE, /* the index stays outside the shape */
    BR_CLAMP_OUTSIDE,
    BR_END_OUTSIDE /* it becomes the number of elements */
} br_outside;

/* Row-major indices into `shape`, as int or long. */
br_status br_flatten(br_recording *recording, const br_indices *indices, const br_shape *shape,
                     br_outside outside, br_value **flat);

/* value[indices[p]], clamped. */
br_status br_fetch(br_recording *recording, br_node_role role, const ir_layout *type,
                   const br_indices *indices, br_value **value);

br_status br_scatter(br_recording *recording, const br_operator *op, br_value **target,
                     const br_indices *indices, br_value *source);

/* Where indices are equal, the last wins. */
br_status br_scatter_assign(br_recording *recording, const ir_layout *type, br_value **target,
                            const br_indices *indices, br_value *source);

/* 1, 2, 3, ... in row-major order, as int or long. */
br_status br_ordinals(br_recording *recording, const br_shape *shape, br_value **value);

/* runs.c */

/* For each p in order, fetched[p] = source[indices[p]], which then becomes op of that value and
 * itself. An operator without a kernel adds 1. */
br_status br_fetch_and_update(br_recording *recording, const br_operator *op,
                              const br_indices *indices, br_value **source, br_value **fetched);

/* sorted_scatter.c */

/* A scatter-fold that needs no atomics. */
br_status br_scatter_by_sorting(br_recording *recording, br_node_role role, const br_operator *op,
                                br_value **target, const br_indices *indices, br_value *source);

/* A br_scatter_assign whose work does not grow with the target. */
br_status br_assign_by_sorting(br_recording *recording, const ir_layout *type, br_value **target,
                               const br_indices *indices, br_value *source);

#endif
