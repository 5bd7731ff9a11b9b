#include "device/trace_file.h"

#include "base/descriptor.h"
#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The first event is there so that each real one follows a comma. */
static const char head[] =
    "{\"traceEvents\":[\n{\"ph\":\"M\",\"name\":\"brook\",\"pid\":0,\"tid\":0}";
static const char tail[] = "\n]}\n";

enum { HEAD = sizeof head - 1, TAIL = sizeof tail - 1 };

/* Locks on these two bytes say that the file is open, and that it is being written. */
enum { OPEN_BYTE, WRITING_BYTE };

/* The files that this process has traced into, which its later contexts go on with. */
typedef struct known_file {
    dev_t device;
    ino_t inode;
    struct known_file *next;
} known_file;

static _Atomic(known_file *) known_files;

/* Where there are no locks, a single writer still works. */
static void lock(int file, int byte, short type) {
    struct flock range = {.l_type = type, .l_start = byte, .l_len = 1};
    while (fcntl(file, F_OFD_SETLKW, &range) != 0 && errno == EINTR) {
    }
}

static bool is_open_elsewhere(int file) {
    struct flock range = {.l_type = F_WRLCK, .l_start = OPEN_BYTE, .l_len = 1};
    return fcntl(file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

/* Whether the file was known before. */
static bool remember(const struct stat *about) {
    for (const known_file *known = known_files; known; known = known->next)
        if (known->device == about->st_dev && known->inode == about->st_ino)
            return true;
    known_file *added = malloc(sizeof *added);
    if (added) {
        *added = (known_file){about->st_dev, about->st_ino, known_files};
        while (!atomic_compare_exchange_weak(&known_files, &added->next, added)) {
        }
    }
    return false;
}

static bool has_text(int file, off_t offset, const char *text, size_t size) {
    char found[HEAD];
    return pread(file, found, size, offset) == (ssize_t)size && memcmp(found, text, size) == 0;
}

static bool end_with(int file, off_t offset, const char *text, size_t size) {
    char *whole = malloc(size + TAIL);
    if (!whole)
        return false;
    memcpy(mempcpy(whole, text, size), tail, TAIL);
    bool is_written = lseek(file, offset, SEEK_SET) >= 0 && br_write_all(file, whole, size + TAIL);
    free(whole);
    return is_written;
}

/* Returns what is wrong, or NULL. */
static const char *prepare(int file) {
    struct stat about;
    if (fstat(file, &about) != 0)
        return strerror(errno);
    if (!S_ISREG(about.st_mode))
        return "it is not a regular file";
    if (about.st_size > 0 && !has_text(file, 0, head, HEAD))
        return "it exists, and is not a trace of Brook's";
    bool goes_on = remember(&about) || is_open_elsewhere(file);
    lock(file, OPEN_BYTE, F_RDLCK);
    if (goes_on && has_text(file, about.st_size - TAIL, tail, TAIL))
        return NULL;
    return ftruncate(file, 0) == 0 && end_with(file, 0, head, HEAD) ? NULL : strerror(errno);
}

/* A program that has closed a standard stream must not print into the trace. */
static int open_above_standard(const char *path, int flags) {
    int file = open(path, flags | O_RDWR | O_CLOEXEC | O_NOCTTY, 0666);
    if (file < 0 || file > STDERR_FILENO)
        return file;
    int moved = fcntl(file, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(file);
    return moved;
}

br_status br_trace_file_open(const char *path, int *file) {
    const char *problem;
    errno = 0;
    if ((*file = open_above_standard(path, O_CREAT)) < 0) {
        problem = strerror(errno);
    } else {
        lock(*file, WRITING_BYTE, F_WRLCK);
        problem = prepare(*file);
        lock(*file, WRITING_BYTE, F_UNLCK);
        if (!problem)
            return BR_OK;
        close(*file);
    }
    br_status status = errno == ENOMEM ? BR_ERROR_MEMORY : BR_ERROR_FILE;
    return BR_FAIL(status, "cannot write the trace (BROOK_TRACE) to '%s': %s", path, problem);
}

bool br_trace_file_add(int file, const char *events, size_t size) {
    lock(file, WRITING_BYTE, F_WRLCK);
    off_t end = lseek(file, -TAIL, SEEK_END);
    bool is_written = end >= 0 && end_with(file, end, events, size);
    int error = errno;
    if (!is_written && end >= 0 && ftruncate(file, end + TAIL) == 0)
        end_with(file, end, "", 0);
    lock(file, WRITING_BYTE, F_UNLCK);
    errno = error;
    return is_written;
}

int br_trace_file_reopen(int file) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    int own = open_above_standard(path, 0), error = errno;
    if (own >= 0)
        lock(own, OPEN_BYTE, F_RDLCK);
    close(file);
    errno = error;
    return own;
}
