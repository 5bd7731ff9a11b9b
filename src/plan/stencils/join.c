#include "plan/stencils/join.h"
#include "base/hash.h"
#include "lower/stencil/cost.h"
#include "plan/general.h"
#include "plan/ranks/slabs.h"
#include "plan/stencils/forms.h"
#include "plan/stencils/stores.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 16, /* deeper passes gain little, and take seconds to compile */
    MAX_SIZE = 2048,
    FEWEST_ELEMENTS = 2048, /* on a CPU, where planning would cost as much as such a call */
    MAX_LONE_TAPS = 49,     /* with more, a single call is better served by tiling its loops */
    CHOICES = 512
};

/* The model is rough, so a plan has to win clearly. */
static const double least_gain = 1.15, least_lone_gain = 1.4, least_further_gain = 1.03;

/* The groups from the first on that could be joined, as far as they have been looked at. */
typedef struct chain {
    br_graph *graph;
    br_node *const *nodes;
    const int *ends; /* of the groups, and the number of the first call before them is `start` */
    int start, available;
    int depth, calls, params, constants;
    int64_t size;
    const br_node *math;
    double plain_time;
    int halos[MAX_DEPTH + 1]; /* the rows that so many of the groups read beyond a slab */
    const ir_stencil *stencils[BR_MAX_STENCIL_CALLS];
} chain;

typedef struct br_stencil_choices {
    uint64_t refused; /* the round, kernel and shape of a loop whose other steps need no look */
    struct {
        uint64_t structure;
        br_stencil_choice choice;
    } known[CHOICES];
} br_stencil_choices;

static bool may_have_neighbours(br_node *const *nodes, int count) {
    for (int i = 0; i < count; i++)
        if (nodes[i]->kernel->summary.gathers > 0 && !nodes[i]->is_adapter)
            return true;
    return false;
}

static bool can_follow(const chain *c, const br_node *node) {
    return br_kind_of(node) == BR_GROUP_MAP && !node->kernel->summary.has_scatter &&
           br_shape_equal(&node->shape, &c->nodes[0]->shape) &&
           (!c->math || !br_sets_math_mode(node) ||
            node->kernel->module->fast_math == c->math->kernel->module->fast_math);
}

/* One for each further word of the element. From more than eight, each lane loads its own. */
static int64_t shuffles_for_a_scalar(const ir_layout *type) {
    return type->scalar_count > 1 ? br_min(br_ceil_div(type->size, 4), 8) - 1 : 0;
}

/* Earlier groups have run, so what is still pending is the chain's own. */
static bool add_effort(const br_node *node, const ir_stencil *stencil, br_effort *effort) {
    effort->work += stencil->summary.work + stencil->saved_work;
    for (int i = 0; i < br_operand_count(node); i++) {
        const br_value *read = node->operands[i].read, *written = node->operands[i].written;
        const ir_param *param = &stencil->kernel.params[i];
        if (read && read->producer && ir_gathers_from(&stencil->summary, i))
            return false;
        if (param->kind == IR_PARAM_GATHER) {
            int64_t scalars = stencil->footprints[i].taps * param->type->scalar_count;
            effort->taps += scalars;
            effort->shuffles += scalars * shuffles_for_a_scalar(param->type);
        }
        if (read && stencil->footprints[i].taps > 0 &&
            !(read->producer && read->producer->group == node->group))
            effort->bytes += read->element_size;
        if (written && written->notes.is_stored)
            effort->bytes += written->element_size;
    }
    return true;
}

static int rows_reached(const br_node *node, const ir_stencil *stencil) {
    int rows = 0, axis = br_cut_axis(&node->shape);
    for (int i = 0; i < stencil->kernel.param_count; i++)
        rows = (int)br_max(rows,
                           stencil->footprints[i].most[axis] - stencil->footprints[i].least[axis]);
    return rows;
}

