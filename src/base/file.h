/* file.h: whole files and folders. Failures name the path and the system's reason. */
#ifndef BR_BASE_FILE_H
#define BR_BASE_FILE_H

#include "base/arena.h"

#include <limits.h>

/* `data` is followed by a zero byte that `size` does not count. */
typedef struct br_bytes {
    const char *data;
    size_t size;
} br_bytes;

/* Reads a file or a pipe. More than `limit` bytes is BR_ERROR_LIMIT. */
br_status br_read_file(br_arena *arena, const char *path, size_t limit, br_bytes *contents);

/* The same for an open descriptor, which it closes. `name` is for messages. */
br_status br_read_and_close(br_arena *arena, int fd, const char *name, size_t limit,
                            br_bytes *contents);

br_status br_write_file(const char *path, const void *data, size_t size);

/* Returns the status of work(arena, folder, data). The folder is new, private, and removed
 * afterwards with all that it holds. */
br_status br_with_temp_dir(br_arena *arena, br_status (*work)(br_arena *, const char *, void *),
                           void *data);

#endif
