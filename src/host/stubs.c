/* stubs.c: the two C functions that stand for a kernel in its file.
 * The entry takes first the place of the call, for messages, and the streams that it spends. It is
 * what .br code calls. The plain function has the kernel's own name and parameters, and is what C
 * code and pointers reach. A block kernel has only the entry, which takes the launch's
 * configuration too. Beside them is a br_host_kernel, by which other files can name the kernel as
 * an operator. */
#include "host/walk.h"

#include <dlfcn.h>
#include <string.h>

/* This command is linked with the same C and math libraries as the programs that it builds. */
bool br_is_c_library_name(const char *name) {
    return dlsym(RTLD_DEFAULT, name) != NULL;
}

const char *br_kernel_entry_name(br_arena *arena, const char *kernel) {
    return br_format(arena, "brook_kernel_%s", kernel);
}

const char *br_kernel_state_name(br_arena *arena, const char *kernel) {
    return br_format(arena, "brook_state_%s", kernel);
}

/* A kernel called `exp` or `write` must not take that function's place in the whole program. */
const char *br_kernel_plain_name(br_arena *arena, const char *kernel) {
    return br_is_c_library_name(kernel) ? br_format(arena, "brook_plain_%s", kernel) : kernel;
}

bool br_is_pointer_param(const ir_param *param) {
    const ir_layout *type = param->type;
    return type->scalar_count == 1 && type->scalars[0].memory == IR_PTR && !*type->scalars[0].path;
}

bool br_takes_range(const ir_kernel *kernel) {
    for (int i = 0; i < kernel->param_count; i++)
        if (kernel->params[i].kind == IR_PARAM_OUTPUT || kernel->params[i].kind == IR_PARAM_VOUT)
            return false;
    return !kernel->is_block && !kernel->is_reduction;
}

static void add_heading(br_text *out, const br_kernel_decl *decl, bool is_entry) {
    const ir_kernel *kernel = decl->kernel;
    br_text_printf(
        out, "%svoid %s(%s", decl->is_static ? "__attribute__((unused)) static " : "",
        (is_entry ? br_kernel_entry_name : br_kernel_plain_name)(out->arena, kernel->name),
        is_entry ? "const char *br_file, int br_line" : "");
    if (kernel->is_block)
        br_text_add(out, ", struct br_host_dim3 br_blocks, struct br_host_dim3 br_threads, "
                         "long br_shared");
    else if (is_entry)
        br_text_add(out, ", unsigned long br_spent");
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *param = &kernel->params[i];
        const char *type = br_layout_c_name(param->type);
        br_text_add(out, i || is_entry ? ", " : "");
        if (param->kind == IR_PARAM_CONSTANT && !br_is_pointer_param(param))
            br_text_printf(out, "%s br_%d", type, i);
        else if (param->kind != IR_PARAM_ACCUMULATOR)
            br_text_printf(out, "br_host_stream br_%d", i);
        else if (is_entry)
            br_text_printf(out, "br_host_stream br_%d, void *br_result", i);
        else
            br_text_printf(out, "%s *br_%d", type, i);
    }
    br_text_add(out, ")");
}

static void add_entry_body(br_text *out, const ir_kernel *kernel) {
    br_text_add(out, " { __extension__ const struct br_host_argument br_arguments[] = {");
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *param = &kernel->params[i];
        br_text_add(out, "{");
        br_text_c_literal(out, param->name, strlen(param->name));
        if (br_is_pointer_param(param))
            br_text_printf(out, ", br_%d, 0, 0, 0, 0}, ", i);
        else if (param->kind == IR_PARAM_CONSTANT)
            br_text_printf(out, ", 0, &br_%d, 0, sizeof br_%d, 0}, ", i, i);
        else
            br_text_printf(out, ", br_%d, 0, %s, sizeof(%s), %d}, ", i,
                           param->kind == IR_PARAM_ACCUMULATOR ? "br_result" : "0",
                           br_layout_c_name(param->type), param->kind == IR_PARAM_VOUT);
    }
    br_text_printf(
        out,
        "{0, 0, 0, 0, 0, 0}}; br_host_%s(__extension__ &(struct br_host_site){br_file, br_line, ",
        kernel->is_block ? "launch" : "call");
    br_text_c_literal(out, kernel->name, strlen(kernel->name));
    br_text_printf(out, ", 0, 0}, &%s, br_arguments, %d%s); } ",
                   br_kernel_state_name(out->arena, kernel->name), kernel->param_count,
                   kernel->is_block ? ", br_blocks, br_threads, br_shared" : ", br_spent");
}

