#include "device/check/machine.h"

#include "base/float_mode.h"

br_frame br_frame_create(br_arena *arena, const br_code *code, int width) {
    br_frame frame = {.code = code, .width = width};
    frame.registers = BR_NEW(arena, uint64_t, (int64_t)code->register_count * width);
    int64_t local_bytes = code->local_extent * width;
    frame.locals = BR_NEW(arena, char, local_bytes);
    frame.written = BR_NEW(arena, uint8_t, local_bytes);
    for (size_t i = 0; i < code->constants.count; i++)
        for (int lane = 0; lane < width; lane++)
            br_register(&frame, code->constants.items[i].reg)[lane] = code->constants.items[i].bits;
    return frame;
}

/* Memory */

static uint64_t atomic_result(const br_step *step, uint64_t old, uint64_t value,
                              uint64_t expected) {
    static const ir_op ops[] = {
        [IR_ATOMIC_ADD] = IR_ADD, [IR_ATOMIC_MIN] = IR_MIN, [IR_ATOMIC_MAX] = IR_MAX,
        [IR_ATOMIC_AND] = IR_AND, [IR_ATOMIC_OR] = IR_OR,   [IR_ATOMIC_XOR] = IR_XOR};
    switch (step->access.atomic) {
    case IR_ATOMIC_EXCHANGE: return value;
    case IR_ATOMIC_INC: return old >= value ? 0 : old + 1;
    case IR_ATOMIC_DEC: return old == 0 || old > value ? value : old - 1;
    case IR_ATOMIC_CAS: return old == expected ? value : old;
    default: return br_ir_eval(ops[step->access.atomic], step->type, old, value, 0);
    }
}

void br_frame_transfer(br_frame *frame, uint32_t lane, const br_step *step, void *address) {
    ir_type memory = step->access.memory;
    uint64_t *result = br_register(frame, step->result) + lane;
    const uint64_t *value = br_register(frame, step->args[1]) + lane;
    if (memory == IR_WORDS4) {
        for (int half = 0; half < 2; half++) {
            char *at = (char *)address + half * sizeof(uint64_t);
            if (step->op == IR_STORE)
                memcpy(at, &value[half * frame->width], sizeof(uint64_t));
            else
                memcpy(&result[half * frame->width], at, sizeof(uint64_t));
        }
    } else if (step->op == IR_STORE) {
        br_ir_write_scalar(memory, address, *value);
    } else if (step->op == IR_LOAD) {
        *result = br_ir_read_scalar(memory, address);
    } else {
        uint64_t expected = br_register(frame, step->args[2])[lane];
        *result = br_ir_read_scalar(memory, address);
        br_ir_write_scalar(memory, address, atomic_result(step, *result, *value, expected));
    }
}

static void clear(br_frame *frame, uint32_t lanes, const br_region *array) {
    BR_EACH_LANE (lane, lanes) {
        int64_t start = lane * frame->code->local_extent + array->start;
        memset(frame->locals + start, 0, (size_t)array->size);
        memset(frame->written + start, !array->is_unwritten, (size_t)array->size);
    }
}

/* Arithmetic */

typedef struct operands {
    uint32_t lanes;
    uint64_t *result;
    const uint64_t *x, *y, *z;
} operands;

#define COMPUTE(o, value)                                                                          \
    do {                                                                                           \
        BR_EACH_LANE (i, (o)->lanes)                                                               \
            (o)->result[i] = (value);                                                              \
    } while (0)

/* Most steps work out an index, so those do not go through br_ir_eval. */
static void evaluate(const br_step *step, const operands *o) {
    const uint64_t *x = o->x, *y = o->y, *z = o->z;
    ir_type type = step->operand_type;
    bool is_word = type == IR_I32 || type == IR_U32;
    if (is_word && step->op == IR_ADD)
        COMPUTE(o, (uint32_t)(x[i] + y[i]));
    else if (is_word && step->op == IR_MUL)
        COMPUTE(o, (uint32_t)(x[i] * y[i]));
    else if (type == IR_I32 && step->op == IR_LT)
        COMPUTE(o, ir_to_int(IR_I32, x[i]) < ir_to_int(IR_I32, y[i]));
    else if (type == IR_BOOL && step->op == IR_NOT)
        COMPUTE(o, !x[i]);
    else
        COMPUTE(o, br_ir_eval(step->op, type, x[i], y[i], z[i]));
}

