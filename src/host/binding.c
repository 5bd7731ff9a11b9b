/* binding.c: the C header and source of `brook compile`.
 * People keep these files, so they depend on the public API alone. They embed the kernels' source,
 * which later releases still read. */
#include "host/translate.h"

#include "base/hash.h"
#include "host/header_types.h"

#include <inttypes.h>
#include <string.h>

typedef struct binding {
    br_arena *arena;
    br_translation *translation;
    header_types types;
    const char *prefix; /* the files' name, as a C name */
    BR_LIST(const ir_kernel *) kernels;
} binding;

/* The functions that a kernel may have. */
typedef enum form {
    PLAIN,
    INTO, /* NAME_into: a reduction whose target is a stream */
    WITH  /* NAME_with: a kernel with scatter outputs, over a given range */
} form;

static const char *as_identifier(br_arena *arena, const char *name) {
    char *word = br_format(arena, "%s%s", name[0] >= '0' && name[0] <= '9' ? "brook_" : "", name);
    for (char *c = word; *c; c++) {
        bool is_letter = (*c | 0x20) >= 'a' && (*c | 0x20) <= 'z';
        if (!is_letter && (*c < '0' || *c > '9'))
            *c = '_';
    }
    return word;
}

static br_status collect_kernels(binding *b) {
    br_translation *t = b->translation;
    for (size_t i = 0; i < t->unit.kernels.count; i++) {
        const br_kernel_decl *decl = &t->unit.kernels.items[i];
        if (!decl->kernel || !decl->is_definition || decl->is_static)
            continue;
        BR_PUSH(b->arena, &b->kernels, decl->kernel);
        if (br_is_c_library_name(decl->kernel->name)) {
            br_error_at(t->diagnostics, decl->name,
                        "kernel '%s' cannot become a C function: the C library has that name",
                        decl->kernel->name);
            br_hint(t->diagnostics, "rename the kernel");
        }
    }
    return br_diagnostics_status(t->diagnostics);
}

static const char *header_name(binding *b, const char *name) {
    bool is_taken = br_is_cpp_keyword(name) || br_scope_find_type(&b->types.host->scopes, name);
    return br_format(b->arena, "%s%s", name, is_taken ? "_" : "");
}

static const char *function_name(const binding *b, const ir_kernel *kernel, form kind) {
    return br_format(b->arena, "%s%s", kernel->name,
                     kind == INTO   ? "_into"
                     : kind == WITH ? "_with"
                                    : "");
}

/* The kernel's second function, or PLAIN if it has none. A name of the file's own comes first. */
static form second_form(const binding *b, const ir_kernel *kernel) {
    form kind = kernel->is_reduction ? INTO : br_takes_range(kernel) ? WITH : PLAIN;
    return br_translation_declares(b->translation, function_name(b, kernel, kind)) ? PLAIN : kind;
}

/* The source numbers its parameters, so that no name of the user's can meet a macro there. */
static void add_heading(binding *b, br_text *out, const ir_kernel *kernel, form kind,
                        bool is_numbered) {
    br_text_printf(out, "br_status %s(", function_name(b, kernel, kind));
    if (kind == WITH)
        br_text_add(out, is_numbered ? "const br_call_desc *br_range, " : "const br_call_desc *, ");
    if (kernel->is_block)
        br_text_add(out, is_numbered ? "const br_grid_desc *br_grid" : "const br_grid_desc *");
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *param = &kernel->params[i];
        bool is_value = param->kind == IR_PARAM_CONSTANT && !br_is_pointer_param(param);
        bool is_stream = !is_value && (param->kind != IR_PARAM_ACCUMULATOR || kind == INTO);
        br_text_printf(out, "%s%s %s%s", i || kernel->is_block ? ", " : "",
                       is_stream ? "br_stream" : br_header_type(&b->types, param->type),
                       is_value ? "" : "*",
                       is_numbered ? br_format(b->arena, "br_%d", i) : header_name(b, param->name));
    }
    br_text_add(out, ")");
}

static const char *qualifier_of(br_arena *arena, const ir_param *param) {
    switch (param->kind) {
    case IR_PARAM_OUTPUT:
    case IR_PARAM_SCATTER: return "out ";
    case IR_PARAM_ACCUMULATOR: return "reduce ";
    case IR_PARAM_VOUT: return br_format(arena, "vout[%.0d] ", param->most_pushes);
    default: return param->is_iterator ? "iter " : "";
    }
}

