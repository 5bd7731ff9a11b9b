/* job.h: what libbrook_mpi needs of libbrook beyond the public API. It is one table behind one
 * exported name, so that it also reaches the shared library, and only that of its own release. */
#ifndef BR_API_JOB_H
#define BR_API_JOB_H

#include "brook/brook.h"
#include "device/settings.h"
#include "plan/ranks/peers.h"

typedef struct br_job_support {
    void (*set_error)(const char *format, ...) BR_PRINTF(1, 2);
    int (*usable_cpus)(void);
    br_status (*create)(const br_context_desc *desc, br_machine_share share, br_context **context);
    /* All ranks call these two. After `leave` the context sends nothing more. */
    br_status (*join)(br_context *context, const br_peers *peers);
    void (*leave)(br_context *context);
    /* Call it before br_context_shared is first used. */
    void (*make_shared_by)(br_status (*maker)(br_context **context));
} br_job_support;

/* NULL unless `version` is the library's. */
BR_API const br_job_support *br_private_job_support(const char *version);

#endif
