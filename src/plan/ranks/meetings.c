/* meetings.c: exchanges between ranks, and the check that comes before each.
 * Every rank hands a note to the next one round a ring. If any two differ, some neighbours do. So
 * ranks that have parted ways are found at a cost that does not grow with their number. */
#include "plan/ranks/ranks.h"

#include "base/error.h"
#include "base/hash.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 4096 };

typedef struct note {
    uint64_t history;
    int32_t status;
    char doing[BR_STEP_TEXT];
} note;

static uint64_t hash_shape(uint64_t hash, const br_shape *shape) {
    return br_hash_bytes(hash, shape, sizeof *shape);
}

static uint64_t hash_step(uint64_t hash, const char *name, const br_shape *shape) {
    hash = br_hash_bytes(hash, name, strlen(name));
    return shape ? hash_shape(hash, shape) : hash;
}

void br_ranks_begin(br_graph *graph, const char *name, ir_location site, const br_shape *shape) {
    br_ranks *ranks = graph->ranks;
    if (!ranks)
        return;
    ranks->history = hash_step(ranks->history, name, shape);
    ranks->is_agreed = false;
    const char *slash = site.file ? strrchr(site.file, '/') : NULL;
    if (site.file)
        snprintf(ranks->doing, sizeof ranks->doing, "'%s' (%s:%d)", name,
                 slash ? slash + 1 : site.file, site.line);
    else
        snprintf(ranks->doing, sizeof ranks->doing, "'%s'", name);
}

/* Scalar by scalar, since a struct's padding may differ. */
static uint64_t hash_constant(uint64_t hash, const br_node *node, int param) {
    for (int i = 0; i < node->kernel->source->params[param].type->scalar_count; i++)
        hash = br_hash_word(hash, br_constant_scalar(node, (ir_field){param, i}));
    return hash;
}

static uint64_t hash_arguments(uint64_t hash, const br_node *node) {
    for (int i = 0; i < br_operand_count(node); i++) {
        const br_value *read = node->operands[i].read;
        if (node->kernel->source->params[i].kind == IR_PARAM_CONSTANT)
            hash = hash_constant(hash, node, i);
        else if (read)
            hash = hash_shape(br_hash_word(hash, read->is_cut), &read->shape);
    }
    return hash;
}

uint64_t br_ranks_begin_calls(br_graph *graph, br_node *const *nodes, int count) {
    uint64_t hash = 0;
    for (int i = 0; i < count; i++)
        hash = hash_arguments(hash_step(hash, nodes[i]->kernel->source->name, &nodes[i]->shape),
                              nodes[i]);
    graph->ranks->history = br_hash_word(graph->ranks->history, hash);
    const br_node *last = nodes[count - 1];
    br_ranks_begin(graph, last->kernel->source->name, last->site, NULL);
    return hash;
}

static int previous_rank(const br_peers *peers) {
    return (peers->rank > 0 ? peers->rank : peers->count) - 1;
}

/* Sends to the next rank, unless `own` is NULL, and receives from the one before. */
static void pass_round(const br_peers *peers, note *own, note *previous) {
    br_message send = {peers->rank + 1 < peers->count ? peers->rank + 1 : 0, own, sizeof *own};
    br_message receive = {previous_rank(peers), previous, sizeof *own};
    peers->exchange(peers->state, &send, own != NULL, &receive, 1);
}

static _Noreturn void end_job(const br_ranks *ranks, const note *own, const note *previous) {
    const br_peers *peers = &ranks->peers;
    char message[MESSAGE_BYTES];
    if (own->status != BR_OK) {
        snprintf(message, sizeof message, "rank %d: in %s: %s", peers->rank, own->doing,
                 br_error_message());
    } else {
        snprintf(message, sizeof message,
                 "the ranks have not made the same calls with the same shapes and constants: rank "
                 "%d is at %s, and rank %d is at %s",
                 previous_rank(peers), previous->doing, peers->rank, own->doing);
    }
    if (ranks->unfinished)
        unlink(ranks->unfinished);
    peers->abort(peers->state, message);
    abort();
}

/* Unless all have failed, some rank that has follows one that has not, and ends the job. Until then
 * the others wait here: those that failed for word from all, and the rest for ever. */
static br_status meet(br_ranks *ranks, br_status status) {
    note own = {ranks->history, status}, previous;
    memcpy(own.doing, ranks->doing, sizeof own.doing);
    pass_round(&ranks->peers, &own, &previous);
    while (status == BR_OK && previous.status != BR_OK)
        pass_round(&ranks->peers, NULL, &previous);
    if (previous.history != own.history || previous.status != own.status)
        end_job(ranks, &own, &previous);
    for (int heard = 2; status != BR_OK && heard < ranks->peers.count; heard++)
        pass_round(&ranks->peers, &own, &previous);
    ranks->history = br_hash_word(ranks->history, 1);
    return status;
}

