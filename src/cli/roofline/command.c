/* command.c: `brook roofline`: its options, and which question they ask. */
#include "cli/roofline/roofs.h"

#include <stdlib.h>
#include <string.h>

/* Those that take one number come first. */
typedef enum option {
    PEAK,
    BANDWIDTH,
    LINK,
    CPU_PEAK,
    FLOPS,
    TRANSFER,
    INTENSITY,
    SVG,
    MEASURE
} option;

/* Within these, no product or quotient of the numbers overflows. */
static const double least_number = 1e-30, greatest_number = 1e30;

typedef struct request {
    br_invocation *invocation;
    double numbers[INTENSITY];
    br_numbers intensities;
    br_settings settings;
    br_roofs roofs;
    br_points points;
} request;

static bool has(const request *r, option which) {
    return r->invocation->own_values[which] != NULL;
}

static const char *spelling(option which) {
    return br_cli_roofline.own_options[which].spelling;
}

static br_status read_number(request *r, option which, const char *text, size_t length,
                             double *number) {
    char *end;
    *number = strtod(text, &end);
    bool is_number =
        length > 0 && end == text + length && strspn(text, "0123456789.eE+-") >= length;
    bool is_zero = which == TRANSFER && *number == 0;
    if (!is_number || (*number <= 0 && !is_zero))
        return BR_MISUSE(r->invocation, "'%s' takes %s, not '%.*s'", spelling(which),
                         which == INTENSITY  ? "positive numbers with commas between them"
                         : which == TRANSFER ? "a number of bytes, such as 48e6"
                                             : "a positive number, such as 50 or 2e6",
                         (int)length, text);
    if (!is_zero && (*number < least_number || *number > greatest_number))
        return BR_MISUSE(r->invocation, "'%s' has %.*s, which is not between %g and %g",
                         spelling(which), (int)length, text, least_number, greatest_number);
    return BR_OK;
}

static br_status read_numbers(br_arena *arena, request *r) {
    const char *const *values = r->invocation->own_values;
    for (option i = PEAK; i < INTENSITY; i++)
        if (values[i])
            BR_TRY(read_number(r, i, values[i], strlen(values[i]), &r->numbers[i]));
    for (const char *at = values[INTENSITY]; at;) {
        size_t length = strcspn(at, ",");
        double number;
        BR_TRY(read_number(r, INTENSITY, at, length, &number));
        BR_PUSH(arena, &r->intensities, number);
        at = at[length] ? at + length + 1 : NULL;
    }
    return BR_OK;
}

/* The first of the options that was given, or NULL. */
static const char *any_of(const request *r, option first, option last) {
    for (option i = first; i <= last; i++)
        if (has(r, i))
            return spelling(i);
    return NULL;
}

static br_status require(const request *r, const char *asker, option first, option last) {
    for (option i = first; i <= last; i++)
        if (!has(r, i))
            return BR_MISUSE(r->invocation, "'%s' also needs '%s'", asker, spelling(i));
    return BR_OK;
}

static br_status finish(br_arena *arena, const request *r) {
    return has(r, SVG) ? br_write_plot(arena, r->invocation->own_values[SVG], &r->roofs, &r->points)
                       : BR_OK;
}

static br_status answer_about_machine(br_arena *arena, request *r) {
    const char *given = any_of(r, PEAK, INTENSITY), *about_link = any_of(r, LINK, TRANSFER);
    const char *about_roof = has(r, INTENSITY)   ? spelling(INTENSITY)
                             : has(r, BANDWIDTH) ? spelling(BANDWIDTH)
                             : has(r, SVG)       ? spelling(SVG)
                                                 : NULL;
    if (has(r, MEASURE) || r->invocation->json)
        return BR_MISUSE(r->invocation, "'%s' is for this machine's devices, and '%s' for another",
                         r->invocation->json ? "--json" : spelling(MEASURE), given);
    if (about_link) {
        BR_TRY(require(r, about_link, PEAK, PEAK));
        BR_TRY(require(r, about_link, LINK, TRANSFER));
    }
    if (about_roof || !about_link)
        BR_TRY(require(r, about_roof ? about_roof : given, PEAK, BANDWIDTH));
    br_calibration machine = {.peak = {BR_GIGA * r->numbers[PEAK]},
                              .bandwidth = BR_GIGA * r->numbers[BANDWIDTH],
                              .upload = BR_GIGA * r->numbers[LINK]};
    BR_PUSH(arena, &r->roofs, (br_roof){"the machine", machine});
    if (has(r, INTENSITY))
        br_print_intensities(arena, &machine, &r->intensities, &r->points);
    if (has(r, BANDWIDTH))
        br_print_ridge(&machine);
    if (about_link)
        br_print_speedup(BR_GIGA * r->numbers[CPU_PEAK], &machine, r->numbers[FLOPS],
                         r->numbers[TRANSFER]);
    return finish(arena, r);
}

/* What the options leave open is as on a usual GPU. */
static br_roof described_gpu(const request *r) {
    br_calibration usual = br_calibration_find(&(br_settings){0}, "cuda"), gpu = usual;
    double share = BR_GIGA * r->numbers[PEAK] / usual.peak[IR_SINGLE];
    for (int i = 0; i < IR_PRECISIONS; i++) {
        gpu.peak[i] = BR_GIGA * r->numbers[PEAK];
        gpu.divisions[i] = share * usual.divisions[IR_SINGLE];
        gpu.sines[i] = share * usual.sines[IR_SINGLE];
    }
    gpu.width = share * usual.width;
    gpu.bandwidth = BR_GIGA * r->numbers[BANDWIDTH];
    gpu.upload = gpu.download = BR_GIGA * r->numbers[LINK];
    return (br_roof){"that GPU", gpu};
}

