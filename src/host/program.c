/* program.c: a checked file as C: its edits, with the kernels and the types that Brook provides. */
#include "host/translate.h"

#include "host/cuda.h"

#include <string.h>

/* Whether the program lets Brook's type of this name stand, or has used it before its own. */
static bool needs_type(const walker *w, const char *name) {
    const c_symbol *provided = br_scope_find(&w->scopes, name, strlen(name), false, DEPTH_PROVIDED);
    return provided->kind == SYMBOL_TYPEDEF &&
           (provided->is_used || provided == br_scope_find_type(&w->scopes, name));
}

static void add_vectors(const walker *w, br_text *out, const c_scalar_name *scalar,
                        int least_width) {
    for (int width = least_width; width <= 4; width++) {
        const char *name = br_format(w->arena, "%s%.0d", scalar->brook, width > 1 ? width : 0);
        if (needs_type(w, name))
            br_text_printf(out, " typedef struct br_%s { %s %.*s; } %s;", name, scalar->c,
                           3 * width - 2, "x, y, z, w", name);
    }
}

/* The same types as brook/vectors.h declares. */
static void add_provided_types(const walker *w, br_text *out) {
    if (needs_type(w, "dim3"))
        br_text_add(out, " typedef struct br_host_dim3 dim3;");
    for (size_t i = 0; i < C_SCALAR_COUNT; i++) {
        const c_scalar_name *scalar = &br_c_scalars[i];
        if (needs_type(w, scalar->brook))
            br_text_printf(out, " typedef %s %s;", scalar->c, scalar->brook);
        add_vectors(w, out, scalar, 2);
    }
    for (size_t i = 0; i < C_FIXED_COUNT; i++)
        add_vectors(w, out, &br_c_fixed[i], 1);
}

/* Data that only kernels read has no use left in the C. */
static void mark_kernel_data_unused(walker *w) {
    size_t count = 0;
    const br_span *needed = br_unit_needed(w->unit, &count);
    for (size_t i = 0; i < count; i++)
        for (size_t at = needed[i].first; at < needed[i].end; at = after(w, at))
            if (is_at(w, at, "static"))
                br_edit_replace(&w->edits, at, "static __attribute__((unused))");
}

void br_translation_program(br_translation *translation, bool fast_math, br_text *out) {
    walker *w = translation->host;
    const char *kernels = br_unit_source(&translation->device->unit);
    if (w->is_cuda) {
        br_edits_apply(&w->edits, out);
        br_cuda_epilogue(w, translation->source.path, kernels, fast_math, out);
        return;
    }
    br_text prelude = {.arena = w->arena};
    add_provided_types(w, &prelude);
    br_text_add(&prelude, " __attribute__((used)) static struct br_host_unit br_this_unit = {");
    br_text_c_literal(&prelude, kernels, strlen(kernels));
    br_text_printf(&prelude, ", \"%s\", %d, 0, &br_host_2_or_translate_the_br_file_again};",
                   br_dialect_name(w->unit), fast_math);
    br_edit_after(&w->edits, br_end_of_host_header(w->tokens), prelude.data);
    mark_kernel_data_unused(w);
    br_edits_apply(&w->edits, out);
}