static void add_prototype(binding *b, br_text *out, const ir_kernel *kernel) {
    br_text_printf(out, "/* %s void %s(",
                   kernel->is_block       ? "__global__"
                   : kernel->is_reduction ? "reduce"
                                          : "kernel",
                   kernel->name);
    for (int i = 0; i < kernel->param_count; i++) {
        const ir_param *param = &kernel->params[i];
        if (br_is_pointer_param(param)) {
            br_text_printf(out, "%s%s%s *%s", i ? ", " : "", param->points_to_const ? "const " : "",
                           param->pointee ? br_header_type(&b->types, param->pointee) : "void",
                           param->name);
            continue;
        }
        br_text_printf(out, "%s%s%s %s", i ? ", " : "", qualifier_of(b->arena, param),
                       br_header_type(&b->types, param->type), param->name);
        if (param->kind == IR_PARAM_INPUT || param->kind == IR_PARAM_OUTPUT ||
            param->kind == IR_PARAM_VOUT)
            br_text_add(out, "<>");
        for (int axis = 0; axis < param->rank; axis++)
            br_text_add(out, "[]");
    }
    br_text_add(out, ") */\n");
    add_heading(b, out, kernel, PLAIN, false);
    if (second_form(b, kernel) != PLAIN) {
        br_text_add(out, ";\n");
        add_heading(b, out, kernel, second_form(b, kernel), false);
    }
    br_text_add(out, ";\n\n");
}

static void add_header(binding *b, br_text *out) {
    br_text functions = {.arena = b->arena};
    for (size_t i = 0; i < b->kernels.count; i++)
        add_prototype(b, &functions, b->kernels.items[i]);
    br_text_printf(
        &functions,
        "/* The module of these kernels, for br_stream_desc.module. Do not release it. */\n"
        "br_status %s_module(br_module **module);\n\n",
        b->prefix);
    const char *guard = br_format(b->arena, "BR_KERNELS_%016" PRIX64,
                                  br_hash_bytes(0, functions.data, functions.length));
    br_text_printf(out,
                   BR_BINDING_MARK ". Each function calls its kernel on the context of its\n"
                                   " * streams. After a failure, br_last_error() says why. */\n"
                                   "#ifndef %s\n#define %s\n\n#include <brook/brook.h>\n%s\n",
                   guard, guard, b->types.needs_vectors ? "#include <brook/vectors.h>\n" : "");
    br_header_declarations(&b->types, out);
    br_text_printf(out,
                   "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n%s"
                   "#ifdef __cplusplus\n}\n#endif\n\n#endif\n",
                   functions.data);
}

static void add_kernel_source(br_text *out, const char *source) {
    br_text_add(out, "static const char br_source[] =");
    do {
        size_t length = strcspn(source, "\n");
        length += strspn(source + length, "\n");
        br_text_add(out, "\n    ");
        br_text_c_literal(out, source, length);
        source += length;
    } while (*source);
    br_text_add(out, ";\n\n");
}

/* Compilers read a long string far more quickly than a list of numbers. */
void br_add_c_bytes(br_text *out, const char *variable, br_bytes bytes) {
    enum { LINE = 1024 };
    br_text_printf(out, "__extension__ static const char %s[] = \"\"", variable);
    for (size_t at = 0; at < bytes.size; at += LINE) {
        br_text_add(out, "\n    ");
        br_text_c_literal(out, bytes.data + at, (size_t)br_min(LINE, (int64_t)(bytes.size - at)));
    }
    br_text_add(out, ";\n\n");
}

static void add_includes(br_text *out) {
    br_text_add(out, "#include <pthread.h>\n\n"
                     "#ifdef __GNUC__\n#pragma GCC diagnostic ignored \"-Woverlength-strings\"\n"
                     "#endif\n\n");
}

/* `fields` are the statements that fill in the descriptor. */
static void add_loader(br_text *out, const char *prefix, const char *fields) {
    br_text_printf(out,
                   "br_status %s_module(br_module **module) {\n"
                   "    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
                   "    static br_module_desc desc;\n"
                   "    static br_module *loaded;\n"
                   "    br_status status = BR_OK;\n"
                   "    pthread_mutex_lock(&lock);\n"
                   "    if (!loaded) {\n"
                   "%s"
                   "        status = br_module_load(&desc, &loaded);\n"
                   "    }\n"
                   "    *module = loaded;\n"
                   "    pthread_mutex_unlock(&lock);\n"
                   "    return status;\n"
                   "}\n",
                   prefix, fields);
}

static void add_source_loader(const binding *b, br_text *out, bool fast_math) {
    add_kernel_source(out, br_unit_source(&b->translation->unit));
    add_loader(out, b->prefix,
               br_format(b->arena,
                         "        desc.source = br_source;\n"
                         "        desc.fast_math = %s;\n"
                         "        desc.std = \"%s\";\n",
                         fast_math ? "true" : "false", br_dialect_name(&b->translation->unit)));
}

