/* mock_driver.h: NVIDIA's queues, events and copies over host memory. A queue does nothing until
 * something waits for it, and then no more than it must, so a missing wait gives wrong bytes. */
#ifndef MOCK_DRIVER_H
#define MOCK_DRIVER_H

#include "base/util.h"

enum { MOCK_FAILURE = 719 };

typedef struct mock_state {
    /* Set by tests: */
    bool refuses_pinning, refuses_queues, host_is_pinned;
    int events_left, copies_left; /* before one fails; negative for no end */

    int64_t pinned_bytes;
    int pinnings, live_events, live_queues;
} mock_state;

extern mock_state mock;

/* Takes the place of the driver, with nothing queued. */
void mock_start(void);

#endif
