/* module_file.h: the stored form of a module, as docs/deploying.md defines it.
 * Every later release must open the files that this one writes. */
#ifndef BR_PLAN_MODULE_FILE_H
#define BR_PLAN_MODULE_FILE_H

#include "base/file.h"
#include "base/hash.h"
#include "base/text.h"

#define BR_MODULE_EXTENSION ".brm"
#define BR_MODULE_SIGNATURE                                                                        \
    "\x89"                                                                                         \
    "BRM\r\n\x1a\n"

enum { BR_MAX_MODULE_BYTES = 1 << 30 };

/* What was read points into the file's bytes. */
typedef struct br_module_source {
    const char *dialect; /* "brook", "brookgpu" or "cuda" */
    bool fast_math;
    const char *text; /* preprocessed */
} br_module_source;

/* A pack of device/precompiled.h. It has not been checked. */
typedef struct br_module_code {
    br_bytes pack;
    br_digest checksum;
} br_module_code;

typedef struct br_module_file {
    br_module_source source;
    BR_LIST(br_module_code) code;
} br_module_file;

/* Whether the path is named as a module is, or is a regular file that begins as one. */
bool br_is_module_path(const char *path);

/* `name` is for messages. Damage after the source only leaves code out. */
br_status br_module_file_read(br_arena *arena, const char *name, br_bytes bytes,
                              br_module_file *file);

br_bytes br_module_file_write(br_arena *arena, const br_module_source *source,
                              const br_bytes *packs, size_t pack_count);

#endif
