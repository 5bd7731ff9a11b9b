#include "plan/placement/round.h"

#include "base/hash.h"
#include "plan/storage.h"

#include <math.h>
#include <string.h>

/* A step in a chain of stencils shares its pass over memory, and its indices are worked out once.
 */
static const double stencil_share = 0.25;

/* A sort goes over its data this often for each byte of a key. */
static const double sort_sweeps[2] = {[BR_CPU] = 6, [BR_GPU] = 3};

void br_round_begin(br_round *round, br_graph *graph, br_history *history,
                    const br_calibration figures[2], double gpu_bytes) {
    memset(round, 0, offsetof(br_round, groups));
    round->graph = graph;
    round->history = history;
    round->figures = figures;
    round->gpu_bytes = gpu_bytes;
    round->first_tally = ++graph->tallies;
}

bool br_side_lacks(const br_graph *graph, br_side side, const br_value *value) {
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        if (holding->store ? side == BR_CPU : br_reaches(&graph->stations[side], holding))
            return false;
    return value->holdings;
}

static double host_copy(const br_calibration figures[2], double bytes) {
    return br_predict_memory(&figures[BR_CPU], 2 * bytes);
}

double br_predict_giving(const br_calibration figures[2], br_side side, double bytes) {
    return side == BR_GPU ? br_predict_upload(&figures[BR_GPU], bytes) : host_copy(figures, bytes);
}

static void add_input(br_round *round, br_value *value) {
    const br_calibration *gpu = &round->figures[BR_GPU];
    double bytes = (double)br_value_bytes(value);
    value->past.next_in_round = round->inputs;
    round->inputs = value;
    for (const br_holding *holding = value->holdings; holding; holding = holding->next)
        round->has_gpu_wraps |= holding->wrap && holding->wrap->owner;
    for (br_side side = BR_CPU; side <= BR_GPU; side++) {
        double fetch = !br_side_lacks(round->graph, side, value) ? 0
                       : side == BR_GPU                          ? br_predict_upload(gpu, bytes)
                                                                 : br_predict_download(gpu, bytes);
        round->fetch[side] += fetch;
        if (value->past.is_fresh) {
            round->fresh[side] += fetch;
            round->upload[side] += br_predict_giving(round->figures, side, bytes);
        }
    }
}

static void add_output(br_round *round, br_value *value) {
    const br_graph *graph = round->graph;
    const br_wrap *wrap = value->destination;
    value->past.next_in_round = round->outputs;
    round->outputs = value;
    round->has_gpu_wraps |= wrap && wrap->owner;
    if (value->streams == 0)
        return;
    double bytes = (double)br_value_bytes(value);
    double download = br_predict_download(&round->figures[BR_GPU], bytes);
    double copy = wrap && value != graph->delivered ? 0 : host_copy(round->figures, bytes);
    if (value == graph->delivered || (wrap && graph->occasion == BR_STOP_READ)) {
        round->deliver[BR_CPU] += copy;
        round->deliver[BR_GPU] += download;
    } else {
        round->comeback += fmax(download - copy, 0);
    }
}

/* The bytes that reading adds to the group at hand, which moves each value once. */
static double add_read(br_round *round, const br_node *node, br_value *value, double reach) {
    uint64_t last = value->past.tally;
    if (last == round->graph->tallies || (value->producer && value->producer->group == node->group))
        return 0;
    value->past.tally = round->graph->tallies;
    if (last < round->first_tally && !value->producer)
        add_input(round, value);
    double bytes = (double)br_value_bytes(value);
    round->group.inputs += bytes;
    round->group.ending_inputs += value->streams == 0 ? bytes : 0;
    round->group.read += fmin(reach, bytes);
    return fmin(reach, bytes);
}

static bool continues_stencils(const br_node *node) {
    for (int i = 0; i < br_operand_count(node) && node->kernel->summary.gathers > 1; i++) {
        const br_value *read = node->operands[i].read;
        if (read && read->producer && ir_gathers_from(&node->kernel->summary, i) &&
            br_shape_equal(&read->shape, &node->shape))
            return !node->kernel->summary.has_loop;
    }
    return false;
}

static double share_of(const br_round *round, const br_node *node) {
    return round->graph->fuses && continues_stencils(node) ? stencil_share : 1;
}

