/* lower.c: the order of lowering's steps. */
#include "base/text.h"
#include "ir/simplify.h"
#include "ir/verify.h"
#include "lower/lowering.h"
#include "lower/vectorise.h"

/* A GPU reduction takes the smallest leaves that keep its blocks within this number. */
enum { PLENTY_OF_BLOCKS = 4096 };

static int input_of(const ir_kernel *reduction) {
    int input = 0;
    while (reduction->params[input].kind != IR_PARAM_INPUT)
        input++;
    return input;
}

br_tiling br_reduction_tiling(const br_target *target, const ir_kernel *reduction) {
    const ir_layout *type = reduction->params[input_of(reduction)].type;
    return target->kind == BR_TARGET_GPU ? br_gpu_reduction_tiling(type)
                                         : br_cpu_reduction_tiling(target, type);
}

int64_t br_chunk_for(const br_tiling *tiling, int entry, int64_t count) {
    int64_t chunk = tiling->least_chunk, blocks = entry == BR_ENTRY_FOLD ? 1 : PLENTY_OF_BLOCKS;
    while (chunk < tiling->most_chunk && br_ceil_div(count, chunk) > blocks)
        chunk *= 2;
    return chunk;
}

static void survey_calls(br_lowering *l) {
    for (int i = 0; i < l->group->call_count; i++) {
        const br_group_call *call = &l->group->calls[i];
        if (call->kernel->is_reduction) {
            int input = input_of(call->kernel);
            l->reduction = call;
            l->reduced = call->kernel->params[input].type;
            l->reduced_wire = call->ports[input].wire;
            continue;
        }
        l->maps.size += call->summary->size;
        l->maps.work += call->summary->work;
        l->maps.private_bytes += call->summary->private_bytes;
        l->maps.has_loop |= call->summary->has_loop;
    }
}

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
            add_buffer(l, wire->param->name, wire->role == BR_WIRE_OUTPUT, wire->in_place);
        if (wire->role != BR_WIRE_GATHER) {
            l->maps.size += wire->param->type->scalar_count;
            l->maps.work += wire->param->type->size;
        }
    }
    if (l->reduction) {
        l->partials_slot = add_buffer(l, "partials", true, false);
        l->folded_slot = add_buffer(l, "folded", true, false);
    }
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
    bool is_gpu = l->target->kind == BR_TARGET_GPU;
    if (l->reduction)
        function->threads = (is_gpu ? br_lower_gpu_reduction : br_lower_cpu_reduction)(l, entry);
    else
        function->threads = (is_gpu ? br_lower_gpu_map : br_lower_cpu_map)(l, &l->schedule->tiling);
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

br_status br_lower(br_arena *arena, const br_target *target, const br_group *group,
                   br_schedule *schedule) {
    *schedule = (br_schedule){.program.fast_math = group->shapes.fast_math};
    br_lowering l = {.arena = arena,
                     .target = target,
                     .group = group,
                     .schedule = schedule,
                     .index = group->shapes.wide_index ? IR_I64 : IR_I32};
    survey_calls(&l);
    add_buffers(&l);
    add_entry(&l, BR_ENTRY_MAIN);
    if (l.reduction) {
        schedule->tiling = br_reduction_tiling(target, l.reduction->kernel);
        schedule->tiling.task = br_cpu_task(&l);
        add_entry(&l, BR_ENTRY_FOLD);
    }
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
