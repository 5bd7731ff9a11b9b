/* A call joins the last group that it can: one of its shape, no later than its readers, and
 * earlier than any call that gathers from it. Going backwards puts a producer beside its consumer,
 * so the stream between them need not be stored. */
#include "plan/fuse.h"

#include "plan/fit.h"
#include "plan/general.h"
#include "plan/loops.h"
#include "plan/siblings.h"

/* Bounds on one group, besides the limits. They keep compiles short, and past them a launch gains
 * little from fusing. A single call may exceed them. */
enum { MAX_SIZE = 1024, MAX_PRIVATE_BYTES = 4096 };

/* Above these, recomputing a fused value would cost more than storing it now. */
enum { MAX_RECIPE_WORK = 400, MAX_RECIPE_GATHERS = 2 };

/* A fold has one block for each leaf, which in this range is too few for heavy work. A leaf of
 * segments, or a scatter's chunk, is longer. */
enum { FEW_LEAVES_FROM = 256, FEW_LEAVES_TO = 1 << 20, FEW_LONG_LEAVES_TO = 1 << 24 };

/* Below this share of a stream, storing what is read from it costs less than copying all of it. */
enum { SMALL_PART = 4 };

enum { UNNEEDED = -1 };

typedef struct load {
    int64_t size, private_bytes;
    int constants, streams, params;
} load;

typedef struct group {
    br_node *first;
    const br_node *last;
    const br_node *math; /* a call that sets the math mode, if there is one */
    load load;
    br_limits needs;
    int count, calls, reductions;
} group;

br_group_kind br_kind_of(const br_node *node) {
    const ir_kernel *kernel = node->kernel->source;
    if (!kernel->is_reduction)
        return node->kernel->summary.has_vout ? BR_GROUP_FILTER : BR_GROUP_MAP;
    if (kernel->pattern != IR_REDUCE)
        return kernel->pattern == IR_SCATTER_FOLD ? BR_GROUP_SCATTER : BR_GROUP_SCAN;
    return br_shape_count(&br_accumulator_of(node)->shape) == 1 ? BR_GROUP_REDUCE
                                                                : BR_GROUP_SEGMENTS;
}

void br_plan_begin(br_graph *graph) {
    graph->stamp++;
}

br_value_notes *br_notes(const br_graph *graph, br_value *value) {
    if (value->notes.stamp != graph->stamp)
        value->notes = (br_value_notes){.stamp = graph->stamp,
                                        .latest_group = BR_MAX_PENDING,
                                        .earliest_reader = -1,
                                        .updating_group = -1};
    return &value->notes;
}

/* The lowest-numbered group that the call may join, or UNNEEDED. */
static int first_choice(const br_graph *graph, const br_node *node) {
    int choice = UNNEEDED;
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *written = node->operands[i].written;
        const br_value_notes *notes = written ? br_notes(graph, written) : NULL;
        if (!notes || (!notes->is_target && notes->reads == 0))
            continue;
        choice = (int)br_max(choice, br_is_written_whole(&node->kernel->source->params[i])
                                         ? notes->earliest_reader + 1
                                         : notes->earliest_group);
    }
    /* Reading a little of a value before it is updated lets that happen in place. */
    for (int i = 0; i < br_operand_count(node) && choice != UNNEEDED; i++) {
        br_value *read = node->operands[i].read;
        if (read && br_shape_count(&node->shape) <= br_shape_count(&read->shape) / SMALL_PART)
            choice = (int)br_max(choice, br_notes(graph, read)->updating_group + 1);
    }
    return choice;
}

static load load_with(const br_graph *graph, const group *candidate, int number,
                      const br_node *node) {
    const ir_summary *summary = &node->kernel->summary;
    load sum = candidate->load;
    sum.size += summary->size + 1;
    sum.private_bytes += summary->private_bytes;
    sum.constants += summary->constants;
    sum.params += br_operand_count(node);
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *read = node->operands[i].read, *written = node->operands[i].written;
        if (read)
            sum.streams += br_notes(graph, read)->latest_group != number;
        if (written) {
            const br_value_notes *notes = br_notes(graph, written);
            sum.streams += notes->is_target - (notes->latest_group == number);
        }
    }
    return sum;
}

