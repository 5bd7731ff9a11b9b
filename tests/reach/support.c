#include "support.h"

#include "api/handles.h"
#include "plan/stencils/join.h"

#include <stdio.h>
#include <stdlib.h>

br_context *open_device(const char *device, const char *debug) {
    br_context *context;
    br_status status =
        br_context_create(&(br_context_desc){.device = device, .debug = debug}, &context);
    if (status == BR_ERROR_UNAVAILABLE)
        test_skip("%s", br_last_error());
    CHECK_OK(status);
    return context;
}

br_kernel *kernel_from(const char *source) {
    static br_module *module;
    br_kernel *kernel;
    br_module_release(module);
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &module));
    CHECK_OK(br_module_kernel(module, "k", &kernel));
    return kernel;
}

br_kernel *kernel_of(const form *f) {
    char source[1024];
    snprintf(source, sizeof source,
             "kernel void k(int h, int w, int r, float d<>, float g%s, out float o<>) {\n"
             "int %s;\n%s }",
             f->is_flat ? "[]" : "[][]",
             f->is_flat ? "i = instance().x" : "x = instance().x, y = instance().y", f->code);
    return kernel_from(source);
}

br_stream *numbered(br_context *context, int height, int width) {
    br_stream *stream;
    br_stream_desc desc = {.shape = {height ? height : width, height ? width : 0}};
    CHECK_OK(br_stream_create(context, &desc, &stream));
    float *data = malloc((size_t)br_stream_bytes(stream));
    for (int i = 0; i < br_stream_count(stream); i++)
        data[i] = (float)i;
    CHECK_OK(br_stream_upload(stream, data, br_stream_bytes(stream)));
    free(data);
    return stream;
}

void call_form(br_kernel *kernel, br_stream *d, br_stream *g, br_stream *o) {
    br_arg args[] = {br_arg_int(HEIGHT), br_arg_int(WIDTH), br_arg_int(RADIUS),
                     br_arg_stream(d),   br_arg_stream(g),  br_arg_stream(o)};
    CHECK_OK(br_call(kernel, args, BR_COUNTOF(args)));
}

br_box reach_of(br_stream *result, const br_box *positions) {
    static br_partition partition;
    static br_box reach[BR_MAX_WIRES];
    br_graph *graph = &result->context->graph;
    graph->fuses = true;
    br_plan_begin(graph);
    br_notes(graph, result->contents.value)->is_target = true;
    br_partition_calls(graph, &partition);
    if (partition.group_count == 1)
        br_wire_group(graph, partition.nodes, partition.ends[0], graph->wiring);
    else
        CHECK_EQUAL(br_join_stencils(graph, &partition, 0), partition.group_count);
    CHECK_OK(br_find_reach(graph, graph->wiring, positions, reach));
    for (int i = 0; i < graph->wiring->group.wire_count; i++)
        if (br_is_indexed(&graph->wiring->wires[i]))
            return reach[i];
    FAIL("the group has no gather or scatter output");
}
