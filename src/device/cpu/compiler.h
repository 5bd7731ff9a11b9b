/* compiler.h: programs to loaded libraries, through the system's C compiler and the disk cache, or
 * from code that was compiled ahead. */
#ifndef BR_DEVICE_CPU_COMPILER_H
#define BR_DEVICE_CPU_COMPILER_H

#include "device/device.h"
#include "device/generated.h"

/* `scratch_bytes` is what each thread needs. */
br_generated br_cpu_generate(br_arena *arena, const br_target *target, const ir_program *program,
                             int64_t *scratch_bytes);

/* The text by which code from ahead is found. It leaves out libmvec, whose functions differ from
 * machine to machine. */
br_generated br_cpu_generate_for_key(br_arena *arena, br_target target, const ir_program *program,
                                     int64_t *scratch_bytes);

/* Gives a handle for dlsym and dlclose. */
br_status br_cpu_build(br_device *device, br_arena *arena, const ir_program *program,
                       int64_t *scratch_bytes, void **library);

/* Gives the library's bytes, and does not load them. */
br_status br_cpu_compile_ahead(br_arena *arena, const br_settings *settings,
                               const br_target *target, br_generated generated, br_bytes *image);

#endif
