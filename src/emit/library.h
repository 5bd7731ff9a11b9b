/* library.h: the typedefs and small functions that generated code calls. They are kept as
 * templates in library/, and only those that a program mentions are put before it. */
#ifndef BR_EMIT_LIBRARY_H
#define BR_EMIT_LIBRARY_H

#include "base/text.h"
#include "lower/target.h"

/* Adds the definitions of the names that `code` uses, each after those that it uses itself. */
void br_add_definitions(br_text *out, const br_target *target, const char *code);

/* The files of library/, embedded by the build. */
extern const char br_library_scalar[], br_library_vector[], br_library_glsl[];

#endif
