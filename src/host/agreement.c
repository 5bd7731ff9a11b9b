/* agreement.c: whether the files of one program declare their kernels alike. */
#include "host/translate.h"

#include "host/walk.h"

static bool same_parameters(const ir_kernel *a, const ir_kernel *b) {
    if (a->param_count != b->param_count || a->is_block != b->is_block)
        return false;
    for (int i = 0; i < a->param_count; i++)
        if (a->params[i].kind != b->params[i].kind ||
            !br_layouts_equal(a->params[i].type, b->params[i].type) ||
            (a->params[i].pointee && b->params[i].pointee &&
             !br_layouts_equal(a->params[i].pointee, b->params[i].pointee)))
            return false;
    return true;
}

static bool is_external(const br_kernel_decl *decl) {
    return decl->kernel && !decl->is_static;
}

/* `earlier` is another file of the same program. */
static void compare_kernel(br_translation *t, const br_kernel_decl *decl,
                           const br_translation *earlier) {
    const char *name = decl->kernel->name;
    const c_symbol *symbol = br_scope_find_type(&earlier->host->scopes, name);
    if (!symbol || !symbol->kernel || !is_external(symbol->kernel))
        return;
    const br_kernel_decl *other = symbol->kernel;
    if (t->unit.is_cuda != earlier->unit.is_cuda) {
        br_error_at(t->diagnostics, decl->name,
                    "kernel '%s' is in both a .br and a .cu file, at %s:%d", name,
                    other->name->file, other->name->line);
        br_hint(t->diagnostics,
                "launch it from its own kind of file, in a function that the other calls");
    } else if (decl->is_definition && other->is_definition) {
        br_error_at(t->diagnostics, decl->name, "kernel '%s' is also defined at %s:%d, for %s",
                    name, other->name->file, other->name->line, earlier->source.path);
        br_hint(t->diagnostics, "keep one definition and use a prototype, or make both 'static'");
    } else if (!same_parameters(decl->kernel, other->kernel)) {
        br_error_at(t->diagnostics, decl->name, "kernel '%s' has other parameters at %s:%d", name,
                    other->name->file, other->name->line);
        br_hint(t->diagnostics, "put its prototype in a header that both files include");
    }
}

br_status br_translations_agree(br_translation *const *translations, size_t count) {
    for (size_t i = 1; i < count; i++) {
        br_translation *t = translations[i];
        for (size_t k = 0; k < t->unit.kernels.count; k++)
            for (size_t j = 0; j < i && is_external(&t->unit.kernels.items[k]); j++)
                compare_kernel(t, &t->unit.kernels.items[k], translations[j]);
        BR_TRY(br_diagnostics_status(t->diagnostics));
    }
    return BR_OK;
}
