/* homes.h: where the values that a flow stores come to lie. */
#ifndef BR_PLAN_SPILL_HOMES_H
#define BR_PLAN_SPILL_HOMES_H

#include "plan/spill/sizing.h"

typedef struct br_home {
    br_holding *holding;
    br_value *lender; /* a source that ends with the group, and whose holding it is until then */
    int64_t pushed;   /* of a vout, so far */
    int64_t room;     /* for more of those in `holding` */
} br_home;

/* Fills in `homes`, by wire, but for vouts and for targets that lie on the device whole. A target's
 * has its previous elements. Sources lend only if `may_borrow`. */
br_status br_find_homes(br_graph *graph, const br_wiring *wiring, const br_sizing *sizing,
                        bool may_borrow, br_home *homes);

/* Appends `count` elements from the device to a vout, of which about `expected` more will follow.
 */
br_status br_push_home(br_graph *graph, br_value *vout, br_home *home, br_buffer *pushes,
                       int64_t count, int64_t expected);

/* After the last step. */
void br_settle_homes(const br_wiring *wiring, const br_home *homes);

#endif
