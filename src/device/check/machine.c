#include "device/check/machine.h"

#include "ir/eval.h"

#include <fenv.h>

br_thread br_thread_create(br_arena *arena, const br_code *code) {
    br_thread thread = {.registers = BR_NEW(arena, uint64_t, code->register_count)};
    for (size_t i = 0; i < code->constants.count; i++)
        thread.registers[code->constants.items[i].reg] = code->constants.items[i].bits;
    return thread;
}

int64_t br_thread_index(const br_thread *thread, const br_step *step) {
    return ir_to_int(step->operand_type, thread->registers[step->args[0]]);
}

int64_t br_thread_locate(const br_thread *thread, const br_step *step, int64_t origin,
                         int64_t size) {
    int64_t at;
    if (__builtin_mul_overflow(br_thread_index(thread, step), step->access.stride, &at) ||
        __builtin_add_overflow(at, origin + step->access.offset, &at))
        return -1;
    return at >= 0 && at <= size - br_ir_type_size(step->access.memory) ? at : -1;
}

void br_thread_transfer(br_thread *thread, const br_step *step, void *address) {
    ir_type memory = step->access.memory;
    bool stores = step->op == IR_STORE;
    uint64_t *value = &thread->registers[stores ? step->args[1] : step->result];
    if (memory == IR_WORDS4)
        memcpy(stores ? address : value, stores ? value : address, 2 * sizeof *value);
    else if (stores)
        br_ir_write_scalar(memory, address, *value);
    else
        *value = br_ir_read_scalar(memory, address);
}

static bool access_local(br_thread *thread, const br_step *step) {
    const br_region *array = step->region;
    int64_t at = br_thread_locate(thread, step, 0, array->size);
    if (at < 0)
        return false;
    if (array->table)
        thread->registers[step->result] = br_ir_read_scalar(step->access.memory, array->table + at);
    else
        br_thread_transfer(thread, step, (char *)thread->registers + array->start + at);
    return true;
}

static const br_step *stop_at(br_thread *thread, const br_step *step) {
    thread->next = step + 1;
    return step;
}

const br_step *br_thread_run(br_thread *thread, const br_code *code) {
    uint64_t *r = thread->registers;
    for (const br_step *next = thread->next;;) {
        const br_step *step = next++;
        uint64_t x = r[step->args[0]], y = r[step->args[1]], z = r[step->args[2]];
        uint64_t *result = &r[step->result];
        ir_type type = step->operand_type;
        switch (step->kind) {
        case BR_STEP_MOVE: *result = x; break;
        case BR_STEP_EVAL: *result = br_ir_eval(step->op, type, x, y, z); break;
        case BR_STEP_DIVIDE:
            *result = br_ir_eval(step->op, type, x, y, 0);
            if (y == 0)
                return stop_at(thread, step);
            break;
        case BR_STEP_UNFUSED_MULADD:
            *result = br_ir_eval(IR_ADD, type, br_ir_eval(IR_MUL, type, x, y, 0), z, 0);
            break;
        case BR_STEP_CONVERT: *result = br_ir_eval_convert(step->type, type, x); break;
        case BR_STEP_SELECT: *result = x ? y : z; break;
        case BR_STEP_PACK: *result = x | y << 32; break;
        case BR_STEP_UNPACK: *result = (uint32_t)(x >> 32 * step->half); break;
        case BR_STEP_JUMP: next = &code->steps.items[step->target]; break;
        case BR_STEP_JUMP_UNLESS: next = x ? next : &code->steps.items[step->target]; break;
        case BR_STEP_CLEAR:
            memset((char *)r + step->region->start, 0, (size_t)step->region->size);
            break;
        case BR_STEP_LOCAL:
            if (!access_local(thread, step))
                return stop_at(thread, step);
            break;
        default: return stop_at(thread, step);
        }
    }
}

br_status br_with_machine(br_status (*work)(br_arena *, void *), void *data) {
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    br_status status = br_with_arena(work, data);
    fesetenv(&host);
    return status;
}
