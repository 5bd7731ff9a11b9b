#include "device/check/element.h"

#include "base/error.h"
#include "base/position.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static const ir_scalar *scalar_of(const br_interpreter *in, ir_field field) {
    return &in->call->kernel->params[field.param].type->scalars[field.scalar];
}

/* Warnings */

/* Code that Brook made has no line of its own. */
static ir_location line_to_blame(const br_plain_call *call, ir_location line) {
    return line.file ? line : call->site.file ? call->site : (ir_location){"brook", 0};
}

br_status br_warn_of_call(br_interpreter *in, br_topic topic, ir_location line, const char *format,
                          ...) {
    ir_location site = in->call->site;
    line = line_to_blame(in->call, line);
    if (br_was_warned(in->warned, topic, line))
        return BR_OK;
    br_text text = {.arena = in->arena};
    br_text_add(&text, line.file);
    if (line.line > 0)
        br_text_printf(&text, ":%d", line.line);
    br_text_add(&text, ": warning: ");
    va_list args;
    va_start(args, format);
    br_text_vprintf(&text, format, args);
    va_end(args);
    if (site.file && !br_same_line(site, line))
        br_text_printf(&text, " (called at %s:%d)", site.file, site.line);
    fprintf(stderr, "%s\n", br_text_string(&text));
    return br_note_warning(in->warned, topic, line);
}

static bool is_due(const br_interpreter *in, br_topic topic, ir_location line) {
    return !in->is_trial && !br_was_warned(in->warned, topic, line_to_blame(in->call, line));
}

static br_status warn_of_zero_divisor(br_interpreter *in, const br_step *step) {
    const br_plain_call *call = in->call;
    ir_location line = step->location.file ? step->location : call->kernel->location;
    if (!is_due(in, BR_TOPIC_VALUE, line))
        return BR_OK;
    return br_warn_of_call(in, BR_TOPIC_VALUE, line,
                           "integer division by zero gives 0, in kernel '%s' at element %s",
                           call->kernel->name, br_position_phrase(&call->shape, in->ordinal).text);
}

br_status br_warn_of_drop(br_interpreter *in, ir_location line, int param) {
    const br_plain_call *call = in->call;
    bool is_operation = call->is_adapter || call->kernel->is_reduction;
    line = is_operation ? call->site : line;
    if (!is_due(in, BR_TOPIC_DROP, line))
        return BR_OK;
    br_position_text element = br_position_phrase(&call->shape, in->ordinal);
    if (is_operation)
        return br_warn_of_call(in, BR_TOPIC_DROP, line,
                               "a scatter out of range is dropped, at element %s of the indices",
                               element.text);
    return br_warn_of_call(
        in, BR_TOPIC_DROP, line,
        "a scatter out of range of '%s' is dropped, in kernel '%s' at element %s",
        call->kernel->params[param].name, call->kernel->name, element.text);
}

/* Gathers, scatters and pushes */

/* An index along an axis of `extent`: -1 if it is before the axis or NaN, `extent` if beyond. */
static int64_t axis_index(ir_type type, uint64_t bits, int64_t extent) {
    if (ir_is_float(type)) {
        double real = type == IR_F32 ? ir_to_f32(bits) : ir_to_f64(bits);
        return isnan(real) || real < 0 ? -1 : real >= (double)extent ? extent : (int64_t)real;
    }
    if (ir_is_signed(type) && ir_to_int(type, bits) < 0)
        return -1;
    return bits > (uint64_t)extent ? extent : (int64_t)bits;
}

/* The row-major index that a step's operands name. Outside, a gather clamps and a LOCATE gives -1.
 */
static int64_t locate(const br_interpreter *in, const br_step *step) {
    const br_shape *shape = &in->call->arguments[step->field.param].shape;
    int64_t index = 0;
    for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--) {
        ir_type type = step->index_types[axis];
        int64_t extent = shape->extent[axis];
        int64_t at = type ? axis_index(type, in->frame.registers[step->args[axis]], extent) : 0;
        if (step->op == IR_LOCATE && (at < 0 || at == extent))
            return -1;
        index = index * extent + br_max(0, br_min(at, extent - 1));
    }
    return index;
}

