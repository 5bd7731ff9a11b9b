/* job.c: a context as one of the ranks of a job. */
#include "api/job.h"

#include "api/handles.h"
#include "base/threads.h"
#include "plan/ranks/ranks.h"

#include <string.h>

static br_status join(br_context *context, const br_peers *peers) {
    BR_RETURN_LOCKED(context, br_ranks_join(&context->graph, peers));
}

static void leave(br_context *context) {
    pthread_mutex_lock(&context->lock);
    br_ranks_leave(&context->graph);
    pthread_mutex_unlock(&context->lock);
}

const br_job_support *br_private_job_support(const char *version) {
    static const br_job_support support = {.set_error = br_set_error,
                                           .usable_cpus = br_usable_cpus,
                                           .create = br_context_create_sharing,
                                           .join = join,
                                           .leave = leave,
                                           .make_shared_by = br_context_make_shared_by};
    return strcmp(version, BR_VERSION) == 0 ? &support : NULL;
}
