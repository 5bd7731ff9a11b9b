/* grid.c: launching a block kernel on streams. Unlike a call it does not wait in the graph: its
 * streams are computed first, and it writes them in place. */
#include "plan/grid.h"
#include "api/arguments.h"
#include "api/operation.h"
#include "plan/compute.h"
#include "plan/placement/placer.h"
#include "plan/ranks/slabs.h"
#include "plan/storage.h"

#include <stdlib.h>
#include <string.h>

/* An empty stream's pointer: not NULL, and in the page that nothing is ever mapped to. */
enum { NOWHERE = 256 };

typedef struct launch {
    br_context *context;
    br_grid_call call;
    const ir_param *params;
    const br_arg *args;
    int count;
    bool has_reports; /* the message is the reports of `check`, which name their own lines */
} launch;

static bool is_pointer(const ir_param *param) {
    const ir_scalar *first = param->type->scalars;
    return param->type->scalar_count == 1 && first->memory == IR_PTR && !*first->path;
}

static br_status check_arguments(const launch *job) {
    for (int i = 0; i < job->count; i++) {
        const ir_param *param = &job->params[i];
        br_context *owner = NULL;
        BR_TRY(is_pointer(param)
                   ? br_check_stream(param->name, param->pointee, &job->args[i], &owner)
                   : br_check_constant(param, &job->args[i]));
        if (owner && owner != job->context)
            return BR_FAIL(BR_ERROR_ARGUMENT,
                           "the stream for '%s' belongs to a different context than the launch",
                           param->name);
    }
    return BR_OK;
}

/* A view is a pointer into its parent. */
static br_status check_addressable(const char *name, br_stream *stream) {
    const br_stream *owner = br_stream_owner(stream);
    br_box box = br_stream_box(stream), whole = br_whole_box(owner->contents.value);
    BR_TRY(br_check_readable(stream));
    if (owner->is_iterator)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "'%s' is a pointer, but %s is an iterator, which has no memory; assign it "
                       "to a stream",
                       name, br_stream_phrase(owner).text);
    if (br_box_run_length(&whole, &box) < br_shape_count(&box.shape))
        return BR_FAIL(BR_ERROR_SHAPE,
                       "'%s' is a pointer, but %s is %s of %s, and its elements are not adjacent",
                       name, br_stream_phrase(stream).text, br_shape_phrase(stream).text,
                       br_shape_phrase(owner).text);
    return BR_OK;
}

/* The owner of an argument's elements. NULL for a constant, and for an empty stream. */
static br_stream *stream_at(const launch *job, int index) {
    br_stream *stream = is_pointer(&job->params[index]) ? job->args[index].as.stream : NULL;
    return stream && br_value_bytes(stream->contents.value) > 0 ? br_stream_owner(stream) : NULL;
}

/* All are computed before any is copied, since computing one may end the readers of another. */
static br_status compute_streams(const launch *job) {
    for (int i = 0; i < job->count; i++)
        if (stream_at(job, i))
            BR_TRY(check_addressable(job->params[i].name, job->args[i].as.stream));
    for (int i = 0; i < job->count; i++) {
        br_stream *stream = stream_at(job, i);
        if (stream) {
            br_compute(&job->context->graph, stream->contents.value, BR_STOP_BLOCK_KERNEL);
            BR_TRY(br_value_status(stream->contents.value));
        }
    }
    return BR_OK;
}

static br_status make_streams_writable(const launch *job) {
    for (int i = 0; i < job->count; i++) {
        br_stream *stream = stream_at(job, i);
        if (stream && !job->params[i].points_to_const)
            BR_TRY(br_stream_make_writable(stream));
    }
    return BR_OK;
}

/* Of a stream's first element within its owner, in bytes. */
static uintptr_t offset_of(br_stream *stream) {
    br_box whole = br_whole_box(br_stream_owner(stream)->contents.value);
    return (uintptr_t)(br_box_index(&whole, stream->origin) * stream->type->size);
}

static br_status bind_and_launch(launch *job, char *bytes) {
    br_graph *graph = &job->context->graph;
    const void *arguments[IR_MAX_PARAMS];
    for (int i = 0; i < job->count; i++) {
        char *place = bytes + job->call.kernel->constant_offsets[i];
        arguments[i] = place;
        if (!is_pointer(&job->params[i])) {
            br_copy_constant(&job->params[i], &job->args[i], place);
            continue;
        }
        const br_stream *stream = stream_at(job, i);
        void *memory = NULL;
        if (stream)
            BR_TRY(br_bind_value(graph, stream->contents.value,
                                 *stream->label ? stream->label : NULL, &memory));
        uintptr_t address =
            stream ? (uintptr_t)memory + offset_of(job->args[i].as.stream) : NOWHERE;
        memcpy(place, &address, sizeof address);
    }
    br_grid_call call = job->call;
    call.arguments = arguments;
    int cuda_error;
    br_status status = br_launch_grid(graph, &call, &cuda_error);
    job->has_reports = status == BR_ERROR_DEVICE && graph->here->device.driver->interpret_grid;
    return status;
}

