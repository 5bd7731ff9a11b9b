/* program.c: what `brook build --mpi` adds to a program. Only that command links it.
 *
 * MPI starts before main and before the streams at file scope, so that no rank can end unnoticed.
 * The linker sends the program's own MPI_Init here, where it has nothing left to do. */
#include "mpi/link.h"

#include <stdlib.h>

static br_link *world;

static br_status create_shared_context(br_context **context) {
    return br_link_create_context(world, NULL, context);
}

/* GCC heeds a priority only on the first declaration. */
__attribute__((constructor(101))) void br_mpi_start_program(void);

void br_mpi_start_program(void) {
    if (br_mpi_start() != BR_OK)
        exit(1);
    world = br_link_open(MPI_COMM_WORLD);
    world->is_expected = true;
    MPI_Comm everyone;
    MPI_Comm_dup(MPI_COMM_WORLD, &everyone);
    br_mpi_await_at_failure(everyone);
    br_mpi_core()->make_shared_by(create_shared_context);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
int __real_MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int __wrap_MPI_Init_thread(int *argc, char ***argv, int required, int *provided);
int __wrap_MPI_Init(int *argc, char ***argv);

int __wrap_MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    int is_initialised;
    MPI_Initialized(&is_initialised);
    return is_initialised ? MPI_Query_thread(provided)
                          : __real_MPI_Init_thread(argc, argv, required, provided);
}

int __wrap_MPI_Init(int *argc, char ***argv) {
    int provided;
    return __wrap_MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &provided);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
