/* scratch.h: files for tests, in a folder below the working one that is removed at exit. */
#ifndef SCRATCH_H
#define SCRATCH_H

#include <limits.h>

typedef struct path {
    char text[PATH_MAX];
} path;

/* The full path of a name in that folder. */
path scratch(const char *name);

path path_in(const path *folder, const char *name);

/* Creates or replaces an executable file. */
path write_scratch(const char *name, const char *contents);

/* The permission bits. */
unsigned mode_of(const path *file);

#endif