static br_status run_here(launch *job) {
    br_context *context = job->context;
    const br_kernel *kernel = job->call.kernel;
    BR_TRY(br_check_resources(&context->graph.here->device, kernel->source, &job->call.dims));
    BR_TRY(make_streams_writable(job));
    char *bytes = malloc((size_t)kernel->constant_bytes + 1);
    if (!bytes)
        return BR_FAIL_MEMORY();
    br_status status = bind_and_launch(job, bytes);
    br_unbind_values(&context->graph);
    free(bytes);
    if (kernel->prints)
        br_context_note_printing(context);
    return status;
}

/* A module's variables and the pointers inside constants belong to one device. What CUDA refuses
 * is the caller's mistake, unless it is for want of memory. */
static bool could_run_elsewhere(const launch *job, br_status failure) {
    const br_kernel *kernel = job->call.kernel;
    for (size_t i = 0; i < kernel->used_pointers.count; i++)
        if (!is_pointer(&job->params[kernel->used_pointers.items[i].param]))
            return false;
    return kernel->module->symbol_count == 0 &&
           (failure == BR_ERROR_MEMORY || job->context->graph.here->device.target.is_portable);
}

/* Each rank runs the whole grid. Its threads may race, so what rank 0 wrote is what counts. */
static br_status run_on_all_ranks(launch *job) {
    br_graph *graph = &job->context->graph;
    br_ranks_begin(graph, job->call.kernel->source->name, job->call.site, NULL);
    for (int i = 0; i < job->count; i++)
        if (stream_at(job, i))
            BR_TRY(br_make_whole(graph, stream_at(job, i)->contents.value));
    BR_TRY(run_here(job));
    for (int i = 0; i < job->count; i++)
        if (stream_at(job, i) && !job->params[i].points_to_const)
            BR_TRY(br_take_from_first(graph, stream_at(job, i)->contents.value));
    return BR_OK;
}

static br_status run(launch *job) {
    br_graph *graph = &job->context->graph;
    BR_TRY(br_keep_site(job->context, &job->call.site));
    BR_TRY(compute_streams(job));
    if (graph->ranks)
        return br_ranks_agree(graph, run_on_all_ranks(job), NULL);
    br_place_block_kernel(graph, job->call.kernel);
    int64_t calls = graph->calls, launches = graph->launches;
    br_status status = run_here(job);
    if (status == BR_OK || !could_run_elsewhere(job, status) || !br_place_elsewhere(graph, status))
        return status;
    graph->calls = calls;
    graph->launches = launches;
    return run_here(job);
}

static br_status check_and_run(launch *job, size_t count) {
    const ir_kernel *source = job->call.kernel->source;
    if (!source->is_block)
        return BR_FAIL(BR_ERROR_TYPE,
                       "it is not a __global__ kernel, and takes no grid; call it with br_call");
    BR_TRY(br_check_count(job->call.kernel, count));
    BR_TRY(check_arguments(job));
    BR_TRY(br_check_dims(&job->call.dims));
    BR_RETURN_LOCKED(job->context, run(job));
}

br_status br_call_grid(br_context *context, br_kernel *kernel, const br_grid_desc *grid,
                       const br_arg *args, size_t count) {
    BR_REQUIRE(context);
    BR_REQUIRE(kernel);
    BR_REQUIRE(grid);
    if (count > 0)
        BR_REQUIRE(args);
    BR_TRY(BR_CHECK_RESERVED(grid->reserved, "br_grid_desc"));
    launch job = {.context = context,
                  .call = {.kernel = kernel, .site = {grid->file, grid->line}},
                  .params = kernel->source->params,
                  .args = args,
                  .count = (int)count};
    job.call.dims.shared_bytes = grid->shared_bytes;
    for (int axis = 0; axis < 3; axis++) {
        job.call.dims.blocks[axis] = grid->blocks[axis] ? grid->blocks[axis] : 1;
        job.call.dims.threads[axis] = grid->threads[axis] ? grid->threads[axis] : 1;
    }
    br_status status = check_and_run(&job, count);
    if (status == BR_OK || job.has_reports)
        return status;
    return br_blame_call(status, kernel->source->name, job.call.site);
}
