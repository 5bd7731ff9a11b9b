/* ranks.h: lets a test that was written for one process run on the ranks that mpiexec starts. */
#ifndef TEST_RANKS_H
#define TEST_RANKS_H

#include "brook/brook.h"

/* Whether test_create_context spreads streams over MPI_COMM_WORLD. At first that is so under
 * tests/mpi/on.sh, which sets TEST_RANKS. */
bool test_is_on_ranks(void);
void test_set_on_ranks(bool is_on_ranks);

br_status test_create_context(const br_context_desc *desc, br_context **context);

/* For the time of MPI_Init, some of whose leaks have no frame of MPI's by which to suppress them.
 */
void test_overlook_leaks(bool overlooks);

/* Under ASan, looks for leaks now and not at exit. MPI_Finalize unloads the modules by which MPI's
 * own are told from Brook's. */
void test_check_leaks(void);

#endif
