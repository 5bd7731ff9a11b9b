/* fuzz.h: a target gives one input to one of Brook's parsers. Any input may be refused, but none
 * may crash it, leak, or be blamed on Brook. See docs/hardening.md. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "base/file.h"

/* A target's status says whether the input was accepted. */
typedef br_status fuzz_target(br_arena *arena, br_bytes input);

fuzz_target fuzz_kernels, fuzz_cuda_kernels, fuzz_old_kernels, fuzz_host, fuzz_cuda_host,
    fuzz_old_host, fuzz_formula;
fuzz_target fuzz_module, fuzz_npy, fuzz_settings, fuzz_calibration, fuzz_trace;
fuzz_target fuzz_octave;
fuzz_target fuzz_obj, fuzz_rle, fuzz_market, fuzz_xyz, fuzz_y4m, fuzz_block_header;

/* confine.c */

/* The path of a file in memory that holds the input until the next call. */
const char *fuzz_file(br_bytes input);

/* What the stand-in for the preprocessor puts before the text. While this is NULL, starting the
 * preprocessor is a finding. */
extern const char *fuzz_prelude;

/* The one file that br_read_file finds, and what it holds. */
#define FUZZ_CUDA_PATH "input.cu"
extern br_bytes fuzz_source;

/* What the kernel cache seems to hold under any key, if `data` is set. */
extern br_bytes fuzz_cache_entry;

_Noreturn void fuzz_finding(const char *what);

#endif
