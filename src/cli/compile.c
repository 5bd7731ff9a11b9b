/* compile.c: `brook compile`. */
#include "cli/module/module.h"

#include "base/replacement.h"
#include "plan/module_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WRITES_DEPFILE = BR_AHEAD_OPTIONS, WRITES_MODULE };

static br_status output_stem(br_arena *arena, br_invocation *invocation, const char **stem) {
    const char *output = invocation->output;
    if (!output)
        return BR_MISUSE(invocation, "name the output with '-o NAME'");
    const char *extension = br_cli_extension(output);
    if (strcasecmp(extension, BR_MODULE_EXTENSION) == 0)
        return BR_MISUSE(invocation, "'%s' is the name of a module file; add '--module'", output);
    bool names_one = strcmp(extension, ".c") == 0 || strcmp(extension, ".h") == 0;
    *stem = br_arena_string(arena, output, strlen(output) - (names_one ? strlen(extension) : 0));
    const char *name = br_cli_file_name(*stem);
    if (!*name || strpbrk(name, "\"\\\r\n"))
        return BR_MISUSE(invocation, "'%s.h' is not a name that C can include", name);
    return BR_OK;
}

static void add_make_word(br_text *rule, const char *path) {
    for (; *path; path++)
        br_text_printf(rule, "%s%c", *path == '$' ? "$" : strchr(" \t#", *path) ? "\\" : "", *path);
}

/* Line markers also name what is no file, such as <built-in> and the preprocessor's input. */
static bool is_prerequisite(const br_marked_file *file) {
    struct stat status;
    return !file->is_system && !strchr(file->name, '\n') && lstat(file->name, &status) == 0 &&
           strncmp(file->name, "/dev/", strlen("/dev/")) != 0;
}

static br_status write_depfile(br_arena *arena, const br_tokens *tokens, const char *target,
                               const char *path) {
    br_text rule = {.arena = arena};
    add_make_word(&rule, target);
    br_text_printf(&rule, ":");
    for (size_t i = 0; i < tokens->file_count; i++) {
        if (!is_prerequisite(&tokens->files[i]))
            continue;
        br_text_printf(&rule, " \\\n ");
        add_make_word(&rule, tokens->files[i].name);
    }
    br_text_printf(&rule, "\n");
    return br_write_file(path, rule.data, rule.length);
}

/* A program may be loading the old file. */
static br_status replace_file(const char *path, br_bytes contents) {
    br_replacement file;
    br_status status = br_replacement_begin(&file, path, (int64_t)contents.size, false);
    if (status == BR_OK)
        status = br_write_all(file.fd, contents.data, contents.size)
                     ? br_replacement_commit(&file)
                     : BR_FAIL(BR_ERROR_FILE, "%s", strerror(errno));
    br_replacement_end(&file);
    if (file.fd >= 0)
        close(file.fd);
    return status == BR_OK ? BR_OK
                           : BR_FAIL(status, "cannot write '%s': %s", path, br_error_message());
}

static void warn_of_host_code(const br_translation *translation) {
    const br_token *function = br_translation_host_function(translation);
    if (function)
        fprintf(stderr,
                "%s:%d: warning: host code such as '%.*s' is left out; 'brook build' compiles it\n",
                function->file, function->line, function->length, function->text);
}

static br_status write_module(br_arena *arena, br_invocation *invocation, const br_ahead *ahead) {
    const char *path = invocation->output;
    br_translation *translation = NULL;
    br_bytes file;
    if (!path)
        return BR_MISUSE(invocation, "name the output with '-o NAME" BR_MODULE_EXTENSION "'");
    if (!*br_cli_extension(path))
        path = br_format(arena, "%s" BR_MODULE_EXTENSION, path);
    BR_TRY(br_cli_translate_operand(arena, invocation, &translation));
    BR_TRY(br_check_ahead_types(ahead, &translation, 1));
    BR_TRY(br_is_module_path(path)
               ? br_cli_spare_source(translation, path)
               : br_cli_check_replaceable(arena, translation, path, BR_MODULE_SIGNATURE,
                                          "brook compile"));
    warn_of_host_code(translation);
    BR_TRY(br_make_module(arena, ahead, translation, invocation->fast_math, &file));
    BR_TRY(replace_file(path, file));
    if (!invocation->own_values[WRITES_DEPFILE])
        return BR_OK;
    int stem = (int)(strlen(path) - strlen(br_cli_extension(path)));
    return write_depfile(arena, &translation->tokens, path, br_format(arena, "%.*s.d", stem, path));
}

