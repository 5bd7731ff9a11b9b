/* roofs.h: the parts of `brook roofline`. */
#ifndef BR_CLI_ROOFLINE_ROOFS_H
#define BR_CLI_ROOFLINE_ROOFS_H

#include "cli/account.h"
#include "roofline/model.h"

/* The command line counts flops and bytes per second in these. */
#define BR_GIGA 1e9

/* A device, or a machine that the command line describes. */
typedef struct br_roof {
    const char *name;
    br_calibration calibration;
} br_roof;

typedef BR_LIST(br_roof) br_roofs;

/* Something to plot: flops per byte and flops per second. `ran` is 0 if nothing was timed. */
typedef struct br_point {
    const char *label;
    size_t number, roof;
    double intensity, modelled, ran;
} br_point;

typedef BR_LIST(br_point) br_points;

typedef BR_LIST(double) br_numbers;

/* devices.c */

/* Adds the device unless it is there, and measures it if the cache does not have it or `again`. */
br_status br_roofs_add(br_arena *arena, const br_settings *settings, const char *device, bool again,
                       br_roofs *roofs);

/* The GPU that BROOK_DEVICE names, or else those that `auto` could use. */
br_status br_roofs_add_gpus(br_arena *arena, const br_settings *settings, bool again,
                            br_roofs *roofs);

void br_roofs_print(const br_roofs *roofs);
void br_roofs_print_json(br_arena *arena, const br_roofs *roofs);

/* imagined.c */

void br_print_ridge(const br_calibration *machine);
void br_print_intensities(br_arena *arena, const br_calibration *machine,
                          const br_numbers *intensities, br_points *points);
void br_print_speedup(double cpu_peak, const br_calibration *gpu, double flops, double transfer);

/* launches.c */

/* The first roof is the CPU's. */
void br_print_launches(br_arena *arena, const br_account *account, const br_roofs *roofs,
                       br_points *points);

/* plot.c */

#define BR_PLOT_MARK "<!-- Made by brook roofline. -->\n"

br_status br_write_plot(br_arena *arena, const char *path, const br_roofs *roofs,
                        const br_points *points);

#endif
