/* preprocess.h: a source file, or a string, through the system's C preprocessor. */
#ifndef BR_FRONT_PREPROCESS_H
#define BR_FRONT_PREPROCESS_H

#include "base/file.h"

typedef struct br_source {
    const char *path;
    const char *text;           /* if NULL, the file is read */
    const char *compiler;       /* NULL: as BROOK_CC */
    const char *const *options; /* more words for the preprocessor, ending with NULL; may be NULL */
    br_bytes *warnings;         /* if not NULL, gets what the preprocessor warns of, as text */
} br_source;

/* Gives text with line markers that name the user's files. A file is accepted as people save it
 * (a BOM, CRLF, UTF-16, ...). With no options and no directive but line markers and pragmas, no
 * compiler runs, and comments stay. The preprocessor's own errors are BR_ERROR_SOURCE. */
br_status br_preprocess(br_arena *arena, const br_source *source, br_bytes *text);

/* Whether br_preprocess would start the compiler for this text, given no options. */
bool br_needs_preprocessor(br_arena *arena, const char *text);

#endif