/* Whether a map with a loop would be left with too few threads, or run in all of them. */
static bool would_starve(const br_node *last) {
    int64_t count = br_shape_count(&last->shape);
    br_group_kind kind = br_kind_of(last);
    if (kind == BR_GROUP_MAP || kind == BR_GROUP_FILTER || count <= FEW_LEAVES_FROM)
        return false;
    if (kind == BR_GROUP_SCATTER && br_shape_count(&br_accumulator_of(last)->shape) > count / 32)
        return true;
    return count < (kind == BR_GROUP_REDUCE ? FEW_LEAVES_TO : FEW_LONG_LEAVES_TO);
}

/* Why the call cannot join the group, limits aside. */
static br_stop obstacle(const br_graph *graph, const group *candidate, int number,
                        const br_node *node) {
    const br_node *last = candidate->last;
    bool is_map = br_kind_of(node) == BR_GROUP_MAP;
    if (br_is_general(graph))
        return BR_STOP_NO_COMPILER;
    if (!graph->fuses && (candidate->calls + !node->is_adapter > 1 || !is_map))
        return graph->settings->fuse ? BR_STOP_NOT_YET : BR_STOP_TURNED_OFF;
    if (!br_shape_equal(&node->shape, &last->shape))
        return BR_STOP_SHAPE;
    if (candidate->math && br_sets_math_mode(node) &&
        node->kernel->module->fast_math != candidate->math->kernel->module->fast_math)
        return BR_STOP_MATH_MODE;
    if (!is_map &&
        (candidate->reductions == BR_MAX_SIBLINGS || !br_are_siblings(graph, node, last)))
        return BR_STOP_COMPLETE;
    if (is_map && node->kernel->summary.has_loop && would_starve(last))
        return BR_STOP_FEW_THREADS;
    if (is_map && br_kind_of(last) != BR_GROUP_MAP && br_needs_tiles(graph, node))
        return BR_STOP_TILES;
    load sum = load_with(graph, candidate, number, node);
    bool fits = sum.size <= MAX_SIZE && sum.constants <= BR_MAX_GROUP_CONSTANTS &&
                sum.streams <= BR_MAX_GROUP_STREAMS && sum.params <= BR_MAX_GROUP_PARAMS &&
                sum.private_bytes <= MAX_PRIVATE_BYTES;
    return fits ? BR_STOP_NONE : BR_STOP_SIZE;
}

static br_stop exceeded_limit(const br_limits *needs, const br_limits *limits) {
    return needs->inputs > limits->inputs               ? BR_STOP_INPUTS
           : needs->outputs > limits->outputs           ? BR_STOP_OUTPUTS
           : needs->instructions > limits->instructions ? BR_STOP_INSTRUCTIONS
           : needs->registers > limits->registers       ? BR_STOP_REGISTERS
                                                        : BR_STOP_BUFFERS;
}

/* Adds what the call needs, unless that takes a group with other calls past a limit. */
static br_stop take_needs(br_graph *graph, group *candidate, int number, br_node *node) {
    node->is_in_segments = br_kind_of(candidate->last) == BR_GROUP_SEGMENTS;
    br_limits needs = br_group_needs(graph, &candidate->needs, candidate->first, number, node);
    if (candidate->first && !br_is_within(&needs, &graph->here->fusion_limits))
        return exceeded_limit(&needs, &graph->here->fusion_limits);
    candidate->needs = needs;
    return BR_STOP_NONE;
}

/* What keeps a call out of all groups before its first choice, unless it merely follows readers. */
static br_stop dependence(const br_graph *graph, const br_node *node, int choice) {
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *written = node->operands[i].written;
        const br_value_notes *notes = written ? br_notes(graph, written) : NULL;
        if (!notes || notes->reads == 0)
            continue;
        if (br_is_written_whole(&node->kernel->source->params[i])) {
            if (notes->earliest_reader + 1 == choice)
                return BR_STOP_COMPLETE;
        } else if (notes->earliest_group == choice) {
            return notes->earliest_reader == choice      ? BR_STOP_NONE
                   : notes->updating_group + 1 == choice ? BR_STOP_UPDATE
                                                         : BR_STOP_GATHER;
        }
    }
    return choice > 0 ? BR_STOP_UPDATE : BR_STOP_NONE;
}

