/* loan.h: memory of Brook's that leaves its pool, so that it can outlive the context. */
#ifndef BR_ARRAY_DLPACK_LOAN_H
#define BR_ARRAY_DLPACK_LOAN_H

#include "api/handles.h"

/* Has a plain stream that is neither wrapped nor empty wrap such memory: the GPU's, or with NULL
 * the host's. Elements that are there already stay in place, and others come with the next sync.
 * The caller holds the lock. */
br_status br_lend_memory(br_stream *stream, br_station *gpu);

#endif