static br_status gather(br_interpreter *in, const br_step *step) {
    const ir_kernel *kernel = in->call->kernel;
    if (br_shape_count(&in->call->arguments[step->field.param].shape) == 0)
        return BR_FAIL(BR_ERROR_SHAPE, "kernel '%s' gathers from '%s', which is empty",
                       kernel->name, kernel->params[step->field.param].name);
    const ir_scalar *scalar = scalar_of(in, step->field);
    const char *element = br_argument_at(in, step->field.param, locate(in, step));
    in->frame.registers[step->result] = br_ir_read_scalar(scalar->memory, element + scalar->offset);
    return BR_OK;
}

static br_status scatter(br_interpreter *in, const br_step *step) {
    int param = step->field.param;
    int64_t index = (int64_t)in->frame.registers[step->args[0]];
    if (index < 0)
        return br_warn_of_drop(in, step->location, param);
    if (index >= br_shape_count(&in->call->arguments[param].shape))
        return BR_FAIL(BR_ERROR_INTERNAL,
                       "internal error in '%s': %%%d has no LOCATE for its index", in->code.name,
                       step->id);
    const ir_scalar *scalar = scalar_of(in, step->field);
    br_ir_write_scalar(scalar->memory, br_argument_at(in, param, index) + scalar->offset,
                       in->frame.registers[step->args[1]]);
    return BR_OK;
}

/* The scalars are put together in the parameter's element, and the last sends it. */
static br_status push(br_interpreter *in, const br_step *step) {
    int index = step->field.param;
    const ir_param *param = &in->call->kernel->params[index];
    const ir_scalar *scalar = scalar_of(in, step->field);
    br_ir_write_scalar(scalar->memory, in->elements[index] + scalar->offset,
                       in->frame.registers[step->args[0]]);
    if (step->field.scalar < param->type->scalar_count - 1)
        return BR_OK;
    br_pushed *pushed = &in->pushed[index];
    pushed->count = pushed->ordinal == in->ordinal ? pushed->count + 1 : 1;
    pushed->ordinal = in->ordinal;
    if (param->most_pushes > 0 && pushed->count > param->most_pushes)
        return in->call->refuse_push(in->call->owner, index, in->ordinal);
    br_text_append(&pushed->bytes, in->elements[index], (size_t)param->type->size);
    return BR_OK;
}

/* One run of the kernel's body */

static uint64_t input_value(const br_interpreter *in, const br_terminal *port) {
    if (port->op == IR_POSITION)
        return (uint64_t)in->position[port->slot];
    if (port->op == IR_INPUT_POSITION)
        return (uint64_t)in->position[port->field.scalar];
    if (port->op == IR_ORDINAL)
        return (uint64_t)in->ordinal;
    const ir_scalar *scalar = scalar_of(in, port->field);
    return br_ir_read_scalar(scalar->memory, in->elements[port->field.param] + scalar->offset);
}

static br_status access_array(br_interpreter *in, const br_step *step) {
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

static br_status serve(br_interpreter *in, const br_step *step) {
    switch (step->op) {
    case IR_GATHER: return gather(in, step);
    case IR_LOCATE: in->frame.registers[step->result] = (uint64_t)locate(in, step); return BR_OK;
    case IR_SCATTER: return scatter(in, step);
    case IR_PUSH: return push(in, step);
    case IR_DIV:
    case IR_REM: return warn_of_zero_divisor(in, step);
    case IR_LOAD:
    case IR_STORE: return access_array(in, step);
    default:
        return BR_FAIL(BR_ERROR_INTERNAL, "internal error in '%s': a lone element cannot run %s",
                       in->code.name, br_ir_ops[step->op].name);
    }
}

br_status br_run_element(br_interpreter *in) {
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

br_status br_combine(br_interpreter *in, char *result, const char *earlier, const char *later) {
    if (result != earlier)
        memcpy(result, earlier, (size_t)in->call->kernel->params[in->input].type->size);
    in->elements[in->accumulator] = result;
    in->elements[in->input] = (char *)later;
    return br_run_element(in);
}
