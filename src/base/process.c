#include "base/process.h"
#include "base/descriptor.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT_LIMIT = 256 << 20, STANDARD_FILES = 3 };

void br_command_add(br_command *command, const char *word) {
    BR_PUSH(command->arena, &command->words, word);
}

void br_command_add_words(br_command *command, const char *words) {
    while (*(words += strspn(words, " \t"))) {
        size_t length = strcspn(words, " \t");
        br_command_add(command, br_arena_string(command->arena, words, length));
        words += length;
    }
}

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static const char *find_program(br_arena *arena, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *search = getenv("PATH");
    for (search = search ? search : "/usr/local/bin:/usr/bin:/bin";; search++) {
        int length = (int)strcspn(search, ":");
        const char *path =
            br_format(arena, "%.*s/%s", length ? length : 1, length ? search : ".", name);
        if (is_program(path))
            return path;
        search += length;
        if (!*search)
            return NULL;
    }
}

br_status br_compiler_command(br_arena *arena, const char *chosen, br_command *command) {
    const char *setting = chosen && *chosen ? chosen : secure_getenv("BROOK_CC");
    if (!setting || !*setting)
        setting = "cc";
    *command = (br_command){.arena = arena};
    if (is_program(setting))
        br_command_add(command, setting);
    else
        br_command_add_words(command, setting);
    const char *path = command->words.count ? find_program(arena, command->words.items[0]) : NULL;
    if (!path)
        return BR_FAIL(
            BR_ERROR_COMPILER,
            "cannot find the C compiler '%s'; install GCC or Clang, or name one in BROOK_CC",
            setting);
    command->words.items[0] = path;
    return BR_OK;
}

/* Returns 0 or an errno value. */
static int spawn_and_wait(char *const *words, const int files[STANDARD_FILES], int *exit_status) {
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    for (int i = 0; i < STANDARD_FILES && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, files[i], i);

    /* A host that ignores SIGCHLD would pass that on, and GCC could not wait for its own passes. */
    posix_spawnattr_t attributes;
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &child_signal);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

    pid_t child = 0;
    if (!error)
        error = posix_spawnp(&child, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        return error;

    /* If the host reaps children itself the status is lost, and callers judge by the output. */
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    *exit_status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return 0;
}

static br_status collect(br_arena *arena, int fd, const char *name, br_bytes *contents) {
    lseek(fd, 0, SEEK_SET);
    return br_read_and_close(arena, fd, name, OUTPUT_LIMIT, contents);
}

br_status br_command_run(br_command *command, br_bytes input, br_process_result *result) {
    br_command_add(command, NULL);
    command->words.count--;
    const char *name = command->words.items[0];

    /* Files in memory, unlike pipes, cannot fill up or raise SIGPIPE in the host. */
    int files[STANDARD_FILES];
    int error = 0;
    for (int i = 0; i < STANDARD_FILES; i++)
        if ((files[i] = memfd_create("brook", MFD_CLOEXEC)) < 0)
            error = errno;
    if (!error && (!br_write_all(files[0], input.data, input.size) || lseek(files[0], 0, SEEK_SET)))
        error = errno;
    if (!error)
        error = spawn_and_wait((char *const *)command->words.items, files, &result->exit_status);
    for (int i = 0; i < (error ? STANDARD_FILES : 1); i++)
        if (files[i] >= 0)
            close(files[i]);
    if (error)
        return BR_FAIL(BR_ERROR_COMPILER, "cannot run '%s': %s", name, strerror(error));

    br_status output = collect(command->arena, files[1], name, &result->output);
    br_status errors = collect(command->arena, files[2], name, &result->errors);
    return output != BR_OK ? output : errors;
}
