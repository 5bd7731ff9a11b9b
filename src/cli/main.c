/* main.c: the `brook` command. It picks the subcommand. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

static const br_subcommand *const subcommands[] = {
    &br_cli_run,     &br_cli_explain, &br_cli_roofline, &br_cli_build,
    &br_cli_compile, &br_cli_emit,    &br_cli_devices,  &br_cli_cache};

typedef struct command_line {
    char **words;
    br_invocation invocation;
} command_line;

static void print_overview(FILE *to) {
    fputs("usage: brook COMMAND [OPTION...] [FILE...]\n\n"
          "Brook is C with streams and kernels, for GPUs and SIMD CPUs.\n\n",
          to);
    for (size_t i = 0; i < BR_COUNTOF(subcommands); i++)
        fprintf(to, "  %-10s%s\n", subcommands[i]->name, subcommands[i]->summary);
    fputs("\n'brook COMMAND --help' describes a command, and 'brook --version' gives the version.\n"
          "BROOK_DEVICE chooses where programs run: auto, cpu, cuda[:N], gl[:N] or check.\n",
          to);
}

static br_status find_subcommand(br_invocation *invocation, const char *name) {
    for (size_t i = 0; i < BR_COUNTOF(subcommands); i++) {
        if (strcmp(name, subcommands[i]->name) == 0) {
            invocation->subcommand = subcommands[i];
            return BR_OK;
        }
    }
    if (br_cli_is_brook_path(name) || br_is_cuda_path(name))
        return BR_MISUSE(invocation, "a command must come first, as in 'brook run %s'", name);
    return BR_MISUSE(invocation, "unknown %s '%s'", name[0] == '-' ? "option" : "command", name);
}

static br_status dispatch(br_arena *arena, void *data) {
    command_line *line = data;
    br_invocation *invocation = &line->invocation;
    const char *first = line->words[0];
    bool asks_help =
        strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0;
    if (strcmp(first, "--version") == 0) {
        puts("brook " BR_VERSION);
        return BR_OK;
    }
    if (asks_help && !line->words[1]) {
        print_overview(stdout);
        return BR_OK;
    }
    BR_TRY(find_subcommand(invocation, line->words[asks_help]));
    if (!asks_help)
        BR_TRY(br_cli_parse(arena, line->words + 1, invocation));
    if (asks_help || invocation->wants_help) {
        fputs(invocation->subcommand->help, stdout);
        return BR_OK;
    }
    return invocation->subcommand->run(arena, invocation);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_MISUSED;
    }
    command_line line = {.words = argv + 1};
    br_status status = br_with_arena(dispatch, &line);
    return br_cli_finish("brook", status, &line.invocation);
}
