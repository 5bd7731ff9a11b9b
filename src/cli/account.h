/* account.h: what a program launched, copied and compiled, from its trace. */
#ifndef BR_CLI_ACCOUNT_H
#define BR_CLI_ACCOUNT_H

#include "cli/cli.h"
#include "ir/count.h"

#include <stdio.h>

/* What some events come to. */
typedef struct br_sums {
    int64_t count;
    double microseconds, elements, bytes, operations, flops;
    ir_effort effort;
    bool is_guess;
} br_sums;

/* Launches that differ only in their time. */
typedef struct br_entry {
    struct br_entry *next_in_bucket;
    const char *name, *device, *schedule, *size, *stop;
    const char *calls; /* whole lines */
    br_sums sums;
    br_sums uploads, downloads; /* those just before the launches, and those just after */
} br_entry;

/* Those of "auto" to one device for one reason. */
typedef struct br_moves {
    const char *device, *reason;
    size_t next_entry; /* after the first of them */
    int64_t count;
} br_moves;

typedef struct br_account {
    BR_LIST(br_moves) moves;
    BR_LIST(br_entry *) entries;
    br_sums launches, starts, compiles, cache_loads;
    br_sums transfers[3]; /* in the order of br_direction_names */
} br_account;

extern const char *const br_direction_names[3];

void br_cli_read_account(br_arena *arena, FILE *trace, br_account *account);

/* Its first line and its calls. */
void br_cli_print_heading(size_t number, const br_entry *entry);

/* traced_run.c */

typedef br_status br_account_reporter(br_arena *arena, const br_account *account, void *data);

/* Builds and runs the invocation's program, calls `report`, and ends as the program did. */
br_status br_cli_run_traced(br_arena *arena, br_invocation *invocation, br_account_reporter *report,
                            void *data);

#endif
