/* run.h: running a program's script through the public API, and comparing what two runs saw. */
#ifndef RUN_H
#define RUN_H

#include "program.h"

/* Elements that reached the host. */
typedef struct sighting {
    size_t action;
    const type *type;
    int64_t count;
    const char *data;
    accuracy accuracy;
    const double *slack;  /* of a reduction on the reference: how far each scalar may be off */
    bool may_follow_fold; /* one that rounds, and whose tree depends on the number of ranks */
} sighting;

typedef struct transcript {
    BR_LIST(sighting) sightings;
    bool may_flush; /* the device may give zero for a subnormal float, as docs/gl.md allows */
} transcript;

/* Each of these returns what went wrong, or NULL. */

const char *run_program(const program *p, br_module *module, const br_context_desc *desc,
                        bool is_reference, transcript *seen);

/* Which inexact results must have equal bits too. */
typedef enum strictness { NONE_INEXACT, ALL_BUT_FOLDS, ALL_INEXACT } strictness;

const char *compare_transcripts(br_arena *arena, const transcript *got, const transcript *expected,
                                strictness equal);

#endif