static br_status find_roofs(br_arena *arena, request *r) {
    BR_TRY(br_roofs_add(arena, &r->settings, "cpu", has(r, MEASURE), &r->roofs));
    if (!has(r, PEAK))
        return br_roofs_add_gpus(arena, &r->settings, has(r, MEASURE), &r->roofs);
    BR_PUSH(arena, &r->roofs, described_gpu(r));
    return BR_OK;
}

/* Devices are opened only after the program has ended: a driver's threads would take the signals
 * that this process waits for. */
static br_status place_launches(br_arena *arena, const br_account *account, void *data) {
    request *r = data;
    BR_TRY(br_settings_resolve(arena, &r->settings, false, false, NULL));
    BR_TRY(find_roofs(arena, r));
    for (size_t i = 0; i < account->entries.count; i++) {
        const char *device = account->entries.items[i]->device;
        if (strcmp(device, "check") != 0)
            BR_TRY(br_roofs_add(arena, &r->settings, device, has(r, MEASURE), &r->roofs));
    }
    br_print_launches(arena, account, &r->roofs, &r->points);
    return finish(arena, r);
}

static br_status answer_about_program(br_arena *arena, request *r) {
    const char *needless = r->invocation->json ? "--json" : any_of(r, CPU_PEAK, INTENSITY);
    if (needless)
        return BR_MISUSE(r->invocation, "'%s' does not go with a program, such as '%s'", needless,
                         r->invocation->operands.items[0]);
    if (any_of(r, PEAK, LINK))
        BR_TRY(require(r, any_of(r, PEAK, LINK), PEAK, LINK));
    return br_cli_run_traced(arena, r->invocation, place_launches, r);
}

static br_status answer_about_devices(br_arena *arena, request *r) {
    BR_TRY(br_settings_resolve(arena, &r->settings, false, false, NULL));
    BR_TRY(find_roofs(arena, r));
    if (r->invocation->json)
        br_roofs_print_json(arena, &r->roofs);
    else
        br_roofs_print(&r->roofs);
    if (!br_calibration_would_last(&r->settings))
        fputs("brook: warning: measurements cannot be kept; 'brook cache' says why\n", stderr);
    return finish(arena, r);
}

static bool is_for_program(const br_invocation *i) {
    return i->preprocessor_options.count || i->compiler_options.count || i->link_items.count ||
           i->fast_math || i->profile || i->is_brookgpu || *i->program_arguments;
}

static br_status roofline(br_arena *arena, br_invocation *invocation) {
    request r = {invocation};
    BR_TRY(read_numbers(arena, &r));
    if (has(&r, SVG))
        BR_TRY(br_cli_check_replaceable(arena, NULL, invocation->own_values[SVG], BR_PLOT_MARK,
                                        "brook roofline"));
    if (invocation->operands.count > 0)
        return answer_about_program(arena, &r);
    if (is_for_program(invocation))
        return BR_MISUSE(invocation, "there are options or arguments for a program, but no file");
    return any_of(&r, PEAK, INTENSITY) ? answer_about_machine(arena, &r)
                                       : answer_about_devices(arena, &r);
}

const br_subcommand br_cli_roofline = {
    .name = "roofline",
    .summary = "show what the devices can do, and what binds a program",
    .help =
        "usage: brook roofline [--json] [--measure] [--svg FILE]\n"
        "       brook roofline [OPTION...] FILE... [-- ARGUMENT...]\n"
        "       brook roofline --peak N --bandwidth N [--intensity N,...] [--svg FILE]\n"
        "       brook roofline --cpu-peak N --peak N --link N --flops N --transfer N\n\n"
        "Shows each device's peak, bandwidth, link and costs, which are measured once.\n"
        "With a program, runs it as 'brook run' does, and shows what binds each launch, how near\n"
        "the roof it ran, and at what size a GPU breaks even. --peak, --bandwidth and --link\n"
        "describe a machine that you do not have; beside a program, they stand for its GPU.\n\n"
        "  --measure        measure the devices again\n"
        "  --json           print the devices as JSON\n"
        "  --svg FILE       draw the plot\n"
        "  --peak N         GFLOP/s\n"
        "  --bandwidth N    GB/s of its memory\n"
        "  --link N         GB/s between it and the host\n"
        "  --intensity N,.. flops per byte, for each of which to give the speed\n"
        "  --cpu-peak N     GFLOP/s of the CPU to compare it with\n"
        "  --flops N        of the job to compare them on\n"
        "  --transfer N     bytes that the job copies, both directions together\n" BR_HELP_PROFILE
            BR_HELP_FAST_MATH BR_HELP_PREPROCESSOR BR_HELP_COMPILER,
    .takes = TAKES_AS_RUN | TAKES_JSON,
    .own_options = {[PEAK] = {"--peak", true},
                    [BANDWIDTH] = {"--bandwidth", true},
                    [LINK] = {"--link", true},
                    [CPU_PEAK] = {"--cpu-peak", true},
                    [FLOPS] = {"--flops", true},
                    [TRANSFER] = {"--transfer", true},
                    [INTENSITY] = {"--intensity", true},
                    [SVG] = {"--svg", true},
                    [MEASURE] = {"--measure"}},
    .run = roofline,
};
