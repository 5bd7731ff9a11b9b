/* cli.h: what the subcommands of `brook` share. */
#ifndef BR_CLI_CLI_H
#define BR_CLI_CLI_H

#include "base/error.h"
#include "base/process.h"
#include "host/translate.h"

/* The options that a subcommand takes. */
enum {
    TAKES_PREPROCESSOR = 1 << 0, /* -D, -I and so on */
    TAKES_COMPILER = 1 << 1,     /* every other option of the C compiler */
    TAKES_FAST_MATH = 1 << 2,
    TAKES_OUTPUT = 1 << 3,
    TAKES_OBJECT = 1 << 4, /* -c */
    TAKES_TARGET = 1 << 5,
    TAKES_JSON = 1 << 6,
    TAKES_PROGRAM_ARGUMENTS = 1 << 7,
    TAKES_PROFILE = 1 << 8,
    TAKES_MPI = 1 << 9,
    TAKES_AS_RUN = TAKES_PREPROCESSOR | TAKES_COMPILER | TAKES_FAST_MATH | TAKES_PROGRAM_ARGUMENTS |
                   TAKES_PROFILE
};

enum { EXIT_FAILED = 1, EXIT_MISUSED = 2 };

typedef BR_LIST(const char *) br_words;

/* A file, or an option for the linker: their order among each other matters. */
typedef struct br_link_item {
    const char *word;
    bool is_file;
} br_link_item;

/* An option that only one subcommand has. */
typedef struct br_own_option {
    const char *spelling;
    bool takes_value;
} br_own_option;

enum { BR_MOST_OWN_OPTIONS = 12 };

typedef struct br_invocation {
    const struct br_subcommand *subcommand;
    br_words operands;
    br_words preprocessor_options, compiler_options;
    BR_LIST(br_link_item) link_items;
    const char *output, *target;
    bool wants_help, is_brookgpu, fast_math, object_only, json, profile, mpi;
    const char *own_values[BR_MOST_OWN_OPTIONS]; /* NULL for those that were not given */
    char **program_arguments;                    /* those after `--`, ending with NULL */
    bool is_misused;                             /* the failure is in the command line */
    int exit_status;                             /* if it does not fail */
} br_invocation;

typedef struct br_subcommand {
    const char *name, *summary, *help;
    unsigned takes;
    br_own_option own_options[BR_MOST_OWN_OPTIONS];
    br_status (*run)(br_arena *arena, br_invocation *invocation);
} br_subcommand;

extern const br_subcommand br_cli_run, br_cli_explain, br_cli_roofline, br_cli_build,
    br_cli_compile, br_cli_emit, br_cli_devices, br_cli_cache;

#define BR_MISUSE(invocation, ...)                                                                 \
    ((invocation)->is_misused = true, BR_FAIL(BR_ERROR_ARGUMENT, __VA_ARGS__))

#define BR_HELP_PREPROCESSOR                                                                       \
    "  --std=DIALECT    brook, or brookgpu for programs written for BrookGPU or Brook+\n"          \
    "  -D NAME[=VALUE]  define a macro, for host code and kernels\n"                               \
    "  -U NAME          undefine a macro\n"                                                        \
    "  -I FOLDER        look for headers there\n"
#define BR_HELP_PROFILE                                                                            \
    "  --profile        run on 'check', and show for each line of the block kernels its\n"         \
    "                   memory transactions, bank conflicts and divergence\n"
#define BR_HELP_MPI "  --mpi            spread the streams over the ranks that mpirun starts\n"
#define BR_HELP_FAST_MATH "  --fast-math      let kernels trade exact results for speed\n"
#define BR_HELP_COMPILER                                                                           \
    "  -L FOLDER        look for libraries there\n"                                                \
    "  -l NAME          link a library; libm is always linked\n"                                   \
    "  -O.. -g -W.. -f.. -m.. -std=..\n"                                                           \
    "                   for the C compiler, after the defaults -O2 -ffp-contract=off\n"

/* options.c */

/* `words` follow the subcommand's name, and end with NULL. */
br_status br_cli_parse(br_arena *arena, char **words, br_invocation *invocation);

/* Takes the `NAME` of `--std=NAME`. */
br_status br_cli_set_dialect(br_invocation *invocation, const char *name);

/* run.c */

/* Builds the program of `brook run`. */
br_status br_cli_build_to_run(br_arena *arena, br_invocation *invocation, int *executable);

/* Puts it in the place of this process. Returns only if that fails. */
br_status br_cli_become_program(br_arena *arena, const br_invocation *invocation, int executable);

/* report.c */

/* Prints the failure, and gives the exit status. `command` is "brook" or "brcc". */
int br_cli_finish(const char *command, br_status status, const br_invocation *invocation);

/* nvcc_options.c */

typedef enum br_nvcc_use {
    BR_NVCC_UNKNOWN,
    BR_NVCC_IGNORED,
    BR_NVCC_FAST_MATH,
    BR_NVCC_HOST_OPTIONS, /* its value is options for the C compiler, with commas between them */
    BR_NVCC_REFUSED
} br_nvcc_use;

typedef struct br_nvcc_option {
    br_nvcc_use use;
    const char *value;  /* what follows its `=`, or NULL */
    bool needs_value;   /* which is the next word */
    const char *reason; /* for refusing it */
} br_nvcc_option;

/* What to make of an option of nvcc's that the C compiler does not share. */
br_nvcc_option br_cli_nvcc_option(const char *word);

/* Whether the folder holds the headers of NVIDIA's toolkit, which would hide Brook's. */
bool br_cli_is_toolkit_folder(br_arena *arena, const char *folder);

/* installation.c */

typedef struct br_installation {
    const char *include_dir, *library_dir;
} br_installation;

br_status br_cli_find_installation(br_arena *arena, br_installation *installation);

/* mpi.c */

/* Fails if `--mpi` cannot be had. Otherwise the invocation's sources can include <mpi.h>. */
br_status br_cli_prepare_for_mpi(br_arena *arena, br_invocation *invocation,
                                 const br_installation *installation);

/* Adds what comes before libbrook. */
void br_cli_link_mpi(br_command *command, const br_installation *installation);

/* files.c */

/* What follows the last dot of the file's name, dot included; or "". */
const char *br_cli_extension(const char *path);

const char *br_cli_file_name(const char *path);

/* Whether the extension is .br, or one of those that the old build rules had. */
bool br_cli_is_brook_path(const char *path);

br_status br_cli_translate(br_arena *arena, const br_invocation *invocation, const char *path,
                           br_translation **translation);

/* The same for a subcommand that takes exactly one file. */
br_status br_cli_translate_operand(br_arena *arena, br_invocation *invocation,
                                   br_translation **translation);

/* These fail if writing `output` would destroy the file, or a header that the source includes. */
br_status br_cli_spare_file(const char *input, const char *output);
br_status br_cli_spare_source(const br_translation *translation, const char *output);

/* The same, and also fails if the file exists and does not begin with `mark`, as those do that
 * `command` writes. `translation` may be NULL. */
br_status br_cli_check_replaceable(br_arena *arena, const br_translation *translation,
                                   const char *path, const char *mark, const char *command);

/* program.c */

/* Compiles and links the invocation's files. With no `output`, the program is made in a temporary
 * folder, and `executable` gets a descriptor that outlives it. */
br_status br_cli_make_program(br_arena *arena, br_invocation *invocation, const char *output,
                              int *executable);

#endif
