/* features.c: what a kernel may ask for that OpenGL does not have. */
#include "emit/glsl/dialect.h"

#include "base/error.h"

/* llvmpipe passes over what lies deeper than 80, and the library needs a few levels. */
enum { MAX_NESTING = 64 };

typedef struct checker {
    const glsl_objects *objects;
    /* Of volatile shared memory, since the last barrier: */
    const ir_inst *load, *store;
} checker;

static br_status refuse(const ir_inst *inst, const char *feature) {
    ir_location at = inst->location;
    return at.file ? BR_FAIL(BR_ERROR_UNAVAILABLE, "%s:%d: OpenGL does not support %s", at.file,
                             at.line, feature)
                   : BR_FAIL(BR_ERROR_UNAVAILABLE, "OpenGL does not support %s", feature);
}

/* Such code counts on a warp's lanes moving in step, or on one thread waiting for another. */
static br_status refuse_exchange(const ir_inst *load) {
    return refuse(load, "passing values through volatile shared memory without __syncthreads()");
}

static bool is_volatile_shared(const glsl_objects *objects, const ir_inst *access) {
    if (!access->access.is_volatile || access->ref->type != IR_PTR)
        return false;
    for (size_t i = 0; i < objects->list.count; i++)
        if (glsl_has_target(objects->targets[access->ref->id], i) &&
            (glsl_is_array(&objects->list.items[i], IR_SHARED) ||
             glsl_is_array(&objects->list.items[i], IR_DYNAMIC)))
            return true;
    return false;
}

static br_status check_plain(checker *c, const ir_inst *inst) {
    switch (inst->op) {
    case IR_SHUFFLE: return refuse(inst, "warp shuffles");
    case IR_BALLOT: return refuse(inst, "warp votes");
    case IR_ACTIVE: return refuse(inst, "warp masks (__activemask)");
    case IR_SYNC_WARP: return refuse(inst, "warp barriers (__syncwarp)");
    case IR_PRINT: return refuse(inst, "printf");
    case IR_ATOMIC:
        return br_ir_type_size(inst->type) == 8 ? refuse(inst, "64-bit atomics") : BR_OK;
    case IR_BARRIER: c->load = c->store = NULL; return BR_OK;
    case IR_LOAD:
    case IR_STORE:
        if (!is_volatile_shared(c->objects, inst))
            return BR_OK;
        *(inst->op == IR_LOAD ? &c->load : &c->store) = inst;
        return inst->op == IR_LOAD && c->store ? refuse_exchange(inst) : BR_OK;
    default: return BR_OK;
    }
}

static br_status check_list(checker *c, const ir_list *list, int depth) {
    IR_EACH (inst, list) {
        if (ir_is_region(inst) && depth == MAX_NESTING)
            return refuse(inst, "branches and loops that nest more than 64 deep");
        const ir_inst *earlier = c->load;
        BR_TRY(check_plain(c, inst));
        BR_TRY(check_list(c, &inst->body, depth + 1));
        BR_TRY(check_list(c, &inst->otherwise, depth + 1));
        if (inst->op == IR_LOOP && c->load && c->load != earlier)
            return refuse_exchange(c->load);
    }
    return BR_OK;
}

br_status br_glsl_check_features(const ir_function *function, const glsl_objects *objects) {
    return check_list(&(checker){.objects = objects}, &function->body, 0);
}
