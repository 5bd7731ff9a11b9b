/* launch.c: `kernel<<<blocks, threads, shared, stream>>>(arguments)`.
 * It stays one expression, on the lines where it was written. */
#include "host/cuda.h"

typedef struct launch {
    br_span open, close; /* the tokens of `<<<` and `>>>` */
    c_values configuration;
} launch;

/* The number of tokens that spell three of `sign` here, or 0. Editors put spaces among them. */
static size_t triple(const walker *w, size_t at, char sign) {
    int length = 0;
    size_t end = at;
    for (; length < 3; end++) {
        const br_token *token = token_at(w, end);
        if (token->kind != TOKEN_PUNCTUATOR || token->text[0] != sign ||
            token->text[token->length - 1] != sign)
            return 0;
        length += token->length;
    }
    return length == 3 ? end - at : 0;
}

bool br_walk_starts_launch(const walker *w) {
    return triple(w, w->at, '<') > 0;
}

static bool find_close(walker *w, launch *l) {
    size_t at = l->open.end;
    while (token_at(w, at)->kind != TOKEN_END && !triple(w, at, '>') && !is_among(w, at, "; ) ] }"))
        at = after(w, at);
    l->close = (br_span){at, at + triple(w, at, '>')};
    if (l->close.end > at && is_at(w, l->close.end, "("))
        return true;
    WALK_ERROR(w, l->open.first, "this launch needs '>>>' and then arguments in parentheses");
    br_hint(w->diagnostics, "write it like 'name<<<blocks, threads>>>(a, b)'");
    w->at = l->close.end;
    return false;
}

/* Leaves the walk at the `(` of the arguments. */
static bool read_configuration(walker *w, launch *l) {
    size_t outer = w->extents_end, most = w->is_cuda ? 4 : 3;
    bool is_whole = true;
    w->extents_end = l->close.first;
    w->at = l->open.end;
    do {
        c_value value = next_is(w, "{") ? br_walk_braces(w) : br_walk_assignment(w);
        is_whole &= value.span.end > value.span.first;
        BR_PUSH(w->arena, &l->configuration, value);
    } while (take(w, ","));
    is_whole &= w->at == l->close.first;
    w->extents_end = outer;
    w->at = l->close.end;
    if (is_whole && l->configuration.count >= 2 && l->configuration.count <= most) {
        for (size_t i = 0; i < l->configuration.count; i++)
            br_walk_convert(w, &l->configuration.items[i],
                            i < 2    ? w->dim3
                            : i == 2 ? &br_c_number
                                     : &br_c_unknown);
        return true;
    }
    WALK_ERROR(w, l->open.first, "a launch takes 2 %s values between '<<<' and '>>>'",
               w->is_cuda ? "to 4" : "or 3");
    br_hint(w->diagnostics, "they are the blocks, the threads of each block, %s",
            w->is_cuda ? "the bytes of shared memory and the stream"
                       : "and the bytes of shared memory");
    return false;
}

static void launch_stub(walker *w, const launch *l, const c_value *kernel) {
    static const char *const missing[] = {[2] = ", 0, 0", [3] = ", 0", [4] = ""};
    const char *callee = br_span_edited(&w->edits, kernel->span);
    br_edit_replace_span(&w->edits, (br_span){kernel->span.first, l->open.end},
                         "(br_cuda_configure(");
    br_edit_replace_span(&w->edits, l->close,
                         br_format(w->arena, "%s, %s), %s", missing[l->configuration.count],
                                   br_walk_place(w, kernel->span.first), callee));
    br_cpp_call(w, &(c_value){.type = kernel->type, .span = kernel->span});
    br_edit_after(&w->edits, w->at - 1, ")");
}

static void launch_entry(walker *w, const launch *l, size_t name, const br_kernel_decl *decl) {
    const ir_kernel *kernel = decl->kernel;
    br_walk_kernel_arguments(w, name, decl, br_walk_list(w));
    br_edit_replace_span(&w->edits, (br_span){name, l->open.end},
                         br_format(w->arena, "%s(%s, ",
                                   br_kernel_entry_name(w->arena, kernel->name),
                                   br_walk_place(w, name)));
    br_edit_replace_span(&w->edits, l->close, l->configuration.count == 2 ? ", 0" : "");
    br_edit_replace(&w->edits, l->close.end, kernel->param_count > 0 ? ", " : "");
}

static bool check_kernel(walker *w, const c_value *kernel) {
    const br_kernel_decl *decl = kernel->symbol ? kernel->symbol->kernel : NULL;
    bool is_pointer =
        kernel->type->kind == C_POINTER || (!kernel->symbol && kernel->type->kind == C_FUNCTION);
    if ((decl && decl->kernel && decl->kernel->is_block) || (w->is_cuda && is_pointer))
        return true;
    if (w->kernels_failed)
        return false;
    WALK_ERROR(w, kernel->span.first,
               "'%s' cannot be launched: no __global__ function of this name "
               "is declared above",
               written(w, kernel));
    if (decl && decl->kernel)
        br_hint(w->diagnostics, "call a stream kernel like a function");
    return false;
}

c_value br_walk_launch(walker *w, const c_value *kernel) {
    launch l = {.open = {w->at, w->at + triple(w, w->at, '<')}};
    if (!find_close(w, &l))
        return (c_value){.type = &br_c_void};
    if (!read_configuration(w, &l) || !check_kernel(w, kernel))
        w->at = after(w, l.close.end);
    else if (w->is_cuda)
        launch_stub(w, &l, kernel);
    else
        launch_entry(w, &l, kernel->span.first, kernel->symbol->kernel);
    return (c_value){.type = &br_c_void};
}
