/* patterns.c: scans, scatters and sorts, and the operators that they take. */
#include "brook/brook.h"
#include "host/operations.h"

#include <string.h>

/* The old headers had a name for each type of element, which the stream now tells. */
static const struct {
    br_builtin_op op;
    const char *names;
} builtins[] = {
    {BR_OP_ASSIGN,
     "STREAM_SCATTER_ASSIGN STREAM_SCATTER_FLOAT_ASSIGN STREAM_SCATTER_INTEGER_ASSIGN"},
    {BR_OP_ADD, "STREAM_SCATTER_ADD STREAM_SCATTER_FLOAT_ADD STREAM_SCATTER_INTEGER_ADD"},
    {BR_OP_MUL, "STREAM_SCATTER_MUL STREAM_SCATTER_FLOAT_MUL STREAM_SCATTER_INTEGER_MUL"},
    {BR_OP_FETCH, "STREAM_GATHER_FETCH STREAM_GATHER_FLOAT_FETCH STREAM_GATHER_INTEGER_FETCH"},
    {BR_OP_INC, "STREAM_GATHER_INC STREAM_GATHER_FLOAT_INC STREAM_GATHER_INTEGER_INC"},
};

void br_walk_provide_operators(walker *w) {
    for (size_t i = 0; i < BR_COUNTOF(builtins); i++) {
        const c_symbol *before = w->scopes.latest;
        br_scope_provide(&w->scopes, SYMBOL_ENUMERATOR, builtins[i].names);
        for (c_symbol *name = w->scopes.latest; name != before; name = name->declared_before) {
            name->type = &br_c_number;
            name->has_value = true;
            name->value = builtins[i].op;
            name->c_name = br_format(w->arena, "%d", builtins[i].op);
        }
    }
}

static void refuse_operator(walker *w, const operation_call *call, const c_value *op) {
    WALK_ERROR(w, op->span.first,
               "the operator of %s must name a reduce function%s, and '%s' does not",
               call->operation->name,
               call->operation->rewrite == br_rewrite_scan ? "" : " or a built-in operator",
               written(w, op));
    br_hint(w->diagnostics,
            "declare one above this line, like 'reduce void add(%s v<>, reduce %s total)'",
            call->element ? call->element->name : "float",
            call->element ? call->element->name : "float");
}

/* Replaces the name of a reduction with its br_host_kernel. Returns its type, or NULL. */
static const ir_layout *pass_reduction(walker *w, const operation_call *call, const c_value *op) {
    const ir_kernel *kernel = op->symbol && op->symbol->kernel ? op->symbol->kernel->kernel : NULL;
    if (!kernel || !kernel->is_reduction) {
        if (!w->kernels_failed)
            refuse_operator(w, call, op);
        return NULL;
    }
    const ir_layout *type = kernel->params[0].type;
    if (kernel->param_count != 2) {
        WALK_ERROR(w, op->span.first, "'%s' cannot be an operator: it has %d parameters",
                   kernel->name, kernel->param_count);
        br_hint(w->diagnostics, "an operator has its two operands, and no constants or gathers");
        return NULL;
    }
    if (call->element && !br_layouts_equal(type, call->element)) {
        WALK_ERROR(w, op->span.first, "the operator '%s' takes '%s', but '%s' is a stream of '%s'",
                   kernel->name, type->name, written(w, &call->arguments.items[0]),
                   call->element->name);
        return NULL;
    }
    br_edit_replace_span(&w->edits, op->span,
                         br_format(w->arena, "&%s", br_kernel_state_name(w->arena, kernel->name)));
    return type;
}

/* Each stream is checked on its own, so that a message can name an empty handle. */
static const c_type *call_with_streams(walker *w, const operation_call *call, const char *function,
                                       size_t target) {
    const c_value *arguments = call->arguments.items;
    br_walk_expect_writable(
        w, &arguments[target],
        br_format(w->arena, "argument %zu of %s", target + 1, call->operation->name));
    for (size_t i = 0; call->operation->streams[i]; i++)
        br_edit_wrap(&w->edits, arguments[i].span,
                     br_format(w->arena, "br_host_given(%s, ",
                               br_walk_stream_site(w, call->name, &arguments[i])),
                     ")");
    br_walk_call_runtime(w, call, function, target);
    return &br_c_void;
}

const c_type *br_rewrite_scan(walker *w, const operation_call *call) {
    const ir_layout *type = pass_reduction(w, call, &call->arguments.items[2]);
    if (type && call->arguments.count == 4) {
        const c_value *first = &call->arguments.items[3];
        const char *name = br_layout_c_name(type);
        br_walk_expect_constant(w, first, type, "argument 'first' of streamScanExclusive");
        br_edit_wrap(&w->edits, first->span, br_format(w->arena, "__extension__(%s[1]){", name),
                     br_format(w->arena, "}, sizeof(%s)", name));
    }
    return call_with_streams(w, call, call->operation->function, 0);
}

/* Passes the operator as a kernel and a number. Returns whether it is a built-in one. */
static bool pass_operator(walker *w, const operation_call *call) {
    const c_value *op = &call->arguments.items[3];
    if (op->type->kind == C_NUMBER) {
        br_edit_before(&w->edits, op->span.first, "0, ");
        return true;
    }
    pass_reduction(w, call, op);
    br_edit_after(&w->edits, op->span.end - 1, ", 0");
    return false;
}

const c_type *br_rewrite_scatter(walker *w, const operation_call *call) {
    const c_value *op = &call->arguments.items[3];
    if (op->has_value && (op->value == BR_OP_FETCH || op->value == BR_OP_INC))
        WALK_ERROR(w, op->span.first, "this operator is for streamGatherOp only");
    /* The headers that had the built-in operators took the values first. */
    if (pass_operator(w, call) && w->is_brookgpu)
        return call_with_streams(w, call, "br_host_scatter_from", 2);
    return call_with_streams(w, call, call->operation->function, 0);
}

const c_type *br_rewrite_gather(walker *w, const operation_call *call) {
    pass_operator(w, call);
    return call_with_streams(w, call, call->operation->function, 0);
}

const c_type *br_rewrite_sort(walker *w, const operation_call *call) {
    const c_value *keys = &call->arguments.items[0];
    if (call->element && (call->element->scalar_count > 1 || *call->element->scalars[0].path)) {
        WALK_ERROR(w, keys->span.first, "keys must be scalars, but '%s' is a stream of '%s'",
                   written(w, keys), call->element->name);
        br_hint(w->diagnostics, "compute a key for each element, and use streamSortByKey");
    }
    if (call->arguments.count == 1)
        br_edit_replace(&w->edits, w->at - 1, ", 0)");
    return call_with_streams(w, call, call->operation->function, 0);
}
