/* outputs.h: what a map writes elsewhere than at its own position: scatter outputs and vouts. */
#ifndef BR_LOWER_OUTPUTS_H
#define BR_LOWER_OUTPUTS_H

#include "lower/folds.h"

/* What an element has scattered but not yet stored, and what it has pushed. */
typedef struct br_outputs {
    ir_inst **places, **values; /* by scalar */
    br_cells *pushed;           /* by wire */
    ir_inst **pushes;           /* by wire: a variable that counts */
} br_outputs;

br_outputs br_open_outputs(br_lowering *l);

/* Builds a LOCATE, SCATTER or PUSH. */
ir_inst *br_lower_output(br_lowering *l, br_outputs *outputs, int wire, const ir_inst *inst);

/* Leaves on each vout's wire the last element pushed, with the number of pushes after its scalars.
 */
void br_close_outputs(br_lowering *l, const br_outputs *outputs, br_element *wires);

/* What one element of each vout takes in cells. */
int br_pushed_bytes(const br_lowering *l);

/* Whether a filter keeps its pushes in cells. If not, it runs twice: to count, and to store. */
bool br_stages_pushes(const br_lowering *l);

/* Arrays for `count` elements of each vout. */
br_cells *br_vout_arrays(br_lowering *l, int64_t count);

/* The sum of a count for each vout. */
br_combiner br_push_counter(br_lowering *l);

/* The counts of the element at `index`. It is reported if one is too high. */
br_element br_count_pushes(br_lowering *l, const br_combiner *counter, br_element *wires,
                           ir_inst *index);

/* Runs the element again, to store its pushes from `offsets` on. Returns their counts. */
br_element br_store_pushes(br_lowering *l, const br_combiner *counter, const br_place *place,
                           br_element offsets);

/* Copies out as many of a vout's staged elements as its buffer takes. */
void br_copy_out_pushes(br_lowering *l, br_transfer transfer, ir_inst *lane, int lanes);

void br_report_pushes(br_lowering *l, br_element totals);

#endif
