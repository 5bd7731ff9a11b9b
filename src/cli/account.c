#include "cli/account.h"

#include "base/hash.h"
#include "base/text.h"
#include "cli/events.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Past MOST_SIZES, the same calls at further sizes share an entry. */
enum { BUCKETS = 4096, MOST_SIZES = 8 };

/* What some events come to. */
typedef struct sums {
    int64_t count;
    double microseconds, bytes, operations, flops;
    bool is_guess;
} sums;

typedef struct entry {
    struct entry *next_in_bucket;
    const char *device, *schedule, *size, *calls; /* the last is whole lines, with the stop's */
    sums sums;
} entry;

typedef struct account {
    br_arena *arena;
    entry *buckets[BUCKETS];
    BR_LIST(entry *) entries;
    sums launches, compiles[2], transfers[3];
    br_text scratch;
} account;

static const char *const directions[] = {"to the device", "to the host", "within the device"};

static void add_to(sums *total, const br_event *event) {
    total->count++;
    total->microseconds += event->busy;
    total->bytes += event->bytes;
    total->operations += event->operations;
    total->flops += event->flops;
    total->is_guess |= event->is_guess;
}

static const char *calls_as_text(br_text *text, const br_event *event) {
    text->length = 0;
    for (size_t i = 0; i < event->calls.count; i++) {
        const br_traced_call *call = &event->calls.items[i];
        br_text_add(text, "    ");
        if (call->file)
            br_text_printf(text, "%s:%.0f: ", call->file, call->line);
        br_text_add(text, call->kernel);
        if (call->step)
            br_text_printf(text, " (%s)", call->step);
        if (call->times > 1)
            br_text_printf(text, ", %.0f times", call->times);
        br_text_add(text, "\n");
    }
    br_text_printf(text, "    fusion stopped: %s\n", event->stop);
    return text->data;
}

static entry *entry_for(account *a, const br_event *event) {
    const char *calls = calls_as_text(&a->scratch, event);
    entry **link = &a->buckets[br_hash_bytes(0, calls, strlen(calls)) % BUCKETS];
    int sizes = 0;
    for (; *link; link = &(*link)->next_in_bucket) {
        entry *known = *link;
        if (strcmp(known->calls, calls) == 0 && strcmp(known->device, event->device) == 0 &&
            strcmp(known->schedule, event->schedule) == 0 &&
            (strcmp(known->size, event->size) == 0 || sizes++ == MOST_SIZES))
            return known;
    }
    *link = BR_NEW(a->arena, entry, 1);
    **link =
        (entry){.device = br_format(a->arena, "%s", event->device),
                .schedule = br_format(a->arena, "%s", event->schedule),
                .size = br_format(a->arena, "%s", sizes < MOST_SIZES ? event->size : "other sizes"),
                .calls = br_format(a->arena, "%s", calls)};
    BR_PUSH(a->arena, &a->entries, *link);
    return *link;
}

static void take_event(account *a, const br_event *event) {
    if (strcmp(event->category, "launch") == 0) {
        add_to(&a->launches, event);
        add_to(&entry_for(a, event)->sums, event);
    }
    if (strcmp(event->category, "compile") == 0)
        add_to(&a->compiles[strcmp(event->cache, "hit") == 0], event);
    for (size_t i = 0; i < BR_COUNTOF(directions); i++)
        if (strcmp(event->category, "transfer") == 0 && strcmp(event->name, directions[i]) == 0)
            add_to(&a->transfers[i], event);
}

/* To three digits, in the first of the units that makes it less than 1000. */
static void print_scaled(double amount, const char *const *units) {
    for (; amount >= 999.5 && units[1]; units++)
        amount /= 1000;
    printf(amount < 999.5 ? "%.3g%s" : "%.0f%s", amount, *units);
}

static void print_time(double microseconds) {
    print_scaled(microseconds, (const char *const[]){" us", " ms", " s", NULL});
}

static void print_count(double count) {
    print_scaled(count, (const char *const[]){"", "k", "M", "G", "T", "P", "E", NULL});
}

static void print_bytes(double bytes) {
    print_scaled(bytes, (const char *const[]){" B", " kB", " MB", " GB", " TB", " PB", NULL});
}

static void print_speeds(const sums *total) {
    double seconds = total->microseconds / 1e6;
    if (seconds > 0) {
        printf(", at ");
        print_bytes(total->bytes / seconds);
        printf("/s");
    }
    if (seconds > 0 && total->flops > 0) {
        printf(" and ");
        print_count(total->flops / seconds);
        printf(" flops/s");
    }
    printf("\n");
}

static void print_work(const sums *total) {
    double times = (double)total->count;
    printf("    work: %s", total->is_guess ? "a guess: " : "");
    print_bytes(total->bytes / times);
    if (total->operations > 0) {
        printf(", ");
        print_count(total->operations / times);
        printf(" operations, of which ");
        print_count(total->flops / times);
        printf(" are flops");
    }
    printf("\n    time: ");
    print_time(total->microseconds / times);
    if (total->count > 1) {
        printf(" each, ");
        print_time(total->microseconds);
        printf(" in all");
    }
    print_speeds(total);
}

static void print_entry(size_t number, const entry *e) {
    printf("%zu. %s over %s on %s", number, e->schedule, e->size, e->device);
    if (e->sums.count > 1)
        printf(", launched %" PRId64 " times", e->sums.count);
    printf("\n%s", e->calls);
    print_work(&e->sums);
    printf("\n");
}

static void print_total(const char *what, const char *which, const sums *total, bool moves) {
    if (total->count == 0)
        return;
    printf("%s%s: %" PRId64, what, which, total->count);
    if (moves) {
        printf(" with ");
        print_bytes(total->bytes);
    }
    printf(" in ");
    print_time(total->microseconds);
    if (moves)
        print_speeds(total);
    else
        printf("\n");
}

void br_cli_print_account(br_arena *arena, FILE *trace) {
    account *a = BR_NEW(arena, account, 1);
    a->arena = a->scratch.arena = arena;
    br_text line = {.arena = arena};
    br_event event = {0};
    for (char part[4096]; fgets(part, sizeof part, trace);) {
        br_text_add(&line, part);
        if (!strchr(part, '\n'))
            continue;
        br_read_event(arena, line.data, &event);
        take_event(a, &event);
        line.length = 0;
    }
    printf("\n%s", a->entries.count ? "" : "The program launched nothing.\n");
    for (size_t i = 0; i < a->entries.count; i++)
        print_entry(i + 1, a->entries.items[i]);
    print_total("launches", "", &a->launches, false);
    for (size_t i = 0; i < BR_COUNTOF(directions); i++)
        print_total("transfers ", directions[i], &a->transfers[i], true);
    print_total("compiles", "", &a->compiles[0], false);
    print_total("loads from the kernel cache", "", &a->compiles[1], false);
}
