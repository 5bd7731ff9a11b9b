/* scenarios.h: small programs on the C API, for running while allocations fail. */
#ifndef TESTS_HARDENING_SCENARIOS_H
#define TESTS_HARDENING_SCENARIOS_H

#include "brook/brook.h"

/* `run` returns the first failure of a call, and checks its results if there is none. It may leave
 * streams for the context to release. */
typedef struct scenario {
    const char *name;
    br_status (*run)(br_context *context);
    br_context_desc desc;
    const char *debug; /* words to add to those of the device */
} scenario;

/* Ends with {0}. */
extern const scenario scenarios[];

/* Loads the scenarios' kernels. Their files go in the working folder. */
void prepare_scenarios(void);

#endif
