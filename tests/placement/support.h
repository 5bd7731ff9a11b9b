/* support.h: contexts on "auto", with figures that make its decisions easy to work out. */
#ifndef PLACEMENT_SUPPORT_H
#define PLACEMENT_SUPPORT_H

#include "api/handles.h"
#include "fixture.h"
#include "roofline/calibration.h"

/* At first the CPU moves a byte in a microsecond, the GPU starts in 0.1 s, and all else is free. */
extern br_calibration cpu_figures, gpu_figures;

/* Resets the figures, lets `adjust` change them unless it is NULL, and replaces the context. Skips
 * the program if the configuration's GPU is missing. */
void open_auto(void (*adjust)(void), br_context_desc desc);

/* To be given as `adjust`: all work then goes to the GPU. */
void start_for_free(void);

bool has_started_gpu(void);
bool is_on_gpu(void);

/* x += 1, at once: a round that reads and writes x. */
void step(br_stream *x);

/* The only kernel of a source. It lasts until the next. */
br_kernel *kernel_from(const char *source);

#endif
