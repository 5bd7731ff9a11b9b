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
    const double *slack; /* of a reduction on the reference: how far each scalar may be off */
} sighting;

typedef struct transcript {
    BR_LIST(sighting) sightings;
} transcript;

/* Each of these returns what went wrong, or NULL. */

const char *run_program(const program *p, br_module *module, const br_context_desc *desc,
                        bool is_reference, transcript *seen);

/* `same_model` asks for equal bits in inexact results too. */
const char *compare_transcripts(br_arena *arena, const transcript *got, const transcript *expected,
                                bool same_model);

#endif