static void note_reads(const br_graph *graph, const br_node *node) {
    for (int i = 0; i < br_operand_count(node); i++) {
        if (!node->operands[i].read)
            continue;
        br_value_notes *notes = br_notes(graph, node->operands[i].read);
        bool gathers = node->kernel->source->params[i].kind == IR_PARAM_GATHER;
        notes->reads++;
        notes->earliest_group = (int)br_max(notes->earliest_group, node->group + gathers);
        notes->earliest_reader = (int)br_max(notes->earliest_reader, node->group);
        if (br_is_written_whole(&node->kernel->source->params[i])) {
            notes->earliest_group = (int)br_max(notes->earliest_group, node->group + 1);
            notes->updating_group = (int)br_max(notes->updating_group, node->group);
        }
        notes->latest_group = (int)br_min(notes->latest_group, node->group);
    }
}

/* A call that follows a gather cannot take its inputs' producers along to a later group, so those
 * inputs stay stored until then. Over a loop's window that would be one stream for each step. */
static void find_followers(const br_graph *graph) {
    for (br_node *node = graph->first; node; node = node->later) {
        node->follows_gather = false;
        for (int i = 0; i < br_operand_count(node); i++) {
            const br_node *producer =
                node->operands[i].read ? node->operands[i].read->producer : NULL;
            node->follows_gather |=
                producer && (producer->follows_gather || producer->kernel->summary.gathers > 0);
        }
    }
}

/* How many groups of later calls the call may be moved past. */
static int64_t most_delay(const br_graph *graph, const br_node *node) {
    int64_t bytes = 0;
    for (int i = 0; i < br_operand_count(node) && node->follows_gather; i++)
        if (node->operands[i].read && node->operands[i].read->producer)
            bytes += br_value_bytes(node->operands[i].read);
    return bytes ? br_memory_allowance(graph) / 4 / bytes : BR_MAX_PENDING;
}

/* The group that takes the call, or `count` with the first thing that stood in its way. */
static int find_group(br_graph *graph, group *groups, int count, br_node *node) {
    int choice = node->group, number = (int)br_max(choice, count - 1 - most_delay(graph, node));
    br_stop first = number > choice ? BR_STOP_MEMORY : BR_STOP_NONE;
    for (; number < count; number++) {
        br_stop stop = obstacle(graph, &groups[number], number, node);
        if (!stop && !(stop = take_needs(graph, &groups[number], number, node)))
            return number;
        first = first ? first : stop;
    }
    br_stop needed = dependence(graph, node, choice);
    node->stop = needed ? needed : first ? first : graph->occasion;
    return count;
}

static int assign_groups(br_graph *graph, group *groups) {
    int count = 0;
    find_followers(graph);
    if (graph->fuses)
        br_target_siblings(graph);
    for (br_node *node = graph->last; node; node = node->earlier) {
        if ((node->group = first_choice(graph, node)) == UNNEEDED)
            continue;
        int number = find_group(graph, groups, count, node);
        if (number == count) {
            groups[count++] = (group){.last = node};
            take_needs(graph, &groups[number], number, node);
        }
        node->next_in_group = groups[number].first;
        groups[number].first = node;
        groups[number].load = load_with(graph, &groups[number], number, node);
        groups[number].count++;
        groups[number].calls += !node->is_adapter;
        groups[number].reductions += node->kernel->source->is_reduction;
        if (br_sets_math_mode(node))
            groups[number].math = node;
        node->group = number;
        note_reads(graph, node);
    }
    return count;
}

