#include "host/translate.h"

#include "host/brookgpu.h"
#include "host/cuda.h"

#include <string.h>

static const char *const *host_options(br_arena *arena, const char *const *given,
                                       const char *include_dir, bool with_api) {
    BR_LIST(const char *) options = {0};
    if (with_api)
        BR_PUSH(arena, &options, "-DBR_HOST_WITH_API");
    BR_PUSH(arena, &options, "-D__BROOK__=1");
    BR_PUSH(arena, &options, "-include");
    BR_PUSH(arena, &options, br_format(arena, "%s/brook/host.h", include_dir));
    for (; given && *given; given++)
        BR_PUSH(arena, &options, *given);
    BR_PUSH(arena, &options, br_format(arena, "-I%s", include_dir));
    BR_PUSH(arena, &options, NULL);
    return options.items;
}

static bool names_api(const br_token *token) {
    static const char *const starts[] = {"br_arg",    "br_call",    "br_context",    "br_kernel",
                                         "br_module", "br_stat",    "br_stream",     "br_version",
                                         "BR_OK",     "BR_VERSION", "br_last_error", "BR_ERROR_"};
    for (size_t i = 0; i < BR_COUNTOF(starts) && token->kind == TOKEN_NAME; i++)
        if (strncmp(token->text, starts[i], strlen(starts[i])) == 0)
            return true;
    return false;
}

static size_t last_token_of_host_header(const br_tokens *tokens) {
    size_t last = 0;
    while (last + 1 < tokens->count &&
           strcmp(tokens->items[last + 1].file, tokens->items[0].file) == 0)
        last++;
    return last;
}

/* Whether the C API is named before its header has been seen. */
static bool lacks_api(const br_tokens *tokens) {
    for (size_t i = last_token_of_host_header(tokens) + 1; i < tokens->count; i++)
        if (names_api(&tokens->items[i]))
            return !strstr(tokens->items[i].file, "brook/types.h");
    return false;
}

static br_status read_tokens(br_arena *arena, br_translation *t, const char *const *options) {
    br_bytes text = {0};
    t->source.options = options;
    br_status status = br_preprocess(arena, &t->source, &text);
    BR_TRY(t->unit.is_cuda ? br_cuda_check_headers(arena, t->source.path, status, text) : status);
    t->diagnostics = br_diagnostics_create(arena, &t->source);
    t->tokens = br_lex(arena, t->source.path, text, t->diagnostics);
    return BR_OK;
}

bool br_is_cuda_path(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcmp(dot, ".cu") == 0;
}

/* Checked versions of printf and memcpy would reach kernels as macros. */
static const char *const *cuda_options(br_arena *arena, const char *const *given,
                                       const char *include_dir, bool is_for_device) {
    BR_LIST(const char *) options = {0};
    BR_PUSH(arena, &options, "-D__CUDACC__=1");
    BR_PUSH(arena, &options, "-D_GNU_SOURCE=1");
    if (is_for_device)
        BR_PUSH(arena, &options, "-D__CUDA_ARCH__=900");
    BR_PUSH(arena, &options, "-include");
    BR_PUSH(arena, &options, br_format(arena, "%s/brook/cuda_host.h", include_dir));
    for (; given && *given; given++)
        BR_PUSH(arena, &options, *given);
    BR_PUSH(arena, &options, "-U_FORTIFY_SOURCE");
    BR_PUSH(arena, &options, br_format(arena, "-isystem%s/brook/cuda", include_dir));
    BR_PUSH(arena, &options, br_format(arena, "-isystem%s/brook/shims", include_dir));
    BR_PUSH(arena, &options, NULL);
    return host_options(arena, options.items, include_dir, false);
}

static walker *start_walk(br_arena *arena, br_translation *t) {
    walker *w = BR_NEW(arena, walker, 1);
    *w = (walker){.arena = arena,
                  .tokens = &t->tokens,
                  .unit = &t->unit,
                  .diagnostics = t->diagnostics,
                  .is_brookgpu = t->unit.is_brookgpu,
                  .is_cuda = br_is_cuda_path(t->source.path)};
    return w;
}

