/* cuda_stubs.c: what stands for device code in the host's half of a .cu file.
 * A kernel keeps its heading and gets a body that launches it. A device variable stays as a shadow,
 * whose address names it. Both are registered before main. */
#include "host/cuda.h"

#include <string.h>

static void add_registration(walker *w, const char *kind, const char *name, const char *address) {
    br_text *out = &w->registrations;
    br_text_printf(out, "    br_cudart_register_%s(&br_this_cuda_unit, ", kind);
    br_text_c_literal(out, name, strlen(name));
    br_text_printf(out, ", %s);\n", address);
}

void br_cuda_kernel(walker *w, const br_kernel_decl *decl) {
    w->kernel = decl;
    br_walk_declaration(w);
    w->kernel = NULL;
}

/* A parameter may have the kernel's own name, so the body finds its address in a variable. */
void br_cuda_stub(walker *w, const c_symbol *symbol) {
    const char *name = text_of(w, w->kernel->name);
    const char *address = br_format(w->arena, "br_stub_%s", name);
    br_text body = {.arena = w->arena};
    br_text_add(&body, "{ __extension__ void *br_arguments[] = {");
    for (size_t i = 0; i < symbol->type->params.count; i++)
        br_text_printf(&body, "(void *)&%s, ", br_walk_parameter_name(w, symbol->type, i));
    br_text_printf(&body, "0}; br_cudart_launch(%s, br_arguments); }", address);

    br_span span = {w->at, after(w, w->at)};
    br_edit_replace_span(&w->edits, span, body.data);
    br_edit_before(&w->edits, w->kernel->span.first,
                   br_format(w->arena, "static const void *%s; ", address));
    br_text_printf(&w->registrations, "    %s = __extension__(const void *)%s;\n", address,
                   symbol->c_name ? symbol->c_name : name);
    add_registration(w, "kernel", name, address);
    w->at = span.end;
}

void br_cuda_variables(walker *w, const br_symbol_decl *decl) {
    if (!w->is_cuda || decl->count == 0) {
        br_edit_erase(&w->edits, decl->span);
        return;
    }
    w->in_device_variables = true;
    br_walk_declaration(w);
    w->in_device_variables = false;
    for (int i = decl->first; i < decl->first + decl->count; i++) {
        const ir_symbol *variable = &w->unit->symbols.items[i];
        const char *name = variable->name;
        c_symbol *shadow = br_scope_find_type(&w->scopes, name);
        add_registration(w, "symbol", name, br_format(w->arena, "(const void *)&%s", name));
        if (shadow && variable->is_managed)
            shadow->c_name = br_format(
                w->arena, "(*(__typeof__(%s) *)br_cudart_managed_address((const void *)&%s))", name,
                name);
    }
}

void br_cuda_epilogue(const walker *w, const char *path, const char *source, bool fast_math,
                      br_text *out) {
    br_text_add(out, "\n# 1 \"<brook>\" 3\nstatic br_cudart_unit br_this_cuda_unit = {");
    br_text_c_literal(out, path, strlen(path));
    br_text_add(out, ", ");
    br_text_c_literal(out, source, strlen(source));
    br_text_printf(out,
                   ", %d, 0};\n"
                   "__attribute__((constructor(101))) static void br_register(void) {\n%s}\n"
                   "__attribute__((constructor)) static void br_initialise(void) {\n%s}\n",
                   fast_math, br_text_string(&w->registrations), br_text_string(&w->startup));
}
