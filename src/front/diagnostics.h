/* diagnostics.h: collects a run's errors, each with its source line, a caret and a hint. */
#ifndef BR_FRONT_DIAGNOSTICS_H
#define BR_FRONT_DIAGNOSTICS_H

#include "front/lex.h"
#include "front/preprocess.h"

/* Lines are quoted as the user wrote them: from `source`, or from the file that a token names. */
br_diagnostics *br_diagnostics_create(br_arena *arena, const br_source *source);

/* Records "file:line:column: error: ...", once for each token. A token of length 0 points just
 * past the one before it. With NULL for `diagnostics`, this and br_hint do nothing. */
void br_error_at(br_diagnostics *diagnostics, const br_token *token, const char *format, ...)
    BR_PRINTF(3, 4);

/* Adds a "note: ..." line, which shows a way forward, to the last error. */
void br_hint(br_diagnostics *diagnostics, const char *format, ...) BR_PRINTF(2, 3);

/* How many errors have been reported, also those that are not shown. */
size_t br_error_count(const br_diagnostics *diagnostics);

/* br_lex calls this, so that a token's neighbours can help to find its column. */
void br_diagnostics_use_tokens(br_diagnostics *diagnostics, br_tokens tokens);

/* BR_OK, or BR_ERROR_SOURCE with all the errors, in source order, as the thread's message. */
br_status br_diagnostics_status(br_diagnostics *diagnostics);

#endif
