/* show.h: the code that a kernel becomes when it runs alone on large streams. */
#ifndef BR_PLAN_SHOW_H
#define BR_PLAN_SHOW_H

#include "base/text.h"
#include "ir/ir.h"

typedef enum br_show_target { BR_SHOW_IR, BR_SHOW_C, BR_SHOW_CUDA, BR_SHOW_GLSL } br_show_target;

/* Adds one text for all the kernels, which compiles as it is. C is for this machine's CPU. GLSL
 * is one shader after another, each from its #version on. */
br_status br_show_kernels(br_text *out, const ir_kernel *const *kernels, size_t count,
                          br_show_target shown);

#endif
