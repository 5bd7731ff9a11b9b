/* mpi.c: what `--mpi` adds to a build. libbrook_mpi.a suits only the MPI that it was compiled with,
 * so the options are those that CMake found then. */
#include "cli/cli.h"

#include "mpi_options.h"

#include <unistd.h>

static const char *const compiler_words[] = {BR_MPI_COMPILER_WORDS NULL};
static const char *const linker_words[] = {BR_MPI_LINKER_WORDS NULL};

static const char *library_path(br_arena *arena, const br_installation *installation) {
    return br_format(arena, "%s/libbrook_mpi.a", installation->library_dir);
}

static br_status check_installed(br_arena *arena, const br_installation *installation) {
    if (!BR_HAS_MPI)
        return BR_FAIL(BR_ERROR_UNAVAILABLE,
                       "'--mpi' needs MPI, and this Brook was built without it; install MPI "
                       "(on Debian: libopenmpi-dev and openmpi-bin), then build Brook again");
    const char *library = library_path(arena, installation);
    if (access(library, R_OK) != 0)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "'--mpi' needs '%s', which is missing", library);
    for (const char *const *word = linker_words; *word; word++)
        if (**word == '/' && access(*word, R_OK) != 0)
            return BR_FAIL(BR_ERROR_UNAVAILABLE,
                           "'--mpi' needs '%s', which Brook was built with; install that MPI, or "
                           "build Brook again",
                           *word);
    return BR_OK;
}

br_status br_cli_prepare_for_mpi(br_arena *arena, br_invocation *invocation,
                                 const br_installation *installation) {
    for (size_t i = 0; i < invocation->operands.count; i++)
        if (br_is_cuda_path(invocation->operands.items[i]))
            return BR_MISUSE(invocation,
                             "'--mpi' spreads streams over ranks, but '%s' is CUDA C, whose "
                             "pointers cannot be spread",
                             invocation->operands.items[i]);
    BR_TRY(check_installed(arena, installation));
    for (const char *const *word = compiler_words; *word; word++)
        BR_PUSH(arena, &invocation->preprocessor_options, *word);
    return BR_OK;
}

void br_cli_link_mpi(br_command *command, const br_installation *installation) {
    br_command_add(command, "-Wl,-u,br_mpi_start_program,--wrap=MPI_Init,--wrap=MPI_Init_thread");
    br_command_add(command, library_path(command->arena, installation));
    for (const char *const *word = linker_words; *word; word++)
        br_command_add(command, *word);
}
