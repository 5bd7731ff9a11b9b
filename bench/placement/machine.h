/* machine.h: the real machine, or a simulated one. */
#ifndef BENCH_PLACEMENT_MACHINE_H
#define BENCH_PLACEMENT_MACHINE_H

#include <stdint.h>

double machine_seconds(void);

/* With numbers from 0 to 1. */
void machine_fill(float *values, int64_t count);

#endif
