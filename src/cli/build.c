/* build.c: `brook build`. */
#include "cli/module/module.h"

#include <string.h>

/* `-o a.br b.br` is a slip that would cost a source file. */
static bool is_source_name(const char *path) {
    static const char *const extensions[] = {".c", ".h", ".cu", ".cuh"};
    for (size_t i = 0; i < BR_COUNTOF(extensions); i++)
        if (strcasecmp(br_cli_extension(path), extensions[i]) == 0)
            return true;
    return br_cli_is_brook_path(path);
}

static br_status build(br_arena *arena, br_invocation *invocation) {
    const char *output = invocation->output;
    if (!output && invocation->operands.count > 0)
        return BR_MISUSE(invocation, "name the output with '-o PROGRAM'");
    if (output && is_source_name(output))
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the output '%s' is named like a source file, and might overwrite one",
                       output);
    if (invocation->object_only && invocation->operands.count > 1)
        return BR_MISUSE(invocation, "'-c' takes one file");
    return br_cli_make_program(arena, invocation, output, NULL);
}

const br_subcommand br_cli_build = {
    .name = "build",
    .summary = "build an executable",
    .help =
        "usage: brook build [OPTION...] FILE... -o PROGRAM\n\n"
        "Builds an executable from .br, .cu, .brm, .c, .o, .a and .so files. Brook is\n"
        "linked into it, so it starts from any folder.\n\n"
        "  -o PROGRAM       the file to write\n"
        "  -c               make an object file from one source file\n" BR_HELP_AHEAD BR_HELP_MPI
            BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR BR_HELP_COMPILER,
    .takes = TAKES_PREPROCESSOR | TAKES_COMPILER | TAKES_FAST_MATH | TAKES_OUTPUT | TAKES_OBJECT |
             TAKES_MPI | TAKES_TARGET,
    .own_options = {BR_AHEAD_OWN_OPTIONS},
    .run = build,
};
