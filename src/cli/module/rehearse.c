/* rehearse.c: a device that has no memory and runs nothing, but notes what it is asked to compile.
 * Real calls go through the real planner to it, so the code is what a device will later look for.
 */
#include "cli/module/module.h"

#include "api/handles.h"
#include "device/cpu/compiler.h"
#include "device/nvrtc.h"
#include "plan/plans.h"

#include <string.h>

enum { ALIGNMENT = 4096 };

typedef struct rehearsal {
    br_arena *arena;
    const br_ahead *ahead;
    br_module *module;
    br_context *context;
    br_ahead_programs *programs;
    uintptr_t next_address;
    br_ahead_program latest;
} rehearsal;

static br_status allocate(br_device *device, int64_t size, void **memory) {
    rehearsal *r = device->state;
    *memory = (void *)r->next_address; /* NOLINT(performance-no-int-to-ptr) */
    r->next_address += (uintptr_t)br_round_up(size + 1, ALIGNMENT);
    return BR_OK;
}

static void release(br_device *device, void *memory, int64_t size) {
    (void)device, (void)memory, (void)size;
}

static br_status zero(br_device *device, void *memory, int64_t size) {
    (void)device, (void)memory, (void)size;
    return BR_OK;
}

static br_status copy(br_device *device, br_direction direction, void *to, const void *from,
                      int64_t size) {
    (void)device, (void)from;
    if (direction == BR_TO_HOST)
        memset(to, 0, (size_t)size);
    return BR_OK;
}

static br_status keep_latest(br_arena *arena, void *data) {
    rehearsal *r = data;
    br_bytes *source = &r->latest.generated.source;
    source->data = br_arena_string(arena, source->data, source->size);
    BR_PUSH(arena, r->programs, r->latest);
    return BR_OK;
}

static br_status compile(br_device *device, br_arena *arena, const ir_program *program,
                         void **code) {
    rehearsal *r = *code = device->state;
    const br_target *target = &device->target;
    bool is_gpu = target->kind == BR_TARGET_GPU;
    int64_t scratch_bytes;
    r->latest.generated = is_gpu ? br_nvrtc_generate(arena, program)
                                 : br_cpu_generate_for_key(arena, *target, program, &scratch_bytes);
    r->latest.key = br_precompiled_key(arena, r->latest.generated);
    for (size_t i = 0; i < r->programs->count; i++)
        if (memcmp(&r->programs->items[i].key, &r->latest.key, sizeof(br_digest)) == 0)
            return BR_OK;
    if (!is_gpu)
        r->latest.generated = br_cpu_generate(arena, target, program, &scratch_bytes);
    return br_arena_run(r->arena, keep_latest, r);
}

static void unload(br_device *device, void *code) {
    (void)device, (void)code;
}

/* No call in one process reaches these: a rank first reduces its slab, and then scans from a seed.
 */
static br_status plan_for_ranks(br_graph *graph) {
    br_shape_class *shapes = &graph->wiring->group.shapes, alone = *shapes;
    br_plan *plan;
    shapes->is_seeded = true;
    br_status status = br_plan_for(graph, graph->wiring, &plan);
    shapes->kind = BR_GROUP_REDUCE;
    shapes->is_seeded = shapes->is_step = false;
    if (status == BR_OK)
        status = br_plan_for(graph, graph->wiring, &plan);
    *shapes = alone;
    return status;
}

static br_status launch(br_device *device, void *code, const br_launch *work) {
    (void)code;
    const rehearsal *r = device->state;
    br_graph *graph = &r->context->graph;
    bool is_scan = !work->dims && graph->wiring->kind == BR_GROUP_SCAN;
    return is_scan && r->ahead->is_for_ranks ? plan_for_ranks(graph) : BR_OK;
}

static br_status sort(br_device *device, const br_sort_job *job) {
    (void)device, (void)job;
    return BR_OK;
}

static void close_device(br_device *device) {
    (void)device;
}

static const br_driver driver = {.name = "rehearsal",
                                 .close = close_device,
                                 .allocate = allocate,
                                 .release = release,
                                 .zero = zero,
                                 .copy = copy,
                                 .compile = compile,
                                 .unload = unload,
                                 .launch = launch,
                                 .sort = sort};

static br_status make_calls(br_arena *arena, void *data) {
    rehearsal *r = data;
    return br_make_every_call(arena, r->context, r->ahead, r->module);
}

br_status br_rehearse(br_arena *arena, const br_ahead *ahead, const br_ahead_target *target,
                      br_module *module, br_ahead_programs *programs) {
    br_settings settings = {
        .device = "check", .threads = 1, .debug = {.gpu_schedule = true, .general = true}};
    rehearsal r = {arena, ahead, module, .programs = programs, .next_address = ALIGNMENT};
    BR_TRY(br_context_create_private(&settings, &r.context));
    br_device *device = &r.context->graph.here->device;
    device->driver->close(device);
    device->driver = &driver;
    device->state = &r;
    device->target = target->target;
    br_status status = br_with_arena(make_calls, &r);
    br_context_destroy_private(r.context);
    return status;
}
