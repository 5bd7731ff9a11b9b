/* header_types.h: the user's type declarations, copied into the header that `brook compile` makes.
 * Only those that the given types need are copied, and none from system headers. */
#ifndef BR_HOST_HEADER_TYPES_H
#define BR_HOST_HEADER_TYPES_H

#include "host/walk.h"

/* Starts as {.host = walker}. */
typedef struct header_types {
    walker *host;
    bool *is_wanted;    /* for the first token of each declaration */
    bool needs_vectors; /* something names a type of brook/vectors.h */
} header_types;

/* Gives the type's name in the header, and notes what declares it. */
const char *br_header_type(header_types *types, const ir_layout *layout);

void br_header_declarations(header_types *types, br_text *out);

/* Whether C++ would refuse this name. */
bool br_is_cpp_keyword(const char *name);

#endif
