/* error.h: the message that goes with a failing status, kept per thread. */
#ifndef BR_BASE_ERROR_H
#define BR_BASE_ERROR_H

#include "base/util.h"

/* Sets the thread's message. The arguments may include the old one, to add to it. */
void br_set_error(const char *format, ...) BR_PRINTF(1, 2);

const char *br_error_message(void);

/* Sets the message and gives `status`. A macro, so that analysers see which status that is. */
#define BR_FAIL(status, ...) (br_set_error(__VA_ARGS__), (br_status)(status))

#define BR_FAIL_MEMORY() BR_FAIL(BR_ERROR_MEMORY, "out of host memory")

#endif
