#include "plan/show.h"

#include "device/cpu/features.h"
#include "emit/emit.h"
#include "emit/glsl.h"
#include "ir/print.h"
#include "lower/lower.h"
#include "plan/module.h"

static br_wire_role role_of(ir_param_kind kind) {
    static const br_wire_role roles[] = {
        [IR_PARAM_INPUT] = BR_WIRE_INPUT,    [IR_PARAM_OUTPUT] = BR_WIRE_OUTPUT,
        [IR_PARAM_GATHER] = BR_WIRE_GATHER,  [IR_PARAM_ACCUMULATOR] = BR_WIRE_RESULT,
        [IR_PARAM_SCATTER] = BR_WIRE_TARGET, [IR_PARAM_VOUT] = BR_WIRE_RESULT};
    return roles[kind];
}

static br_status lower_alone(br_arena *arena, const br_target *target, const br_kernel *kernel,
                             br_schedule *schedule) {
    const ir_kernel *source = &kernel->simplified;
    br_port *ports = BR_NEW(arena, br_port, source->param_count);
    br_wire *wires = BR_NEW(arena, br_wire, 2 * source->param_count);
    br_group group = {.calls = &(br_group_call){source, &kernel->summary, ports},
                      .wires = wires,
                      .call_count = 1,
                      .shapes = {.rank = kernel->summary.uses_position ? 2 : 1,
                                 .kind = source->is_reduction       ? BR_GROUP_REDUCE
                                         : kernel->summary.has_vout ? BR_GROUP_FILTER
                                                                    : BR_GROUP_MAP,
                                 .row_multiple = 16,
                                 .dense = true,
                                 .aligned = true,
                                 .large = target->kind == BR_TARGET_GPU}};
    for (int i = 0; i < source->param_count; i++) {
        const ir_param *param = &source->params[i];
        ports[i] = (br_port){BR_NO_WIRE, BR_NO_WIRE};
        if (param->reads_previous && param->kind == IR_PARAM_OUTPUT)
            wires[ports[i].previous = group.wire_count++] =
                (br_wire){.role = BR_WIRE_INPUT, .param = param};
        if (param->kind != IR_PARAM_CONSTANT)
            wires[ports[i].wire = group.wire_count++] =
                (br_wire){.role = role_of(param->kind), .param = param};
        if (kernel->summary.uses_position)
            group.shapes.rank = (uint8_t)br_max(group.shapes.rank, param->rank);
    }
    return br_lower(arena, target, &group, schedule);
}

/* As for a GPU with 16 storage blocks, each large enough for its buffer. */
static br_status show_shaders(br_text *out, const ir_program *program, const uint32_t threads[3]) {
    br_glsl_variant variant = {.most_blocks = 16,
                               .threads = {threads[0], 1, 1},
                               .shared_bytes = 16 << 10,
                               .has_fma = true};
    for (int entry = 0; entry < program->entry_count; entry++) {
        br_glsl_shader shader;
        BR_TRY(br_glsl_describe(out->arena, program, entry, &shader));
        br_text_add(out, out->length ? "\n" : "");
        br_glsl_source(out, &shader, &variant);
    }
    return BR_OK;
}

br_status br_show_kernels(br_text *out, const ir_kernel *const *kernels, size_t count,
                          br_show_target shown) {
    br_arena *arena = out->arena;
    br_target target = shown == BR_SHOW_C ? br_cpu_target(BR_SIMD_AVX512)
                                          : (br_target){.kind = BR_TARGET_GPU,
                                                        .has_fma = true,
                                                        .is_portable = shown == BR_SHOW_GLSL};
    const ir_program **programs = BR_NEW(arena, const ir_program *, count);
    for (size_t i = 0; i < count; i++) {
        br_kernel *kernel = BR_NEW(arena, br_kernel, 1);
        BR_TRY(br_kernel_prepare(arena, kernels[i], kernel));
        if (shown == BR_SHOW_IR) {
            br_text_add(out, i ? "\n" : "");
            br_ir_print_kernel(out, &kernel->simplified);
            continue;
        }
        br_schedule *schedule = BR_NEW(arena, br_schedule, 1);
        const ir_kernel *block = &(kernel->as_block ? kernel->as_block : kernel)->simplified;
        uint32_t threads[] = {block->group_size > 0 ? (uint32_t)block->group_size : 256, 1, 1};
        if (block->is_block)
            BR_TRY(br_lower_block_kernel(arena, &target, block, threads, false, schedule));
        else
            BR_TRY(lower_alone(arena, &target, kernel, schedule));
        programs[i] = &schedule->program;
        if (shown == BR_SHOW_GLSL)
            BR_TRY(show_shaders(out, programs[i], threads));
    }
    if (shown == BR_SHOW_C) {
        br_text_printf(out,
                       "/* Compile with -fwrapv -fno-strict-aliasing -ffp-contract=off %s */\n",
                       br_cpu_flags(&target));
        br_emit_cpu(out, &target, programs, count);
    } else if (shown == BR_SHOW_CUDA) {
        br_text_add(out, "/* Compile with --fmad=false */\n");
        br_emit_cuda(out, programs, count);
    }
    return BR_OK;
}
