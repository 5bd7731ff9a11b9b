/* graph.h: immutable values, and the pending calls that will compute some of them.
 *
 * A value lives while a stream holds it or a pending call reads it. A call is pending while one
 * of its outputs lives and has no elements yet, so work that nobody can read vanishes by itself.
 * A value with no producer, no holding and no failure is all zeros. */
#ifndef BR_PLAN_GRAPH_H
#define BR_PLAN_GRAPH_H

#include "plan/station.h"
#include "plan/stops.h"
#include "plan/store.h"

typedef struct br_value br_value;
typedef struct br_node br_node;

/* The caller's memory under a wrapped stream. */
typedef struct br_wrap {
    void *memory;
    br_station *owner;  /* the GPU whose memory it is; NULL for the host's */
    br_value *occupant; /* the value whose elements are there, if that still lives */
} br_wrap;

/* One box of a value's elements, packed, in a pooled buffer, in wrapped memory or in a store. */
typedef struct br_holding {
    br_box box;
    br_station *station; /* whose pool the buffer is from; NULL with a store */
    br_buffer *buffer;
    br_wrap *wrap;
    br_store *store;
    br_value *value;
    struct br_holding *next;                          /* of that value */
    struct br_holding *next_sharer, *previous_sharer; /* a ring of those with the same memory */
    struct br_holding *older, *newer;                 /* among the station's pooled ones */
    uint64_t used;                                    /* the graph's `turn` at its latest use */
} br_holding;

typedef struct br_failure {
    int references;
    br_status status;
    char message[];
} br_failure;

/* What planning notes about a value. It is valid while `stamp` is the graph's. */
typedef struct br_value_notes {
    uint64_t stamp;
    int reads;          /* by the calls being planned */
    int earliest_group; /* groups are numbered from the last to run */
    int latest_group;
    int earliest_reader;
    int updating_group; /* of the call that scatters into it, or -1 */
    bool is_target, is_needed, is_stored, is_kept;
    bool will_be_stored; /* as an earlier try at grouping has shown */
    /* For counting what a group needs, while `tally` is the graph's: */
    bool is_input, is_gathered;
    int live_until;
    uint64_t tally;
    /* For the group that is being put together, while `wiring` is the graph's count of them: */
    uint64_t wiring;
    int wire, gather_wire, group_reads;
} br_value_notes;

/* What "auto" keeps of a value from round to round. */
typedef struct br_value_past {
    float earned;  /* the share of a move's cost that work on it and its sources would have saved */
    bool is_fresh; /* the host gave it, and no call has read it */
    uint64_t tally;
    br_value *next_in_round;
} br_value_past;

struct br_value {
    br_shape shape;
    int element_size;
    int streams, readers;
    br_node *producer;
    br_holding *holdings;
    bool is_cut; /* its holdings cover only this rank's slab, which may be empty */
    br_failure *failure;
    br_wrap *destination; /* where its stream would like it to be computed */
    /* Set by whoever is about to save the value there. If it is computed in pieces, they go
     * straight to that store, which then is one of its holdings. */
    br_store *sink;
    br_value_notes notes;
    br_value_past past;
};

/* A parameter's values. `read` is an input, a gather, or the previous value of what is written.
 * Inputs and outputs have the node's shape. A reduction's result has a shape that one br_first_fold
 * reaches. A vout's value gets its shape when it is computed, which must be at once. */
typedef struct br_operand {
    br_value *read;
    br_value *written; /* NULL once it is stored or dead */
    bool is_leaving;   /* a stream lets go of `read` as soon as the call is recorded */
} br_operand;

struct br_node {
    br_node *earlier, *later;
    br_kernel *kernel;
    br_shape shape;
    ir_location site;
    int pending_outputs;
    bool has_run; /* fused into a reader, and kept as the recipe of an output */
    /* Brook's own step in a user's call, such as resizing an input. It fuses even where calls do
     * not, and does not count as a launch. */
    bool is_adapter;
    char *constants;

    /* Planning's notes. */
    int group;
    br_stop stop; /* of the last call of a group: why it is not in a later one */
    br_node *next_in_group;
    bool is_in_segments; /* its group reduces to several elements */
    bool follows_gather, is_chosen, can_be_recipe;
    int64_t recipe_work, recipe_pins;

    br_operand operands[];
};

