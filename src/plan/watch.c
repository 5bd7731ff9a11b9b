#include "plan/watch.h"

#include "base/float_mode.h"
#include "base/text.h"
#include "plan/fuse.h"
#include "plan/work.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_NAMES = 6 };

/* One of `nodes`, `grid`, `sort` and `product` is set. */
typedef struct launch {
    br_graph *graph;
    br_node *const *nodes;
    int count;
    const char *schedule;
    const br_grid_call *grid;
    const br_sort_call *sort;
    const br_sort_job *job;
    const br_product_call *product;
} launch;

/* Brook's own steps are named only if there is nothing else. */
static br_status begin(br_arena *arena, void *data) {
    const launch *l = data;
    const char *names[MOST_NAMES + 1];
    int count = 0;
    bool has_calls = br_count_calls(l->nodes, l->count) > 0;
    for (int i = 0; i < l->count && count <= MOST_NAMES; i++) {
        int same = 0;
        names[count] = l->nodes[i]->kernel->source->name;
        while (strcmp(names[same], names[count]) != 0)
            same++;
        count += same == count && !(has_calls && l->nodes[i]->is_adapter);
    }
    br_text text = {.arena = arena};
    for (int i = 0; i < count; i++)
        br_text_printf(&text, "%s%s", i ? " + " : "", i < MOST_NAMES ? names[i] : "...");
    br_trace_begin_launch(&l->graph->here->device, br_text_string(&text), NULL);
    return BR_OK;
}

void br_watch_calls(br_graph *graph, br_node *const *nodes, int count) {
    if (graph->here->device.trace)
        br_with_arena(begin, &(launch){graph, nodes, count});
}

static void add_member(br_text *text, const char *key, const char *value) {
    br_text_printf(text, "\"%s\":", key);
    br_text_json_literal(text, value);
    br_text_add(text, ",");
}

static void add_call(br_text *text, const char *kernel, const char *step, ir_location site,
                     int times) {
    br_text_add(text, text->length > 0 ? ",{" : "\"calls\":[{");
    add_member(text, "kernel", kernel);
    if (strcmp(step, kernel) != 0)
        add_member(text, "step", step);
    if (site.file) {
        add_member(text, "file", site.file);
        br_text_printf(text, "\"line\":%d,", site.line);
    }
    br_text_printf(text, "\"times\":%d}", times);
}

static bool is_same_call(const br_node *a, const br_node *b) {
    return a->kernel == b->kernel && a->site.file == b->site.file && a->site.line == b->site.line;
}

/* A call that a host loop has repeated is listed once. */
static void add_calls(br_text *text, br_node *const *nodes, int count) {
    for (int i = 0; i < count; i++) {
        int first = 0, times = 0;
        while (!is_same_call(nodes[first], nodes[i]))
            first++;
        if (first < i)
            continue;
        for (int later = i; later < count; later++)
            times += is_same_call(nodes[later], nodes[i]);
        const br_kernel *kernel = nodes[i]->kernel;
        add_call(text, kernel->source->name, kernel->simplified.name, nodes[i]->site, times);
    }
}

static const char *kind_of(br_node *const *nodes, int count) {
    static const char *const wordings[] = {[BR_GROUP_MAP] = "map",
                                           [BR_GROUP_REDUCE] = "reduction",
                                           [BR_GROUP_SEGMENTS] = "reduction into a stream",
                                           [BR_GROUP_SCAN] = "scan",
                                           [BR_GROUP_FILTER] = "filter",
                                           [BR_GROUP_SCATTER] = "scatter-fold"};
    br_group_kind kind = BR_GROUP_MAP;
    for (int i = 0; i < count && kind == BR_GROUP_MAP; i++)
        kind = br_kind_of(nodes[i]);
    return wordings[kind];
}

/* From the slowest axis, as streams are declared. */
static const char *extents(br_arena *arena, const br_shape *shape) {
    br_text text = {.arena = arena};
    for (int axis = br_shape_rank(shape); axis-- > 0;)
        br_text_printf(&text, "%" PRId64 "%s", shape->extent[axis], axis ? "x" : "");
    return text.data;
}

/* From x, as they are launched. */
static const char *dimensions(br_arena *arena, const uint32_t dims[3]) {
    int rank = dims[2] > 1 ? 3 : dims[1] > 1 ? 2 : 1;
    br_text text = {.arena = arena};
    for (int axis = 0; axis < rank; axis++)
        br_text_printf(&text, "%s%" PRIu32, axis ? "x" : "", dims[axis]);
    return text.data;
}

