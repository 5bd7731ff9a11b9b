#include "plan/product.h"

#include "plan/compute.h"
#include "plan/placement/placer.h"
#include "plan/ranks/slabs.h"
#include "plan/storage.h"
#include "plan/watch.h"

br_work br_work_of_product(const br_product_call *call) {
    double terms = br_product_terms(&call->job) * (double)br_matrix_count(&call->job);
    int64_t bytes =
        br_value_bytes(call->left) + br_value_bytes(call->right) + br_value_bytes(call->result);
    br_work work = {.bytes = (double)bytes, .flops = 2 * terms};
    work.elements = (double)br_shape_count(&call->result->shape);
    work.effort.steps[call->job.element_size == sizeof(float) ? IR_SINGLE : IR_DOUBLE] = terms;
    return work;
}

static br_status place(br_graph *graph, br_value *value, br_factor *factor) {
    br_box whole = br_whole_box(value);
    br_holding *holding;
    BR_TRY(br_value_on_device(graph, value, &whole, &holding));
    factor->memory = br_holding_memory(holding);
    return BR_OK;
}

static br_status run(br_graph *graph, br_product_call *call) {
    br_device *device = &graph->here->device;
    br_box whole = br_whole_box(call->result);
    br_holding *holding;
    BR_TRY(place(graph, call->left, &call->job.left));
    BR_TRY(place(graph, call->right, &call->job.right));
    BR_TRY(br_value_allocate(graph, call->result, &whole, &holding));
    call->job.result = br_holding_memory(holding);
    br_trace_begin_launch(device, call->name, NULL);
    br_status status = BR_TRACE_STEP(device, device->driver->multiply(device, &call->job));
    br_describe_product(graph, call);
    graph->launches += status == BR_OK;
    return status;
}

static bool find_library(br_graph *graph, br_product_call *call) {
    br_device *device = &graph->here->device;
    call->library = device->driver->product_library
                        ? device->driver->product_library(device, &call->job)
                        : NULL;
    return call->library != NULL;
}

/* Leaves the library NULL if the device on which the product ends up has none. */
static br_status place_and_run(br_graph *graph, br_product_call *call) {
    br_place_product(graph, call);
    br_status status = find_library(graph, call) ? run(graph, call) : BR_OK;
    if (status != BR_ERROR_MEMORY || !br_place_elsewhere(graph, status))
        return status;
    br_value_clear(call->result);
    return find_library(graph, call) ? run(graph, call) : BR_OK;
}

/* Each rank multiplies all, which keeps the library's bits, and keeps its slab. */
static br_status run_on_all_ranks(br_graph *graph, br_product_call *call) {
    br_ranks_begin(graph, call->name, (ir_location){0}, &call->result->shape);
    BR_TRY(br_make_whole(graph, call->left));
    BR_TRY(br_make_whole(graph, call->right));
    BR_TRY(place_and_run(graph, call));
    return br_keep_slab(graph, call->result);
}

/* "auto" knows the device only once the inputs lie somewhere. A failed input is left to the kernel,
 * which passes the failure on. */
bool br_multiply_values(br_graph *graph, br_product_call *call) {
    if (!br_suits_library(&call->job) || br_has_mixed_devices(graph) ||
        (!graph->placer && !find_library(graph, call)))
        return false;
    br_compute(graph, call->left, BR_STOP_PRODUCT);
    br_compute(graph, call->right, BR_STOP_PRODUCT);
    if (call->left->failure || call->right->failure)
        return false;
    br_status status = br_ranks_agree(graph, run_on_all_ranks(graph, call), NULL);
    if (!call->library)
        return false;
    graph->calls++;
    if (status != BR_OK)
        br_value_mark_failed(call->result, br_blame_call(status, call->name, (ir_location){0}));
    return true;
}
