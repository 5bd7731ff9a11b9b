/* emit.h: schedules as source text. One text may hold several programs, whose entries then need
 * distinct names. It includes no header, which would cost more time than the kernels do. */
#ifndef BR_EMIT_EMIT_H
#define BR_EMIT_EMIT_H

#include "base/text.h"
#include "lower/target.h"

/* What each entry of a CPU program becomes. `scratch` is the thread's own, aligned to 64. */
typedef void br_cpu_entry(const uintptr_t *buffers, const uint64_t *scalars, int block,
                          char *scratch);

/* Takes vectorised programs. Returns the bytes of scratch that they need, a multiple of 64. */
int64_t br_emit_cpu(br_text *out, const br_target *target, const ir_program *const *programs,
                    size_t count);

/* An entry's parameters are the buffers and then the scalars. */
void br_emit_cuda(br_text *out, const ir_program *const *programs, size_t count);

/* Parameters are limited to 4 KB, so past that an entry takes one pointer to 8-byte slots. */
static inline bool br_cuda_takes_table(const ir_program *program) {
    return (program->buffers.count + program->scalars.count) * sizeof(uint64_t) > 4096;
}

#endif
