/* support.h: contexts with far less memory than their streams take. */
#ifndef SPILL_SUPPORT_H
#define SPILL_SUPPORT_H

#include "fixture.h"

enum { CAP = 96 << 10, ROWS = 211, COLUMNS = 307, COUNT = ROWS * COLUMNS, BYTES = 4 * COUNT };

/* Of the context that this opens, CHECK_CAP tells whether it has kept to the limit. */
#define OPEN_CAPPED() open_context((br_context_desc){.memory_limit = CAP})
#define CHECK_CAP() CHECK(stats().peak_bytes <= CAP)

/* With this limit, or 0 for none, on a host that seems to have only so many bytes for streams. */
void open_cramped(int64_t limit, int64_t host_bytes);

/* Small whole numbers of both signs, whose sums are exact. */
float *small_numbers(int64_t count);

#endif
