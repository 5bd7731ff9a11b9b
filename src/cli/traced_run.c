/* traced_run.c: runs a program with BROOK_TRACE set, for `brook explain` and `brook roofline`. */
#include "cli/account.h"
#include "device/trace_file.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static br_status open_temporary(br_arena *arena, const char *folder, void *file) {
    return br_trace_file_open(br_format(arena, "%s/trace.json", folder), file);
}

/* While it is open here, all of the program's processes add to it. They reach it through this
 * process, so a temporary one needs no name, and nothing is left of it however this command ends.
 */
static br_status open_trace(br_arena *arena, FILE **trace) {
    const char *wanted = getenv("BROOK_TRACE");
    int file = -1;
    BR_TRY(wanted && *wanted ? br_trace_file_open(wanted, &file)
                             : br_with_temp_dir(arena, open_temporary, &file));
    if (setenv("BROOK_TRACE", br_format(arena, "/proc/%d/fd/%d", getpid(), file), 1) != 0 ||
        !(*trace = fdopen(file, "r")))
        return BR_FAIL_MEMORY();
    return BR_OK;
}

/* Signals that would end this command go to the program, unless the terminal has sent them to both.
 */
static int await_program(pid_t program, const sigset_t *signals) {
    int ending = 0;
    for (siginfo_t about; waitpid(program, &ending, WNOHANG) == 0;)
        if (sigwaitinfo(signals, &about) > 0 && about.si_signo != SIGCHLD &&
            about.si_code != SI_KERNEL)
            kill(program, about.si_signo);
    return ending;
}

/* `ending` is as waitpid gives it. */
static br_status run_program(br_arena *arena, br_invocation *invocation, int executable,
                             int *ending) {
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < BR_COUNTOF(numbers); i++)
        sigaddset(&signals, numbers[i]);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, the exit status would be lost */
    sigprocmask(SIG_BLOCK, &signals, &before);
    pid_t program = fork();
    br_status status = program < 0
                           ? BR_FAIL(BR_ERROR_FILE, "cannot start the program: %s", strerror(errno))
                           : BR_OK;
    if (program > 0)
        *ending = await_program(program, &signals);
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (program == 0)
        _exit(br_cli_finish("brook", br_cli_become_program(arena, invocation, executable),
                            invocation));
    return status;
}

/* Without a core file, which would replace the program's. */
static void end_by_signal(int number) {
    fflush(stdout);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(number, SIG_DFL);
    raise(number);
}

br_status br_cli_run_traced(br_arena *arena, br_invocation *invocation, br_account_reporter *report,
                            void *data) {
    int executable = -1, ending = 0;
    FILE *trace;
    BR_TRY(br_cli_build_to_run(arena, invocation, &executable));
    BR_TRY(open_trace(arena, &trace));
    BR_TRY(run_program(arena, invocation, executable, &ending));
    rewind(trace);
    br_account account;
    br_cli_read_account(arena, trace, &account);
    fclose(trace);
    printf("\n%s", account.entries.count ? "" : "The program launched nothing.\n");
    BR_TRY(report(arena, &account, data));
    if (WIFSIGNALED(ending))
        end_by_signal(WTERMSIG(ending));
    invocation->exit_status = WIFSIGNALED(ending) ? 128 + WTERMSIG(ending) : WEXITSTATUS(ending);
    return BR_OK;
}
