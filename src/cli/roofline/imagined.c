/* imagined.c: answers about a machine that the command line describes. */
#include "cli/roofline/roofs.h"

void br_print_ridge(const br_calibration *machine) {
    printf("ridge: %g flops per byte\n", machine->peak[IR_SINGLE] / machine->bandwidth);
}

void br_print_intensities(br_arena *arena, const br_calibration *machine,
                          const br_numbers *intensities, br_points *points) {
    printf("%10s  %10s  %s\n", "flops/byte", "GFLOP/s", "bound");
    for (size_t i = 0; i < intensities->count; i++) {
        double intensity = intensities->items[i], peak = machine->peak[IR_SINGLE];
        bool waits_for_memory = intensity < peak / machine->bandwidth;
        double rate = waits_for_memory ? intensity * machine->bandwidth : peak;
        printf("%10g  %10g  %s\n", intensity, rate / BR_GIGA,
               waits_for_memory ? "memory" : "arithmetic");
        BR_PUSH(arena, points,
                (br_point){br_format(arena, "intensity %g: %g GFLOP/s", intensity, rate / BR_GIGA),
                           i + 1, 0, intensity, rate});
    }
}

void br_print_speedup(double cpu_peak, const br_calibration *gpu, double flops, double transfer) {
    br_work work = {.effort.steps = {flops / 2}};
    double on_cpu = br_predict_arithmetic(&(br_calibration){.peak = {cpu_peak}}, &work);
    double computing = br_predict_arithmetic(gpu, &work);
    double copying = br_predict_upload(gpu, transfer);
    printf("CPU: %g ms\n", 1e3 * on_cpu);
    printf("GPU: %g ms (%g ms of transfer, %g ms of arithmetic), bound by %s\n",
           1e3 * (copying + computing), 1e3 * copying, 1e3 * computing,
           copying > computing ? "transfer" : "arithmetic");
    printf("speed-up: %.2fx\n", on_cpu / (copying + computing));
}
