/* account.h: a trace as the text of `brook explain`. */
#ifndef BR_CLI_ACCOUNT_H
#define BR_CLI_ACCOUNT_H

#include "base/arena.h"

#include <stdio.h>

/* Launches that differ only in their time are folded into one entry. */
void br_cli_print_account(br_arena *arena, FILE *trace);

#endif
