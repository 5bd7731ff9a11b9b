/* window.h: the greedy construction's state, and the pass that it is considering. */
#ifndef BR_PLAN_SPLIT_WINDOW_H
#define BR_PLAN_SPLIT_WINDOW_H

#include "plan/split/sketch.h"

/* A vertex is pending while it is not stored and a sink that has not run needs it. */
typedef struct br_progress {
    int earlier, later; /* among the pending */
    int uses;           /* by pending vertices */
    int last_user;
    int home; /* the stream or temporary to load it from, or BR_NONE */
    bool is_pending;
    bool is_pinned; /* a user has no input to spare, so it must be computed beside that */

    /* These hold while `stamp` is the window's. */
    int stamp;
    int live_until; /* a place in the window */
    int uses_left;
    double share; /* for each use: its work, and its shares of its operands' */
} br_progress;

/* A value of the window that is needed outside it, and the work that storing it would settle. */
typedef struct br_offer {
    double gain;
    int vertex;
} br_offer;

enum { BR_MAX_OFFERS = 256 };

/* Temporaries are numbered after the graph's streams. */
typedef struct br_window {
    const br_dag *dag;
    br_tactic tactic;
    br_progress *progress; /* and one more, which starts and ends the ring of the pending */
    int pending;
    int *stream_stamps;
    int64_t effort;

    int stamp, size;
    int *members, *pressure; /* by place; the registers in use just before that */
    br_limits needs;         /* but for temporaries that are written */
    int input_buffers;
    double work, sink_gain;
    br_offer offers[BR_MAX_OFFERS + 1]; /* the greatest first */
    int offer_count;
    int refused; /* the first vertex that did not fit, or BR_NONE */
    br_limits refused_needs;
} br_window;

/* Fills the window with the pending vertices that make the best next pass. It looks `patience`
 * vertices past the best so far. Returns false if no pass would settle anything. */
bool br_choose_window(br_window *w, int64_t patience);

/* How many of the first offers the pass has room to store. */
int br_window_stores(const br_window *w);

#endif