static br_status write_functions(br_arena *arena, br_invocation *invocation,
                                 const br_ahead *ahead) {
    const char *stem = NULL;
    br_translation *translation = NULL;
    BR_TRY(output_stem(arena, invocation, &stem));
    if (invocation->operands.count == 1 && br_is_cuda_path(invocation->operands.items[0]))
        return BR_MISUSE(invocation, "'brook compile' takes a .br file, which may hold __global__ "
                                     "functions; 'brook build -c' compiles a .cu file");
    const char *header_path = br_format(arena, "%s.h", stem);
    const char *source_path = br_format(arena, "%s.c", stem);
    BR_TRY(br_cli_translate_operand(arena, invocation, &translation));
    br_text header = {.arena = arena}, source = {.arena = arena};
    br_bytes module_file = {0};
    BR_TRY(br_check_ahead_types(ahead, &translation, 1));
    if (ahead->targets.count > 0)
        BR_TRY(br_make_module(arena, ahead, translation, invocation->fast_math, &module_file));
    BR_TRY(br_translation_binding(translation, br_cli_file_name(stem), invocation->fast_math,
                                  module_file, &header, &source));

    BR_TRY(br_cli_check_replaceable(arena, translation, header_path, BR_BINDING_MARK,
                                    "brook compile"));
    BR_TRY(br_cli_check_replaceable(arena, translation, source_path, BR_BINDING_MARK,
                                    "brook compile"));
    warn_of_host_code(translation);
    BR_TRY(br_write_file(header_path, header.data, header.length));
    BR_TRY(br_write_file(source_path, source.data, source.length));
    if (!invocation->own_values[WRITES_DEPFILE])
        return BR_OK;
    return write_depfile(arena, &translation->tokens, source_path, br_format(arena, "%s.d", stem));
}

static br_status compile(br_arena *arena, br_invocation *invocation) {
    br_ahead ahead;
    BR_TRY(br_read_ahead_options(arena, invocation, &ahead));
    if (invocation->operands.count == 1 && br_is_module_path(invocation->operands.items[0]))
        return BR_MISUSE(invocation, "'%s' is a module already; 'brook compile' takes its source",
                         invocation->operands.items[0]);
    return (invocation->own_values[WRITES_MODULE] ? write_module
                                                  : write_functions)(arena, invocation, &ahead);
}

const br_subcommand br_cli_compile = {
    .name = "compile",
    .summary = "turn kernels into C functions, or a module file",
    .help = "usage: brook compile [OPTION...] FILE.br -o NAME\n"
            "       brook compile --module [OPTION...] FILE -o NAME.brm\n\n"
            "Writes NAME.c and NAME.h, with a typed C function for each kernel that is not\n"
            "static. They use the C API, and link with -lbrook.\n\n"
            "  -o NAME          the path of the two files, without extension\n"
            "  --module         write a module file instead, for br_module_load or brook build\n"
            "  -MMD             also write NAME.d, which tells Make or Ninja what was "
            "read\n" BR_HELP_AHEAD BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR,
    .takes = TAKES_PREPROCESSOR | TAKES_FAST_MATH | TAKES_OUTPUT | TAKES_TARGET,
    .own_options =
        {BR_AHEAD_OWN_OPTIONS, [WRITES_DEPFILE] = {"-MMD"}, [WRITES_MODULE] = {"--module"}},
    .run = compile,
};
