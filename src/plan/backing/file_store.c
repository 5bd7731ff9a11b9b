#include "plan/backing/file_store.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

static atomic_long open_stores;

br_status br_read_records(const br_file_store *file, int64_t offset, void *data, int64_t size) {
    if (file->copy) {
        memcpy(data, file->copy + offset, (size_t)size);
        return BR_OK;
    }
    int64_t got;
    BR_TRY(br_read_at(file->fd, file->start + offset, data, size, &got));
    return got == size ? BR_OK : BR_FAIL(BR_ERROR_FILE, "it was truncated while it was in use");
}

/* The time of the inode's last change would also count a rename or a removal. */
br_status br_check_unchanged(const br_file_store *file) {
    struct stat now;
    if (!file->is_watched)
        return BR_OK;
    if (fstat(file->fd, &now) != 0)
        return br_fail_with_errno();
    if (now.st_size < file->seen.st_size)
        return BR_FAIL(BR_ERROR_FILE,
                       "it was truncated from %" PRId64 " to %" PRId64
                       " bytes while a stream's elements were in it",
                       (int64_t)file->seen.st_size, (int64_t)now.st_size);
    if (now.st_size != file->seen.st_size || now.st_mtim.tv_sec != file->seen.st_mtim.tv_sec ||
        now.st_mtim.tv_nsec != file->seen.st_mtim.tv_nsec)
        return BR_FAIL(BR_ERROR_FILE, "it was changed while a stream's elements were in it; write "
                                      "a new file and rename that instead");
    return BR_OK;
}

/* Files are stamped by a clock that ticks every few milliseconds, so a write within the tick of the
 * one before would not show. */
static void wait_for_next_tick(const struct timespec *stamp) {
    enum { MOST_MILLISECONDS = 20 };
    for (int waited = 0; waited < MOST_MILLISECONDS; waited++) {
        struct timespec now;
        clock_gettime(CLOCK_REALTIME_COARSE, &now);
        if (now.tv_sec != stamp->tv_sec || now.tv_nsec > stamp->tv_nsec)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}

br_status br_backing_watch(br_store *store) {
    br_file_store *file = (br_file_store *)store;
    if (fstat(file->fd, &file->seen) != 0)
        return br_fail_with_errno();
    wait_for_next_tick(&file->seen.st_mtim);
    file->is_watched = true;
    return BR_OK;
}

/* Checking afterwards also catches a change during the read. */
static br_status read_box(br_store *store, const br_box *box, void *data) {
    const br_file_store *file = (br_file_store *)store;
    br_status status = br_file_read_box(file, box, data), changed = br_check_unchanged(file);
    if (status == BR_OK && changed == BR_OK)
        return BR_OK;
    return BR_FAIL(changed != BR_OK ? changed : status, "cannot read %s: %s", file->name,
                   br_error_message());
}

static br_status write_box(br_store *store, const br_box *box, const void *data) {
    const br_file_store *file = (br_file_store *)store;
    br_status status = br_file_write_box(file, box, data);
    return status == BR_OK ? BR_OK
                           : BR_FAIL(status, "cannot write %s: %s", file->name, br_error_message());
}

static void free_store(br_file_store *file) {
    br_backing_end(&file->store);
    if (file->fd >= 0)
        close(file->fd);
    br_arena_release(&file->arena);
    free(file);
}

static void destroy(br_store *store) {
    br_file_store *file = (br_file_store *)store;
    open_stores -= file->fd >= 0;
    free_store(file);
}

typedef struct setting_up {
    br_file_set_up *set_up;
    br_file_store *file;
    void *data;
} setting_up;

static br_status run_set_up(br_arena *arena, void *data) {
    const setting_up *job = data;
    return job->set_up(arena, job->file, job->data);
}

br_status br_file_store_create(br_file_set_up *set_up, void *data, br_store **store) {
    static const br_store_kind kind = {.read = read_box, .write = write_box, .destroy = destroy};
    br_file_store *file = malloc(sizeof *file);
    *store = NULL;
    if (!file)
        return BR_FAIL_MEMORY();
    *file = (br_file_store){.store = {.kind = &kind, .references = 1}, .fd = -1};
    br_status status = br_arena_run(&file->arena, run_set_up, &(setting_up){set_up, file, data});
    if (status != BR_OK) {
        free_store(file);
        return status;
    }
    open_stores += file->fd >= 0;
    *store = &file->store;
    return BR_OK;
}

bool br_file_stores_abound(void) {
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)open_stores >= limit.rlim_cur / 2;
}

static bool ends_with(const char *path, const char *ending) {
    size_t length = strlen(path);
    return length >= strlen(ending) && strcasecmp(path + length - strlen(ending), ending) == 0;
}

br_status br_format_by_name(const br_backing *file, br_backing_format *format) {
    *format = file->format;
    if (*format != BR_BACKING_RAW &&
        (ends_with(file->path, ".npz") || ends_with(file->path, ".npy.gz")))
        return BR_FAIL(BR_ERROR_FILE, "its name is that of an archive; Brook reads and writes "
                                      "single .npy files, uncompressed");
    if (*format == BR_BACKING_BY_NAME)
        *format = ends_with(file->path, ".npy") ? BR_BACKING_NPY : BR_BACKING_RAW;
    return BR_OK;
}

typedef struct scratch_request {
    const br_box *box;
    int element_size;
} scratch_request;

static br_status set_up_scratch(br_arena *arena, br_file_store *file, void *data) {
    const scratch_request *request = data;
    int64_t size = br_shape_count(&request->box->shape) * request->element_size;
    file->name = br_format(arena, "a temporary file in '%s'", br_scratch_folder());
    file->box = *request->box;
    file->records = br_opaque_records(arena, request->element_size);
    BR_TRY(br_open_scratch(&file->fd));
    if (br_reserve_space(file->fd, size) == BR_OK)
        return BR_OK;
    return BR_FAIL(BR_ERROR_FILE,
                   "there is no room for %" PRId64 " bytes in %s: %s; set TMPDIR to another folder",
                   size, file->name, br_error_message());
}

br_status br_backing_scratch(const br_box *box, int element_size, br_store **store) {
    return br_file_store_create(set_up_scratch, &(scratch_request){box, element_size}, store);
}
