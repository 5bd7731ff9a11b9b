#include "ir/summary.h"

#include "base/hash.h"

#include <string.h>

enum { MAX_WEIGHT = 1 << 15 };

static void measure(ir_summary *summary, const ir_kernel *kernel, const ir_list *list,
                    int64_t weight) {
    IR_EACH (inst, list) {
        summary->size += br_ir_ops[inst->op].cost;
        summary->work += br_ir_ops[inst->op].cost * weight;
        summary->has_loop |= inst->op == IR_LOOP;
        summary->uses_position |= inst->op == IR_POSITION;
        if (inst->op == IR_PARAM)
            summary->constants += kernel->params[inst->field.param].kind == IR_PARAM_CONSTANT;
        if (inst->op == IR_ARRAY && inst->array.space == IR_PRIVATE)
            summary->private_bytes += inst->array.count * br_ir_type_size(inst->array.element);
        if (inst->op == IR_GATHER) {
            summary->gathers++;
            summary->gathered[inst->field.param / 64] |= (uint64_t)1 << inst->field.param % 64;
        }
        measure(summary, kernel, &inst->body,
                inst->op == IR_LOOP ? br_min(weight * IR_GUESSED_TRIPS, MAX_WEIGHT) : weight);
        measure(summary, kernel, &inst->otherwise, weight);
    }
}

/* The proof gives every value a fingerprint, once as written and once with the two operands of
 * the reduction exchanged. Fingerprints are SHA-256 digests, so equal ones mean equal terms. */
typedef struct term {
    uint64_t op_and_type, detail;
    br_digest args[IR_MAX_OPERANDS];
} term;

static br_digest fingerprint(const ir_kernel *kernel, const ir_inst *inst, const br_digest *known,
                             bool exchanged) {
    term t = {.op_and_type = (uint64_t)inst->op << 8 | inst->type};
    if (inst->op == IR_CONST) {
        t.detail = inst->bits;
    } else if (inst->op == IR_PARAM || inst->op == IR_GATHER) {
        ir_param_kind kind = kernel->params[inst->field.param].kind;
        bool is_operand = kind == IR_PARAM_INPUT || kind == IR_PARAM_ACCUMULATOR;
        int who = is_operand ? IR_MAX_PARAMS + ((kind == IR_PARAM_INPUT) != exchanged)
                             : inst->field.param;
        t.detail = (uint64_t)who << 32 | (uint64_t)inst->field.scalar;
    }
    for (int i = 0; i < inst->arg_count; i++)
        t.args[i] = known[inst->args[i]->id];
    bool commutes =
        br_ir_ops[inst->op].kind == IR_CLASS_COMMUTES || inst->op == IR_EQ || inst->op == IR_NE;
    if (commutes && memcmp(&t.args[0], &t.args[1], sizeof(br_digest)) > 0) {
        t.args[0] = t.args[1];
        t.args[1] = known[inst->args[0]->id];
    }
    return br_sha256(&t, sizeof t);
}

static bool commutes(br_arena *arena, const ir_kernel *kernel) {
    br_digest *written = BR_NEW(arena, br_digest, kernel->function.id_count);
    br_digest *exchanged = BR_NEW(arena, br_digest, kernel->function.id_count);
    IR_EACH (inst, &kernel->function.body) {
        if (inst->op == IR_RESULT) {
            int result = inst->args[0]->id;
            if (memcmp(&written[result], &exchanged[result], sizeof(br_digest)) != 0)
                return false;
        } else if (ir_is_pure(inst->op)) {
            written[inst->id] = fingerprint(kernel, inst, written, false);
            exchanged[inst->id] = fingerprint(kernel, inst, exchanged, true);
        } else {
            return false;
        }
    }
    return true;
}

static bool is_operand(const ir_kernel *kernel, const ir_inst *inst, ir_param_kind kind,
                       int scalar) {
    return inst->op == IR_PARAM && kernel->params[inst->field.param].kind == kind &&
           inst->field.scalar == scalar;
}

static const ir_op *scalar_ops(br_arena *arena, const ir_kernel *kernel) {
    ir_op *ops = NULL;
    IR_EACH (inst, &kernel->function.body) {
        if (inst->op != IR_RESULT)
            continue;
        const ir_inst *value = inst->args[0];
        int scalar = inst->field.scalar;
        if (br_ir_ops[value->op].kind != IR_CLASS_COMMUTES || value->arg_count != 2)
            return NULL;
        bool is_exchanged = is_operand(kernel, value->args[0], IR_PARAM_INPUT, scalar);
        if (!is_operand(kernel, value->args[is_exchanged], IR_PARAM_ACCUMULATOR, scalar) ||
            !is_operand(kernel, value->args[!is_exchanged], IR_PARAM_INPUT, scalar))
            return NULL;
        if (!ops)
            ops = BR_NEW(arena, ir_op, kernel->params[inst->field.param].type->scalar_count);
        ops[scalar] = value->op;
    }
    return ops;
}

/* A bound on the pushes to a vout along one path; 2 stands for any more. */
static int most_pushes(const ir_list *list, int param) {
    int64_t pushes = 0;
    IR_EACH (inst, list) {
        pushes += inst->op == IR_PUSH && inst->field.param == param && inst->field.scalar == 0;
        int body = most_pushes(&inst->body, param),
            otherwise = most_pushes(&inst->otherwise, param);
        pushes += inst->op == IR_LOOP ? 2 * body : br_max(body, otherwise);
    }
    return (int)br_min(pushes, 2);
}

ir_summary br_ir_summarise(br_arena *arena, const ir_kernel *kernel) {
    ir_summary summary = {.commutes = kernel->is_reduction && commutes(arena, kernel),
                          .pushes_once = true,
                          .scalar_ops = kernel->is_reduction ? scalar_ops(arena, kernel) : NULL};
    measure(&summary, kernel, &kernel->function.body, 1);
    for (int i = 0; i < kernel->param_count; i++) {
        summary.has_scatter |= kernel->params[i].kind == IR_PARAM_SCATTER;
        if (kernel->params[i].kind == IR_PARAM_VOUT) {
            summary.has_vout = true;
            summary.pushes_once &= most_pushes(&kernel->function.body, i) <= 1;
        }
    }
    return summary;
}
