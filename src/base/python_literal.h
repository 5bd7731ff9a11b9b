/* python_literal.h: the part of Python's literals that the header of a .npy file is written in. */
#ifndef BR_BASE_PYTHON_LITERAL_H
#define BR_BASE_PYTHON_LITERAL_H

#include "base/arena.h"

typedef enum br_literal_kind {
    BR_LITERAL_NONE,
    BR_LITERAL_BOOL,
    BR_LITERAL_INTEGER,
    BR_LITERAL_STRING,
    BR_LITERAL_TUPLE,
    BR_LITERAL_LIST,
    BR_LITERAL_DICT
} br_literal_kind;

typedef struct br_literal {
    br_literal_kind kind;
    const char *start, *end;          /* as written */
    int64_t integer;                  /* saturated; also of a bool */
    const char *string;               /* escapes stay as they are written */
    BR_LIST(struct br_literal) parts; /* a dict has its keys and values in turn */
} br_literal;

/* `text` is one literal, with any blanks around it. A failure is BR_ERROR_FILE, and its message
 * says what was expected where. */
br_status br_parse_literal(br_arena *arena, const char *text, br_literal *literal);

/* The start of some text from a file, fit for a message. */
const char *br_excerpt(br_arena *arena, const char *start, const char *end);

#endif
