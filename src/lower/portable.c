#include "lower/portable.h"

#include "base/error.h"
#include "ir/walk.h"
#include "lower/target.h"

#include <inttypes.h>

typedef struct survey {
    const ir_inst *lacking;
    int64_t shared_bytes;
} survey;

/* A compare-and-swap of a float, or of a part of a buffer's word, is made from that of a word. */
static bool has_atomic(const ir_inst *inst) {
    ir_type type = inst->access.memory;
    if (type == IR_I32 || type == IR_U32)
        return true;
    bool is_narrow = br_ir_type_size(type) < 4 && inst->ref->op == IR_BUFFER;
    return inst->access.atomic == IR_ATOMIC_CAS && (type == IR_F32 || is_narrow);
}

static bool is_lacking(const ir_inst *inst) {
    switch (inst->op) {
    case IR_SHUFFLE:
    case IR_BALLOT:
    case IR_ACTIVE:
    case IR_SYNC_WARP:
    case IR_YIELD:
    case IR_PRINT: return true;
    case IR_ATOMIC: return !has_atomic(inst);
    default: return false;
    }
}

static void note(ir_inst *inst, void *data) {
    survey *found = data;
    if (!found->lacking && is_lacking(inst))
        found->lacking = inst;
    if (inst->op == IR_ARRAY && inst->array.space == IR_SHARED)
        found->shared_bytes += (int64_t)inst->array.count * br_ir_type_size(inst->array.element);
}

br_status br_check_portable(const ir_function *function, int64_t dynamic_bytes) {
    survey found = {.shared_bytes = dynamic_bytes};
    br_ir_visit(&function->body, note, &found);
    const ir_inst *inst = found.lacking;
    if (inst)
        return BR_FAIL(
            BR_ERROR_INTERNAL, "internal error: '%s' uses %s%s%s, which a portable GPU lacks",
            function->name, br_ir_ops[inst->op].name, inst->op == IR_ATOMIC ? " on " : "",
            inst->op == IR_ATOMIC ? br_ir_type_name(inst->access.memory) : "");
    if (found.shared_bytes > BR_PORTABLE_SHARED)
        return BR_FAIL(BR_ERROR_INTERNAL,
                       "internal error: '%s' has %" PRId64
                       " bytes of shared memory, but a portable GPU has %d",
                       function->name, found.shared_bytes, BR_PORTABLE_SHARED);
    return BR_OK;
}
