/* explain.c: `brook explain`, which words a program's account. */
#include "cli/account.h"
#include "cli/figures.h"

#include <inttypes.h>

static void print_speeds(const br_sums *total) {
    double seconds = total->microseconds / 1e6;
    if (seconds > 0)
        printf(", at %s/s", br_word_bytes(total->bytes / seconds).text);
    if (seconds > 0 && total->flops > 0)
        printf(" and %s flops/s", br_word_count(total->flops / seconds).text);
    printf("\n");
}

static void print_work(const br_sums *total) {
    double times = (double)total->count, seconds = total->microseconds / 1e6;
    printf("    work: %s%s", total->is_guess ? "a guess: " : "",
           br_word_bytes(total->bytes / times).text);
    if (total->operations > 0)
        printf(", %s operations, of which %s are flops",
               br_word_count(total->operations / times).text,
               br_word_count(total->flops / times).text);
    printf("\n    time: %s", br_word_time(seconds / times).text);
    if (total->count > 1)
        printf(" each, %s in all", br_word_time(seconds).text);
    print_speeds(total);
}

static void print_entry(size_t number, const br_entry *e) {
    br_cli_print_heading(number, e);
    printf("    fusion stopped: %s\n", e->stop);
    print_work(&e->sums);
    printf("\n");
}

static void print_total(const char *what, const char *which, const br_sums *total, bool moves) {
    if (total->count == 0)
        return;
    printf("%s%s: %" PRId64, what, which, total->count);
    if (moves)
        printf(" with %s", br_word_bytes(total->bytes).text);
    printf(" in %s", br_word_time(total->microseconds / 1e6).text);
    if (moves)
        print_speeds(total);
    else
        printf("\n");
}

static void print_moves(const br_account *a, size_t next_entry) {
    for (size_t i = 0; i < a->moves.count; i++) {
        const br_moves *moves = &a->moves.items[i];
        if (moves->next_entry != next_entry)
            continue;
        printf("Work moved to %s", moves->device);
        if (moves->count > 1)
            printf(", %" PRId64 " times", moves->count);
        printf(": %s\n\n", moves->reason);
    }
}

static br_status print_account(br_arena *arena, const br_account *a, void *data) {
    (void)arena, (void)data;
    for (size_t i = 0; i < a->entries.count; i++) {
        print_moves(a, i);
        print_entry(i + 1, a->entries.items[i]);
    }
    print_moves(a, a->entries.count);
    print_total("launches", "", &a->launches, false);
    for (size_t i = 0; i < BR_COUNTOF(br_direction_names); i++)
        print_total("transfers ", br_direction_names[i], &a->transfers[i], true);
    print_total("starts of the GPU's driver", "", &a->starts, false);
    print_total("compiles", "", &a->compiles, false);
    print_total("loads from the kernel cache", "", &a->cache_loads, false);
    return BR_OK;
}

static br_status explain(br_arena *arena, br_invocation *invocation) {
    return br_cli_run_traced(arena, invocation, print_account, NULL);
}

const br_subcommand br_cli_explain = {
    .name = "explain",
    .summary = "run a program, and show what it launched",
    .help =
        "usage: brook explain [OPTION...] FILE... [-- ARGUMENT...]\n\n"
        "Runs a program as 'brook run' does. After its output comes each launch: the calls fused\n"
        "into it, why fusion stopped there, its schedule, bytes, operations and time.\n"
        "With BROOK_TRACE=FILE, the same is also kept as a trace that Perfetto "
        "opens.\n\n" BR_HELP_PROFILE BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR BR_HELP_COMPILER,
    .takes = TAKES_AS_RUN,
    .run = explain,
};
