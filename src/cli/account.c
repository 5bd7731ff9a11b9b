#include "cli/account.h"

#include "base/hash.h"
#include "base/text.h"
#include "cli/events.h"
#include "device/device.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Past MOST_SIZES, the same calls at further sizes share an entry. */
enum { BUCKETS = 4096, MOST_SIZES = 8 };

typedef struct reader {
    br_arena *arena;
    br_account *account;
    br_entry *buckets[BUCKETS], *last;
    br_sums uploads; /* since the last launch */
    char uploads_device[32];
    br_text scratch;
} reader;

const char *const br_direction_names[3] = {"to the device", "to the host", "within the device"};

static void add_to(br_sums *total, const br_event *event) {
    total->count++;
    total->microseconds += event->busy;
    total->elements += event->elements;
    br_ir_add_effort(&total->effort, &event->effort, 1);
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
    return br_text_string(text);
}

static br_entry *entry_for(reader *r, const br_event *event) {
    const char *calls = calls_as_text(&r->scratch, event);
    br_entry **link = &r->buckets[br_hash_bytes(0, calls, strlen(calls)) % BUCKETS];
    int sizes = 0;
    for (; *link; link = &(*link)->next_in_bucket) {
        br_entry *known = *link;
        if (strcmp(known->calls, calls) == 0 && strcmp(known->device, event->device) == 0 &&
            strcmp(known->stop, event->stop) == 0 &&
            strcmp(known->schedule, event->schedule) == 0 &&
            (strcmp(known->size, event->size) == 0 || sizes++ == MOST_SIZES))
            return known;
    }
    *link = BR_NEW(r->arena, br_entry, 1);
    **link = (br_entry){
        .name = br_format(r->arena, "%s", event->name),
        .stop = br_format(r->arena, "%s", event->stop),
        .device = br_format(r->arena, "%s", event->device),
        .schedule = br_format(r->arena, "%s", event->schedule),
        .size = br_format(r->arena, "%s", sizes < MOST_SIZES ? event->size : "other sizes"),
        .calls = br_format(r->arena, "%s", calls)};
    BR_PUSH(r->arena, &r->account->entries, *link);
    return *link;
}

/* Data that moves on to another device counts only there. */
static void turn_to_device(reader *r, const char *device) {
    if (strcmp(r->uploads_device, device) != 0)
        r->uploads = (br_sums){0};
    snprintf(r->uploads_device, sizeof r->uploads_device, "%s", device);
}

static void take_launch(reader *r, const br_event *event) {
    r->last = entry_for(r, event);
    add_to(&r->account->launches, event);
    add_to(&r->last->sums, event);
    turn_to_device(r, event->device);
    r->last->uploads.count += r->uploads.count;
    r->last->uploads.bytes += r->uploads.bytes;
    r->uploads = (br_sums){0};
}

static void take_transfer(reader *r, size_t direction, const br_event *event) {
    add_to(&r->account->transfers[direction], event);
    if (direction == BR_TO_DEVICE) {
        turn_to_device(r, event->device);
        add_to(&r->uploads, event);
    }
    if (direction == BR_TO_HOST && r->last && strcmp(r->last->device, event->device) == 0)
        add_to(&r->last->downloads, event);
}

static void take_move(reader *r, const br_event *event) {
    br_account *account = r->account;
    for (size_t i = 0; i < account->moves.count; i++) {
        br_moves *known = &account->moves.items[i];
        if (strcmp(known->device, event->device) == 0 && strcmp(known->reason, event->name) == 0) {
            known->count++;
            return;
        }
    }
    BR_PUSH(r->arena, &account->moves,
            (br_moves){br_format(r->arena, "%s", event->device),
                       br_format(r->arena, "%s", event->name), account->entries.count, 1});
}

static void take_event(reader *r, const br_event *event) {
    br_account *account = r->account;
    if (strcmp(event->category, "move") == 0)
        take_move(r, event);
    if (strcmp(event->category, "start") == 0)
        add_to(&account->starts, event);
    if (strcmp(event->category, "launch") == 0)
        take_launch(r, event);
    if (strcmp(event->category, "compile") == 0)
        add_to(strcmp(event->cache, "hit") == 0 ? &account->cache_loads : &account->compiles,
               event);
    for (size_t i = 0; i < BR_COUNTOF(br_direction_names); i++)
        if (strcmp(event->category, "transfer") == 0 &&
            strcmp(event->name, br_direction_names[i]) == 0)
            take_transfer(r, i, event);
}

void br_cli_read_account(br_arena *arena, FILE *trace, br_account *account) {
    *account = (br_account){0};
    reader *r = BR_NEW(arena, reader, 1);
    r->arena = r->scratch.arena = arena;
    r->account = account;
    br_text line = {.arena = arena};
    br_event event = {0};
    for (char part[4096]; fgets(part, sizeof part, trace);) {
        br_text_add(&line, part);
        if (!strchr(part, '\n'))
            continue;
        br_read_event(arena, line.data, &event);
        take_event(r, &event);
        line.length = 0;
    }
}

void br_cli_print_heading(size_t number, const br_entry *entry) {
    printf("%zu. %s over %s on %s", number, entry->schedule, entry->size, entry->device);
    if (entry->sums.count > 1)
        printf(", launched %" PRId64 " times", entry->sums.count);
    printf("\n%s", entry->calls);
}
