/* launches.c: a program's launches under each roof. */
#include "cli/roofline/roofs.h"

#include "cli/figures.h"

#include <math.h>
#include <string.h>

/* Sizes past this many elements fit no device. */
static const double most_elements = 1e12;

/* Seconds for all of an entry's launches. */
typedef struct cost {
    double memory, arithmetic, launches, transfer;
} cost;

/* Entries whose size varies together, on the CPU and on a GPU. */
typedef struct contest {
    br_entry *const *entries;
    size_t count;
    const br_calibration *cpu, *gpu;
    bool with_transfers;
    double startup;
} contest;

/* The CPU has no link, but it too copies what the host hands it: a read and a write. */
static double copying(const br_calibration *c, const br_sums *copies, double scale, bool is_up) {
    double count = (double)copies->count, bytes = count > 0 ? scale * copies->bytes / count : 0;
    if (c->upload == 0)
        return count * br_predict_memory(c, 2 * bytes);
    return count * (is_up ? br_predict_upload(c, bytes) : br_predict_download(c, bytes));
}

/* At `scale` times the size, with the same work for each element. */
static cost cost_of(const br_entry *e, const br_calibration *c, double scale) {
    double times = (double)e->sums.count;
    br_work all = {.effort = e->sums.effort, .elements = scale * e->sums.elements / times};
    return (cost){times * br_predict_memory(c, scale * e->sums.bytes / times),
                  scale * br_predict_arithmetic(c, &all), times * c->launch,
                  copying(c, &e->uploads, scale, true) + copying(c, &e->downloads, scale, false)};
}

static double on_device(cost c) {
    return c.launches + fmax(c.memory, c.arithmetic);
}

static const char *bound_of(cost c) {
    double most = fmax(fmax(c.memory, c.arithmetic), fmax(c.launches, c.transfer));
    return most == c.transfer     ? "transfer"
           : most == c.arithmetic ? "arithmetic"
           : most == c.memory     ? "memory"
                                  : "the cost of launching";
}

static double time_on(const contest *t, const br_calibration *device, double scale) {
    double seconds = 0;
    for (size_t i = 0; i < t->count; i++) {
        cost c = cost_of(t->entries[i], device, scale);
        seconds += on_device(c) + (t->with_transfers ? c.transfer : 0);
    }
    return seconds;
}

static bool gpu_wins(const contest *t, double scale) {
    return t->startup + time_on(t, t->gpu, scale) <= time_on(t, t->cpu, scale);
}

/* The scale from which the GPU stays ahead, or 0 if it is behind at the largest size. */
static double break_even(const contest *t, double elements) {
    double wins = most_elements / elements, least = 1 / elements;
    if (!gpu_wins(t, wins))
        return 0;
    while (wins > least && gpu_wins(t, wins / 2))
        wins /= 2;
    double loses = wins / 2;
    for (int i = 0; i < 30; i++) {
        double middle = (wins + loses) / 2;
        *(gpu_wins(t, middle) ? &wins : &loses) = middle;
    }
    return fmax(wins, least);
}

static double elements_of(const br_entry *e) {
    return fmax(e->sums.elements / (double)e->sums.count, 1);
}

static void print_size(const contest *t) {
    double elements = elements_of(t->entries[0]), scale = break_even(t, elements);
    if (scale > 0)
        printf("at %s elements", br_word_count(round(scale * elements)).text);
    else
        printf("at no size");
}

static void print_break_even(br_entry *const *entry, const br_roof *cpu, const br_roof *gpu) {
    contest t = {entry, 1, &cpu->calibration, &gpu->calibration, true};
    printf("    %s breaks even ", gpu->name);
    print_size(&t);
    if ((*entry)->uploads.count + (*entry)->downloads.count > 0) {
        t.with_transfers = false;
        printf(", or ");
        print_size(&t);
        printf(" without the transfers");
    }
    printf("\n");
}

