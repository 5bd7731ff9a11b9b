/* peers.h: how one rank reaches the others. libbrook_mpi fills this in, so the core has no MPI.
 *
 * The functions are called under the context's lock, from whichever thread holds it, and only with
 * host memory. Sizes may pass 2 GiB. None returns a failure: one that cannot go on ends the job. */
#ifndef BR_PLAN_RANKS_PEERS_H
#define BR_PLAN_RANKS_PEERS_H

#include "base/util.h"

typedef struct br_message {
    int rank; /* the other one */
    void *data;
    int64_t size; /* not 0 */
} br_message;

typedef struct br_peers {
    int rank, count;
    void *state;

    /* Starts all of these at once, and returns when they are complete. Messages from one rank to
     * another arrive in order. Ranks that have none may leave the call out. */
    void (*exchange)(void *state, const br_message *sends, int send_count,
                     const br_message *receives, int receive_count);

    /* All ranks call it. Rank r has the bytes of `data` from starts[r] to starts[r + 1], which may
     * be none, and afterwards each has them all. */
    void (*all_gather)(void *state, void *data, const int64_t *starts);

    /* Shows the message, which names the rank, and ends every rank. It does not return. */
    void (*abort)(void *state, const char *message);

    /* Optional. The context is being destroyed, and makes no more calls. */
    void (*close)(void *state);
} br_peers;

#endif
