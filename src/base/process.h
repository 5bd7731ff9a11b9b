/* process.h: running the C compiler and other programs. No shell is involved. */
#ifndef BR_BASE_PROCESS_H
#define BR_BASE_PROCESS_H

#include "base/file.h"

/* A program and its arguments. Starts as {.arena = arena}. */
typedef struct br_command {
    br_arena *arena;
    BR_LIST(const char *) words;
} br_command;

void br_command_add(br_command *command, const char *word);

/* Adds each blank-separated word of `words`. */
void br_command_add_words(br_command *command, const char *words);

/* Starts a command with the C compiler: `chosen`, else BROOK_CC, else cc. The setting is a
 * program's path, or a program and its first arguments ("ccache gcc"). The first word becomes a
 * full path. A missing compiler is BR_ERROR_COMPILER. */
br_status br_compiler_command(br_arena *arena, const char *chosen, br_command *command);

typedef struct br_process_result {
    int exit_status; /* 128 + the signal, if one ended it */
    br_bytes output, errors;
} br_process_result;

/* Runs a command to its end with `input` as its standard input, and collects what it prints.
 * Fails only if it could not be run. */
br_status br_command_run(br_command *command, br_bytes input, br_process_result *result);

#endif
