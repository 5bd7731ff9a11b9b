#include "machine.h"

#include "base/clock.h"
#include "base/util.h"

#include <string.h>

enum { PERIOD = 1000003 };

double machine_seconds(void) {
    return (double)br_clock_nanoseconds() * 1e-9;
}

void machine_fill(float *values, int64_t count) {
    for (int64_t i = 0; i < br_min(count, PERIOD); i++)
        values[i] = (float)(i * 618033 % PERIOD) / PERIOD;
    for (int64_t done = PERIOD; done < count; done += PERIOD)
        memcpy(values + done, values, (size_t)br_min(PERIOD, count - done) * sizeof *values);
}
