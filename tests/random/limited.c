/* Brook's own headers come first, since they use names that the test's declare. */
#include "plan/split/passes.h"

#include "limited.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { INPUTS, OUTPUTS, INSTRUCTIONS, REGISTERS, LIMIT_COUNT };

static const char *const names[] = {"inputs", "outputs", "instructions", "registers"};
static const int choices[LIMIT_COUNT][6] = {
    {1, 2, 2, 3, 4, 16}, {1, 1, 1, 2, 3, 16}, {8, 16, 32, 64, 128, 4096}, {2, 4, 8, 16, 32, 4096}};

static bool raise_limit(const char *problem, int *limits) {
    const char *needs = strstr(problem, " needs ");
    for (int i = 0; i < LIMIT_COUNT && needs && strstr(problem, "cannot be cut"); i++) {
        char *name;
        int needed = (int)strtol(needs + strlen(" needs "), &name, 10);
        if (strncmp(name + 1, names[i], strlen(names[i])) == 0 && needed > limits[i]) {
            limits[i] = needed;
            return true;
        }
    }
    return false;
}

static bool keeps_limits(const br_kernel *pass, const br_limits *limits) {
    br_limits needs = {0, 0, pass->demand.instructions, pass->demand.registers};
    for (int i = 0; i < pass->source->param_count; i++) {
        ir_param_kind kind = pass->source->params[i].kind;
        needs.inputs += kind == IR_PARAM_INPUT || kind == IR_PARAM_GATHER;
        needs.outputs +=
            kind == IR_PARAM_OUTPUT || kind == IR_PARAM_SCATTER || kind == IR_PARAM_VOUT;
    }
    return br_is_within(&needs, limits);
}

static const char *check_passes(br_arena *arena, br_module *module, const int *limits) {
    int buffers[IR_MAX_PARAMS] = {0};
    br_split_job job = {.limits = {limits[INPUTS], limits[OUTPUTS], limits[INSTRUCTIONS],
                                   limits[REGISTERS], BR_NO_LIMIT},
                        .buffers = buffers};
    const char *problem = NULL;
    for (size_t i = 0; i < module->kernels.count; i++) {
        const ir_kernel *source = (job.kernel = &module->kernels.items[i])->source;
        if (source->is_block || source->is_reduction)
            continue;
        br_module *home = br_module_create(false, module);
        br_passes passes = {0};
        br_status status = home ? br_split_kernel(&job, home, &passes) : BR_ERROR_MEMORY;
        if (status != BR_OK && status != BR_ERROR_LIMIT)
            problem = br_format(arena, "%s", br_last_error());
        for (int k = 0; k < passes.count && status == BR_OK; k++)
            if (!keeps_limits(&passes.items[k].kernel, &job.limits))
                problem = br_format(arena, "pass %d of %s breaks the limits", k + 1, source->name);
        br_module_drop(home);
    }
    return problem;
}

const char *run_under_limits(const program *p, uint64_t seed, br_module *module,
                             br_context_desc desc, transcript *seen) {
    dice d = {seed};
    int limits[LIMIT_COUNT];
    for (int i = 0; i < LIMIT_COUNT; i++)
        limits[i] = PICK(&d, choices[i]);
    const char *problem;
    do {
        desc.limits =
            br_format(p->arena, "inputs=%d,outputs=%d,instructions=%d,registers=%d", limits[INPUTS],
                      limits[OUTPUTS], limits[INSTRUCTIONS], limits[REGISTERS]);
        *seen = (transcript){0};
        problem = run_program(p, module, &desc, false, seen);
    } while (problem && raise_limit(problem, limits));
    printf("// %s\n", desc.limits);
    return problem ? problem : check_passes(p->arena, module, limits);
}

const char *run_under_cap(const program *p, uint64_t seed, br_module *module, br_context_desc desc,
                          transcript *seen) {
    static const int caps[] = {1 << 10, 3000, 1 << 13, 20000, 1 << 16};
    static const char before_need[] = "at least ";
    dice d = {seed};
    if (seed % 4 == 0 && strstr(desc.debug, "schedule=")) /* streams go on to scratch files */
        desc.debug = br_format(p->arena, "%s,host=4K", desc.debug);
    for (desc.memory_limit = PICK(&d, caps);;) {
        *seen = (transcript){0};
        const char *problem = run_program(p, module, &desc, false, seen);
        const char *need = problem ? strstr(problem, before_need) : NULL;
        int64_t needed = need ? strtoll(need + strlen(before_need), NULL, 10) : 0;
        /* "auto" has the CPU for what needs more. */
        if (needed <= desc.memory_limit || strcmp(desc.device, "auto") == 0) {
            printf("// BROOK_MEMORY=%ld\n", (long)desc.memory_limit);
            return problem;
        }
        desc.memory_limit = needed + needed / 8;
    }
}
