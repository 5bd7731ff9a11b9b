/* report.c: turns a command's status into a message and an exit status. */
#include "cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

int br_cli_finish(const char *command, br_status status, const br_invocation *invocation) {
    if (status == BR_OK && (fflush(stdout) != 0 || ferror(stdout)))
        status = BR_FAIL(BR_ERROR_FILE, "cannot write to standard output: %s", strerror(errno));
    if (status == BR_OK)
        return invocation->exit_status;
    const char *message = br_error_message();
    /* Diagnostics name their own place, and a compiler that failed has already spoken. */
    if (status != BR_ERROR_SOURCE)
        fprintf(stderr, "%s: error: %s\n", command, message);
    else if (*message)
        fprintf(stderr, "%s%s", message, message[strlen(message) - 1] == '\n' ? "" : "\n");
    if (!invocation->is_misused)
        return EXIT_FAILED;
    const br_subcommand *subcommand = invocation->subcommand;
    fprintf(stderr, "Try '%s %s%s--help'.\n", command, subcommand ? subcommand->name : "",
            subcommand ? " " : "");
    return EXIT_MISUSED;
}
