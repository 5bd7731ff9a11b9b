/* events.h: reads back the events of a trace that Brook wrote, each of which is one line. */
#ifndef BR_CLI_EVENTS_H
#define BR_CLI_EVENTS_H

#include "roofline/model.h"

typedef struct br_traced_call {
    const char *kernel, *step, *file; /* the last two may be NULL */
    double line, times;
} br_traced_call;

/* The members that docs/explain.md lists. Missing text is "". */
typedef struct br_event {
    const char *category, *name, *device, *cache, *schedule, *size, *stop;
    double busy, elements, bytes, operations, flops;
    ir_effort effort;
    bool is_guess;
    BR_LIST(br_traced_call) calls;
} br_event;

/* The texts point into `line`, which it rewrites. Control characters in them become '?'. The room
 * of the event's calls is used again. */
void br_read_event(br_arena *arena, char *line, br_event *event);

#endif
