/* lower.c: choosing a group's schedule, and the order of lowering's steps. */
#include "base/text.h"
#include "ir/local_arrays.h"
#include "ir/short_loops.h"
#include "ir/simplify.h"
#include "ir/verify.h"
#include "ir/whole_indices.h"
#include "lower/gpu/warps.h"
#include "lower/schedules.h"
#include "lower/vectorise.h"

/* A GPU reduction takes the smallest leaves that keep its blocks within this number. */
enum { PLENTY_OF_BLOCKS = 4096 };

static int param_of(const ir_kernel *reduction, ir_param_kind kind) {
    int param = 0;
    while (reduction->params[param].kind != kind)
        param++;
    return param;
}

const ir_layout *br_operand_type(const ir_kernel *reduction) {
    return reduction->params[param_of(reduction, IR_PARAM_INPUT)].type;
}

br_tiling br_reduction_tiling(const br_target *target, const ir_kernel *reduction) {
    const ir_layout *type = br_operand_type(reduction);
    return target->kind == BR_TARGET_GPU ? br_gpu_reduction_tiling(target, type)
                                         : br_cpu_reduction_tiling(target, type);
}

br_tiling br_scan_tiling(const br_target *target, const ir_kernel *reduction) {
    const ir_layout *type = br_operand_type(reduction);
    return target->kind == BR_TARGET_GPU ? br_gpu_scan_tiling(target, type)
                                         : br_cpu_scan_tiling(target, type);
}

br_binning br_plan_binning(const br_target *target, const br_group_call *scatter, int64_t count,
                           int64_t bins, int threads, int64_t spare_bytes) {
    return target->kind == BR_TARGET_GPU
               ? br_gpu_binning(target, scatter, count, bins)
               : br_cpu_binning(scatter, count, bins, threads, spare_bytes);
}

int64_t br_chunk_for(const br_tiling *tiling, int entry, int64_t count) {
    int64_t chunk = tiling->least_chunk, blocks = entry == BR_ENTRY_FOLD ? 1 : PLENTY_OF_BLOCKS;
    while (chunk < tiling->most_chunk && br_ceil_div(count, chunk) > blocks)
        chunk *= 2;
    return chunk;
}

static void survey_call(br_lowering *l, const br_group_call *call) {
    const ir_kernel *kernel = call->kernel;
    if (kernel->is_reduction) {
        l->operators[l->operator_count++] = (br_combiner){
            call, br_operand_type(kernel), call->ports[param_of(kernel, IR_PARAM_INPUT)].wire,
            call->ports[param_of(kernel, IR_PARAM_ACCUMULATOR)].wire};
        return;
    }
    l->maps.size += call->summary->size;
    l->maps.work += call->summary->work;
    l->maps.private_bytes += call->summary->private_bytes;
    l->maps.has_loop |= call->summary->has_loop;
    l->maps.pushes_once &= call->summary->pushes_once;
    for (int i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].kind == IR_PARAM_VOUT)
            BR_PUSH(l->arena, &l->vouts,
                    (br_vout){call->ports[i].wire, kernel->params[i].most_pushes});
}

static const struct {
    int (*on_cpu)(br_lowering *), (*on_gpu)(br_lowering *);
    const char *extras[3];
} schedules[] = {
    [BR_GROUP_MAP] = {br_lower_cpu_map, br_lower_gpu_map},
    [BR_GROUP_REDUCE] = {br_lower_cpu_reduction, br_lower_gpu_reduction, {"folded"}},
    [BR_GROUP_SEGMENTS] = {br_lower_cpu_segments, br_lower_strided, {"folded"}},
    [BR_GROUP_SCAN] = {br_lower_cpu_scan, br_lower_gpu_scan, {"status"}},
    [BR_GROUP_FILTER] = {br_lower_cpu_filter, br_lower_gpu_filter, {"status", "report"}},
    [BR_GROUP_SCATTER] = {br_lower_cpu_scatter, br_lower_gpu_scatter, {"marks", "copies"}},
    [BR_GROUP_STENCILS] = {br_lower_cpu_stencils, br_lower_gpu_stencils},
};

static int add_buffer(br_lowering *l, const char *name, bool writable, bool may_alias) {
    ir_program *program = &l->schedule->program;
    BR_PUSH(l->arena, &program->buffers, (ir_buffer_slot){name, writable, may_alias});
    return (int)program->buffers.count - 1;
}

static void add_buffers(br_lowering *l) {
    l->slots = BR_NEW(l->arena, int, l->group->wire_count);
    for (int i = 0; i < l->group->wire_count; i++) {
        const br_wire *wire = &l->group->wires[i];
        if (wire->role == BR_WIRE_FUSED)
            continue;
        l->slots[i] =
            add_buffer(l, wire->param->name, wire->role >= BR_WIRE_OUTPUT, wire->in_place);
        if (wire->role == BR_WIRE_INPUT || wire->role == BR_WIRE_OUTPUT) {
            l->maps.size += wire->param->type->scalar_count;
            l->maps.work += wire->param->type->size;
        }
    }
    l->extra_slot = (int)l->schedule->program.buffers.count;
    const char *const *extras = schedules[l->group->shapes.kind].extras;
    for (int i = 0; i < br_max(l->operator_count, 1); i++)
        for (const char *const *name = extras; *name; name++)
            add_buffer(l, *name, true, false);
    if (l->group->shapes.is_seeded)
        add_buffer(l, "seed", false, false);
}

/* Named after a kernel, so that profilers show something that the user knows. */
const char *br_entry_name(br_arena *arena, const char *prefix, const char *kernel) {
    br_text name = {.arena = arena};
    br_text_add(&name, prefix);
    for (const char *c = kernel; *c; c++)
        br_text_printf(&name, (unsigned char)*c > 'z' || *c == '$' || *c == '\\' ? "x%02x" : "%c",
                       (unsigned char)*c);
    return name.data;
}

