/* messages.c: the planner's table of peers, on MPI. */
#include "mpi/link.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { TAG = 0, TRIES_BEFORE_NAPS = 30, NAP_MICROSECONDS = 50 };

void br_link_check_caller(const br_link *link) {
    if (getpid() != link->process) { /* which may not even call MPI_Abort */
        fprintf(stderr, "brook: error: rank %d: the child of a fork cannot reach the other ranks\n",
                link->rank);
        _exit(1);
    }
    int is_main = 1;
    if (link->is_funnelled)
        MPI_Is_thread_main(&is_main);
    if (!is_main)
        br_mpi_end_job(1,
                       "error: rank %d: only the thread that initialised MPI may use the context; "
                       "for others, call MPI_Init_thread with MPI_THREAD_SERIALIZED or more",
                       link->rank);
}

/* MPI waits by polling, which takes the CPU from the very rank that is waited for if they share. */
void br_link_wait(const br_link *link, MPI_Request *requests, int count) {
    if (!link->is_crowded) {
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
        return;
    }
    for (int64_t tries = 0;; tries++) {
        int are_done;
        MPI_Testall(count, requests, &are_done, MPI_STATUSES_IGNORE);
        if (are_done)
            return;
        if (tries < TRIES_BEFORE_NAPS)
            sched_yield();
        else
            usleep(NAP_MICROSECONDS);
    }
}

static int64_t count_pieces(const br_link *link, const br_message *messages, int count) {
    int64_t pieces = 0;
    for (int i = 0; i < count; i++)
        pieces += br_ceil_div(messages[i].size, link->most_bytes);
    return pieces;
}

/* Returns the first request that it left unused. */
static MPI_Request *start(const br_link *link, const br_message *messages, int count, bool sends,
                          MPI_Request *request) {
    for (const br_message *message = messages; count > 0; message++, count--) {
        for (int64_t at = 0; at < message->size; at += link->most_bytes) {
            char *data = (char *)message->data + at;
            int size = (int)br_min(link->most_bytes, message->size - at);
            if (sends)
                MPI_Isend(data, size, MPI_BYTE, message->rank, TAG, link->ranks, request++);
            else
                MPI_Irecv(data, size, MPI_BYTE, message->rank, TAG, link->ranks, request++);
        }
    }
    return request;
}

static void exchange(void *state, const br_message *sends, int send_count,
                     const br_message *receives, int receive_count) {
    const br_link *link = state;
    br_link_check_caller(link);
    int64_t count =
        count_pieces(link, sends, send_count) + count_pieces(link, receives, receive_count);
    MPI_Request *requests = br_mpi_allocate((size_t)count, sizeof(MPI_Request));
    start(link, sends, send_count, true, start(link, receives, receive_count, false, requests));
    br_link_wait(link, requests, (int)count);
    free(requests);
}

/* Gathers the bytes from `first` to `end`. */
static void gather_window(const br_link *link, char *data, const int64_t *starts, int64_t first,
                          int64_t end) {
    int *sizes = br_mpi_allocate(2 * (size_t)link->count, sizeof(int));
    int *offsets = sizes + link->count;
    for (int rank = 0; rank < link->count; rank++) {
        int64_t low = br_min(br_max(starts[rank], first), end);
        offsets[rank] = (int)(low - first);
        sizes[rank] = (int)(br_min(br_max(starts[rank + 1], first), end) - low);
    }
    MPI_Request request; /* all ranks must use one form, and some may be crowded */
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data + first, sizes, offsets, MPI_BYTE,
                    link->ranks, &request);
    br_link_wait(link, &request, 1);
    free(sizes);
}

static void all_gather(void *state, void *data, const int64_t *starts) {
    const br_link *link = state;
    br_link_check_caller(link);
    int64_t end = starts[link->count];
    for (int64_t first = starts[0]; first < end; first += link->most_bytes)
        gather_window(link, data, starts, first, br_min(first + link->most_bytes, end));
}

static void end_job(void *state, const char *message) {
    (void)state;
    br_mpi_end_job(1, "error: %s", message);
}

br_peers br_link_peers(br_link *link) {
    return (br_peers){.rank = link->rank,
                      .count = link->count,
                      .state = link,
                      .exchange = exchange,
                      .all_gather = all_gather,
                      .abort = end_job};
}
