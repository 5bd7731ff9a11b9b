/* edits.h: changes to a unit's text, token by token. What lies between tokens stays, and no
 * change may hold a newline, so every token keeps its line number. */
#ifndef BR_HOST_EDITS_H
#define BR_HOST_EDITS_H

#include "base/text.h"
#include "front/front.h"

typedef struct br_edits {
    br_arena *arena;
    const br_tokens *tokens;
    struct br_edit *items;
} br_edits;

void br_edits_init(br_edits *edits, br_arena *arena, const br_tokens *tokens);

/* Later additions go outside earlier ones, as an expression goes around its operands. */
void br_edit_before(br_edits *edits, size_t token, const char *text);
void br_edit_after(br_edits *edits, size_t token, const char *text);
void br_edit_wrap(br_edits *edits, br_span span, const char *before, const char *after);

/* Keeps what was added before and after the token. */
void br_edit_replace(br_edits *edits, size_t token, const char *text);

/* These remove the tokens, with their additions and the pragmas among them. */
void br_edit_erase(br_edits *edits, br_span span);
void br_edit_replace_span(br_edits *edits, br_span span, const char *text);

void br_edits_apply(const br_edits *edits, br_text *out);

/* The tokens on one line: as written, or with the changes made so far. */
const char *br_span_written(const br_edits *edits, br_span span);
const char *br_span_edited(const br_edits *edits, br_span span);

#endif