static void print_work(const br_entry *e) {
    const br_sums *s = &e->sums;
    double times = (double)s->count, moved = e->uploads.bytes + e->downloads.bytes;
    printf("    work: %s%s, %s flops", s->is_guess ? "a guess: " : "",
           br_word_bytes(s->bytes / times).text, br_word_count(s->flops / times).text);
    if (s->flops > 0 && s->bytes > 0)
        printf(", %s per byte", br_word_number(s->flops / s->bytes).text);
    if (moved > 0)
        printf("; %s of transfers", br_word_bytes(moved / times).text);
    printf("\n");
}

static void print_under_roof(const br_entry *e, const br_roof *roof) {
    cost c = cost_of(e, &roof->calibration, 1);
    double times = (double)e->sums.count, ran = e->sums.microseconds / 1e6;
    printf("    %s: %s", roof->name, br_word_time(on_device(c) / times).text);
    if (c.transfer > 0)
        printf(" and %s of transfers", br_word_time(c.transfer / times).text);
    printf(", bound by %s\n", bound_of(c));
    if (strcmp(e->device, roof->name) == 0 && ran > 0)
        printf("    it ran in %s, at %.0f%% of that roof\n", br_word_time(ran / times).text,
               100 * on_device(c) / ran);
}

/* Integer kernels are plotted by their operations. */
static void add_point(br_arena *arena, const br_entry *e, size_t number, const br_roofs *roofs,
                      br_points *points) {
    const br_sums *s = &e->sums;
    double count = s->flops > 0 ? s->flops : s->operations;
    if (count == 0 || s->bytes == 0)
        return;
    br_point point = {
        br_format(arena, "%s, %s%s", e->name, e->size, s->flops > 0 ? "" : " (integer operations)"),
        number, 0, count / s->bytes};
    for (size_t i = 0; i < roofs->count; i++) {
        if (strcmp(roofs->items[i].name, e->device) == 0 && s->microseconds > 0) {
            point.roof = i;
            point.ran = count / s->microseconds * 1e6;
        }
    }
    point.modelled = count / on_device(cost_of(e, &roofs->items[point.roof].calibration, 1));
    BR_PUSH(arena, points, point);
}

static void print_program(const br_account *account, const br_roofs *roofs) {
    contest t = {account->entries.items, account->entries.count, &roofs->items[0].calibration,
                 .with_transfers = true};
    double elements = 1, on_cpu = time_on(&t, t.cpu, 1);
    for (size_t i = 0; i < t.count; i++)
        elements = fmax(elements, elements_of(t.entries[i]));
    printf("all launches and transfers\n    cpu: %s\n", br_word_time(on_cpu).text);
    for (size_t i = 1; i < roofs->count; i++) {
        const char *name = roofs->items[i].name;
        t.gpu = &roofs->items[i].calibration;
        t.startup = t.gpu->startup;
        printf("    %s: %s, and %s to start\n", name, br_word_time(time_on(&t, t.gpu, 1)).text,
               br_word_time(t.startup).text);
        double scale = break_even(&t, elements);
        if (scale > 0)
            printf("    %s breaks even at %s times these sizes\n", name,
                   br_word_number(scale).text);
        else
            printf("    %s breaks even at no size\n", name);
    }
    if (roofs->count == 1)
        printf("To compare it with a GPU, describe one with --peak, --bandwidth and --link.\n");
}

void br_print_launches(br_arena *arena, const br_account *account, const br_roofs *roofs,
                       br_points *points) {
    for (size_t i = 0; i < account->entries.count; i++) {
        br_entry *const *entry = &account->entries.items[i];
        br_cli_print_heading(i + 1, *entry);
        print_work(*entry);
        for (size_t k = 0; k < roofs->count; k++) {
            print_under_roof(*entry, &roofs->items[k]);
            if (k > 0)
                print_break_even(entry, &roofs->items[0], &roofs->items[k]);
        }
        printf("\n");
        add_point(arena, *entry, i + 1, roofs, points);
    }
    if (account->entries.count > 0)
        print_program(account, roofs);
}
