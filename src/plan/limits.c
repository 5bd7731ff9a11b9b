#include "plan/limits.h"

#include "base/error.h"

/* A GPU thread has 255 registers, of which addresses and 64-bit values take their share. A CPU has
 * far fewer, but up to about this many it spills to its nearest cache, which beats a stream. */
enum { REGISTERS_BEFORE_SPILLING = 128 };

/* What lower.h lists after the wires' buffers. */
enum { EXTRA_BUFFERS = 2 };

static int tighter(int one, int other) {
    return (int)br_min(one ? one : BR_NO_LIMIT, other ? other : BR_NO_LIMIT);
}

br_limits br_tighter_limits(const br_limits *a, const br_limits *b) {
    return (br_limits){tighter(a->inputs, b->inputs),
                       tighter(a->outputs, b->outputs),
                       tighter(a->instructions, b->instructions),
                       tighter(a->registers, b->registers),
                       tighter(a->buffers, b->buffers),
                       a->buffer_bytes && b->buffer_bytes
                           ? br_min(a->buffer_bytes, b->buffer_bytes)
                           : br_max(a->buffer_bytes, b->buffer_bytes)};
}

br_limits br_launch_limits(const br_device *device) {
    return br_tighter_limits(&device->limits, &device->settings->limits);
}

br_limits br_fusion_limits(const br_device *device) {
    br_limits limits = br_launch_limits(device);
    limits.registers = tighter(limits.registers, REGISTERS_BEFORE_SPILLING);
    return limits;
}

br_status br_refuse_needs(const br_limits *needs, const br_limits *limits, ir_location location,
                          const char *what) {
    const struct {
        const char *name;
        int needed, limit;
    } rows[] = {{"instructions", needs->instructions, limits->instructions},
                {"registers", needs->registers, limits->registers},
                {"inputs", needs->inputs, limits->inputs},
                {"outputs", needs->outputs, limits->outputs}};
    br_set_error("%s needs %d storage blocks in one pass, but the device's limit is %d", what,
                 needs->buffers, limits->buffers);
    for (size_t i = BR_COUNTOF(rows); i-- > 0;)
        if (rows[i].needed > rows[i].limit)
            br_set_error("%s needs %d %s in one pass, but the limit is %s=%d", what, rows[i].needed,
                         rows[i].name, rows[i].name, rows[i].limit);
    if (location.file)
        br_set_error("%s:%d: %s", location.file, location.line, br_error_message());
    return BR_ERROR_LIMIT;
}

bool br_reads_stream(const br_kernel *kernel, int param) {
    const ir_param *declared = &kernel->source->params[param];
    if (declared->kind == IR_PARAM_GATHER)
        return ir_gathers_from(&kernel->summary, param);
    return declared->kind == IR_PARAM_INPUT ||
           (declared->kind == IR_PARAM_OUTPUT && declared->reads_previous);
}

int br_buffers_for(const br_limits *limits, const ir_param *param, int64_t elements,
                   int64_t positions) {
    if (param->kind == IR_PARAM_INPUT || param->kind == IR_PARAM_OUTPUT)
        return 1;
    if (param->kind == IR_PARAM_VOUT)
        elements = positions;
    int64_t banks = limits->buffer_bytes
                        ? br_ceil_div(elements, br_max(limits->buffer_bytes / param->type->size, 1))
                        : 1;
    bool has_extras = param->kind == IR_PARAM_VOUT || param->kind == IR_PARAM_ACCUMULATOR;
    return (int)br_min(br_max(banks, 1), UINT16_MAX) + (has_extras ? EXTRA_BUFFERS : 0);
}

br_status br_check_block_kernel(const br_limits *limits, const br_kernel *kernel) {
    br_limits needs = {.instructions = kernel->demand.instructions,
                       .registers = kernel->demand.registers};
    if (br_is_within(&needs, limits))
        return BR_OK;
    return br_refuse_needs(&needs, limits, kernel->source->location,
                           "a block kernel cannot be cut, and this one");
}
