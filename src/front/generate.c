/* generate.c: a whole kernel, and the limits on what it expands to. */
#include "front/generate.h"

enum { MAX_EXPANDED_NESTING = 500 };

void br_gen_locate(generator *g, const br_token *at) {
    g->at = at;
    g->b.location = (ir_location){at->file, at->line};
}

bool br_gen_step(generator *g) {
    if (g->failed)
        return false;
    int64_t size = br_max(g->b.function->id_count, ++g->steps / 4);
    const char *name = g->kernel->name;
    if (size > IR_MAX_INSTRUCTIONS) {
        br_error_at(g->diagnostics, g->kernel_name,
                    "'%s' expands to more than the limit of %d operations", name,
                    IR_MAX_INSTRUCTIONS);
        br_hint(g->diagnostics,
                "each call of a helper is a copy of it; put repeated calls in a loop");
    } else if (size > g->budget) {
        br_error_at(g->diagnostics, g->kernel_name,
                    "with '%s' the kernels of this file pass the limit of %d operations", name,
                    MAX_UNIT_INSTRUCTIONS);
        br_hint(g->diagnostics, "split the file");
    } else if (g->depth > MAX_EXPANDED_NESTING || g->b.open.count > IR_MAX_DEPTH - 8) {
        br_error_at(g->diagnostics, g->kernel_name,
                    "'%s' is nested more than %d levels deep once its helpers are expanded", name,
                    MAX_EXPANDED_NESTING);
    } else {
        return true;
    }
    g->failed = true;
    return false;
}

bool br_generate(br_arena *arena, br_diagnostics *diagnostics, const ast_function *function,
                 bool is_cuda, ir_kernel *kernel, ir_param *params, int64_t *budget) {
    ir_function code = {.name = kernel->name};
    generator g = {.arena = arena,
                   .diagnostics = diagnostics,
                   .kernel = kernel,
                   .is_cuda = is_cuda,
                   .kernel_name = function->at,
                   .b = br_ir_builder(arena, &code),
                   .budget = *budget};
    br_gen_locate(&g, function->at);
    for (int i = 0; i < kernel->param_count; i++)
        br_gen_parameter(&g, function->params.items[i], &params[i]);
    if (function->discard) {
        g.discarded = br_ir_var(&g.b, "discarded", br_ir_int(&g.b, IR_BOOL, 0));
        g.kernel_exit = br_ir_block(&g.b);
    }
    br_gen_body(&g, function);
    if (function->discard)
        br_ir_end(&g.b);

    br_gen_locate(&g, function->at);
    for (int i = 0; i < kernel->param_count; i++) {
        params[i].reads_previous = params[i].kind == IR_PARAM_OUTPUT && function->discard;
        if (params[i].kind == IR_PARAM_OUTPUT || params[i].kind == IR_PARAM_ACCUMULATOR)
            br_gen_results(&g, function->params.items[i], &params[i]);
    }
    br_gen_step(&g);
    *budget -= br_max(code.id_count, g.steps / 4);
    if (g.failed)
        return false;
    if (g.prologue.last) {
        g.prologue.last->next = code.body.first;
        code.body.last = code.body.last ? code.body.last : g.prologue.last;
        code.body.first = g.prologue.first;
    }
    kernel->function = code;
    return true;
}
