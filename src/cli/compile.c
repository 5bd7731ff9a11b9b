/* compile.c: `brook compile`. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { WRITES_DEPFILE };

static br_status output_stem(br_arena *arena, br_invocation *invocation, const char **stem) {
    const char *output = invocation->output;
    if (!output)
        return BR_MISUSE(invocation, "name the output with '-o NAME'");
    const char *extension = br_cli_extension(output);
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

static br_status compile(br_arena *arena, br_invocation *invocation) {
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
    BR_TRY(br_translation_binding(translation, br_cli_file_name(stem), invocation->fast_math,
                                  &header, &source));

    BR_TRY(br_cli_check_replaceable(arena, translation, header_path, BR_BINDING_MARK,
                                    "brook compile"));
    BR_TRY(br_cli_check_replaceable(arena, translation, source_path, BR_BINDING_MARK,
                                    "brook compile"));
    const br_token *function = br_translation_host_function(translation);
    if (function)
        fprintf(stderr,
                "%s:%d: warning: host code such as '%.*s' is left out; 'brook build' compiles it\n",
                function->file, function->line, function->length, function->text);
    BR_TRY(br_write_file(header_path, header.data, header.length));
    BR_TRY(br_write_file(source_path, source.data, source.length));
    if (!invocation->own_values[WRITES_DEPFILE])
        return BR_OK;
    return write_depfile(arena, &translation->tokens, source_path, br_format(arena, "%s.d", stem));
}

const br_subcommand br_cli_compile = {
    .name = "compile",
    .summary = "turn kernels into C functions",
    .help = "usage: brook compile [OPTION...] FILE.br -o NAME\n\n"
            "Writes NAME.c and NAME.h, with a typed C function for each kernel that is not\n"
            "static. They use the C API, and link with -lbrook.\n\n"
            "  -o NAME          the path of the two files, without extension\n"
            "  -MMD             also write NAME.d, which tells Make or Ninja what was "
            "read\n" BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR,
    .takes = TAKES_PREPROCESSOR | TAKES_FAST_MATH | TAKES_OUTPUT,
    .own_options = {[WRITES_DEPFILE] = {"-MMD"}},
    .run = compile,
};