static void add_file_loader(br_text *out, const char *prefix, br_bytes module_file) {
    br_add_c_bytes(out, "br_file", module_file);
    add_loader(out, prefix,
               "        desc.data = br_file;\n"
               "        desc.size = sizeof br_file - 1;\n");
    br_text_printf(
        out,
        "\n/* Its code also serves what comes before the first call, such as a scan. */\n"
        "__attribute__((constructor)) static void br_load_early(void) {\n"
        "    br_module *module;\n"
        "    (void)%s_module(&module);\n"
        "}\n",
        prefix);
}

void br_add_module_function(br_text *out, const char *name, br_bytes module_file) {
    const char *prefix = as_identifier(out->arena, name);
    br_text_add(out, "#include <brook/brook.h>\n");
    add_includes(out);
    br_text_printf(out, "br_status %s_module(br_module **module);\n\n", prefix);
    add_file_loader(out, prefix, module_file);
}

static void add_caller(const binding *b, br_text *out) {
    if (b->kernels.count == 0)
        return;
    br_text_printf(out,
                   "\nstatic br_status br_call_named(const char *name, const br_grid_desc *grid,\n"
                   "                               const br_call_desc *range, br_stream *first,\n"
                   "                               const br_arg *args, size_t count) {\n"
                   "    br_context *context = first ? br_stream_context(first) : NULL;\n"
                   "    br_module *module = NULL;\n"
                   "    br_kernel *kernel = NULL;\n"
                   "    br_status status = %s_module(&module);\n"
                   "    if (status == BR_OK)\n"
                   "        status = br_module_kernel(module, name, &kernel);\n"
                   "    if (status == BR_OK && grid && !context)\n"
                   "        status = br_context_shared(&context);\n"
                   "    if (status != BR_OK)\n"
                   "        return status;\n"
                   "    if (range)\n"
                   "        return br_call_with(kernel, range, args, count);\n"
                   "    return grid ? br_call_grid(context, kernel, grid, args, count)\n"
                   "                : br_call(kernel, args, count);\n"
                   "}\n",
                   b->prefix);
}

static void add_function(binding *b, br_text *out, const ir_kernel *kernel, form kind) {
    br_text_add(out, "\n");
    add_heading(b, out, kernel, kind, true);
    br_text_add(out, kernel->param_count ? " {\n    const br_arg br_args[] = {\n"
                                         : " {\n    const br_arg *br_args = NULL;\n");
    const char *first = NULL; /* the stream that gives a launch its context */
    for (int i = 0; i < kernel->param_count; i++) {
        bool is_pointer = br_is_pointer_param(&kernel->params[i]);
        if (is_pointer && !first)
            first = br_format(b->arena, "br_%d", i);
        if (kernel->params[i].kind == IR_PARAM_CONSTANT && !is_pointer)
            br_text_printf(out, "        br_arg_data(&br_%d, sizeof br_%d),\n", i, i);
        else if (kernel->params[i].kind == IR_PARAM_ACCUMULATOR && kind != INTO)
            br_text_printf(out, "        br_arg_result(br_%d, sizeof *br_%d),\n", i, i);
        else
            br_text_printf(out, "        br_arg_stream(br_%d),\n", i);
    }
    br_text_printf(out, "%s    return br_call_named(", kernel->param_count ? "    };\n" : "");
    br_text_c_literal(out, kernel->name, strlen(kernel->name));
    br_text_printf(out, ", %s, %s, %s, br_args, %d);\n}\n", kernel->is_block ? "br_grid" : "NULL",
                   kind == WITH ? "br_range" : "NULL", first ? first : "NULL", kernel->param_count);
}

br_status br_translation_binding(br_translation *translation, const char *name, bool fast_math,
                                 br_bytes module_file, br_text *header, br_text *source) {
    br_arena *arena = header->arena;
    binding b = {.arena = arena,
                 .translation = translation,
                 .types.host = translation->host,
                 .prefix = as_identifier(arena, name)};
    BR_TRY(collect_kernels(&b));
    add_header(&b, header);
    br_text_printf(source, BR_BINDING_MARK ". Link with -lbrook. */\n#include \"%s.h\"\n\n", name);
    add_includes(source);
    if (module_file.size > 0)
        add_file_loader(source, b.prefix, module_file);
    else
        add_source_loader(&b, source, fast_math);
    add_caller(&b, source);
    for (size_t i = 0; i < b.kernels.count; i++) {
        const ir_kernel *kernel = b.kernels.items[i];
        add_function(&b, source, kernel, PLAIN);
        if (second_form(&b, kernel) != PLAIN)
            add_function(&b, source, kernel, second_form(&b, kernel));
    }
    return BR_OK;
}