/* Pending calls run once there are this many, or at the latest twice as many. */
enum { BR_WINDOW = 128, BR_MAX_PENDING = 2 * BR_WINDOW + 1 };

typedef struct br_graph {
    const br_settings *settings;
    /* A named device is the only station. "auto" has the CPU, and then a GPU once that is open. */
    br_station stations[2];
    int station_count;
    br_station *here;                        /* where work runs, and where new holdings go */
    const char *_Atomic device_name;         /* of the latest work's station; needs no lock */
    struct br_placer *placer;                /* NULL for a named device */
    void (*opened)(const br_device *device); /* told of each device, if set */
    const br_value *delivered; /* what this round computes for the host to copy, or NULL */
    br_node *first, *last;
    int pending;
    uint64_t stamp, tallies, wirings;
    uint64_t anchor; /* the call before which the window was last emptied */
    int64_t calls, launches;
    double yields[64];       /* what vouts have pushed lately */
    bool fuses;              /* in this round of planning */
    br_stop occasion;        /* what made this round's calls run */
    struct br_split *splits; /* to the limits of the first station */
    struct br_stencil_forms *stencil_forms;
    struct br_wiring *wiring;
    struct br_ranks *ranks; /* NULL in a process that works alone */
    uint64_t turn;          /* counts pieces of work; what the current one uses cannot be evicted */
    struct br_spill *spill; /* made when something first does not fit */
} br_graph;

static inline int64_t br_value_bytes(const br_value *value) {
    return br_shape_count(&value->shape) * value->element_size;
}

static inline bool br_is_in_wrap(const br_value *value) {
    const br_holding *holding = value->holdings;
    while (holding && !holding->wrap)
        holding = holding->next;
    return holding != NULL;
}

/* The memory that deferring and fusing may cost, beyond what the streams themselves would take. */
static inline int64_t br_memory_allowance(const br_graph *graph) {
    int64_t limit = graph->settings->memory_limit, most = 32 << 20;
    return limit ? br_min(limit / 16, most) : most;
}

static inline int br_operand_count(const br_node *node) {
    return node->kernel->source->param_count;
}

static inline bool br_is_written(const ir_param *param) {
    return param->kind != IR_PARAM_CONSTANT && param->kind != IR_PARAM_INPUT &&
           param->kind != IR_PARAM_GATHER;
}

/* The bytes of the call's argument for a constant parameter. */
static inline char *br_constant_of(const br_node *node, int param) {
    return node->constants + node->kernel->constant_offsets[param];
}

/* The bits of one of their scalars. */
uint64_t br_constant_scalar(const br_node *node, ir_field field);

/* Of a pending value: the operand of its producer that writes it. */
static inline br_operand *br_operand_writing(const br_value *value) {
    br_operand *operand = value->producer->operands;
    while (operand->written != value)
        operand++;
    return operand;
}

/* What a pending reduction, scan or scatter-fold writes. */
static inline br_value *br_accumulator_of(const br_node *node) {
    int param = 0;
    while (node->kernel->source->params[param].kind != IR_PARAM_ACCUMULATOR)
        param++;
    return node->operands[param].written;
}

/* Whether the call counts as the user's math, which fast_math may or may not govern. */
static inline bool br_sets_math_mode(const br_node *node) {
    return !node->is_adapter || node->kernel->source->is_reduction;
}

/* Zeros, held by one stream. NULL if out of memory. */
br_value *br_value_create(const br_shape *shape, int element_size);

/* A stream lets go of the value. */
void br_value_drop(br_graph *graph, br_value *value);

/* A call that is not yet in the graph: fill in its operands and constants, then add it. */
br_node *br_node_create(br_kernel *kernel, const br_shape *shape, ir_location site);
void br_node_add(br_graph *graph, br_node *node);

/* The value has its elements, or has failed, and no longer needs its producer. That may end the
 * producer and any call or value that only it needed. */
void br_value_settle(br_graph *graph, br_value *value);

/* The value has the thread's error in place of any elements. If it is pending, the error is that of
 * its producer, and br_value_settle must follow. */
void br_value_mark_failed(br_value *value, br_status status);

/* Passes failures on to all that depends on them. */
void br_graph_spread_failures(br_graph *graph);

/* BR_OK, or the value's failure as the thread's error. */
br_status br_value_status(const br_value *value);

/* The thread's error becomes "file:line: in the call of 'name': <the error>". */
br_status br_blame_call(br_status status, const char *kernel, ir_location site);

#endif
