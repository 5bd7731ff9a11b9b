/* verify.h: checking the IR's own rules. A failure is BR_ERROR_INTERNAL, and names `stage`. */
#ifndef BR_IR_VERIFY_H
#define BR_IR_VERIFY_H

#include "ir/ir.h"

br_status br_ir_verify_kernel(br_arena *arena, const ir_kernel *kernel, const char *stage);
br_status br_ir_verify_program(br_arena *arena, const ir_program *program, const char *stage);

#endif
