/* program.c: from files to an executable, for `run` and `build`.
 * Each .br or .cu file becomes preprocessed C in a temporary folder, and one run of the C compiler
 * does the rest. */
#include "cli/module/module.h"

#include "front/scan.h"
#include "plan/module_file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct program {
    br_invocation *invocation;
    br_installation installation;
    BR_LIST(br_translation *) translations; /* one for each .br or .cu file, in order */
    BR_LIST(br_bytes) modules;              /* one for each of those, if there are targets */
    bool has_c, has_cuda;
    const char *output;
    int executable;
} program;

static bool is_brook(const char *path) {
    return br_cli_is_brook_path(path) || br_is_cuda_path(path);
}

static bool is_module(const char *path) {
    return strcasecmp(br_cli_extension(path), BR_MODULE_EXTENSION) == 0;
}

static bool is_compiled(const char *path) {
    const char *extension = br_cli_extension(path);
    return strcmp(extension, ".o") == 0 || strcmp(extension, ".a") == 0 ||
           strcmp(extension, ".so") == 0 || strstr(br_cli_file_name(path), ".so.");
}

static br_status refuse_cpp(br_arena *arena, br_invocation *invocation, const char *path) {
    br_bytes text;
    if (br_read_file(arena, path, BR_MAX_SOURCE_BYTES, &text) == BR_OK &&
        (strstr(text.data, "brook::") || strstr(text.data, "namespace brook")))
        return BR_FAIL(BR_ERROR_ARGUMENT, "'%s' is C++, and " BR_NO_CLASSES "; " BR_NO_CLASSES_HINT,
                       path);
    return BR_MISUSE(invocation,
                     "'%s' is C++, outside the subset that Brook runs; if it is "
                     "C with a few spellings of C++, rename it to .cu",
                     path);
}

static br_status check_file(br_arena *arena, program *p, const char *path) {
    bool is_c = strcmp(br_cli_extension(path), ".c") == 0 || is_module(path);
    bool has_arguments = p->invocation->subcommand->takes & TAKES_PROGRAM_ARGUMENTS;
    const char *extension = br_cli_extension(path);
    if (strcmp(extension, ".cpp") == 0 || strcmp(extension, ".cc") == 0)
        return refuse_cpp(arena, p->invocation, path);
    if (!is_brook(path) && !is_c && !is_compiled(path))
        return BR_MISUSE(p->invocation, "'%s' is not a .br, .cu, .brm, .c, .o, .a or .so file%s",
                         path, has_arguments ? "; the program's arguments go after '--'" : "");
    if (access(path, R_OK) != 0)
        return BR_FAIL(BR_ERROR_FILE, "cannot read '%s': %s", path, strerror(errno));
    if (p->output)
        BR_TRY(br_cli_spare_file(path, p->output));
    p->has_c |= is_c;
    p->has_cuda |= br_is_cuda_path(path);
    return BR_OK;
}

/* Goes on after a file with errors, to show those of the others too. */
static br_status translate_files(br_arena *arena, program *p) {
    const br_words *files = &p->invocation->operands;
    br_text errors = {.arena = arena};
    for (size_t i = 0; i < files->count; i++) {
        if (!is_brook(files->items[i]))
            continue;
        br_translation *translation = NULL;
        br_status status = br_cli_translate(arena, p->invocation, files->items[i], &translation);
        if (status == BR_ERROR_SOURCE) {
            br_text_printf(&errors, "%s%s", errors.length ? "\n" : "", br_error_message());
            continue;
        }
        BR_TRY(status);
        if (p->output)
            BR_TRY(br_cli_spare_source(translation, p->output));
        BR_PUSH(arena, &p->translations, translation);
    }
    if (errors.length > 0)
        return BR_FAIL(BR_ERROR_SOURCE, "%s", errors.data);
    return br_translations_agree(p->translations.items, p->translations.count);
}

/* The linker's own message for a file that holds only kernels does not help. */
static br_status check_main(const program *p) {
    const br_invocation *invocation = p->invocation;
    if (invocation->object_only || invocation->link_items.count > p->translations.count)
        return BR_OK;
    for (size_t i = 0; i < p->translations.count; i++)
        if (br_translation_declares(p->translations.items[i], "main"))
            return BR_OK;
    return BR_FAIL(BR_ERROR_ARGUMENT,
                   "'%s' has no function 'main'; add the file that has it, or turn its kernels "
                   "into C functions with 'brook compile'",
                   invocation->operands.items[0]);
}