/* Takes out the C++ that only decorates C, and reports the rest. */
static br_status simplify_cpp(br_arena *arena, br_translation *t) {
    walker *w = start_walk(arena, t);
    if (!t->tokens.is_damaged && !br_walk_prepare(w) && br_cpp_simplify(w)) {
        br_text text = {.arena = arena};
        br_edits_apply(&w->edits, &text);
        t->tokens =
            br_lex(arena, t->source.path, (br_bytes){text.data, text.length}, t->diagnostics);
    }
    return br_diagnostics_status(t->diagnostics);
}

static br_status read_cuda(br_arena *arena, br_translation *t, const char *const *options) {
    t->unit.is_cuda = true;
    BR_TRY(read_tokens(arena, t, options));
    return simplify_cpp(arena, t);
}

/* With a second reading for the device, the first needs only to find the kernels' headings. */
static br_status translate_cuda(br_arena *arena, br_translation *t, const char *include_dir) {
    const char *const *given = t->source.options;
    t->source.text = br_cuda_join_digits(arena, t->source.path);
    BR_TRY(read_cuda(arena, t, cuda_options(arena, given, include_dir, false)));
    if (br_cuda_asks_which_side(arena, t->source.path, t->tokens.text)) {
        t->device = BR_NEW(arena, br_translation, 1);
        t->device->source = t->source;
        t->device->source.warnings = NULL;
        BR_TRY(read_cuda(arena, t->device, cuda_options(arena, given, include_dir, true)));
        BR_TRY(
            br_unit_compile(arena, &t->tokens, br_diagnostics_create(arena, &t->source), &t->unit));
    }
    br_translation *device = t->device;
    BR_TRY(br_unit_compile(arena, &device->tokens, device->diagnostics, &device->unit));
    return br_diagnostics_status(device->diagnostics);
}

static const char *const *brookgpu_options(br_arena *arena, const char *const *given,
                                           const char *include_dir) {
    BR_LIST(const char *) options = {0};
    BR_PUSH(arena, &options, "-include");
    BR_PUSH(arena, &options, br_format(arena, "%s/brook/brookgpu_host.h", include_dir));
    for (; given && *given; given++)
        BR_PUSH(arena, &options, *given);
    BR_PUSH(arena, &options, "-U_FORTIFY_SOURCE");
    BR_PUSH(arena, &options, br_format(arena, "-idirafter%s/brook/shims", include_dir));
    BR_PUSH(arena, &options, NULL);
    return options.items;
}

static br_status translate_brook(br_arena *arena, br_translation *t, const char *include_dir) {
    const char *const *given = t->source.options;
    if (t->unit.is_brookgpu)
        given = brookgpu_options(arena, given, include_dir);
    BR_TRY(read_tokens(arena, t, host_options(arena, given, include_dir, false)));
    if (lacks_api(&t->tokens))
        BR_TRY(read_tokens(arena, t, host_options(arena, given, include_dir, true)));
    if (br_brookgpu_refuse_classes(start_walk(arena, t)))
        return br_diagnostics_status(t->diagnostics);
    if (t->unit.is_brookgpu)
        BR_TRY(simplify_cpp(arena, t));
    return br_unit_compile(arena, &t->tokens, t->diagnostics, &t->unit);
}

br_status br_translate(br_arena *arena, const br_source *source, const char *include_dir,
                       bool is_brookgpu, br_translation **translation) {
    br_translation *t = *translation = BR_NEW(arena, br_translation, 1);
    t->source = *source;
    t->device = t;
    t->unit.is_brookgpu = is_brookgpu && !br_is_cuda_path(source->path);
    BR_TRY(
        (br_is_cuda_path(source->path) ? translate_cuda : translate_brook)(arena, t, include_dir));
    t->host = start_walk(arena, t);
    br_walk_unit(t->host);
    return br_diagnostics_status(t->diagnostics);
}

const br_token *br_translation_host_function(const br_translation *translation) {
    return translation->host->first_function;
}

bool br_translation_declares(const br_translation *translation, const char *name) {
    return br_scope_find_type(&translation->host->scopes, name) != NULL;
}

bool br_translation_is_for_clang(const br_translation *translation) {
    return br_translation_declares(translation, "struct br_host_read_by_clang");
}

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
    br_text_printf(&prelude, ", \"%s\", %d, 0, &br_host_1_or_translate_the_br_file_again};",
                   br_dialect_name(w->unit), fast_math);
    br_edit_after(&w->edits, last_token_of_host_header(w->tokens), prelude.data);
    mark_kernel_data_unused(w);
    br_edits_apply(&w->edits, out);
}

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
