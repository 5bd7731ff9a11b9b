/* local.c: which process this is, and which part of a stream it holds. */
#include "api/handles.h"
#include "plan/ranks/slabs.h"

int br_context_process_rank(const br_context *context) {
    return context ? br_rank(&context->graph) : 0;
}

int br_context_process_count(const br_context *context) {
    return context ? br_rank_count(&context->graph) : 0;
}

/* Where the part of the rank that comes `later` ranks after this one starts, in elements. */
static int64_t part_start(const br_stream *stream, int later) {
    br_context *context = stream->context;
    const br_graph *graph = &context->graph;
    pthread_mutex_lock(&context->lock);
    int64_t offset = br_part_offset(graph, stream->contents.value, br_rank(graph) + later);
    int64_t start = offset / stream->type->size;
    pthread_mutex_unlock(&context->lock);
    return start;
}

int64_t br_stream_local_first(const br_stream *stream) {
    return stream ? part_start(stream, 0) : 0;
}

int64_t br_stream_local_count(const br_stream *stream) {
    return stream ? part_start(stream, 1) - part_start(stream, 0) : 0;
}