static void add_effort(br_text *text, const ir_effort *effort) {
    br_text_printf(text,
                   "\"effort\":{\"steps\":%.0f,\"divisions\":%.0f,\"sines\":%.0f,"
                   "\"double_steps\":%.0f,\"double_divisions\":%.0f,\"double_sines\":%.0f},",
                   effort->steps[IR_SINGLE], effort->divisions[IR_SINGLE], effort->sines[IR_SINGLE],
                   effort->steps[IR_DOUBLE], effort->divisions[IR_DOUBLE],
                   effort->sines[IR_DOUBLE]);
}

static void end(const launch *l, br_text *calls, const char *schedule, const char *size,
                br_stop stop, br_work work) {
    br_text_printf(calls, "],\"elements\":%.0f,", work.elements);
    add_effort(calls, &work.effort);
    add_member(calls, "schedule", schedule);
    add_member(calls, "size", size);
    add_member(calls, "stop", br_stop_wording(stop));
    br_text_printf(calls, "\"bytes\":%.0f,\"operations\":%.0f,\"flops\":%.0f,\"guess\":%s,",
                   work.bytes, work.flops + work.other_operations, work.flops,
                   work.is_guess ? "true" : "false");
    br_trace_end_launch(&l->graph->here->device, calls->data);
}

static br_status describe_calls(br_arena *arena, void *data) {
    const launch *l = data;
    const br_node *last = l->nodes[l->count - 1];
    br_text text = {.arena = arena};
    add_calls(&text, l->nodes, l->count);
    end(l, &text, l->schedule ? l->schedule : kind_of(l->nodes, l->count),
        br_format(arena, "%s elements", extents(arena, &last->shape)), last->stop,
        br_work_of_calls(arena, l->nodes, l->count));
    return BR_OK;
}

static br_status describe_grid(br_arena *arena, void *data) {
    const launch *l = data;
    const char *name = l->grid->kernel->source->name;
    br_text text = {.arena = arena};
    add_call(&text, name, name, l->grid->site, 1);
    end(l, &text, "block kernel",
        br_format(arena, "%s blocks of %s threads", dimensions(arena, l->grid->dims.blocks),
                  dimensions(arena, l->grid->dims.threads)),
        BR_STOP_NEVER_FUSES, br_work_of_grid(arena, l->graph, l->grid));
    return BR_OK;
}

static br_status describe_sort(br_arena *arena, void *data) {
    const launch *l = data;
    const br_sort_job *job = l->job;
    br_text text = {.arena = arena};
    add_call(&text, l->sort->name, l->sort->name, l->sort->site, 1);
    end(l, &text, "sort", br_format(arena, "%" PRId64 " elements", job->count), BR_STOP_NEVER_FUSES,
        (br_work){.bytes = 2.0 * (double)job->count * (job->keys.size + job->values.size),
                  .elements = (double)job->count});
    return BR_OK;
}

static br_status describe_product(br_arena *arena, void *data) {
    const launch *l = data;
    const br_product_call *call = l->product;
    br_text text = {.arena = arena};
    add_call(&text, call->name, call->name, (ir_location){0}, 1);
    end(l, &text, call->library,
        br_format(arena, "%s elements", extents(arena, &call->result->shape)), BR_STOP_LIBRARY,
        br_work_of_product(call));
    return BR_OK;
}

static void describe(br_status (*work)(br_arena *, void *), launch *l) {
    br_float_mode hosts = br_enter_ieee_mode();
    if (br_with_arena(work, l) != BR_OK)
        br_trace_end_launch(&l->graph->here->device, NULL);
    br_leave_ieee_mode(&hosts);
}

void br_describe_calls(br_graph *graph, br_node *const *nodes, int count, const char *schedule) {
    if (graph->here->device.trace)
        describe(describe_calls, &(launch){graph, nodes, count, schedule});
}

void br_describe_grid(br_graph *graph, const br_grid_call *call) {
    if (graph->here->device.trace)
        describe(describe_grid, &(launch){graph, .grid = call});
}

void br_describe_sort(br_graph *graph, const br_sort_call *call, const br_sort_job *job) {
    if (graph->here->device.trace)
        describe(describe_sort, &(launch){graph, .sort = call, .job = job});
}

void br_describe_product(br_graph *graph, const br_product_call *call) {
    if (graph->here->device.trace)
        describe(describe_product, &(launch){graph, .product = call});
}
