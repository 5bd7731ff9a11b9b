/* files.c: reads the .br and .cu files of a command line, and keeps outputs off its inputs. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

const char *br_cli_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *br_cli_extension(const char *path) {
    const char *dot = strrchr(br_cli_file_name(path), '.');
    return dot ? dot : "";
}

bool br_cli_is_brook_path(const char *path) {
    static const char *const extensions[] = {".br", ".brh", ".bri", ".brhi"};
    for (size_t i = 0; i < BR_COUNTOF(extensions); i++)
        if (strcasecmp(br_cli_extension(path), extensions[i]) == 0)
            return true;
    return false;
}

br_status br_cli_translate(br_arena *arena, const br_invocation *invocation, const char *path,
                           br_translation **translation) {
    br_installation installation;
    BR_TRY(br_cli_find_installation(arena, &installation));

    /* The compiler's options define macros too. */
    br_command options = {.arena = arena};
    if (invocation->subcommand && invocation->subcommand->takes & TAKES_COMPILER)
        br_command_add(&options, "-O2");
    for (size_t i = 0; i < invocation->compiler_options.count; i++)
        br_command_add(&options, invocation->compiler_options.items[i]);
    for (size_t i = 0; i < invocation->preprocessor_options.count; i++)
        br_command_add(&options, invocation->preprocessor_options.items[i]);
    br_command_add(&options, NULL);
    br_bytes *warnings = BR_NEW(arena, br_bytes, 1);
    br_source source = {.path = path, .options = options.words.items, .warnings = warnings};
    br_status status = br_translate(arena, &source, installation.include_dir,
                                    invocation->is_brookgpu, translation);
    if (warnings->size > 0)
        fwrite(warnings->data, 1, warnings->size, stderr);
    return status;
}

br_status br_cli_translate_operand(br_arena *arena, br_invocation *invocation,
                                   br_translation **translation) {
    if (invocation->operands.count != 1)
        return BR_MISUSE(invocation, "'brook %s' takes one source file, and was given %zu",
                         invocation->subcommand->name, invocation->operands.count);
    return br_cli_translate(arena, invocation, invocation->operands.items[0], translation);
}

br_status br_cli_spare_file(const char *input, const char *output) {
    struct stat from, to;
    if (stat(output, &to) != 0 || !S_ISREG(to.st_mode) || stat(input, &from) != 0 ||
        from.st_dev != to.st_dev || from.st_ino != to.st_ino)
        return BR_OK;
    return BR_FAIL(BR_ERROR_ARGUMENT, "the output '%s' would overwrite the input '%s'", output,
                   input);
}

br_status br_cli_spare_source(const br_translation *translation, const char *output) {
    const br_tokens *tokens = &translation->tokens;
    BR_TRY(br_cli_spare_file(translation->source.path, output));
    for (size_t i = 0; i < tokens->file_count; i++)
        BR_TRY(br_cli_spare_file(tokens->files[i].name, output));
    return BR_OK;
}

/* `-o main` must not cost anybody their main.c. */
br_status br_cli_check_replaceable(br_arena *arena, const br_translation *translation,
                                   const char *path, const char *mark, const char *command) {
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return BR_OK;
    BR_TRY(translation ? br_cli_spare_source(translation, path) : BR_OK);
    br_bytes contents;
    BR_TRY(br_read_file(arena, path, (size_t)status.st_size, &contents));
    if (strncmp(contents.data, mark, strlen(mark)) == 0)
        return BR_OK;
    return BR_FAIL(
        BR_ERROR_ARGUMENT,
        "will not overwrite '%s', which '%s' did not write; remove it, or choose another name",
        path, command);
}
