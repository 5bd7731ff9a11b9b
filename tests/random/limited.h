/* limited.h: running a program under limits that its seed chooses. */
#ifndef LIMITED_H
#define LIMITED_H

#include "run.h"

/* As run_program. Where a part cannot be cut, the limit that the error names is raised to what the
 * error says is needed, and the program starts again. It also checks that the passes of each map
 * keep the limits. */
const char *run_under_limits(const program *p, uint64_t seed, br_module *module,
                             br_context_desc desc, transcript *seen);

/* The same with little memory, which is raised where an error says that more is needed at once. */
const char *run_under_cap(const program *p, uint64_t seed, br_module *module, br_context_desc desc,
                          transcript *seen);

#endif
