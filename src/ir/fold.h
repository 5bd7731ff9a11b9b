/* fold.h: building pure instructions in their simplest form, and each of them only once.
 * No rule changes a bit of a floating result, so x + 0.0 and x * 1.0 stay. */
#ifndef BR_IR_FOLD_H
#define BR_IR_FOLD_H

#include "ir/walk.h"

typedef struct ir_folder {
    ir_builder *b;
    struct ir_numbered **buckets;
    size_t bucket_mask;
    BR_LIST(size_t) added; /* the buckets of the visible values, oldest first */
} ir_folder;

/* `expected` is roughly how many instructions will be built. */
ir_folder br_ir_folder(ir_builder *b, int expected);

/* Returns a value equal to the model's: an operand, a visible equal one, or a new instruction. */
ir_inst *br_ir_fold(ir_folder *folder, const ir_inst *model);

/* Forgets the values built since `added.count` was `mark`, whose list has ended. */
void br_ir_fold_forget(ir_folder *folder, size_t mark);

#endif
