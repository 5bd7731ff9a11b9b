#include "base/descriptor.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { COPY_BYTES = 256 << 10 };

br_status br_fail_with_errno(void) {
    return BR_FAIL(BR_ERROR_FILE, "%s", strerror(errno));
}

/* An inherited descriptor may be in non-blocking mode. */
static bool should_retry(int fd, short event) {
    if (errno == EAGAIN)
        return poll(&(struct pollfd){.fd = fd, .events = event}, 1, -1) >= 0 || errno == EINTR;
    return errno == EINTR;
}

br_status br_read_at(int fd, int64_t offset, void *data, int64_t size, int64_t *got) {
    for (*got = 0; *got < size;) {
        char *next = (char *)data + *got;
        size_t left = (size_t)(size - *got);
        ssize_t count =
            offset == BR_IN_ORDER ? read(fd, next, left) : pread(fd, next, left, offset + *got);
        if (count == 0)
            break;
        if (count < 0 && !should_retry(fd, POLLIN))
            return br_fail_with_errno();
        *got += br_max(count, 0);
    }
    return BR_OK;
}

static sigset_t block_write_signals(void) {
    sigset_t signals, previous;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, &previous);
    return previous;
}

/* Takes the signal that came with `error`, an errno value or 0, before it can be delivered. Returns
 * whether there was none. */
static bool end_write(const sigset_t *previous, int error) {
    if (error == EPIPE || error == EFBIG) {
        sigset_t raised;
        sigemptyset(&raised);
        sigaddset(&raised, error == EPIPE ? SIGPIPE : SIGXFSZ);
        sigtimedwait(&raised, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, previous, NULL);
    errno = error;
    return error == 0;
}

static bool write_at(int fd, int64_t offset, const void *data, int64_t size) {
    sigset_t previous = block_write_signals();
    int error = 0;
    for (int64_t done = 0; done < size && !error;) {
        const char *next = (const char *)data + done;
        size_t left = (size_t)(size - done);
        ssize_t count =
            offset == BR_IN_ORDER ? write(fd, next, left) : pwrite(fd, next, left, offset + done);
        if (count == 0)
            error = ENOSPC;
        else if (count < 0 && !should_retry(fd, POLLOUT))
            error = errno;
        done += br_max(count, 0);
    }
    return end_write(&previous, error);
}

br_status br_write_at(int fd, int64_t offset, const void *data, int64_t size) {
    return write_at(fd, offset, data, size) ? BR_OK : br_fail_with_errno();
}

bool br_write_all(int fd, const void *data, size_t size) {
    return write_at(fd, BR_IN_ORDER, data, (int64_t)size);
}

br_status br_copy_descriptor(int to, int from, int64_t most, int64_t *copied) {
    char *piece = malloc(COPY_BYTES);
    br_status status = piece ? BR_OK : BR_FAIL_MEMORY();
    *copied = 0;
    for (int64_t got = COPY_BYTES; status == BR_OK && got == COPY_BYTES; *copied += got) {
        status = br_read_at(from, BR_IN_ORDER, piece, br_min(COPY_BYTES, most - *copied), &got);
        if (status == BR_OK && to >= 0)
            status = br_write_at(to, BR_IN_ORDER, piece, got);
    }
    free(piece);
    return status;
}

br_status br_reserve_space(int fd, int64_t size) {
    /* fallocate would find out by filling the disk. */
    struct statvfs disk;
    if (fstatvfs(fd, &disk) == 0 && disk.f_blocks > 0 &&
        (double)size > (double)disk.f_bfree * (double)disk.f_frsize) {
        errno = ENOSPC;
        return br_fail_with_errno();
    }
    sigset_t previous = block_write_signals();
    int result = size > 0 ? fallocate(fd, 0, 0, size) : 0;
    if (result != 0 && errno != ENOSPC && errno != EDQUOT && errno != EFBIG)
        result = ftruncate(fd, size);
    return end_write(&previous, result == 0 ? 0 : errno) ? BR_OK : br_fail_with_errno();
}

/* /tmp is often in memory. */
const char *br_scratch_folder(void) {
    const char *chosen = secure_getenv("TMPDIR");
    if (chosen && *chosen)
        return chosen;
    return access("/var/tmp", W_OK | X_OK) == 0 ? "/var/tmp" : "/tmp";
}

br_status br_open_scratch(int *fd) {
    const char *folder = br_scratch_folder();
    char path[PATH_MAX];
    *fd = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (*fd < 0 && snprintf(path, sizeof path, "%s/brook-XXXXXX", folder) < PATH_MAX &&
        (*fd = mkostemp(path, O_CLOEXEC)) >= 0)
        unlink(path);
    if (*fd >= 0)
        return BR_OK;
    return BR_FAIL(BR_ERROR_FILE,
                   "cannot create a temporary file in '%s': %s; set TMPDIR to another folder",
                   folder, strerror(errno));
}
