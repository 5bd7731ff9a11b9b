/* stepper.h: what the kinds of group share while they run in steps. */
#ifndef BR_PLAN_STEPS_STEPPER_H
#define BR_PLAN_STEPS_STEPPER_H

#include "plan/launcher.h"
#include "plan/steps.h"

/* What a step of a reduction or a scan covers: leaves of segments in a band. */
typedef struct br_stretch {
    br_box band;
    int64_t inner; /* the band's */
    int64_t first_segment, segment_count, first_leaf, leaf_count;
    bool ends_segments;
} br_stretch;

/* The partial results at one height of a reduction's tree. A row has one for each column. */
typedef struct br_level {
    int64_t family;            /* rows that fold into one of the next level */
    int64_t capacity, waiting; /* rows of each segment */
    br_buffer *buffers[BR_MAX_SIBLINGS];
} br_level;

enum { BR_MAX_LEVELS = 16 /* since a family has at least 16 rows */ };

struct br_stepper {
    br_launcher run;
    br_course course;
    br_group_kind own_kind; /* the wiring has the course's meanwhile */
    int level_count;
    br_level levels[BR_MAX_LEVELS];
    /* A filter's latest step, or the first in which an element pushed too often. */
    br_box pushing_box;
    br_push_report reports[IR_MAX_PARAMS];
    bool has_excess;
    br_holding **holdings;   /* by wire: the caller's, while stand-ins take their place */
    br_stand_in stand_ins[]; /* by wire */
};

/* course.c */

br_stretch br_stretch_at(const br_course *course, int64_t number);

/* steps.c */

/* Steps that hold no target and leave no trace. br_close_steps follows, also after a failure. */
br_status br_open_steps(br_graph *graph, br_wiring *wiring, const br_course *course,
                        br_stepper **steps);
void br_close_steps(br_stepper *steps);

/* Until br_restore_holdings, launches see the wire as `box`, with index 0 where `binding` says. */
void br_stand_in_for(br_stepper *steps, int wire, const br_box *box, br_binding binding);
void br_restore_holdings(br_stepper *steps);

/* folds.c */

/* Fills in the levels, with no buffers, and returns how many. */
int br_plan_levels(const br_graph *graph, const br_wiring *wiring, const br_course *course,
                   br_level *levels);

/* Of one result's buffer. */
int64_t br_level_elements(const br_course *course, const br_level *level);

br_status br_begin_folds(br_stepper *steps);
br_status br_run_fold_step(br_stepper *steps, int64_t number, const br_binding *parts);

/* scans.c */

int64_t br_scan_scratch_bytes(const br_graph *graph, const br_wiring *wiring,
                              const br_course *course);
br_status br_begin_scan(br_stepper *steps);
br_status br_run_scan_step(br_stepper *steps, int64_t number);

#endif
