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

size_t br_end_of_host_header(const br_tokens *tokens) {
    size_t last = 0;
    while (last + 1 < tokens->count &&
           strcmp(tokens->items[last + 1].file, tokens->items[0].file) == 0)
        last++;
    return last;
}

/* Whether the C API is named before its header has been seen. */
static bool lacks_api(const br_tokens *tokens) {
    for (size_t i = br_end_of_host_header(tokens) + 1; i < tokens->count; i++)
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