static void add_state(br_text *out, const br_kernel_decl *decl) {
    const char *name = decl->kernel->name, *state = br_kernel_state_name(out->arena, name);
    const char *storage = decl->is_static ? "__attribute__((unused)) static" : "";
    br_text_printf(out, "%s struct br_host_kernel %s; ", *storage ? storage : "extern", state);
    if (!decl->is_definition)
        return;
    br_text_printf(out, "%s struct br_host_kernel %s = {", storage, state);
    br_text_c_literal(out, name, strlen(name));
    br_text_add(out, ", &br_this_unit, 0, {{0}}, {{0}}}; ");
}

static void add_plain_body(br_text *out, const br_kernel_decl *decl) {
    const ir_kernel *kernel = decl->kernel;
    br_text_printf(out, " { %s(", br_kernel_entry_name(out->arena, kernel->name));
    br_text_c_literal(out, decl->name->file, strlen(decl->name->file));
    br_text_printf(out, ", %d, 0", decl->name->line);
    for (int i = 0; i < kernel->param_count; i++)
        br_text_printf(out, ", %sbr_%d",
                       kernel->params[i].kind == IR_PARAM_ACCUMULATOR ? "0, " : "", i);
    br_text_add(out, "); }");
}

/* The stubs name these types, so a later typedef of the program's own cannot replace them. */
static void use_types(walker *w, const ir_kernel *kernel) {
    for (int i = 0; i < kernel->param_count; i++) {
        c_symbol *type = br_scope_find_type(&w->scopes, br_layout_c_name(kernel->params[i].type));
        if (type)
            type->is_used = true;
    }
}

/* A call of `floor` with no stream among its arguments is the library's, as it was in C++. */
static c_symbol *library_function(const walker *w, c_symbol *earlier) {
    if (!earlier || !w->is_brookgpu)
        return NULL;
    bool is_library =
        earlier->type->kind == C_FUNCTION && token_at(w, earlier->declaration)->in_system_header;
    return is_library ? earlier : earlier->hidden;
}

void br_walk_kernel(walker *w, const br_kernel_decl *decl) {
    br_edit_erase(&w->edits, decl->span);
    if (!decl->name)
        return;
    /* A helper leaves a host function of its name in sight. */
    c_symbol *earlier = symbol_at(w, (size_t)(decl->name - w->tokens->items));
    if (decl->kernel || !earlier || earlier->kind != SYMBOL_OBJECT || w->kernels_failed)
        br_walk_declare(w, SYMBOL_KERNEL, decl->name, &br_c_unknown)->kernel = decl;
    if (!decl->kernel)
        return;
    w->scopes.latest->hidden = library_function(w, earlier);

    use_types(w, decl->kernel);
    br_text out = {.arena = w->arena};
    add_state(&out, decl);
    add_heading(&out, decl, true);
    br_text_add(&out, "; ");
    if (decl->is_definition) {
        add_heading(&out, decl, true);
        add_entry_body(&out, decl->kernel);
    }
    if (!decl->kernel->is_block) {
        add_heading(&out, decl, false);
        br_text_add(&out, "; ");
    }
    if (!decl->kernel->is_block && decl->is_definition) {
        add_heading(&out, decl, false);
        add_plain_body(&out, decl);
    }
    br_edit_replace(&w->edits, (size_t)(decl->name - w->tokens->items), out.data);
}
