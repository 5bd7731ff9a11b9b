/* programs.h: whole programs, from the host's data to results in the host's memory. */
#ifndef BENCH_PLACEMENT_PROGRAMS_H
#define BENCH_PLACEMENT_PROGRAMS_H

#include "brook/brook.h"

/* The arrays have room for `size` floats, and for four times as many up to a million. */
typedef struct trial {
    br_context *context;
    br_module *module;
    int64_t size;
    const float *x, *y;
    float *result;
} trial;

typedef struct whole_program {
    const char *name;
    void (*run)(const trial *work);
    int64_t largest_size;
} whole_program;

extern const whole_program programs[];
extern const int program_count;

/* Ends the process if the call failed. */
void require(br_status status);

#endif
