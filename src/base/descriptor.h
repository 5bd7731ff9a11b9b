/* descriptor.h: reading and writing open files in bulk. A failure's message is the bare reason, and
 * the caller adds the file's name. A closed pipe or a limit on file sizes raises no signal. */
#ifndef BR_BASE_DESCRIPTOR_H
#define BR_BASE_DESCRIPTOR_H

#include "base/util.h"

/* As an offset: wherever the descriptor stands, which then moves on. Pipes have no other. */
enum { BR_IN_ORDER = -1 };

/* BR_ERROR_FILE, with errno in words. */
br_status br_fail_with_errno(void);

/* `*got` is less than `size` only at the end of the file. */
br_status br_read_at(int fd, int64_t offset, void *data, int64_t size, int64_t *got);

br_status br_write_at(int fd, int64_t offset, const void *data, int64_t size);

/* The same in order, but a failure only sets errno, and leaves the thread's message as it is. */
bool br_write_all(int fd, const void *data, size_t size);

/* Copies up to `most` bytes in order, or skips them if `to` is negative. */
br_status br_copy_descriptor(int to, int from, int64_t most, int64_t *copied);

/* Sets the size of a new file. Where the file system can tell, a lack of space shows now. */
br_status br_reserve_space(int fd, int64_t size);

/* Where large temporary data goes: TMPDIR, or else a folder that is usually on a disk. */
const char *br_scratch_folder(void);

/* A file there without a name, which is gone once it is closed. */
br_status br_open_scratch(int *fd);

#endif
