/* mock_driver.h: NVIDIA's queues, events and copies over host memory. A queue does nothing until
 * something waits for it, and then no more than it must, so a missing wait gives wrong bytes.
 * Memory that a queued copy uses must not be freed or unpinned. */
#ifndef MOCK_DRIVER_H
#define MOCK_DRIVER_H

#include "base/util.h"

enum { MOCK_FAILURE = 719 };

typedef struct mock_state {
    /* Set by tests: */
    bool refuses_pinning, refuses_queues, host_is_pinned;
    bool side_queues_hurry;       /* all but the default one run at once, and so overtake it */
    int64_t device_room;          /* in bytes */
    int events_left, copies_left; /* before one fails; negative for no end */

    int64_t pinned_bytes;
    int pinnings, live_events, live_queues;
    int registered, allocations;
    int kernels_beside_copies; /* that ran before an earlier copy of another queue */
} mock_state;

extern mock_state mock;

/* Takes the place of the driver, with nothing queued. */
void mock_start(void);

/* Queues a kernel on the default queue. */
void mock_launch(void (*kernel)(void *data), void *data);

#endif