static br_status meet_if_present(br_ranks *ranks, br_status status) {
    if (!ranks->has_left)
        return meet(ranks, status);
    BR_TRY(status);
    return BR_FAIL(BR_ERROR_UNAVAILABLE, "the other ranks can no longer be reached: MPI has been "
                                         "finalised, or this process is the child of a fork");
}

br_status br_ranks_agree(br_graph *graph, br_status status, const char *name) {
    if (!graph->ranks)
        return status;
    if (name)
        br_ranks_begin(graph, name, (ir_location){0}, NULL);
    graph->ranks->is_agreed = true;
    status = meet_if_present(graph->ranks, status);
    if (status != BR_OK && !graph->ranks->has_left)
        br_ranks_share_error(graph, 0);
    return status;
}

void br_ranks_leave(br_graph *graph) {
    br_ranks *ranks = graph->ranks;
    if (!ranks || ranks->has_left)
        return;
    ranks->has_left = true;
    ranks->history = ~ranks->history;
    strcpy(ranks->doing, "its end");
    meet(ranks, BR_OK);
}

br_status br_ranks_exchange(br_graph *graph, const br_message *sends, int send_count,
                            const br_message *receives, int receive_count) {
    br_ranks *ranks = graph->ranks;
    BR_TRY(meet_if_present(ranks, BR_OK));
    for (int i = 0; i < send_count; i++)
        ranks->sent_bytes += sends[i].size;
    if (send_count + receive_count > 0)
        ranks->peers.exchange(ranks->peers.state, sends, send_count, receives, receive_count);
    return BR_OK;
}

br_status br_ranks_gather(br_graph *graph, void *data, const int64_t *starts) {
    br_ranks *ranks = graph->ranks;
    const br_peers *peers = &ranks->peers;
    BR_TRY(meet_if_present(ranks, BR_OK));
    ranks->sent_bytes += (starts[peers->rank + 1] - starts[peers->rank]) * (peers->count - 1);
    peers->all_gather(peers->state, data, starts);
    return BR_OK;
}

br_status br_ranks_gather_each(br_graph *graph, void *data, int64_t size, int givers) {
    if (!graph->ranks)
        return BR_OK;
    for (int rank = 0; rank <= br_rank_count(graph); rank++)
        graph->ranks->starts[rank] = br_min(rank, givers) * size;
    return br_ranks_gather(graph, data, graph->ranks->starts);
}

br_status br_ranks_share_error(br_graph *graph, int from) {
    char message[MESSAGE_BYTES] = "";
    snprintf(message, sizeof message, "%s", br_error_message());
    for (int rank = 0; rank <= br_rank_count(graph); rank++)
        graph->ranks->starts[rank] = rank > from ? MESSAGE_BYTES : 0;
    BR_TRY(br_ranks_gather(graph, message, graph->ranks->starts));
    br_set_error("%s", message);
    return BR_OK;
}

br_status br_ranks_follow_first(br_graph *graph, br_status status, int busy) {
    if (busy >= br_rank_count(graph))
        return status;
    int32_t first = status;
    BR_TRY(br_ranks_broadcast(graph, &first, sizeof first));
    if (first == BR_OK)
        return status;
    BR_TRY(br_ranks_share_error(graph, 0));
    return br_rank(graph) < busy ? status : (br_status)first;
}

/* `outcomes` has the status of each rank. */
static br_status share_first_failure(br_graph *graph, const uint8_t *outcomes) {
    int first = 0, failures = 0;
    for (int rank = br_rank_count(graph) - 1; rank >= 0; rank--) {
        first = outcomes[rank] != BR_OK ? rank : first;
        failures += outcomes[rank] != BR_OK;
    }
    if (failures == 0)
        return BR_OK;
    BR_TRY(br_ranks_share_error(graph, first));
    if (failures < br_rank_count(graph))
        br_set_error("rank %d: %s", first, br_error_message());
    return (br_status)outcomes[first];
}

br_status br_ranks_share_failure(br_graph *graph, br_status status) {
    if (!graph->ranks)
        return status;
    uint8_t *outcomes = malloc((size_t)br_rank_count(graph));
    if (!outcomes)
        return br_ranks_agree(graph, BR_FAIL_MEMORY(), NULL);
    outcomes[br_rank(graph)] = (uint8_t)status;
    status = br_ranks_gather_each(graph, outcomes, 1, br_rank_count(graph));
    if (status == BR_OK)
        status = share_first_failure(graph, outcomes);
    free(outcomes);
    return status;
}
