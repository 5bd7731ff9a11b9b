/* run.c: `brook run`. The program takes the command's place in the process, so its input, output,
 * signals and exit status need no passing on. */
#include "cli/cli.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static br_status run(br_arena *arena, br_invocation *invocation) {
    int executable = -1;
    BR_TRY(br_cli_make_program(arena, invocation, NULL, &executable));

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

const br_subcommand br_cli_run = {
    .name = "run",
    .summary = "build a program and run it",
    .help = "usage: brook run [OPTION...] FILE... [-- ARGUMENT...]\n\n"
            "Builds a program from .br, .c, .o and .a files, and runs it with the arguments.\n"
            "The exit status is the program's.\n\n" BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR
                BR_HELP_COMPILER,
    .takes = TAKES_PREPROCESSOR | TAKES_COMPILER | TAKES_FAST_MATH | TAKES_PROGRAM_ARGUMENTS,
    .run = run,
};
