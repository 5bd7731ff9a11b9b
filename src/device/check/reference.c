#include "device/check/reference.h"

#include "base/error.h"
#include "device/check/machine.h"
#include "ir/eval.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

typedef struct interpreter {
    const br_plain_call *call;
    bool has_fma;
    br_warned_lines *warned;
    br_code code;
    br_frame frame;
    char **elements; /* by parameter: what the kernel sees of it now */
    int64_t ordinal, position[BR_MAX_RANK];
} interpreter;

static const ir_scalar *scalar_of(const interpreter *in, ir_field field) {
    return &in->call->kernel->params[field.param].type->scalars[field.scalar];
}

static char *element_at(const interpreter *in, int param, int64_t index) {
    int64_t size = in->call->kernel->params[param].type->size;
    return (char *)in->call->arguments[param].data + index * size;
}

static void advance(interpreter *in) {
    in->ordinal++;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        if (++in->position[axis] < in->call->shape.extent[axis])
            break;
        in->position[axis] = 0;
    }
}

/* Gathers */

static int64_t clamp_index(ir_type type, uint64_t bits, int64_t last) {
    if (ir_is_float(type)) {
        double real = type == IR_F32 ? ir_to_f32(bits) : ir_to_f64(bits);
        return isnan(real) || real < 0 ? 0 : real >= (double)last ? last : (int64_t)real;
    }
    if (ir_is_signed(type) && ir_to_int(type, bits) < 0)
        return 0;
    return bits > (uint64_t)last ? last : (int64_t)bits;
}

static br_status gather(interpreter *in, const br_step *step) {
    const ir_kernel *kernel = in->call->kernel;
    const br_shape *shape = &in->call->arguments[step->field.param].shape;
    if (br_shape_count(shape) == 0)
        return BR_FAIL(BR_ERROR_SHAPE, "kernel '%s' gathers from '%s', which is empty",
                       kernel->name, kernel->params[step->field.param].name);
    uint64_t *registers = in->frame.registers;
    int64_t index = 0;
    for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--) {
        index *= shape->extent[axis];
        if (step->index_types[axis] != IR_VOID)
            index += clamp_index(step->index_types[axis], registers[step->args[axis]],
                                 shape->extent[axis] - 1);
    }
    const ir_scalar *scalar = scalar_of(in, step->field);
    const char *element = element_at(in, step->field.param, index);
    registers[step->result] = br_ir_read_scalar(scalar->memory, element + scalar->offset);
    return BR_OK;
}

/* Warnings */

static br_status warn_of_zero_divisor(interpreter *in, const br_step *step) {
    const br_plain_call *call = in->call;
    ir_location location = step->location.file ? step->location : call->kernel->location;
    if (!location.file)
        location.file = "brook";
    if (br_was_warned(in->warned, location))
        return BR_OK;

    flockfile(stderr);
    fprintf(stderr, "%s:%d: warning: integer division by zero gives 0, in kernel '%s' at element ",
            location.file, location.line, call->kernel->name);
    for (int axis = br_shape_rank(&call->shape) - 1; axis >= 0; axis--)
        fprintf(stderr, "[%" PRId64 "]", in->position[axis]);
    if (call->site.file)
        fprintf(stderr, " (called at %s:%d)", call->site.file, call->site.line);
    fputc('\n', stderr);
    funlockfile(stderr);
    return br_note_warning(in->warned, location);
}

/* One run of the kernel's body */

static uint64_t input_value(const interpreter *in, const br_terminal *port) {
    if (port->op == IR_POSITION)
        return (uint64_t)in->position[port->slot];
    if (port->op == IR_ORDINAL)
        return (uint64_t)in->ordinal;
    const ir_scalar *scalar = scalar_of(in, port->field);
    return br_ir_read_scalar(scalar->memory, in->elements[port->field.param] + scalar->offset);
}

static br_status access_array(interpreter *in, const br_step *step) {
    const br_region *array = step->region;
    int64_t at = br_frame_offset(&in->frame, 0, step, 0);
    if (at < 0 || at > array->size - br_ir_type_size(step->access.memory))
        return BR_FAIL(BR_ERROR_INTERNAL,
                       "internal error in '%s': %%%d uses index %" PRId64 ", outside array '%s'",
                       in->code.name, step->id,
                       ir_to_int(step->operand_type, in->frame.registers[step->args[0]]),
                       array->name);
    char *start = array->table ? array->table : in->frame.locals + array->start;
    br_frame_transfer(&in->frame, 0, step, start + at);
    return BR_OK;
}

