#include "plan/stencils/forms.h"

#include "base/float_mode.h"
#include "base/hash.h"
#include "ir/eval.h"
#include "ir/whole_indices.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS = 256,
    MAX_FORMS = 256,
    /* A kernel whose indices follow a constant that keeps changing gets only so many forms. */
    MAX_VARIANTS = 48
};

typedef struct form {
    struct form *next;
    uint64_t kernel, basis;
    br_arena arena;
    const ir_stencil *stencil;
    ir_circumstances call;
} form;

typedef struct br_stencil_forms {
    int count;
    uint64_t stamp; /* of the round that last used them */
    form *buckets[BUCKETS];
} br_stencil_forms;

static void add_givens(const br_node *node, int param, ir_circumstances *call) {
    const ir_layout *type = node->kernel->source->params[param].type;
    const char *bytes = node->constants + node->kernel->constant_offsets[param];
    for (int i = 0; i < type->scalar_count && call->given_count < IR_MAX_GIVENS; i++)
        if (!ir_is_float(type->scalars[i].memory))
            call->givens[call->given_count++] = (ir_given){
                {param, i},
                br_ir_read_scalar(type->scalars[i].memory, bytes + type->scalars[i].offset)};
}

static void describe_call(const br_node *node, ir_circumstances *call) {
    memset(call, 0, offsetof(ir_circumstances, givens));
    call->shape = node->shape;
    call->has_long_axis = ir_has_long_axis(&node->shape);
    for (int i = 0; i < br_operand_count(node); i++) {
        ir_param_kind kind = node->kernel->source->params[i].kind;
        if (kind == IR_PARAM_CONSTANT)
            add_givens(node, i, call);
        if (kind != IR_PARAM_GATHER || !node->operands[i].read)
            continue;
        const br_shape *shape = &node->operands[i].read->shape;
        call->has_shape[i / 64] |= (uint64_t)br_shape_equal(shape, &node->shape) << i % 64;
        call->has_long_axis |= ir_has_long_axis(shape);
    }
}

static bool differ_only_in_givens(const ir_circumstances *a, const ir_circumstances *b) {
    return memcmp(a, b, offsetof(ir_circumstances, givens)) == 0;
}

static uint64_t equal_givens(const ir_circumstances *a, const ir_circumstances *b) {
    uint64_t equal = 0;
    for (int i = 0; i < a->given_count; i++)
        equal |= (uint64_t)(a->givens[i].bits == b->givens[i].bits) << i;
    return equal;
}

/* A flag that changes from step to step would make every pass a new one. */
static uint64_t steady_among_pending(const br_graph *graph, const br_kernel *kernel,
                                     const ir_circumstances *call) {
    uint64_t steady = UINT64_MAX;
    for (const br_node *node = graph->first; node; node = node->later) {
        ir_circumstances other;
        if (node->kernel != kernel)
            continue;
        describe_call(node, &other);
        if (differ_only_in_givens(&other, call))
            steady &= equal_givens(&other, call);
    }
    return steady;
}

typedef struct request {
    const ir_kernel *kernel;
    form *made;
} request;

static br_status analyse(br_arena *arena, void *data) {
    const request *job = data;
    job->made->stencil = br_ir_stencil(arena, job->kernel, &job->made->call, &job->made->basis);
    return BR_OK;
}

static form *make_form(const br_graph *graph, const br_node *node, uint64_t steady) {
    form *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->kernel = node->kernel->id;
    describe_call(node, &made->call);
    made->call.steady = steady & steady_among_pending(graph, node->kernel, &made->call);
    br_float_mode hosts = br_enter_ieee_mode();
    br_arena_run(&made->arena, analyse, &(request){&node->kernel->simplified, made});
    br_leave_ieee_mode(&hosts);
    if (!made->stencil)
        br_arena_release(&made->arena);
    return made;
}

const ir_stencil *br_stencil_of(br_graph *graph, const br_node *node) {
    if (graph->stencil_forms && graph->stencil_forms->stamp != graph->stamp &&
        graph->stencil_forms->count > MAX_FORMS)
        br_stencil_forms_release(graph);
    if (!graph->stencil_forms && !(graph->stencil_forms = calloc(1, sizeof(br_stencil_forms))))
        return NULL;
    br_stencil_forms *forms = graph->stencil_forms;
    forms->stamp = graph->stamp;
    ir_circumstances call;
    describe_call(node, &call);
    uint64_t id = node->kernel->id;
    form **bucket = &forms->buckets[br_hash_bytes(id, &call.shape, sizeof call.shape) % BUCKETS];
    int variants = 0;
    uint64_t steady = UINT64_MAX;
    for (const form *known = *bucket; known; known = known->next) {
        if (known->kernel != id || !differ_only_in_givens(&known->call, &call))
            continue;
        uint64_t equal = equal_givens(&known->call, &call);
        if (!(known->basis & ~equal))
            return known->stencil;
        steady &= known->call.steady & equal;
        variants++;
    }
    form *made = variants < MAX_VARIANTS ? make_form(graph, node, steady) : NULL;
    if (!made)
        return NULL;
    made->next = *bucket;
    *bucket = made;
    forms->count++;
    return made->stencil;
}

void br_stencil_forms_release(br_graph *graph) {
    for (int i = 0; graph->stencil_forms && i < BUCKETS; i++) {
        for (form *known = graph->stencil_forms->buckets[i], *next; known; known = next) {
            next = known->next;
            br_arena_release(&known->arena);
            free(known);
        }
    }
    free(graph->stencil_forms);
    graph->stencil_forms = NULL;
}