static bool has_zero(const uint64_t *values, uint32_t lanes) {
    BR_EACH_LANE (lane, lanes)
        if (values[lane] == 0)
            return true;
    return false;
}

static void compute(const br_step *step, const operands *o, int width) {
    const uint64_t *x = o->x, *y = o->y, *z = o->z;
    ir_type type = step->operand_type;
    switch (step->kind) {
    case BR_STEP_MOVE: COMPUTE(o, x[i]); break;
    case BR_STEP_UNFUSED_MULADD:
        COMPUTE(o, br_ir_eval(IR_ADD, type, br_ir_eval(IR_MUL, type, x[i], y[i], 0), z[i], 0));
        break;
    case BR_STEP_CONVERT: COMPUTE(o, br_ir_eval_convert(step->type, type, x[i])); break;
    case BR_STEP_SELECT: COMPUTE(o, x[i] ? y[i] : z[i]); break;
    case BR_STEP_PACK: COMPUTE(o, x[i] | y[i] << 32); break;
    case BR_STEP_UNPACK: COMPUTE(o, (uint32_t)(x[i] >> 32 * step->slot)); break;
    case BR_STEP_OFFSET:
        BR_EACH_LANE (i, o->lanes) {
            o->result[i] = x[i] + (uint64_t)ir_to_int(type, y[i]) * (uint64_t)step->access.stride +
                           (uint64_t)step->access.offset;
            o->result[width + i] = x[width + i];
        }
        break;
    default: evaluate(step, o);
    }
}

static void pass_on_doubts(br_frame *frame, uint32_t lanes, const br_step *step) {
    const uint64_t *x = br_doubts(frame, step->args[0]), *y = br_doubts(frame, step->args[1]),
                   *z = br_doubts(frame, step->args[2]);
    /* A copy may narrow an integer or test a bool's byte on its way. */
    bool copies = step->kind == BR_STEP_MOVE || step->kind == BR_STEP_SELECT || step->op == IR_NE ||
                  step->op == IR_AND || step->op == IR_SHL || step->op == IR_SHR;
    BR_EACH_LANE (i, lanes) {
        uint64_t doubt = x[i] ? x[i] : y[i] ? y[i] : z[i];
        if (step->kind == BR_STEP_SELECT && !x[i])
            doubt = br_register(frame, step->args[0])[i] ? y[i] : z[i];
        br_doubts(frame, step->result)[i] = doubt && !copies ? doubt | BR_DOUBT_COMPUTED : doubt;
    }
}

const br_step *br_frame_run(br_frame *frame, uint32_t lanes, const br_step *step,
                            const br_step *limit) {
    const br_step *steps = frame->code->steps.items;
    while (step != limit) {
        if (frame->counts) {
            frame->counts[step - steps].runs++;
            frame->counts[step - steps].lanes += __builtin_popcount(lanes);
        }
        if (step->kind >= BR_STEP_JUMP) {
            if (step->kind > BR_STEP_JUMP_UNLESS || frame->width > 1)
                break;
            bool stays = step->kind == BR_STEP_JUMP_UNLESS && frame->registers[step->args[0]];
            step = stays ? step + 1 : &steps[step->target];
            continue;
        }
        if (step->kind == BR_STEP_CLEAR) {
            clear(frame, lanes, step++->region);
            continue;
        }
        operands o = {lanes, br_register(frame, step->result), br_register(frame, step->args[0]),
                      br_register(frame, step->args[1]), br_register(frame, step->args[2])};
        compute(step, &o, frame->width);
        if (frame->has_doubts)
            pass_on_doubts(frame, lanes, step);
        if (step->kind == BR_STEP_DIVIDE && has_zero(o.y, lanes))
            break;
        step++;
    }
    return step;
}

br_status br_with_machine(br_status (*work)(br_arena *, void *), void *data) {
    br_float_mode hosts = br_enter_ieee_mode();
    br_status status = br_with_arena(work, data);
    br_leave_ieee_mode(&hosts);
    return status;
}