static br_status serve(interpreter *in, const br_step *step) {
    if (step->kind == BR_STEP_GATHER)
        return gather(in, step);
    return step->kind == BR_STEP_DIVIDE ? warn_of_zero_divisor(in, step) : access_array(in, step);
}

static br_status run_body(interpreter *in) {
    const br_code *code = &in->code;
    uint64_t *registers = in->frame.registers;
    for (size_t i = 0; i < code->inputs.count; i++)
        registers[code->inputs.items[i].reg] = input_value(in, &code->inputs.items[i]);

    for (const br_step *step = code->steps.items;
         (step = br_frame_run(&in->frame, 1, step, NULL))->kind != BR_STEP_END; step++)
        BR_TRY(serve(in, step));

    for (size_t i = 0; i < code->results.count; i++) {
        const br_terminal *port = &code->results.items[i];
        const ir_scalar *scalar = scalar_of(in, port->field);
        char *element = in->elements[port->field.param];
        br_ir_write_scalar(scalar->memory, element + scalar->offset, registers[port->reg]);
    }
    return BR_OK;
}

static br_status run_map(interpreter *in) {
    const ir_kernel *kernel = in->call->kernel;
    for (int64_t count = br_shape_count(&in->call->shape); in->ordinal < count; advance(in)) {
        for (int p = 0; p < kernel->param_count; p++)
            if (kernel->params[p].kind == IR_PARAM_INPUT ||
                kernel->params[p].kind == IR_PARAM_OUTPUT)
                in->elements[p] = element_at(in, p, in->ordinal);
        BR_TRY(run_body(in));
    }
    return BR_OK;
}

/* Reductions */

/* Folds of adjacent runs of the input, earliest first. Like the bits of a counter, their lengths
 * are falling powers of two, so there are never more than 64. */
typedef struct partials {
    int input, accumulator; /* parameters */
    char *values;
    size_t size, count;
} partials;

static br_status merge_last_two(interpreter *in, partials *stack) {
    stack->count--;
    in->elements[stack->accumulator] = stack->values + (stack->count - 1) * stack->size;
    in->elements[stack->input] = stack->values + stack->count * stack->size;
    return run_body(in);
}

static int find_param(const ir_kernel *kernel, ir_param_kind kind) {
    int param = 0;
    while (kernel->params[param].kind != kind)
        param++;
    return param;
}

static br_status run_reduction(br_arena *arena, interpreter *in) {
    const ir_kernel *kernel = in->call->kernel;
    partials stack = {.input = find_param(kernel, IR_PARAM_INPUT),
                      .accumulator = find_param(kernel, IR_PARAM_ACCUMULATOR)};
    stack.size = (size_t)kernel->params[stack.input].type->size;
    stack.values = br_arena_alloc(arena, 64, stack.size);

    for (int64_t count = br_shape_count(&in->call->shape); in->ordinal < count; advance(in)) {
        memcpy(stack.values + stack.count++ * stack.size, element_at(in, stack.input, in->ordinal),
               stack.size);
        int64_t taken = in->ordinal + 1;
        size_t runs = taken == count ? 1 : (size_t)__builtin_popcountll((uint64_t)taken);
        while (stack.count > runs)
            BR_TRY(merge_last_two(in, &stack));
    }
    memcpy(in->call->arguments[stack.accumulator].data, stack.values, stack.size);
    return BR_OK;
}

static br_status run_call(br_arena *arena, void *data) {
    interpreter *in = data;
    const ir_kernel *kernel = in->call->kernel;
    BR_TRY(br_code_translate(arena, &kernel->function, NULL, in->has_fma, &in->code));
    in->frame = br_frame_create(arena, &in->code, 1);
    in->elements = BR_NEW(arena, char *, kernel->param_count);
    for (int p = 0; p < kernel->param_count; p++)
        in->elements[p] = in->call->arguments[p].data;
    return kernel->is_reduction ? run_reduction(arena, in) : run_map(in);
}

br_status br_reference_call(const br_plain_call *call, bool has_fma, br_warned_lines *warned) {
    return br_with_machine(run_call,
                           &(interpreter){.call = call, .has_fma = has_fma, .warned = warned});
}
