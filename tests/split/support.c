#include "api/handles.h"
#include "ir/walk.h"
#include "plan/split/passes.h"

#include "support.h"

#include <stdio.h>
#include <stdlib.h>

static void release_module(void) {
    br_module_release(module);
}

void open_limited(const char *file, const char *limits) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", SPLIT_TESTS, file);
    if (!module) {
        CHECK_OK(br_module_load(&(br_module_desc){.path = path}, &module));
        atexit(release_module);
    }
    open_context((br_context_desc){.limits = limits});
}

static bool is_operation(const ir_inst *inst) {
    if (inst->op == IR_GATHER && inst->arg_count == 1)
        return inst->args[0]->op != IR_CONST;
    return inst->arg_count > 0 && inst->type != IR_VOID && inst->op != IR_VAR &&
           inst->op != IR_BITCAST && (inst->op != IR_LOAD || inst->args[0]->op != IR_CONST);
}

static void count_operation(ir_inst *inst, void *count) {
    *(int *)count += is_operation(inst);
}

static int count_operations(const ir_function *function) {
    int count = 0;
    br_ir_visit(&function->body, count_operation, &count);
    return count;
}

int operations_of(const char *name) {
    return count_operations(&kernel_named(name)->simplified.function);
}

/* The most values that are live between two outermost instructions. */
static int count_registers(const ir_function *function) {
    int most = 0, *last_use = host_memory(function->id_count, sizeof(int));
    IR_EACH (inst, &function->body)
        for (int i = 0; i < inst->arg_count && inst->op != IR_RESULT; i++)
            last_use[inst->args[i]->id] = inst->id;
    IR_EACH (inst, &function->body) {
        int live = 0;
        for (const ir_inst *value = function->body.first; value != inst; value = value->next)
            live += is_operation(value) && last_use[value->id] >= inst->id;
        most = (int)br_max(most, live);
    }
    return most;
}

static void check_pass(const br_kernel *pass, const br_limits *limits) {
    int inputs = 0, outputs = 0;
    for (int i = 0; i < pass->source->param_count; i++) {
        ir_param_kind kind = pass->source->params[i].kind;
        inputs += kind == IR_PARAM_INPUT || kind == IR_PARAM_GATHER;
        outputs += kind == IR_PARAM_OUTPUT || kind == IR_PARAM_SCATTER || kind == IR_PARAM_VOUT;
    }
    CHECK(inputs <= limits->inputs && outputs <= limits->outputs);
    CHECK(inputs + outputs <= limits->buffers);
    CHECK(count_operations(&pass->simplified.function) <= limits->instructions);
    CHECK(count_registers(&pass->simplified.function) <= limits->registers);
    CHECK(pass->demand.registers <= limits->registers);
}

int check_passes(const char *name) {
    int buffers[IR_MAX_PARAMS];
    for (int i = 0; i < IR_MAX_PARAMS; i++)
        buffers[i] = 1;
    br_split_job job = {kernel_named(name), context->graph.here->limits, buffers};
    br_module *home = br_module_create(false, module);
    br_passes passes;
    CHECK(home);
    CHECK_OK(br_split_kernel(&job, home, &passes));
    for (int i = 0; i < passes.count; i++)
        check_pass(&passes.items[i].kernel, &job.limits);
    br_module_drop(home);
    return passes.count;
}
