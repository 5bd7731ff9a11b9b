/* cuts.h: finding elements in a buffer that holds only a part of a gathered or scattered stream.
 *
 * The part has all that the launch's elements use. Idle lanes, tiles and panels ask for more, so
 * indices are kept within the part as they otherwise are within the stream. */
#ifndef BR_LOWER_CUTS_H
#define BR_LOWER_CUTS_H

#include "lower/forms.h"

static inline bool br_is_cut(const br_lowering *l, int wire, int axis) {
    return l->group->wires[wire].cut_axes >> axis & 1;
}

/* On a cut axis, what to take from a place in the stream to get that in the buffer. */
ir_inst *br_held_origin(br_lowering *l, int wire, int axis, ir_inst *place);

/* Where a gather's index, of any number type, leads on one axis of the buffer, cut or not. */
ir_inst *br_held_coordinate(br_lowering *l, int wire, int axis, ir_inst *index);

#endif
