/* run.c: `brook run`. The program takes the command's place in the process, so its input, output,
 * signals and exit status need no passing on. */
#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only `check` sees each thread's accesses. */
static br_status ask_for_profile(br_arena *arena, br_invocation *invocation) {
    const char *device = getenv("BROOK_DEVICE"), *debug = getenv("BROOK_DEBUG");
    if (device && *device && strcmp(device, "auto") != 0 && strcmp(device, "check") != 0)
        return BR_MISUSE(
            invocation, "'--profile' runs on the device 'check', but BROOK_DEVICE is '%s'", device);
    debug = debug && *debug ? br_format(arena, "%s,profile=1", debug) : "profile=1";
    if (setenv("BROOK_DEVICE", "check", 1) != 0 || setenv("BROOK_DEBUG", debug, 1) != 0)
        return BR_FAIL(BR_ERROR_MEMORY, "cannot set the environment: %s", strerror(errno));
    return BR_OK;
}

br_status br_cli_build_to_run(br_arena *arena, br_invocation *invocation, int *executable) {
    if (invocation->profile)
        BR_TRY(ask_for_profile(arena, invocation));
    return br_cli_make_program(arena, invocation, NULL, executable);
}

br_status br_cli_become_program(br_arena *arena, const br_invocation *invocation, int executable) {
    const char *file = invocation->operands.items[0];
    br_command program = {.arena = arena};
    br_command_add(&program,
                   br_arena_string(arena, file, strlen(file) - strlen(br_cli_extension(file))));
    for (char **word = invocation->program_arguments; *word; word++)
        br_command_add(&program, *word);
    br_command_add(&program, NULL);
    fexecve(executable, (char *const *)program.words.items, environ);
    int error = errno;
    close(executable);
    return BR_FAIL(BR_ERROR_FILE, "cannot start the program: %s%s", strerror(error),
                   error == EACCES ? "; set TMPDIR to a folder where programs may run" : "");
}

static br_status run(br_arena *arena, br_invocation *invocation) {
    int executable = -1;
    BR_TRY(br_cli_build_to_run(arena, invocation, &executable));
    return br_cli_become_program(arena, invocation, executable);
}

const br_subcommand br_cli_run = {
    .name = "run",
    .summary = "build a program and run it",
    .help = "usage: brook run [OPTION...] FILE... [-- ARGUMENT...]\n\n"
            "Builds a program from .br, .cu, .brm, .c, .o, .a and .so files, and runs it with the\n"
            "arguments. The exit status is the program's. nvcc's common options are "
            "accepted.\n\n" BR_HELP_PROFILE BR_HELP_MPI BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR
                BR_HELP_COMPILER,
    .takes = TAKES_AS_RUN | TAKES_MPI,
    .run = run,
};
