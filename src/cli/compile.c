/* compile.c: `brook compile`. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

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

static br_status compile(br_arena *arena, br_invocation *invocation) {
    const char *stem = NULL;
    br_translation *translation = NULL;
    BR_TRY(output_stem(arena, invocation, &stem));
    if (invocation->operands.count == 1 && br_is_cuda_path(invocation->operands.items[0]))
        return BR_MISUSE(invocation, "'brook compile' takes a .br file, which may hold __global__ "
                                     "functions; 'brook build -c' compiles a .cu file");
    BR_TRY(br_cli_translate_operand(arena, invocation, &translation));
    br_text header = {.arena = arena}, source = {.arena = arena};
    BR_TRY(br_translation_binding(translation, br_cli_file_name(stem), invocation->fast_math,
                                  &header, &source));

    const char *header_path = br_format(arena, "%s.h", stem);
    const char *source_path = br_format(arena, "%s.c", stem);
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
    return br_write_file(source_path, source.data, source.length);
}

const br_subcommand br_cli_compile = {
    .name = "compile",
    .summary = "turn kernels into C functions",
    .help = "usage: brook compile [OPTION...] FILE.br -o NAME\n\n"
            "Writes NAME.c and NAME.h, with a typed C function for each kernel that is not\n"
            "static. They use the C API, and link with -lbrook.\n\n"
            "  -o NAME          the path of the two files, without extension\n" BR_HELP_FAST_MATH
                BR_HELP_PREPROCESSOR,
    .takes = TAKES_PREPROCESSOR | TAKES_FAST_MATH | TAKES_OUTPUT,
    .run = compile,
};