static void add_all(br_command *command, const br_words *words) {
    for (size_t i = 0; i < words->count; i++)
        br_command_add(command, words->items[i]);
}

/* The compiler would read a word that starts with '@' as a file of options. */
static const char *as_path(br_arena *arena, const char *path) {
    return path[0] == '@' || path[0] == '-' ? br_format(arena, "./%s", path) : path;
}

/* The file's kernels are loaded from their source as ever, and find this code when they need it. */
static void add_precompiled(br_text *out, br_bytes file) {
    br_text_add(out, "\n# 1 \"<compiled ahead>\" 3\n");
    br_add_c_bytes(out, "br_precompiled", file);
    br_text_add(out, "void br_host_precompiled(const char *, unsigned long);\n"
                     "__attribute__((constructor(101))) static void br_add_precompiled(void) {\n"
                     "    br_host_precompiled(br_precompiled, sizeof br_precompiled - 1);\n"
                     "}\n");
}

static br_status write_module_as_c(br_arena *arena, size_t index, const char *folder,
                                   const char **path) {
    const char *name = br_cli_file_name(*path);
    br_bytes bytes;
    br_text text = {.arena = arena};
    BR_TRY(br_read_file(arena, *path, BR_MAX_MODULE_BYTES, &bytes));
    BR_TRY(br_module_file_read(arena, *path, bytes, &(br_module_file){0}));
    br_add_module_function(
        &text, br_arena_string(arena, name, strlen(name) - strlen(BR_MODULE_EXTENSION)), bytes);
    *path = br_format(arena, "%s/module-%zu.c", folder, index);
    return br_write_file(*path, text.data, text.length);
}

/* The file keeps its name, in a folder of its own, because the linker's messages show it. */
static br_status write_as_c(br_arena *arena, const program *p, size_t index, const char *folder,
                            const char **path) {
    br_translation *translation = p->translations.items[index];
    br_text text = {.arena = arena};
    br_translation_program(translation, p->invocation->fast_math, &text);
    if (p->modules.count > 0)
        add_precompiled(&text, p->modules.items[index]);
    folder = br_format(arena, "%s/%zu", folder, index);
    mkdir(folder, 0700);
    *path = br_format(arena, "%s/%.200s.i", folder, br_cli_file_name(translation->source.path));
    return br_write_file(*path, text.data, text.length);
}

static br_status add_inputs(br_arena *arena, const program *p, const char *folder,
                            br_command *command) {
    const br_invocation *invocation = p->invocation;
    for (size_t i = 0, next = 0; i < invocation->link_items.count; i++) {
        br_link_item item = invocation->link_items.items[i];
        if (item.is_file && is_brook(item.word))
            BR_TRY(write_as_c(arena, p, next++, folder, &item.word));
        else if (item.is_file && is_module(item.word))
            BR_TRY(write_module_as_c(arena, i, folder, &item.word));
        br_command_add(command, item.is_file ? as_path(arena, item.word) : item.word);
    }
    if (!invocation->object_only) {
        const char *libraries = p->installation.library_dir;
        if (invocation->mpi)
            br_cli_link_mpi(command, &p->installation);
        br_command_add(command, br_format(arena, "%s/libbrook_host.a", libraries));
        br_command_add(command, br_format(arena, "%s/libbrook_cudart.a", libraries));
        br_command_add(command, br_format(arena, "%s/libbrook.a", libraries));
        br_command_add_words(command, "-lpthread -ldl -lm");
    }
    return BR_OK;
}

static br_status run_compiler(br_command *command) {
    br_process_result result;
    BR_TRY(br_command_run(command, (br_bytes){0}, &result));
    fwrite(result.output.data, 1, result.output.size, stderr);
    fwrite(result.errors.data, 1, result.errors.size, stderr);
    if (result.exit_status == 0)
        return BR_OK;
    if (result.errors.size > 0 && result.exit_status < 126)
        return BR_FAIL(BR_ERROR_SOURCE, "%s", "");
    return BR_FAIL(BR_ERROR_COMPILER, "the C compiler '%s' failed with status %d",
                   command->words.items[0], result.exit_status);
}