static void add_entry(br_lowering *l, int entry) {
    ir_program *program = &l->schedule->program;
    ir_function *function = &program->entries[program->entry_count++];
    function->name = br_entry_name(l->arena, entry == BR_ENTRY_FOLD ? "fold_" : "run_",
                                   l->group->calls[l->group->call_count - 1].kernel->name);
    l->b = br_ir_builder(l->arena, function);
    l->buffers = BR_NEW(l->arena, ir_inst *, program->buffers.count);
    for (size_t i = 0; i < program->buffers.count; i++)
        l->buffers[i] = br_ir_leaf(&l->b, IR_BUFFER, IR_VOID, (int)i);
    l->entry = entry;
    int kind = l->group->shapes.kind;
    function->threads =
        (l->target->kind == BR_TARGET_GPU ? schedules[kind].on_gpu : schedules[kind].on_cpu)(l);
    if (l->target->is_portable)
        br_emulate_warps(l->arena, function);
}

static bool has_second_entry(const br_lowering *l) {
    const br_shape_class *shapes = &l->group->shapes;
    return shapes->kind == BR_GROUP_REDUCE || shapes->kind == BR_GROUP_SEGMENTS ||
           (shapes->private_bins && l->target->kind == BR_TARGET_CPU) ||
           (l->schedule->tiling.status_bytes > 0 && l->target->is_portable);
}

static const struct {
    const char *name;
    void (*run)(br_arena *, ir_function *);
    bool is_cpu_only;
    bool is_for_streams; /* in a block kernel, hoisted values would have to outlive barriers */
} passes[] = {
    {"simplifying", br_ir_simplify, false},
    {"hoisting", br_ir_hoist, true, true},
    {"simplifying hoisted code", br_ir_simplify, true, true},
    {"vectorising", br_vectorise, true},
    {"simplifying vector code", br_ir_simplify, true},
};

static const br_group *with_calls(br_arena *arena, const br_group *group, br_group_call *calls) {
    br_group *copy = BR_NEW(arena, br_group, 1);
    *copy = *group;
    copy->calls = calls;
    return copy;
}

static const br_group *with_whole_indices(br_arena *arena, const br_group *group) {
    br_group_call *calls = BR_NEW(arena, br_group_call, group->call_count);
    for (int i = 0; i < group->call_count; i++) {
        calls[i] = group->calls[i];
        if (calls[i].summary->gathers == 0 && !calls[i].summary->has_scatter)
            continue;
        ir_kernel *kernel = BR_NEW(arena, ir_kernel, 1);
        *kernel = *calls[i].kernel;
        br_ir_whole_indices(arena, &kernel->function);
        calls[i].kernel = kernel;
    }
    return with_calls(arena, group, calls);
}

/* A CPU's lanes keep local arrays in memory, and its compiler does not see through them as a GPU's
 * does. Stencils are unrolled already, and tiles rest on the loops that planning found. */
static const br_group *with_arrays_dissolved(br_arena *arena, const br_group *group) {
    if (group->shapes.kind == BR_GROUP_STENCILS || group->shapes.cpu_tiles)
        return group;
    br_group_call *calls = BR_NEW(arena, br_group_call, group->call_count);
    for (int i = 0; i < group->call_count; i++) {
        calls[i] = group->calls[i];
        ir_kernel *kernel = BR_NEW(arena, ir_kernel, 1);
        ir_summary *summary = BR_NEW(arena, ir_summary, 1);
        *kernel = *calls[i].kernel;
        *summary = *calls[i].summary;
        if (!kernel->is_reduction && !summary->has_vout &&
            (br_ir_dissolve_arrays(arena, kernel, summary) ||
             br_ir_unroll_short_loops(arena, kernel, summary))) {
            calls[i].kernel = kernel;
            calls[i].summary = summary;
        }
    }
    return with_calls(arena, group, calls);
}

br_status br_lower(br_arena *arena, const br_target *target, const br_group *group,
                   br_schedule *schedule) {
    *schedule = (br_schedule){.program.fast_math = group->shapes.fast_math};
    if (target->kind == BR_TARGET_CPU)
        group = with_arrays_dissolved(arena, group);
    br_lowering l = {.arena = arena,
                     .target = target,
                     .group = group->shapes.long_axis ? group : with_whole_indices(arena, group),
                     .schedule = schedule,
                     .index = group->shapes.wide_index ? IR_I64 : IR_I32,
                     .maps.pushes_once = true};
    for (int i = 0; i < group->call_count; i++)
        survey_call(&l, &l.group->calls[i]);
    add_buffers(&l);
    schedule->tiling.task = br_cpu_task(&l);
    add_entry(&l, BR_ENTRY_MAIN);
    if (has_second_entry(&l))
        add_entry(&l, BR_ENTRY_FOLD);
    return br_finish_program(arena, target, &schedule->program);
}

br_status br_finish_program(br_arena *arena, const br_target *target, ir_program *program) {
    BR_TRY(br_ir_verify_program(arena, program, "scheduling"));
    for (size_t i = 0; i < BR_COUNTOF(passes); i++) {
        if ((passes[i].is_cpu_only && target->kind != BR_TARGET_CPU) ||
            (passes[i].is_for_streams && program->block_kernel))
            continue;
        for (int entry = 0; entry < program->entry_count; entry++)
            passes[i].run(arena, &program->entries[entry]);
        BR_TRY(br_ir_verify_program(arena, program, passes[i].name));
    }
    return BR_OK;
}
