/* brook/mpi.h: a context whose streams are spread over the ranks of an MPI communicator.
 * Link -lbrook_mpi, -lbrook and MPI, or use `brook build --mpi`. The functions that give a rank its
 * own part of a stream are in brook.h, since they serve a single process too. */
#ifndef BROOK_MPI_H
#define BROOK_MPI_H

#include "brook.h"

#include <mpi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As br_context_create. Every rank of `ranks` calls it, and from then on makes the same calls on
 * the context in the same order, up to br_context_destroy or MPI_Finalize. If it fails on one rank,
 * it fails on all with that rank's message. A later failure of only some ranks ends the job.
 *
 * Brook's messages go through a duplicate of `ranks`. If MPI is not initialised, this initialises
 * it, and finalises it at exit. */
br_status br_mpi_context_create(MPI_Comm ranks, const br_context_desc *desc, br_context **context);

#ifdef __cplusplus
}
#endif

#endif
