/* probes.h: small pieces of work that can be timed again and again. */
#ifndef BR_ROOFLINE_PROBES_H
#define BR_ROOFLINE_PROBES_H

#include "brook/brook.h"
#include "ir/count.h"

typedef enum br_probe_loop {
    BR_LOOP_MULTIPLY_ADDS,
    BR_LOOP_DIVISIONS,
    BR_LOOP_SINES,
    BR_PROBE_LOOPS
} br_probe_loop;

typedef struct br_probe br_probe;
struct br_probe {
    br_status (*run)(br_probe *probe);
    br_kernel *kernel;
    br_stream *streams[3];
    void *host;
    br_probe_loop loop;
    int times;      /* the passes of the loop, or the calls of saxpy */
    double amount;  /* of one of those times: operations of the loop's kind, or bytes */
    double seconds; /* the least that a run has taken; 0 before the first */
};

typedef struct br_probe_kit {
    br_context *context; /* it must not fuse, and it owns the probes' streams */
    br_module *module;
} br_probe_kit;

br_status br_probe_load(br_arena *arena, br_module **module);

/* Each starts with `times` at 1. */
br_status br_probe_arithmetic(const br_probe_kit *kit, ir_precision precision, br_probe_loop loop,
                              int64_t elements, br_probe *probe);
br_status br_probe_saxpy(const br_probe_kit *kit, int64_t bytes, br_probe *probe);
/* `host` has that many bytes. */
br_status br_probe_link(const br_probe_kit *kit, void *host, int64_t bytes, br_probe *up,
                        br_probe *down);

/* Runs it, waits, and keeps the time if that is its best. */
br_status br_probe_time(br_probe *probe);

#endif
