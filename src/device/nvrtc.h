/* nvrtc.h: NVIDIA's run-time compiler, opened on first use. It needs no GPU. */
#ifndef BR_DEVICE_NVRTC_H
#define BR_DEVICE_NVRTC_H

#include "device/generated.h"
#include "ir/ir.h"

/* The first call chooses the library, and prefers a major version that the driver can run. */
br_status br_nvrtc_open(int driver_major);

/* Gives major * 1000 + minor * 10, or BR_ERROR_COMPILER if NVRTC is missing. */
br_status br_nvrtc_version(int *version);

/* Prints a GPU program as CUDA C and compiles it for an architecture such as 90, through the disk
 * cache if `cache_dir` is not NULL. Adds 1 to `compiles` unless the cache had it. */
br_status br_nvrtc_build(br_arena *arena, const ir_program *program, int architecture,
                         const char *cache_dir, int64_t *compiles, br_bytes *image);

/* The two halves of that. */
br_generated br_nvrtc_generate(br_arena *arena, const ir_program *program);
br_status br_nvrtc_compile(br_arena *arena, br_generated generated, int architecture,
                           const char *cache_dir, int64_t *compiles, br_bytes *image);

/* Looks where the loader does and in the toolkit's usual folders, until `accept` takes one. */
bool br_open_toolkit_library(const char *file, bool (*accept)(void *library));

#endif
