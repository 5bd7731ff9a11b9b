/* module.h: making module files, with code that is compiled ahead. */
#ifndef BR_CLI_MODULE_MODULE_H
#define BR_CLI_MODULE_MODULE_H

#include "cli/cli.h"
#include "device/precompiled.h"
#include "plan/module.h"

/* The places of these options among the own ones of `brook build` and `brook compile`. */
enum { BR_OPERATIONS_OPTION, BR_TYPES_OPTION, BR_AHEAD_OPTIONS };

#define BR_AHEAD_OWN_OPTIONS                                                                       \
    [BR_OPERATIONS_OPTION] = {"--operations", true}, [BR_TYPES_OPTION] = {"--types", true}

#define BR_HELP_AHEAD                                                                              \
    "  --target=LIST    also compile ahead, for machines without a compiler: any of\n"             \
    "                   sse2, avx2, avx512, and GPUs such as sm_90\n"                              \
    "  --operations=LIST\n"                                                                        \
    "                   which of views, scans, scatters, gathers and sorts to compile\n"           \
    "                   ahead with the kernels, or none; by default all\n"                         \
    "  --types=LIST     element types for those, besides the ones that kernels take\n"

enum { BR_VIEWS = 1, BR_SCANS = 2, BR_SCATTERS = 4, BR_GATHERS = 8, BR_SORTS = 16 };

typedef struct br_ahead_target {
    const char *name;
    br_target target;
    int architecture; /* of a GPU */
} br_ahead_target;

static inline br_ahead_target br_ahead_gpu(const char *name, int architecture) {
    return (br_ahead_target){
        name,
        {.kind = BR_TARGET_GPU, .has_fma = true, .processors = BR_ASSUMED_PROCESSORS},
        architecture};
}

/* What the command line asks for. */
typedef struct br_ahead {
    BR_LIST(br_ahead_target) targets; /* in order of name */
    unsigned operations;
    bool is_for_ranks;
    br_words types;
    br_settings settings;
} br_ahead;

/* options.c */

br_status br_read_ahead_options(br_arena *arena, br_invocation *invocation, br_ahead *ahead);

/* Fails if one of --types is neither built in nor a type of these files. */
br_status br_check_ahead_types(const br_ahead *ahead, br_translation *const *translations,
                               size_t count);

/* rehearse.c */

typedef struct br_ahead_program {
    br_digest key;
    br_generated generated;
} br_ahead_program;

typedef BR_LIST(br_ahead_program) br_ahead_programs;

/* Every program that a device without a compiler may ask for, each once. */
br_status br_rehearse(br_arena *arena, const br_ahead *ahead, const br_ahead_target *target,
                      br_module *module, br_ahead_programs *programs);

/* calls.c: makes calls that reach each general form, in a context that only notes them. */
br_status br_make_every_call(br_arena *arena, br_context *context, const br_ahead *ahead,
                             br_module *module);

/* make.c */

/* The module file of a translation's kernels. */
br_status br_make_module(br_arena *arena, const br_ahead *ahead, br_translation *translation,
                         bool fast_math, br_bytes *file);

#endif