static void add_call(br_round *round, const br_node *node, br_work *work) {
    const br_element_cost *cost = br_element_cost_of(round->history, node);
    double elements = (double)br_shape_count(&node->shape);
    double share = share_of(round, node);
    br_ir_add_effort(&work->effort, &cost->effort, share * elements);
    work->elements = fmax(work->elements, elements);
    for (int i = 0; i < br_operand_count(node); i++) {
        const ir_param *param = &node->kernel->source->params[i];
        br_value *read = node->operands[i].read, *written = node->operands[i].written;
        bool is_indexed = param->kind == IR_PARAM_GATHER || param->kind == IR_PARAM_SCATTER;
        double reach = elements * (is_indexed ? cost->indexed_bytes : param->type->size);
        if (read)
            work->bytes += share * add_read(round, node, read, reach);
        if (written && written->notes.is_stored) {
            double bytes = (double)br_value_bytes(written);
            round->group.outputs += bytes;
            round->group.written += fmin(reach, bytes);
            work->bytes += share * fmin(reach, bytes);
            add_output(round, written);
        }
    }
}

/* What moving to the GPU would cost beyond staying on the CPU, apart from the launches. */
typedef struct moving {
    double fetch, fresh, upload, deliver, comeback;
} moving;

static moving moving_of(const br_round *round) {
    return (moving){round->fetch[BR_GPU], round->fresh[BR_GPU],
                    round->upload[BR_GPU] - round->upload[BR_CPU],
                    round->deliver[BR_GPU] - round->deliver[BR_CPU], round->comeback};
}

/* A flow's operands come from the host and go back there each time that it runs, so nothing moves
 * for good. Its copies and launches overlap. */
static double time_on_gpu(br_round *round, const br_work *work, double share,
                          const moving *before) {
    const br_calibration *gpu = &round->figures[BR_GPU];
    double launch = br_predict_launch(gpu, work);
    double needed =
        round->group.inputs + fmax(round->group.outputs - round->group.ending_inputs, 0);
    round->most_bytes = fmax(round->most_bytes, needed);
    if (needed <= round->gpu_bytes)
        return launch;
    round->fetch[BR_GPU] = before->fetch;
    round->fresh[BR_GPU] = before->fresh;
    round->upload[BR_GPU] = round->upload[BR_CPU] + before->upload;
    round->deliver[BR_GPU] = round->deliver[BR_CPU] + before->deliver;
    round->comeback = before->comeback;
    return fmax(launch, share * fmax(br_predict_upload(gpu, round->group.read),
                                     br_predict_download(gpu, round->group.written)));
}

static void add_group(br_round *round, br_node *const *nodes, int count) {
    br_work work = {0};
    uint64_t kernels = 0;
    moving before = moving_of(round);
    memset(&round->group, 0, sizeof round->group);
    round->graph->tallies++;
    for (int i = 0; i < count; i++) {
        add_call(round, nodes[i], &work);
        kernels = br_hash_word(kernels, nodes[i]->kernel->id);
    }
    round->signature =
        br_hash_word(round->signature ^ kernels, (uint64_t)br_shape_count(&nodes[0]->shape));
    br_group_record *record = br_group_record_for(round->history, kernels);
    bool is_first = record->tally < round->first_tally;
    record->tally = round->graph->tallies;
    if (is_first)
        round->groups[round->group_count++] = record;
    round->run[BR_CPU] += br_predict_launch(&round->figures[BR_CPU], &work);
    round->run[BR_GPU] += time_on_gpu(round, &work, share_of(round, nodes[0]), &before);
    for (br_side side = BR_CPU; side <= BR_GPU; side++)
        round->recompiles[side] += is_first && record->has_run[!side] && !record->has_run[side];
}

void br_round_add_partition(br_round *round, const br_partition *partition) {
    for (int i = 0, start = 0; i < partition->group_count; start = partition->ends[i++])
        add_group(round, partition->nodes + start, partition->ends[i] - start);
}

void br_round_add_sort(br_round *round, const br_sort_call *call) {
    const br_sort_operand *operands[] = {&call->keys, &call->values};
    double passes = call->keys.input->element_size, bytes = 0;
    for (size_t i = 0; i < BR_COUNTOF(operands) && operands[i]->input; i++) {
        bytes += (double)br_value_bytes(operands[i]->input);
        if (i == 0 || call->values.input != call->keys.input)
            add_input(round, operands[i]->input);
        add_output(round, operands[i]->output);
    }
    round->signature = br_hash_word(1, (uint64_t)bytes);
    for (br_side side = BR_CPU; side <= BR_GPU; side++)
        round->run[side] = passes * (round->figures[side].launch +
                                     sort_sweeps[side] * bytes / round->figures[side].bandwidth);
}

void br_round_add_product(br_round *round, const br_product_call *call) {
    br_work work = br_work_of_product(call);
    add_input(round, call->left);
    if (call->right != call->left)
        add_input(round, call->right);
    add_output(round, call->result);
    round->signature = br_hash_word(3, (uint64_t)work.bytes);
    for (br_side side = BR_CPU; side <= BR_GPU; side++)
        round->run[side] = br_predict_launch(&round->figures[side], &work);
}