/* Whether the call could stay pending, to be run again if one of its outputs is read. */
static void weigh_recipe(const br_graph *graph, br_node *node) {
    const ir_summary *summary = &node->kernel->summary;
    node->recipe_work = summary->work;
    node->recipe_pins = 0;
    node->can_be_recipe = !node->has_run && !summary->has_loop && !summary->has_scatter &&
                          br_kind_of(node) == BR_GROUP_MAP &&
                          summary->gathers <= MAX_RECIPE_GATHERS;
    for (int i = 0; i < br_operand_count(node) && node->can_be_recipe; i++) {
        br_value *read = node->operands[i].read;
        if (!read)
            continue;
        if (read->producer && !br_notes(graph, read)->is_stored) {
            node->can_be_recipe = read->producer->can_be_recipe;
            node->recipe_work += read->producer->recipe_work;
            node->recipe_pins =
                br_min(node->recipe_pins + read->producer->recipe_pins, INT64_MAX / 4);
        } else if (read->streams == 0) {
            /* Wrapped memory that its stream has moved on from is wanted for the new value. */
            node->can_be_recipe = !br_is_in_wrap(read);
            node->recipe_pins = br_min(node->recipe_pins + br_value_bytes(read), INT64_MAX / 4);
        }
    }
    node->can_be_recipe &= node->recipe_work <= MAX_RECIPE_WORK;
}

static void choose_stores(const br_graph *graph, br_node *node) {
    weigh_recipe(graph, node);
    for (int i = 0; i < br_operand_count(node); i++) {
        br_value *value = node->operands[i].written;
        if (!value)
            continue;
        br_value_notes *notes = br_notes(graph, value);
        bool has_cheap_recipe = graph->fuses && node->can_be_recipe &&
                                node->recipe_pins <= br_value_bytes(value) && !value->destination;
        notes->is_stored = notes->is_target ||
                           br_is_written_whole(&node->kernel->source->params[i]) ||
                           notes->latest_group < node->group ||
                           (br_is_wanted_later(value) && (!has_cheap_recipe || notes->reads == 0));
    }
}

static void note_kept_inputs(const br_graph *graph, const br_node *node) {
    bool stays = false;
    for (int i = 0; i < br_operand_count(node); i++) {
        const br_value *value = node->operands[i].written;
        stays |=
            value && !value->notes.is_stored && (value->notes.is_kept || br_is_wanted_later(value));
    }
    for (int i = 0; i < br_operand_count(node) && stays; i++)
        if (node->operands[i].read)
            br_notes(graph, node->operands[i].read)->is_kept = true;
}

/* Starts a new round of planning, with the same targets and what is known of stores. */
static void forget_groups(br_graph *graph) {
    uint64_t stamp = graph->stamp;
    br_plan_begin(graph);
    for (const br_node *node = graph->first; node; node = node->later) {
        for (int i = 0; i < br_operand_count(node); i++) {
            br_value *written = node->operands[i].written;
            if (!written || written->notes.stamp != stamp)
                continue;
            br_value_notes old = written->notes, *notes = br_notes(graph, written);
            notes->is_target = old.is_target;
            notes->will_be_stored = old.will_be_stored;
        }
    }
}

static int find_groups(br_graph *graph, group *groups) {
    for (;; forget_groups(graph)) {
        int count = assign_groups(graph, groups);
        for (br_node *node = graph->first; node; node = node->later)
            if (node->group != UNNEEDED)
                choose_stores(graph, node);
        bool stores_too_much = false;
        for (int i = 0; i < count; i++)
            stores_too_much |= br_note_unforeseen_stores(graph, groups[i].first);
        if (!stores_too_much)
            return count;
    }
}

void br_partition_calls(br_graph *graph, br_partition *partition) {
    group groups[BR_MAX_PENDING];
    int count = partition->group_count = find_groups(graph, groups);
    for (int i = 0, start = 0; i < count; i++) {
        partition->ends[i] = start;
        start += groups[count - 1 - i].count;
    }
    for (br_node *node = graph->first; node; node = node->later)
        if (node->group != UNNEEDED)
            partition->nodes[partition->ends[count - 1 - node->group]++] = node;
    for (br_node *node = graph->last; node; node = node->earlier)
        if (node->group != UNNEEDED)
            note_kept_inputs(graph, node);
}