static br_status compile_in(br_arena *arena, const char *folder, void *data) {
    program *p = data;
    const br_invocation *invocation = p->invocation;
    const char *output = p->output ? p->output : br_format(arena, "%s/program", folder);
    br_command command;
    BR_TRY(br_compiler_command(arena, NULL, &command));
    br_command_add_words(&command, "-O2 -ffp-contract=off " BR_SANITIZER_FLAGS);
    add_all(&command, &invocation->compiler_options);
    if (p->has_c) {
        add_all(&command, &invocation->preprocessor_options);
        br_command_add(&command, br_format(arena, "-I%s", p->installation.include_dir));
        br_command_add(&command, p->has_cuda ? "-isystem" : "-idirafter");
        br_command_add(&command, br_format(arena, "%s/brook/cuda", p->installation.include_dir));
    }
    br_command_add_words(&command, invocation->object_only ? "-c -o" : "-o");
    br_command_add(&command, as_path(arena, output));
    BR_TRY(add_inputs(arena, p, folder, &command));
    BR_TRY(run_compiler(&command));
    if (!p->output && (p->executable = open(output, O_RDONLY | O_CLOEXEC)) < 0)
        return BR_FAIL(BR_ERROR_COMPILER, "the C compiler '%s' made no program",
                       command.words.items[0]);
    return BR_OK;
}

static volatile sig_atomic_t postponed_signal;

static void postpone(int number) {
    postponed_signal = number;
}

/* A signal that would end the command waits until the temporary folder is gone. */
static br_status compile_and_clean_up(br_arena *arena, program *p) {
    static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
    struct sigaction handler = {.sa_handler = postpone}, before[BR_COUNTOF(numbers)];
    for (size_t i = 0; i < BR_COUNTOF(numbers); i++) {
        sigaction(numbers[i], NULL, &before[i]);
        if (before[i].sa_handler != SIG_IGN)
            sigaction(numbers[i], &handler, NULL);
    }
    br_status status = br_with_temp_dir(arena, compile_in, p);
    for (size_t i = 0; i < BR_COUNTOF(numbers); i++)
        sigaction(numbers[i], &before[i], NULL);
    if (postponed_signal)
        raise(postponed_signal);
    return status;
}

static br_status compile_ahead(br_arena *arena, program *p) {
    if (p->invocation->subcommand != &br_cli_build)
        return BR_OK;
    br_ahead ahead;
    BR_TRY(br_read_ahead_options(arena, p->invocation, &ahead));
    if (p->invocation->target && p->translations.count == 0)
        return BR_MISUSE(p->invocation, "'--target' is for .br and .cu files, and none was given; "
                                        "a module has the targets that it was compiled with");
    BR_TRY(br_check_ahead_types(&ahead, p->translations.items, p->translations.count));
    for (size_t i = 0; i < p->translations.count && ahead.targets.count > 0; i++) {
        br_bytes file;
        BR_TRY(br_make_module(arena, &ahead, p->translations.items[i], p->invocation->fast_math,
                              &file));
        BR_PUSH(arena, &p->modules, file);
    }
    return BR_OK;
}

br_status br_cli_make_program(br_arena *arena, br_invocation *invocation, const char *output,
                              int *executable) {
    program p = {.invocation = invocation, .output = output};
    if (invocation->operands.count == 0)
        return BR_MISUSE(invocation, "no file was given");
    for (size_t i = 0; i < invocation->operands.count; i++)
        BR_TRY(check_file(arena, &p, invocation->operands.items[i]));
    BR_TRY(br_cli_find_installation(arena, &p.installation));
    if (invocation->mpi)
        BR_TRY(br_cli_prepare_for_mpi(arena, invocation, &p.installation));
    BR_TRY(translate_files(arena, &p));
    BR_TRY(check_main(&p));
    BR_TRY(compile_ahead(arena, &p));
    BR_TRY(compile_and_clean_up(arena, &p));
    if (executable)
        *executable = p.executable;
    return BR_OK;
}
