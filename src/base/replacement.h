/* replacement.h: a new file that takes the place of a path only once it is complete.
 *
 * It is written beside the file that the path leads to, and renamed. A pipe or a device cannot be
 * replaced, so its contents wait in the scratch folder and are sent at the commit. Messages are
 * bare reasons, as in descriptor.h. */
#ifndef BR_BASE_REPLACEMENT_H
#define BR_BASE_REPLACEMENT_H

#include "base/descriptor.h"

#include <limits.h>

typedef struct br_replacement {
    int fd;                   /* the new contents, to be read and written at any offset */
    int sink;                 /* the pipe or device, or -1 */
    char path[PATH_MAX];      /* absolute, with the links followed */
    char temporary[PATH_MAX]; /* the absolute path of `fd`, or "" while it has no name */
} br_replacement;

/* Unless `is_shared`, the temporary has no name where the file system allows that, so that a
 * killed process leaves nothing behind. Call br_replacement_end even after a failure. */
br_status br_replacement_begin(br_replacement *file, const char *path, int64_t size,
                               bool is_shared);

/* Syncs the contents to the disk and puts them in place. */
br_status br_replacement_commit(br_replacement *file);

/* Without a commit, this leaves the path as it was. `fd` is the caller's to close, unless -1. */
void br_replacement_end(br_replacement *file);

#endif
