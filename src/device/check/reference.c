#include "device/check/reference.h"

#include "device/check/folds.h"

static void advance(br_interpreter *in) {
    in->ordinal++;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        if (++in->position[axis] < in->call->shape.extent[axis])
            break;
        in->position[axis] = 0;
    }
}

static br_status run_map(br_interpreter *in) {
    const br_plain_call *call = in->call;
    const ir_param *params = call->kernel->params;
    int param_count = call->kernel->param_count;
    for (int64_t count = br_shape_count(&call->shape); in->ordinal < count; advance(in)) {
        for (int p = 0; p < param_count; p++)
            if (params[p].kind == IR_PARAM_INPUT || params[p].kind == IR_PARAM_OUTPUT)
                in->elements[p] = br_argument_at(in, p, in->ordinal);
        BR_TRY(br_run_element(in));
    }
    for (int p = 0; p < param_count; p++) {
        const br_text *bytes = &in->pushed[p].bytes;
        if (params[p].kind == IR_PARAM_VOUT)
            BR_TRY(call->take_pushed(call->owner, p, bytes->data,
                                     (int64_t)bytes->length / params[p].type->size));
    }
    return BR_OK;
}

static br_status run_call(br_arena *arena, void *data) {
    br_interpreter *in = data;
    const ir_kernel *kernel = in->call->kernel;
    BR_TRY(br_code_translate(arena, &kernel->function, NULL, in->has_fma, &in->code));
    in->arena = arena;
    in->frame = br_frame_create(arena, &in->code, 1);
    in->elements = BR_NEW(arena, char *, kernel->param_count);
    in->pushed = BR_NEW(arena, br_pushed, kernel->param_count);
    for (int p = kernel->param_count - 1; p >= 0; p--) {
        const ir_param *param = &kernel->params[p];
        in->elements[p] = param->kind == IR_PARAM_VOUT ? BR_NEW(arena, char, param->type->size)
                                                       : in->call->arguments[p].data;
        in->pushed[p].bytes.arena = arena;
        if (param->kind == IR_PARAM_INPUT)
            in->input = p;
        else if (param->kind == IR_PARAM_ACCUMULATOR)
            in->accumulator = p;
    }
    return kernel->is_reduction ? br_run_fold(in) : run_map(in);
}

br_status br_reference_call(const br_plain_call *call, bool has_fma, br_warned_lines *warned) {
    return br_with_machine(run_call,
                           &(br_interpreter){.call = call, .has_fma = has_fma, .warned = warned});
}
