#include "base/file.h"
#include "base/descriptor.h"

#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct reading {
    int fd;
    const char *name;
    size_t limit;
    br_bytes *contents;
} reading;

static br_status read_to_end(br_arena *arena, void *data) {
    const reading *from = data;
    br_text text = {.arena = arena};
    char piece[16 << 10];
    for (int64_t got = sizeof piece; got == sizeof piece;) {
        if (br_read_at(from->fd, BR_IN_ORDER, piece, sizeof piece, &got) != BR_OK)
            return BR_FAIL(BR_ERROR_FILE, "cannot read '%s': %s", from->name, br_error_message());
        if (text.length + (size_t)got > from->limit)
            return BR_FAIL(BR_ERROR_LIMIT, "'%s' is larger than the limit of %zu bytes", from->name,
                           from->limit);
        br_text_append(&text, piece, (size_t)got);
    }
    *from->contents = (br_bytes){br_text_string(&text), text.length};
    return BR_OK;
}

br_status br_read_and_close(br_arena *arena, int fd, const char *name, size_t limit,
                            br_bytes *contents) {
    br_status status = br_arena_run(arena, read_to_end, &(reading){fd, name, limit, contents});
    close(fd);
    return status;
}

br_status br_read_file(br_arena *arena, const char *path, size_t limit, br_bytes *contents) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return BR_FAIL(BR_ERROR_FILE, "cannot read '%s': %s", path, strerror(errno));
    return br_read_and_close(arena, fd, path, limit, contents);
}

br_status br_write_file(const char *path, const void *data, size_t size) {
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int error = fd >= 0 && br_write_all(fd, data, size) ? 0 : errno;
    if (fd >= 0 && close(fd) != 0 && error == 0)
        error = errno;
    return error ? BR_FAIL(BR_ERROR_FILE, "cannot write '%s': %s", path, strerror(error)) : BR_OK;
}

static br_status make_temp_dir(char path[PATH_MAX]) {
    const char *parents[] = {secure_getenv("TMPDIR"), "/tmp", "/var/tmp", "/dev/shm"};
    int error = 0;
    for (size_t i = 0; i < BR_COUNTOF(parents); i++) {
        if (!parents[i] || parents[i][0] != '/')
            continue;
        if (snprintf(path, PATH_MAX, "%s/brook-XXXXXX", parents[i]) < PATH_MAX && mkdtemp(path))
            return BR_OK;
        error = error ? error : errno;
    }
    return BR_FAIL(BR_ERROR_FILE,
                   "cannot create a temporary folder: %s; set TMPDIR to a writable one",
                   strerror(error));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

typedef struct temp_work {
    br_status (*work)(br_arena *, const char *, void *);
    void *data;
    char folder[PATH_MAX];
} temp_work;

static br_status work_in_folder(br_arena *arena, void *data) {
    const temp_work *job = data;
    return job->work(arena, job->folder, job->data);
}

br_status br_with_temp_dir(br_arena *arena, br_status (*work)(br_arena *, const char *, void *),
                           void *data) {
    temp_work job = {.work = work, .data = data};
    BR_TRY(make_temp_dir(job.folder));
    br_status status = br_arena_run(arena, work_in_folder, &job);
    nftw(job.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return status;
}
