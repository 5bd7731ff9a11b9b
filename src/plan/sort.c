#include "plan/sort.h"

#include "base/error.h"
#include "device/sort.h"
#include "plan/compute.h"
#include "plan/gpu_sort.h"
#include "plan/placement/placer.h"
#include "plan/ranks/slabs.h"
#include "plan/storage.h"
#include "plan/watch.h"

static bool can_overwrite(const br_sort_operand *operand, const br_holding *holding) {
    const br_value *input = operand->input;
    return !operand->keeps_input && input->streams == 1 && input->readers == 0 &&
           (holding->wrap ? holding->wrap == operand->output->destination : !br_is_shared(holding));
}

static br_status place(br_graph *graph, const br_sort_operand *operand, br_sort_array *array) {
    br_box whole = br_whole_box(operand->input);
    br_holding *holding;
    BR_TRY(br_value_on_device(graph, operand->input, &whole, &holding));
    array->from = br_holding_memory(holding);
    array->size = operand->input->element_size;
    whole = br_whole_box(operand->output);
    if (can_overwrite(operand, holding)) {
        br_value_take_holding(operand->output, operand->input, holding);
        br_value_clear(operand->input);
        holding->box = whole;
    } else {
        BR_TRY(br_value_allocate(graph, operand->output, &whole, &holding));
    }
    array->to = br_holding_memory(holding);
    return BR_OK;
}

static br_status copy_element(br_device *device, const br_sort_array *array) {
    if (array->from == array->to)
        return BR_OK;
    return device->driver->copy(device, BR_WITHIN_DEVICE, array->to, array->from, array->size);
}

static br_status copy_elements(br_device *device, const br_sort_job *job) {
    BR_TRY(copy_element(device, &job->keys));
    return copy_element(device, &job->values);
}

static br_status take_spare(br_pool *pool, int64_t count, br_sort_array *array,
                            br_buffer **buffer) {
    if (array->size == 0)
        return BR_OK;
    BR_TRY(br_pool_take(pool, count * array->size, buffer));
    array->spare = (*buffer)->memory;
    return BR_OK;
}

static br_status sort_with_spares(br_graph *graph, br_sort_job *job) {
    br_device *device = &graph->here->device;
    br_buffer *keys = NULL, *values = NULL;
    br_status status = take_spare(&graph->here->pool, job->count, &job->keys, &keys);
    if (status == BR_OK)
        status = take_spare(&graph->here->pool, job->count, &job->values, &values);
    if (status == BR_OK)
        status = device->target.kind == BR_TARGET_GPU
                     ? br_gpu_sort(graph, job)
                     : BR_TRACE_STEP(device, device->driver->sort(device, job));
    br_pool_give(&graph->here->pool, keys);
    br_pool_give(&graph->here->pool, values);
    return status;
}

static br_status run(br_graph *graph, const br_sort_call *call) {
    br_device *device = &graph->here->device;
    br_sort_job job = {.count = br_shape_count(&call->keys.input->shape),
                       .key_type = call->key_type,
                       .greatest_key = call->greatest_key};
    if (job.count == 0)
        return BR_OK;
    BR_TRY(place(graph, &call->keys, &job.keys));
    if (call->values.input)
        BR_TRY(place(graph, &call->values, &job.values));
    br_trace_begin_launch(device, call->name, NULL);
    br_status status = job.count == 1 ? BR_TRACE_STEP(device, copy_elements(device, &job))
                                      : sort_with_spares(graph, &job);
    br_describe_sort(graph, call, &job);
    BR_TRY(status);
    graph->launches += !call->is_uncounted;
    return BR_OK;
}

static void undo_place(const br_sort_operand *operand) {
    br_holding *holding = operand->output ? operand->output->holdings : NULL;
    if (holding && !operand->input->holdings) {
        br_value_take_holding(operand->input, operand->output, holding);
        holding->box = br_whole_box(operand->input);
    } else if (holding) {
        br_value_clear(operand->output);
    }
}

/* A sort takes all of its memory before it moves a key. */
static br_status place_and_run(br_graph *graph, const br_sort_call *call) {
    br_place_sort(graph, call);
    br_status status;
    do {
        if ((status = run(graph, call)) != BR_ERROR_MEMORY)
            return status;
        undo_place(&call->keys);
        undo_place(&call->values);
    } while (br_place_elsewhere(graph, status));
    return status;
}

/* Each rank sorts all, and keeps its slab. */
static br_status run_on_all_ranks(br_graph *graph, const br_sort_call *call) {
    br_ranks_begin(graph, call->name, call->site, &call->keys.input->shape);
    BR_TRY(br_make_whole(graph, call->keys.input));
    BR_TRY(br_make_whole(graph, call->values.input));
    BR_TRY(place_and_run(graph, call));
    BR_TRY(br_keep_slab(graph, call->keys.output));
    return br_keep_slab(graph, call->values.output);
}

/* Both are computed before either is placed, since computing one may end a reader of the other. */
static br_status compute_inputs(br_graph *graph, const br_sort_call *call) {
    br_compute(graph, call->keys.input, BR_STOP_SORT);
    if (call->values.input)
        br_compute(graph, call->values.input, BR_STOP_SORT);
    BR_TRY(br_value_status(call->keys.input));
    return call->values.input ? br_value_status(call->values.input) : BR_OK;
}

static void fail_outputs(const br_sort_call *call, br_status status) {
    br_value_mark_failed(call->keys.output, status);
    if (call->values.output)
        br_value_mark_failed(call->values.output, status);
}

br_status br_try_to_sort(br_graph *graph, const br_sort_call *call) {
    br_status status = compute_inputs(graph, call);
    if (status == BR_OK &&
        (status = br_ranks_agree(graph, run_on_all_ranks(graph, call), NULL)) != BR_OK) {
        if (status == BR_ERROR_MEMORY && !call->keys.output->holdings)
            return status;
        br_blame_call(status, call->name, call->site);
    }
    if (status != BR_OK)
        fail_outputs(call, status);
    return BR_OK;
}

void br_sort_values(br_graph *graph, const br_sort_call *call) {
    br_status status = br_try_to_sort(graph, call);
    if (status != BR_OK)
        fail_outputs(call, br_blame_call(status, call->name, call->site));
}
