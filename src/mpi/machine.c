/* machine.c: shares a machine among the ranks that run on it. */
#include "mpi/link.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* A launcher may bind ranks to cores, to sockets or not at all. Each CPU that this rank may use is
 * split evenly among the ranks that may. */
static double share_of_cpus(MPI_Comm neighbours, int neighbour_count) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        CPU_ZERO(&allowed);
    int users[CPU_SETSIZE];
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        users[cpu] = CPU_ISSET(cpu, &allowed) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, neighbours);

    /* A container's quota is for all of its ranks. */
    int usable = br_mpi_core()->usable_cpus();
    if (usable != CPU_COUNT(&allowed))
        return (double)usable / neighbour_count;
    double share = 0;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &allowed))
            share += 1.0 / users[cpu];
    return share;
}

void br_link_share_machine(br_link *link) {
    MPI_Comm neighbours;
    MPI_Comm_split_type(link->ranks, MPI_COMM_TYPE_SHARED, link->rank, MPI_INFO_NULL, &neighbours);
    MPI_Comm_rank(neighbours, &link->share.place);
    MPI_Comm_size(neighbours, &link->share.ranks);
    int cpus = (int)(share_of_cpus(neighbours, link->share.ranks) + 1e-6); /* thirds add up */
    MPI_Comm_free(&neighbours);
    link->share.threads = cpus > 0 ? cpus : 1;
    const char *yields = getenv("OMPI_MCA_mpi_yield_when_idle");
    link->is_crowded = cpus == 0 || (yields && strcmp(yields, "1") == 0);
}
