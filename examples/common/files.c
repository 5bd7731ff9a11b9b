/* files.c: an output is written under another name in its folder, and then renamed. */
#include "files.h"

#include "program.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat *inputs;
static size_t input_count;

static const char *output_name;
static char destination[PATH_MAX], unfinished[PATH_MAX];

FILE *open_input(const char *path) {
    FILE *file = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    struct stat status;
    if (!file || fstat(fileno(file), &status) != 0)
        fail("cannot read '%s': %s", path, strerror(errno));
    if (S_ISDIR(status.st_mode))
        fail("cannot read '%s': %s", path, strerror(EISDIR));
    inputs = make_room(inputs, input_count, sizeof *inputs);
    inputs[input_count++] = status;
    return file;
}

__attribute__((noreturn)) static void cannot_write(const char *path, int error) {
    fail("cannot write '%s': %s", path, strerror(error));
}

void check_output(const char *path) {
    struct stat status;
    char copy[PATH_MAX];
    if (strcmp(path, "-") == 0)
        fail("standard output is taken by the report; name a file or a named pipe");
    if (stat(path, &status) != 0) {
        if (errno != ENOENT || !*path)
            cannot_write(path, errno);
        snprintf(copy, sizeof copy, "%s", path);
        if (access(dirname(copy), W_OK) != 0)
            cannot_write(path, errno);
        return;
    }
    for (size_t i = 0; i < input_count; i++)
        if (inputs[i].st_dev == status.st_dev && inputs[i].st_ino == status.st_ino)
            fail("the output '%s' is the input; name another", path);
    if (S_ISDIR(status.st_mode))
        cannot_write(path, EISDIR);
    if (access(path, W_OK) != 0)
        cannot_write(path, errno);
}

static void remove_unfinished(void) {
    if (*unfinished)
        unlink(unfinished);
}

static void interrupted(int number) {
    remove_unfinished();
    signal(number, SIG_DFL);
    raise(number);
}

static void clean_up_at_the_end(void) {
    static const int signals[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    atexit(remove_unfinished);
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (signal(signals[i], interrupted) == SIG_IGN)
            signal(signals[i], SIG_IGN);
}

FILE *open_output(const char *path) {
    check_output(path);
    if (!output_name)
        clean_up_at_the_end();
    output_name = path;
    struct stat old;
    bool exists = stat(path, &old) == 0;
    FILE *file;
    if (exists && !S_ISREG(old.st_mode)) {
        file = fopen(path, "wb"); /* A pipe or a device must stay what it is. */
    } else {
        if (!realpath(path, destination))
            snprintf(destination, sizeof destination, "%s", path);
        char name[sizeof unfinished];
        if (snprintf(name, sizeof name, "%s.%d.part", destination, getpid()) >= (int)sizeof name)
            cannot_write(path, ENAMETOOLONG);
        file = fopen(name, "wbx");
        if (file)
            memcpy(unfinished, name, sizeof name);
        if (file && exists)
            fchmod(fileno(file), old.st_mode & 0777);
    }
    if (!file)
        cannot_write(path, errno);
    return file;
}

void close_output(FILE *file) {
    bool failed = fflush(file) != 0 || ferror(file);
    if (fclose(file) != 0 || failed || (*unfinished && rename(unfinished, destination) != 0))
        cannot_write(output_name, errno ? errno : EIO);
    *unfinished = '\0';
}
