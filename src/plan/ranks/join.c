/* join.c: the ranks compare their settings and devices, and settle what they plan by. */
#include "plan/ranks/ranks.h"

#include "base/error.h"
#include "base/hash.h"
#include "plan/general.h"

#include <stdlib.h>
#include <string.h>

/* What must be equal on all ranks, since it changes how calls are grouped. */
enum { VERSION, FUSING, MEMORY, LIMITS, DEBUG_WORDS, REFERENCE, COMPILER, TERM_COUNT };

static const char *const term_names[TERM_COUNT] = {"releases of Brook",
                                                   "settings of BROOK_FUSE",
                                                   "settings of BROOK_MEMORY",
                                                   "settings of BROOK_LIMITS",
                                                   "settings of BROOK_DEBUG",
                                                   "devices, of which one is 'check'",
                                                   "compilers, of which one is missing"};

typedef struct card {
    uint64_t terms[TERM_COUNT];
    br_target target;
    bool has_vector_math, is_emulated;
    br_limits limits, fusion_limits;
} card;

static uint64_t hash_limits(const br_limits *limits) {
    int counts[] = {limits->inputs, limits->outputs, limits->instructions, limits->registers};
    return br_hash_bytes(0, counts, sizeof counts);
}

static void fill_card(const br_graph *graph, card *own) {
    const br_settings *settings = graph->settings;
    const br_station *station = graph->here;
    own->terms[VERSION] = br_hash_bytes(0, BR_VERSION, strlen(BR_VERSION));
    own->terms[FUSING] = settings->fuse;
    own->terms[MEMORY] = (uint64_t)settings->memory_limit;
    own->terms[LIMITS] = hash_limits(&settings->limits);
    own->terms[DEBUG_WORDS] = settings->debug.large;
    own->terms[REFERENCE] = station->device.is_reference;
    own->terms[COMPILER] = br_is_general(graph);
    own->target = station->device.target;
    own->has_vector_math = own->target.has_vector_math != NULL;
    own->target.has_vector_math = NULL;
    own->is_emulated = station->device.is_emulated;
    own->limits = station->limits;
    own->fusion_limits = station->fusion_limits;
}

static br_status compare_terms(const card *cards, int count) {
    for (int term = 0; term < TERM_COUNT; term++)
        for (int rank = 1; rank < count; rank++)
            if (cards[rank].terms[term] != cards[0].terms[term])
                return BR_FAIL(BR_ERROR_ARGUMENT, "ranks 0 and %d have different %s", rank,
                               term_names[term]);
    return BR_OK;
}

/* What is recorded for a GPU runs on a CPU, and what is for a portable one runs on any. */
static int strictness(const br_target *target) {
    return (target->kind == BR_TARGET_GPU) + target->is_portable;
}

static bool is_same_kind(const card *a, const card *b) {
    return strictness(&a->target) == strictness(&b->target) && a->target.simd == b->target.simd &&
           a->is_emulated == b->is_emulated;
}

/* A GPU's processors stand for its model. A CPU's are its threads, which change no bit. */
static bool has_same_bits(const card *a, const card *b) {
    return is_same_kind(a, b) && a->target.has_fma == b->target.has_fma &&
           a->has_vector_math == b->has_vector_math &&
           (a->target.kind == BR_TARGET_CPU || a->target.processors == b->target.processors);
}

static void settle_model(br_graph *graph, const card *cards, int count) {
    br_ranks *ranks = graph->ranks;
    br_station *station = graph->here;
    ranks->model = cards[0].target;
    ranks->have_same_bits = ranks->have_same_kind = true;
    for (int rank = 0; rank < count; rank++) {
        ranks->have_same_kind &= is_same_kind(&cards[0], &cards[rank]);
        ranks->have_same_bits &= has_same_bits(&cards[0], &cards[rank]);
        if (strictness(&cards[rank].target) > strictness(&ranks->model))
            ranks->model = cards[rank].target;
        station->limits = br_tighter_limits(&station->limits, &cards[rank].limits);
        station->fusion_limits =
            br_tighter_limits(&station->fusion_limits, &cards[rank].fusion_limits);
    }
    station->has_limits = br_has_limits(&station->limits);
}

static br_status compare_cards(br_graph *graph, card *cards) {
    int count = br_rank_count(graph);
    fill_card(graph, &cards[br_rank(graph)]);
    BR_TRY(br_ranks_gather_each(graph, cards, sizeof *cards, count));
    graph->ranks->sent_bytes = 0;
    BR_TRY(compare_terms(cards, count));
    settle_model(graph, cards, count);
    return BR_OK;
}

br_status br_ranks_join(br_graph *graph, const br_peers *peers) {
    if (peers->count == 1) {
        if (peers->close)
            peers->close(peers->state);
        return BR_OK;
    }
    size_t count = (size_t)peers->count;
    card *cards = calloc(count, sizeof *cards);
    graph->ranks = calloc(1, sizeof *graph->ranks + (count + 1) * sizeof(int64_t));
    if (!cards || !graph->ranks) {
        peers->abort(peers->state, "a rank is out of host memory");
        abort();
    }
    graph->ranks->peers = *peers;
    graph->ranks->is_agreed = true;
    free(graph->placer);
    graph->placer = NULL;
    br_status status = compare_cards(graph, cards);
    free(cards);
    return status;
}

void br_ranks_release(br_graph *graph) {
    br_ranks *ranks = graph->ranks;
    if (!ranks)
        return;
    br_ranks_leave(graph);
    if (ranks->peers.close)
        ranks->peers.close(ranks->peers.state);
    for (int i = 0; i < BR_SURVEYS; i++)
        free(ranks->surveys[i].reaches);
    free(ranks);
    graph->ranks = NULL;
}
