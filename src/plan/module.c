#include "plan/module.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/text.h"
#include "ir/loops.h"
#include "ir/simplify.h"
#include "ir/verify.h"
#include "ir/walk.h"
#include "ir/workgroup.h"

#include <stdlib.h>
#include <string.h>

typedef struct survey {
    br_arena *arena;
    br_kernel *kernel;
} survey;

static void note_block_use(ir_inst *inst, void *data) {
    survey *job = data;
    job->kernel->prints |= inst->op == IR_PRINT;
    if (inst->op == IR_PARAM && inst->type == IR_PTR)
        BR_PUSH(job->arena, &job->kernel->used_pointers, inst->field);
}

int br_located_input(const br_kernel *kernel, int param) {
    for (size_t i = 0; i < kernel->located_inputs.count; i++)
        if (kernel->located_inputs.items[i] == param)
            return (int)i;
    return -1;
}

static void note_located_input(ir_inst *inst, void *data) {
    survey *job = data;
    if (inst->op == IR_INPUT_POSITION && br_located_input(job->kernel, inst->field.param) < 0)
        BR_PUSH(job->arena, &job->kernel->located_inputs, inst->field.param);
}

static ir_inst *bind_own_position(ir_builder *b, const ir_inst *inst, void *data) {
    (void)data;
    return inst->op == IR_INPUT_POSITION ? br_ir_leaf(b, IR_POSITION, IR_I64, inst->field.scalar)
                                         : br_ir_emit(b, inst);
}

static void replace_input_positions(br_arena *arena, br_kernel *kernel) {
    const ir_function *source = &kernel->source->function;
    br_ir_visit(&source->body, note_located_input, &(survey){arena, kernel});
    if (kernel->located_inputs.count == 0)
        return;
    kernel->simplified.function = (ir_function){.name = source->name};
    ir_builder b = br_ir_builder(arena, &kernel->simplified.function);
    br_ir_inline(&b, source, bind_own_position, NULL);
}

static br_kernel new_kernel(const ir_kernel *source) {
    static _Atomic uint64_t last_id;
    return (br_kernel){.id = ++last_id, .source = source, .simplified = *source};
}

static void describe(br_arena *arena, br_kernel *kernel) {
    const ir_kernel *source = kernel->source;
    kernel->demand = br_ir_demand(arena, &kernel->simplified.function);
    if (source->is_block)
        br_ir_visit(&kernel->simplified.function.body, note_block_use, &(survey){arena, kernel});
    else
        kernel->summary = br_ir_summarise(arena, &kernel->simplified);

    for (int is_long = 0; is_long < 2 && (kernel->summary.gathers > 0 || kernel->summary.has_loop);
         is_long++)
        kernel->summary.loops[is_long] = br_ir_find_loops(arena, &kernel->simplified, is_long);

    int *offsets = BR_NEW(arena, int, source->param_count);
    for (int i = 0; i < source->param_count; i++) {
        offsets[i] = kernel->constant_bytes;
        if (source->params[i].kind == IR_PARAM_CONSTANT)
            kernel->constant_bytes += source->params[i].type->size;
    }
    kernel->constant_offsets = offsets;
}

void br_kernel_adopt(br_arena *arena, const ir_kernel *source, br_kernel *kernel) {
    *kernel = new_kernel(source);
    describe(arena, kernel);
}

br_status br_kernel_prepare(br_arena *arena, const ir_kernel *source, br_kernel *kernel) {
    *kernel = new_kernel(source);
    replace_input_positions(arena, kernel);
    br_ir_simplify(arena, &kernel->simplified.function);
    BR_TRY(br_ir_verify_kernel(arena, &kernel->simplified, "simplifying"));
    describe(arena, kernel);
    if (source->group_size == 0 || source->is_block)
        return BR_OK;
    br_kernel *block = BR_NEW(arena, br_kernel, 1);
    kernel->as_block = block;
    return br_kernel_prepare(arena, br_ir_workgroup_as_block(arena, source), block);
}

typedef struct loading {
    const br_source *source;
    br_module *module;
    bool is_brookgpu;
} loading;

static br_status compile(br_arena *arena, void *data) {
    br_module *module = ((loading *)data)->module;
    br_source source = *((loading *)data)->source;
    /* Names in the IR may point into these two. */
    source.path = br_format(arena, "%s", source.path);
    if (source.text)
        source.text = br_arena_string(arena, source.text, strlen(source.text));

    br_bytes text;
    BR_TRY(br_preprocess(arena, &source, &text));
    br_diagnostics *diagnostics = br_diagnostics_create(arena, &source);
    br_tokens tokens = br_lex(arena, source.path, text, diagnostics);
    size_t length = strlen(source.path);
    br_unit unit = {.is_cuda = length > 3 && strcmp(source.path + length - 3, ".cu") == 0,
                    .is_brookgpu = ((loading *)data)->is_brookgpu};
    BR_TRY(br_unit_compile(arena, &tokens, diagnostics, &unit));
    BR_TRY(br_diagnostics_status(diagnostics));

    for (size_t i = 0; i < unit.kernels.count; i++) {
        const br_kernel_decl *decl = &unit.kernels.items[i];
        if (!decl->is_definition)
            continue;
        if (!decl->kernel) {
            BR_PUSH(arena, &module->helpers,
                    br_arena_string(arena, decl->name->text, (size_t)decl->name->length));
            continue;
        }
        br_kernel kernel;
        BR_TRY(br_kernel_prepare(arena, decl->kernel, &kernel));
        kernel.module = module;
        BR_PUSH(arena, &module->kernels, kernel);
    }
    module->symbols = unit.symbols.items;
    module->symbol_count = (int)unit.symbols.count;
    size_t type_count;
    const br_named_type *types = br_unit_types(&unit, &type_count);
    for (size_t i = 0; i < type_count; i++)
        BR_PUSH(arena, &module->types, types[i]);
    return BR_OK;
}

br_module *br_module_create(bool fast_math, br_module *parent) {
    br_module *module = calloc(1, sizeof *module);
    if (!module)
        return NULL;
    module->references = 1;
    module->fast_math = fast_math;
    module->parent = parent;
    if (parent)
        br_module_hold(parent);
    return module;
}

br_status br_module_compile(const br_source *source, bool fast_math, bool is_brookgpu,
                            br_module **module) {
    br_module *made = br_module_create(fast_math, NULL);
    if (!made)
        return BR_FAIL_MEMORY();
    br_float_mode hosts = br_enter_ieee_mode();
    br_status status = br_arena_run(&made->arena, compile, &(loading){source, made, is_brookgpu});
    br_leave_ieee_mode(&hosts);
    if (status == BR_OK)
        *module = made;
    else
        br_module_drop(made);
    return status;
}

void br_module_hold(br_module *module) {
    atomic_fetch_add_explicit(&module->references, 1, memory_order_relaxed);
}

void br_module_drop(br_module *module) {
    if (module && atomic_fetch_sub(&module->references, 1) == 1) {
        br_module_drop(module->parent);
        br_arena_release(&module->arena);
        free(module);
    }
}
