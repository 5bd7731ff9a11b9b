#include "device/check/profile.h"

#include "base/file.h"
#include "base/text.h"
#include "device/check/warnings.h"
#include "lower/target.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4, MAX_SOURCE_BYTES = 64 << 20, MAX_QUOTE = 90 };

/* One request */

/* The distinct values of place / unit. A lane's bytes are aligned, so they lie within one unit or
 * start at one. */
static int distinct_units(uint32_t lanes, const uint64_t *places, int unit, uint64_t *units) {
    int count = 0;
    uint64_t highest = 0;
    BR_EACH_LANE (lane, lanes) {
        uint64_t value = places[lane] / (uint64_t)unit;
        int at = value > highest ? count : 0;
        while (at < count && units[at] != value)
            at++;
        if (at == count)
            units[count++] = value;
        highest = value > highest ? value : highest;
    }
    return count;
}

static void count_request(br_tally *tally, uint32_t lanes) {
    tally->requests++;
    tally->lanes += __builtin_popcount(lanes);
}

void br_tally_global(br_tally *tally, uint32_t lanes, const uint64_t *places, int width) {
    uint64_t units[BR_WARP];
    count_request(tally, lanes);
    tally->cost += distinct_units(lanes, places, SECTOR_BYTES, units);
    tally->ideal += br_ceil_div(distinct_units(lanes, places, 1, units) * width, SECTOR_BYTES);
}

/* Wide accesses are served by half or quarter warps, and each takes several banks at once. */
void br_tally_shared(br_tally *tally, uint32_t lanes, const uint64_t *places, int width) {
    int unit = width > 8 ? 16 : width > BANK_BYTES ? 8 : BANK_BYTES;
    int group = BANKS * BANK_BYTES / unit;
    count_request(tally, lanes);
    for (int first = 0; first < BR_WARP; first += group) {
        uint64_t units[BR_WARP];
        int in_bank[BANKS] = {0}, passes = 0;
        uint32_t served = lanes & (UINT32_MAX >> (BR_WARP - group) << first);
        for (int i = distinct_units(served, places, unit, units) - 1; i >= 0; i--)
            passes = (int)br_max(passes, ++in_bank[units[i] % (uint64_t)group]);
        tally->cost += passes;
        tally->ideal += passes > 0;
    }
}

/* Sums over launches */

enum { ROW_GLOBAL = 0, ROW_SHARED = 3, ROW_BRANCH = 6, ROW_COUNT };

static const char *const row_names[ROW_COUNT] = {"global load", "global store", "global atomic",
                                                 "shared load", "shared store", "shared atomic",
                                                 "branch"};

typedef struct line_profile {
    ir_location location;
    br_tally rows[ROW_COUNT];
} line_profile;

typedef struct br_kernel_profile {
    const char *name;
    ir_location location;
    int64_t launches, warps;
    br_step_count steps;
    BR_LIST(line_profile) lines;
} kernel_profile;

typedef struct addition {
    br_profile *profile;
    const br_launch_profile *launch;
} addition;

static kernel_profile *kernel_for(br_profile *profile, const br_launch_profile *launch) {
    const char *name = launch->code->name;
    for (size_t i = 0; i < profile->kernels.count; i++) {
        kernel_profile *kernel = profile->kernels.items[i];
        if (br_same_line(kernel->location, launch->kernel) && strcmp(kernel->name, name) == 0)
            return kernel;
    }
    kernel_profile *kernel = BR_NEW(&profile->arena, kernel_profile, 1);
    kernel->name = br_arena_string(&profile->arena, name, strlen(name));
    kernel->location = br_copy_location(&profile->arena, launch->kernel);
    BR_PUSH(&profile->arena, &profile->kernels, kernel);
    return kernel;
}

static void add_tally(br_arena *arena, kernel_profile *kernel, const br_step *step, int row,
                      br_tally tally) {
    if (tally.requests == 0 || !step->location.file)
        return;
    size_t at = 0;
    while (at < kernel->lines.count &&
           !br_same_line(kernel->lines.items[at].location, step->location))
        at++;
    if (at == kernel->lines.count)
        BR_PUSH(arena, &kernel->lines,
                (line_profile){.location = br_copy_location(arena, step->location)});
    br_tally *sum = &kernel->lines.items[at].rows[row];
    sum->requests += tally.requests;
    sum->lanes += tally.lanes;
    sum->cost += tally.cost;
    sum->ideal += tally.ideal;
}

static int compare_lines(const void *left, const void *right) {
    const line_profile *a = left, *b = right;
    int order = strcmp(a->location.file, b->location.file);
    return order ? order : a->location.line - b->location.line;
}

static br_status add_launch(br_arena *arena, void *data) {
    const br_launch_profile *launch = ((addition *)data)->launch;
    kernel_profile *kernel = kernel_for(((addition *)data)->profile, launch);
    kernel->launches++;
    kernel->warps += launch->warps;
    for (size_t i = 0; i < launch->code->steps.count; i++) {
        const br_step *step = &launch->code->steps.items[i];
        const br_step_tallies *tallies = &launch->tallies[i];
        br_step_count count = launch->counts[i];
        if (step->kind != BR_STEP_MOVE && step->kind != BR_STEP_JUMP && step->kind != BR_STEP_END) {
            kernel->steps.runs += count.runs;
            kernel->steps.lanes += count.lanes;
        }
        if (step->kind == BR_STEP_JUMP_UNLESS)
            add_tally(arena, kernel, step, ROW_BRANCH,
                      (br_tally){count.runs, count.lanes, tallies->splits, 0});
        int action = step->op == IR_LOAD ? 0 : step->op == IR_STORE ? 1 : 2;
        add_tally(arena, kernel, step, ROW_GLOBAL + action, tallies->global);
        add_tally(arena, kernel, step, ROW_SHARED + action, tallies->shared);
    }
    if (kernel->lines.count > 0)
        qsort(kernel->lines.items, kernel->lines.count, sizeof(line_profile), compare_lines);
    return BR_OK;
}

