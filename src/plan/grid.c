#include "plan/grid.h"

#include "base/error.h"
#include "device/output.h"
#include "ir/eval.h"
#include "plan/resident.h"
#include "plan/storage.h"
#include "plan/watch.h"

#include <inttypes.h>

static br_status check_extents(const char *whole, const char *parts, const uint32_t extents[3],
                               const uint32_t limits[3]) {
    for (int axis = 0; axis < 3; axis++)
        if (extents[axis] == 0 || extents[axis] > limits[axis])
            return BR_FAIL(BR_ERROR_LIMIT,
                           "the %s has %" PRIu32 " %s in %c, but must have from 1 to %" PRIu32,
                           whole, extents[axis], parts, "xyz"[axis], limits[axis]);
    return BR_OK;
}

static int64_t volume(const uint32_t extents[3]) {
    return (int64_t)extents[0] * extents[1] * extents[2];
}

br_status br_check_dims(const br_dims *dims) {
    static const uint32_t most_blocks[] = {INT32_MAX, BR_MAX_GRID_ROWS, BR_MAX_GRID_ROWS};
    static const uint32_t most_threads[] = {BR_MAX_BLOCK_THREADS, BR_MAX_BLOCK_THREADS,
                                            BR_MAX_BLOCK_DEPTH};
    BR_TRY(check_extents("grid", "blocks", dims->blocks, most_blocks));
    BR_TRY(check_extents("block", "threads", dims->threads, most_threads));
    if (volume(dims->threads) > BR_MAX_BLOCK_THREADS)
        return BR_FAIL(BR_ERROR_LIMIT, "the block has %" PRId64 " threads, but the limit is %d",
                       volume(dims->threads), BR_MAX_BLOCK_THREADS);
    return BR_OK;
}

br_status br_check_resources(const br_device *device, const ir_kernel *kernel,
                             const br_dims *dims) {
    if (kernel->max_threads > 0 && volume(dims->threads) > kernel->max_threads)
        return BR_FAIL(BR_ERROR_LIMIT,
                       "the block has %" PRId64 " threads, but its __launch_bounds__ allow %d",
                       volume(dims->threads), kernel->max_threads);
    int64_t room = device->max_shared_bytes - kernel->shared_bytes;
    if (room < 0)
        return BR_FAIL(BR_ERROR_LIMIT, "it needs %d bytes of shared memory, but %s has %" PRId64,
                       kernel->shared_bytes, device->name, device->max_shared_bytes);
    if (dims->shared_bytes < 0 || dims->shared_bytes > room)
        return BR_FAIL(BR_ERROR_LIMIT,
                       "it asks for %" PRId64
                       " bytes of dynamic shared memory, but can have from 0 to %" PRId64,
                       dims->shared_bytes, room);
    return BR_OK;
}

br_status br_bind_value(br_graph *graph, br_value *value, const char *name, void **memory) {
    br_box whole = br_whole_box(value);
    br_holding *holding;
    BR_TRY(br_value_on_device(graph, value, &whole, &holding));
    *memory = br_holding_memory(holding);
    br_allocation allocation = {.start = *memory,
                                .size = br_value_bytes(value),
                                .kind = BR_ALLOCATION_STREAM,
                                .name = name};
    br_allocation *listed = br_allocation_near(&graph->here->allocations, allocation.start, 0);
    if (!listed)
        return br_allocations_add(&graph->here->allocations, &allocation);
    if (listed->kind == BR_ALLOCATION_STREAM) /* wrapped memory may overlap */
        listed->size =
            br_max(listed->size, br_offset_in(listed, allocation.start) + allocation.size);
    return BR_OK;
}

void br_unbind_values(br_graph *graph) {
    br_allocations *all = &graph->here->allocations;
    for (size_t i = all->count; i-- > 0;)
        if (all->items[i].kind == BR_ALLOCATION_STREAM)
            br_allocations_remove(all, &all->items[i]);
}

static uint64_t scalar_value(br_device *device, const br_resident *resident,
                             const br_grid_call *call, const br_scalar_source *source) {
    switch (source->kind) {
    case BR_SCALAR_SYMBOL: return (uintptr_t)resident->addresses[source->item];
    case BR_SCALAR_GRID_BLOCKS: return call->dims.blocks[source->item];
    case BR_SCALAR_GRID_THREADS: return call->dims.threads[source->item];
    case BR_SCALAR_PRINT: return (uintptr_t)br_device_print;
    case BR_SCALAR_DEVICE: return (uintptr_t)device;
    default: break;
    }
    const ir_scalar *scalar =
        &call->kernel->source->params[source->item].type->scalars[source->scalar];
    return br_ir_read_scalar(scalar->memory,
                             (const char *)call->arguments[source->item] + scalar->offset);
}

static br_status run_compiled(br_graph *graph, const br_resident *resident, br_grid_plan *plan,
                              const br_grid_call *call) {
    br_device *device = &graph->here->device;
    int64_t blocks = volume(call->dims.blocks);
    if (blocks > INT32_MAX && device->target.kind == BR_TARGET_CPU)
        return BR_FAIL(BR_ERROR_LIMIT, "the grid has %" PRId64 " blocks, but the limit on %s is %d",
                       blocks, device->name, INT32_MAX);
    for (size_t i = 0; i < plan->scalar_count; i++)
        plan->scalars[i] = scalar_value(device, resident, call, &plan->sources[i]);
    /* A kernel that prints gets one thread, so that its text is in the order of its blocks. */
    br_launch work = {.blocks = blocks,
                      .grain = call->kernel->prints ? blocks : plan->grain,
                      .scalars = plan->scalars,
                      .dims = &call->dims,
                      .constants = resident->constants,
                      .queue = call->queue,
                      .reachable = graph->here->allocations.items,
                      .reachable_count = graph->here->allocations.count};
    return BR_TRACE_STEP(device, device->driver->launch(device, plan->code, &work));
}

static br_status launch(br_graph *graph, const br_grid_call *call, int *cuda_error) {
    br_device *device = &graph->here->device;
    br_resident *resident;
    br_grid_plan *plan;
    *cuda_error = 0;
    if (graph->here->has_limits && !call->is_uncounted)
        BR_TRY(br_check_block_kernel(&graph->here->limits, call->kernel));
    graph->calls += !call->is_uncounted;
    BR_TRY(br_resident_for(graph, call->kernel->module, &resident));
    BR_TRY(br_grid_plan_for(graph, resident, call->kernel, call->dims.threads, &plan));
    graph->launches += !call->is_uncounted;
    if (plan->code)
        return run_compiled(graph, resident, plan, call);
    br_plain_grid grid = {.kernel = call->kernel->source,
                          .dims = call->dims,
                          .arguments = call->arguments,
                          .symbols = resident->addresses,
                          .allocations = graph->here->allocations.items,
                          .allocation_count = graph->here->allocations.count,
                          .site = call->site};
    return BR_TRACE_STEP(device, device->driver->interpret_grid(device, &grid, cuda_error));
}

br_status br_launch_grid(br_graph *graph, const br_grid_call *call, int *cuda_error) {
    if (call->is_uncounted)
        return launch(graph, call, cuda_error);
    br_trace_begin_launch(&graph->here->device, call->kernel->source->name, call->queue);
    br_status status = launch(graph, call, cuda_error);
    br_describe_grid(graph, call);
    return status;
}
