/* print.h: the IR as text, for `brook emit --target=ir`. */
#ifndef BR_IR_PRINT_H
#define BR_IR_PRINT_H

#include "base/text.h"
#include "ir/ir.h"

void br_ir_print_kernel(br_text *out, const ir_kernel *kernel);

#endif
