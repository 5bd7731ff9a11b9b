/* link.h: what the parts of libbrook_mpi.a share. A link ties one context to its ranks.
 * That archive is apart from libbrook because it needs MPI, and because it prints and exits. */
#ifndef BR_MPI_LINK_H
#define BR_MPI_LINK_H

#include "api/job.h"
#include "brook/mpi.h"

#include <sys/types.h>

typedef struct br_link {
    MPI_Comm ranks; /* Brook's duplicate; MPI_COMM_NULL once MPI is finalised */
    int rank, count;
    br_machine_share share;
    bool is_crowded;    /* so a rank that waits must leave its CPU to the others */
    bool is_funnelled;  /* only the thread that initialised MPI may call it */
    int64_t most_bytes; /* in one call of MPI, whose counts are ints */
    pid_t process;
    int finaliser;       /* the key of an attribute that MPI_Finalize deletes */
    bool is_expected;    /* other ranks may be waiting to create the context */
    br_context *context; /* once it has joined */
} br_link;

/* session.c */

/* NULL if libbrook is of another release. */
const br_job_support *br_mpi_core(void);

/* Initialises MPI unless that has been done, and then also sees to its end. */
br_status br_mpi_start(void);

/* The ranks of `everyone` that end with a failure give each other time to finish. */
void br_mpi_await_at_failure(MPI_Comm everyone);

_Noreturn void br_mpi_end_job(int status, const char *format, ...) BR_PRINTF(2, 3);

/* machine.c */

/* Collective. Sets `share` and `is_crowded`. */
void br_link_share_machine(br_link *link);

/* messages.c */

/* Ends the job unless the calling thread may use MPI. */
void br_link_check_caller(const br_link *link);

void br_link_wait(const br_link *link, MPI_Request *requests, int count);

/* The table, without `close`. */
br_peers br_link_peers(br_link *link);

/* context.c: all are collective. */

br_link *br_link_open(MPI_Comm ranks);
void br_link_close(br_link *link);

/* If this sets link->context, destroying that closes the link. */
br_status br_link_create_context(br_link *link, const br_context_desc *desc, br_context **context);

/* Zeroed memory. Without it a rank could not take its turn, so a lack of it ends the job. */
void *br_mpi_allocate(size_t count, size_t size);

#endif
