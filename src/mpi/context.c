/* context.c: creating a context on all ranks or on none, and parting with it. */
#include "mpi/link.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_BYTES = 1 << 30 };

/* The lowest rank of which it is true, or else the number of ranks. */
static int first_rank_that(const br_link *link, bool is_true) {
    int rank = is_true ? link->rank : link->count;
    MPI_Request request;
    MPI_Iallreduce(MPI_IN_PLACE, &rank, 1, MPI_INT, MPI_MIN, link->ranks, &request);
    br_link_wait(link, &request, 1);
    return rank;
}

/* Each rank comes here either to create the context, or because it ends without having done so. */
static void call_roll(const br_link *link, bool creates) {
    int creator = first_rank_that(link, creates), absent = first_rank_that(link, !creates);
    if (creator == link->count || absent == link->count)
        return;
    if (link->rank == absent)
        br_mpi_end_job(1, "error: rank %d ended before its first stream, but rank %d goes on",
                       absent, creator);
    MPI_Barrier(link->ranks); /* until that rank has spoken */
}

/* MPI_Finalize starts by deleting the attributes of MPI_COMM_SELF, while messages still work. */
static int part(MPI_Comm self, int key, void *attribute, void *unused) {
    (void)self, (void)key, (void)unused;
    br_link *link = attribute;
    if (link->context)
        br_mpi_core()->leave(link->context);
    else if (link->is_expected)
        call_roll(link, false);
    return MPI_Comm_free(&link->ranks);
}

br_link *br_link_open(MPI_Comm ranks) {
    br_link *link = br_mpi_allocate(1, sizeof *link);
    int level;
    MPI_Query_thread(&level);
    *link = (br_link){.is_funnelled = level < MPI_THREAD_SERIALIZED,
                      .most_bytes = MOST_BYTES,
                      .process = getpid()};
    MPI_Comm_rank(ranks, &link->rank);
    MPI_Comm_size(ranks, &link->count);
    br_link_check_caller(link);
    if (MPI_Comm_dup(ranks, &link->ranks) != MPI_SUCCESS)
        br_mpi_end_job(1, "error: rank %d: MPI cannot duplicate the communicator", link->rank);
    /* Whatever the application has chosen, no later call returns a failure. */
    MPI_Comm_set_errhandler(link->ranks, MPI_ERRORS_ARE_FATAL);
    br_link_share_machine(link);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, part, &link->finaliser, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, link->finaliser, link);
    return link;
}

void br_link_close(br_link *link) {
    link->context = NULL;
    if (link->ranks != MPI_COMM_NULL && getpid() == link->process) {
        br_link_check_caller(link);
        MPI_Comm_delete_attr(MPI_COMM_SELF, link->finaliser);
        MPI_Comm_free_keyval(&link->finaliser);
    }
    free(link);
}

static void close_if_joined(void *state) {
    br_link *link = state;
    if (link->context)
        br_link_close(link);
}

/* Gives every rank the status and message of the first that has failed. */
static br_status share_failure(const br_link *link, br_status status) {
    int failed = first_rank_that(link, status != BR_OK);
    if (failed == link->count)
        return BR_OK;
    struct {
        br_status status;
        char message[1024];
    } failure = {status};
    snprintf(failure.message, sizeof failure.message, "%s", br_last_error());
    MPI_Bcast(&failure, sizeof failure, MPI_BYTE, failed, link->ranks);
    if (first_rank_that(link, status == BR_OK) < link->count)
        br_mpi_core()->set_error("rank %d: %s", failed, failure.message);
    else
        br_mpi_core()->set_error("%s", failure.message);
    return failure.status;
}

br_status br_link_create_context(br_link *link, const br_context_desc *desc, br_context **context) {
    const br_job_support *core = br_mpi_core();
    if (link->count == 1)
        return br_context_create(desc, context);
    if (link->ranks == MPI_COMM_NULL) {
        core->set_error("MPI has been finalised, so the ranks cannot share streams");
        return BR_ERROR_UNAVAILABLE;
    }
    br_link_check_caller(link);
    if (link->is_expected)
        call_roll(link, true);
    br_peers peers = br_link_peers(link);
    peers.close = close_if_joined;
    br_context *made = NULL;
    br_status status = share_failure(link, core->create(desc, link->share, &made));
    if (status == BR_OK)
        status = core->join(made, &peers);
    if (status == BR_OK)
        *context = link->context = made;
    else
        br_context_destroy(made);
    return status;
}

static const char *find_misuse(MPI_Comm ranks, br_context **context) {
    if (!context)
        return "'context' is NULL";
    if (ranks == MPI_COMM_NULL)
        return "the communicator is MPI_COMM_NULL";
    int has_two_groups;
    MPI_Comm_test_inter(ranks, &has_two_groups);
    return has_two_groups ? "it takes no intercommunicator; see MPI_Intercomm_merge" : NULL;
}

br_status br_mpi_context_create(MPI_Comm ranks, const br_context_desc *desc, br_context **context) {
    if (context)
        *context = NULL;
    BR_TRY(br_mpi_start());
    const char *misuse = find_misuse(ranks, context);
    if (misuse) {
        br_mpi_core()->set_error("br_mpi_context_create: %s", misuse);
        return BR_ERROR_ARGUMENT;
    }
    br_link *link = br_link_open(ranks);
    br_status status = br_link_create_context(link, desc, context);
    if (!link->context)
        br_link_close(link);
    return status;
}