static bool extend(chain *c) {
    if (c->depth == br_min(c->available, MAX_DEPTH) ||
        c->ends[c->depth] - c->start > BR_MAX_STENCIL_CALLS)
        return false;
    int end = c->ends[c->depth] - c->start;
    br_effort effort = {0};
    int rows = 0;
    for (int i = c->calls; i < end; i++)
        if (!can_follow(c, c->nodes[i]))
            return false;
    for (int i = c->calls; i < end; i++) {
        const br_node *node = c->nodes[i];
        const ir_stencil *stencil = c->stencils[i] = br_stencil_of(c->graph, node);
        if (!stencil || !add_effort(node, stencil, &effort))
            return false;
        rows = (int)br_max(rows, rows_reached(node, stencil));
        c->size += stencil->summary.size;
        c->constants += stencil->summary.constants;
        c->params += br_operand_count(node);
        c->math = br_sets_math_mode(node) ? node : c->math;
    }
    if (c->size > MAX_SIZE || c->constants > BR_MAX_GROUP_CONSTANTS ||
        c->params > BR_MAX_GROUP_PARAMS)
        return false;
    const br_shape *shape = &c->nodes[0]->shape;
    double time = br_map_time(br_planning_target(c->graph), br_shape_count(shape), effort);
    c->plain_time += br_time_on_ranks(c->graph, shape, time, 0);
    c->halos[c->depth + 1] = c->halos[c->depth] + rows;
    c->calls = end;
    c->depth++;
    return true;
}

static bool is_within_limits(const br_graph *graph, const br_wiring *wiring) {
    br_limits needs = {0};
    for (int i = 0; i < wiring->group.call_count; i++) {
        needs.instructions += wiring->calls[i].stencil->demand.instructions;
        needs.registers = (int)br_max(needs.registers, wiring->calls[i].stencil->demand.registers);
    }
    for (int i = 0; i < wiring->group.wire_count; i++) {
        ir_param gathered = {.kind = IR_PARAM_GATHER, .type = wiring->wires[i].param->type};
        needs.inputs += wiring->wires[i].role == BR_WIRE_GATHER;
        needs.outputs += wiring->wires[i].role == BR_WIRE_OUTPUT;
        if (wiring->wires[i].role != BR_WIRE_FUSED)
            needs.buffers += br_buffers_for(&graph->here->limits, &gathered,
                                            br_shape_count(&wiring->values[i]->shape), 0);
    }
    return wiring->group.wire_count <= BR_MAX_STENCIL_WIRES &&
           needs.inputs + needs.outputs <= BR_MAX_GROUP_STREAMS &&
           br_is_within(&needs, &graph->here->fusion_limits);
}

/* A loop asks the same again and again. */
static br_stencil_choice choose_tile(br_graph *graph, const br_wiring *wiring) {
    const br_group *group = &wiring->group;
    const br_shape *shape = br_group_shape(wiring);
    uint64_t structure = br_hash_bytes(br_hash_structure(wiring), shape, sizeof *shape);
    for (int i = 0; i < group->wire_count; i++)
        structure = br_hash_word(structure, group->wires[i].role);
    size_t slot = structure % CHOICES;
    if (graph->here->stencil_choices->known[slot].structure != structure) {
        graph->here->stencil_choices->known[slot].structure = structure;
        graph->here->stencil_choices->known[slot].choice = br_choose_stencil_tile(
            br_planning_target(graph), group, shape, graph->settings->debug.large);
    }
    return graph->here->stencil_choices->known[slot].choice;
}

/* Returns the time that so many of the groups would take together. */
static double wire(const chain *c, int depth) {
    br_wiring *wiring = c->graph->wiring;
    br_wire_stencils(c->graph, c->nodes, c->stencils, c->ends[depth - 1] - c->start, wiring);
    br_drop_needless_stores(c->graph, wiring);
    if (!is_within_limits(c->graph, wiring))
        return INFINITY;
    br_stencil_choice choice = choose_tile(c->graph, wiring);
    wiring->stencil_tile = choice.tile;
    return br_time_on_ranks(c->graph, &c->nodes[0]->shape, choice.time, c->halos[depth - 1] / 2);
}