br_status br_profile_add(br_profile *profile, const br_launch_profile *launch) {
    return br_arena_run(&profile->arena, add_launch, &(addition){profile, launch});
}

void br_profile_release(br_profile *profile) {
    br_arena_release(&profile->arena);
    *profile = (br_profile){0};
}

/* The table */

typedef struct table {
    const br_profile *profile;
    FILE *out;
    br_arena *arena;
    const char *file, *source; /* the last that was read; "" if it could not be */
} table;

/* With one decimal, in any locale. */
static const char *ratio(const table *t, int64_t part, int64_t whole) {
    int64_t tenths = (10 * part + whole / 2) / whole;
    return br_format(t->arena, "%" PRId64 ".%d", tenths / 10, (int)(tenths % 10));
}

static int percent(int64_t part, int64_t whole) {
    return whole ? (int)((100 * part + whole / 2) / whole) : 0;
}

static const char *source_of(table *t, const char *file) {
    if (!t->file || strcmp(t->file, file) != 0) {
        struct stat status;
        br_bytes bytes;
        bool is_read = stat(file, &status) == 0 && S_ISREG(status.st_mode) &&
                       br_read_file(t->arena, file, MAX_SOURCE_BYTES, &bytes) == BR_OK;
        t->file = file;
        t->source = !is_read ? "" : bytes.data + (strncmp(bytes.data, "\xEF\xBB\xBF", 3) ? 0 : 3);
    }
    return t->source;
}

static const char *quote(table *t, ir_location location) {
    const char *at = source_of(t, location.file);
    for (int line = 1; line < location.line && *at; line++) {
        at += strcspn(at, "\r\n");
        at += at[0] == '\r' && at[1] == '\n' ? 2 : *at != 0;
    }
    at += strspn(at, " \t");
    size_t whole = strcspn(at, "\r\n"), length = whole > MAX_QUOTE ? MAX_QUOTE : whole;
    while (length > 0 && (at[length] & 0xC0) == 0x80)
        length--;
    char *text = br_arena_string(t->arena, at, length);
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)text[i] < ' ')
            text[i] = ' ';
    return br_format(t->arena, "%s%s%s", whole ? "  " : "", text, length < whole ? "..." : "");
}

static const char *verdict(const table *t, int row, const br_tally *tally) {
    if (row == ROW_BRANCH)
        return br_format(t->arena, "%" PRId64 " divergent (%d%%)", tally->cost,
                         percent(tally->cost, tally->requests));
    const char *cost = ratio(t, tally->cost, tally->requests);
    const char *ideal = ratio(t, tally->ideal, tally->requests);
    if (row < ROW_SHARED)
        return br_format(t->arena, "%s transactions per request, ideal %s", cost, ideal);
    if (tally->cost == tally->ideal)
        return "no bank conflicts";
    return br_format(t->arena, "%" PRId64 " bank conflicts, %s-way", tally->cost - tally->ideal,
                     ratio(t, tally->cost, tally->ideal));
}

static void print_kernel(table *t, const kernel_profile *kernel) {
    fprintf(t->out,
            "profile of kernel '%s': %" PRId64 " %s, %" PRId64 " %s, %d%% of lanes active\n",
            kernel->name, kernel->launches, kernel->launches == 1 ? "launch" : "launches",
            kernel->warps, kernel->warps == 1 ? "warp" : "warps",
            percent(kernel->steps.lanes, kernel->steps.runs * BR_WARP));
    if (kernel->lines.count > 0)
        fprintf(t->out, "    %-13s %10s %9s %7s\n", "", "requests", "per warp", "active");
    for (size_t i = 0; i < kernel->lines.count; i++) {
        const line_profile *line = &kernel->lines.items[i];
        fprintf(t->out, "%s:%d:%s\n", line->location.file, line->location.line,
                quote(t, line->location));
        for (int row = 0; row < ROW_COUNT; row++) {
            const br_tally *tally = &line->rows[row];
            if (tally->requests > 0)
                fprintf(t->out, "    %-13s %10" PRId64 " %9s %6d%%  %s\n", row_names[row],
                        tally->requests, ratio(t, tally->requests, kernel->warps),
                        percent(tally->lanes, tally->requests * BR_WARP), verdict(t, row, tally));
        }
    }
}

static br_status print_kernels(br_arena *arena, void *data) {
    table *t = data;
    t->arena = arena;
    for (size_t i = 0; i < t->profile->kernels.count; i++) {
        if (i > 0)
            fputc('\n', t->out);
        print_kernel(t, t->profile->kernels.items[i]);
    }
    return BR_OK;
}

br_status br_profile_print(const br_profile *profile, FILE *out) {
    return br_with_arena(print_kernels, &(table){.profile = profile, .out = out});
}
