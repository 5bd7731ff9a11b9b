/* figures.h: the calibrations that placing goes by. A job starts with usual figures, and takes the
 * machine's own once a GPU could have saved it a third of a start-up. They are measured then if the
 * cache lacks them. So a small job measures nothing, and a first run decides as later ones do. */
#ifndef BR_PLAN_PLACEMENT_FIGURES_H
#define BR_PLAN_PLACEMENT_FIGURES_H

#include "plan/placement/history.h"

typedef struct br_figures {
    const br_settings *settings;
    const char *gpu_name; /* the likely one; NULL if the machine shows no sign of any */
    br_calibration sides[2];
    bool are_own;
    double possible_saving; /* until then */
} br_figures;

void br_figures_begin(br_figures *figures, const br_settings *settings);

/* Takes what the GPU would save on a round, transfers aside. Returns whether the figures changed.
 */
bool br_figures_improve(br_figures *figures, double saving);

/* Changes `gpu_name` and the figures if this is not the GPU that was likely. */
void br_figures_follow(br_figures *figures, const br_device *gpu);

#endif
