/* job.h: ranks as threads of one process, which needs no MPI. */
#ifndef JOB_H
#define JOB_H

#include "brook/brook.h"

enum { MOST_RANKS = 5 };

typedef struct job {
    int count;
    void (*work)(br_context *context, int rank);
    br_context_desc descs[MOST_RANKS];
    const char *refusal; /* if set, part of the error that joining must give */
} job;

void run_job(const job *j);

/* Runs it in a child process, where some rank must end it with a message that has `part`. */
void check_job_ends(const job *j, const char *part);

#endif