/* Few depths are tried, so that few plans are compiled. */
static bool is_usual_depth(int depth) {
    return depth % br_max(br_power_at_most(depth) / 2, 1) == 0;
}

/* A stream that is read both as neighbours and by gathers has a window too wide for this. */
static bool is_worth_trying_alone(const chain *c) {
    int taps = 0;
    for (int call = 0; call < c->calls; call++) {
        const ir_stencil *stencil = c->stencils[call];
        for (int i = 0; i < stencil->kernel.param_count; i++) {
            if (stencil->footprints[i].taps > 0 && ir_gathers_from(&stencil->summary, i))
                return false;
            if (stencil->kernel.params[i].kind == IR_PARAM_GATHER)
                taps += stencil->footprints[i].taps;
        }
    }
    return taps > 1 && taps <= MAX_LONE_TAPS;
}

static bool is_promising(const br_graph *graph, br_node *const *nodes, int count) {
    const br_device *device = &graph->here->device;
    int64_t elements = br_shape_count(&nodes[0]->shape);
    if (!graph->fuses || br_is_general(graph) || elements == 0 ||
        br_shape_rank(&nodes[0]->shape) > IR_STENCIL_RANK || !may_have_neighbours(nodes, count) ||
        br_has_mixed_devices(graph))
        return false;
    return device->settings->debug.large ||
           (!device->is_emulated &&
            (device->target.kind == BR_TARGET_GPU || elements >= FEWEST_ELEMENTS));
}

/* How much quicker the chain would be as far as it had got, with a lone group held to more. One
 * that takes all there is leaves no short rest behind. */
static double merit(double gain, int depth, bool takes_all) {
    if (depth == 1)
        return gain * least_gain / least_lone_gain;
    return takes_all && gain > least_gain ? 1.1 * gain : gain;
}

/* With `is_forced`, the deepest that fits. */
static int choose_depth(chain *c, bool is_forced) {
    int best = 0;
    double to_beat = least_gain;
    for (bool is_extended = extend(c); is_extended;) {
        int depth = c->depth;
        double plain_time = c->plain_time;
        bool is_tried = depth > 1 || (!is_forced && is_worth_trying_alone(c));
        is_extended = extend(c);
        if (!is_tried || (is_extended && !is_usual_depth(depth)))
            continue;
        double gain = merit(plain_time / wire(c, depth), depth, !is_extended);
        if (gain == 0 || (!is_forced && depth > 1 && gain < to_beat / 2))
            break;
        if (is_forced || gain > to_beat) {
            to_beat = gain * least_further_gain;
            best = depth;
        }
    }
    return best;
}

int br_join_stencils(br_graph *graph, const br_partition *partition, int first) {
    int start = first ? partition->ends[first - 1] : 0, available = partition->group_count - first;
    br_node *const *nodes = partition->nodes + start;
    if (!is_promising(graph, nodes, partition->ends[first + (available > 1)] - start) ||
        (!graph->here->stencil_choices &&
         !(graph->here->stencil_choices = calloc(1, sizeof(br_stencil_choices)))))
        return 0;
    bool is_forced = graph->settings->debug.large;
    if (is_forced)
        available = (int)br_min(available, 2 + br_shape_count(&nodes[0]->shape) % 5);
    chain c = {graph, nodes, partition->ends + first, start, available};
    uint64_t head = br_hash_bytes(br_hash_word(graph->stamp, nodes[0]->kernel->id),
                                  &nodes[0]->shape, sizeof(br_shape));
    bool was_refused = graph->here->stencil_choices->refused == head;
    int depth = was_refused ? 0 : choose_depth(&c, is_forced);
    if (depth == 0 && c.depth > 2 && !is_forced)
        graph->here->stencil_choices->refused = head;
    br_node *last = partition->nodes[c.ends[br_max(depth, 1) - 1] - 1];
    if (last->stop == BR_STOP_GATHER && (was_refused || c.depth > br_max(depth, 1)))
        last->stop = BR_STOP_DEPTH;
    if (depth > 0)
        wire(&c, depth);
    return depth;
}
