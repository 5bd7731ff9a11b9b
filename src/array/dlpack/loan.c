#include "array/dlpack/loan.h"

#include "device/cuda/driver.h"
#include "device/host_memory.h"
#include "plan/storage.h"

#include <stdlib.h>

typedef struct loan {
    br_keeper keeper;
    void *memory;
    int64_t size;
    br_gpu_lease lease; /* zero for host memory */
} loan;

static void end_loan(br_keeper *keeper) {
    loan *lent = (loan *)keeper;
    if (lent->lease.context)
        br_gpu_end_lease(&lent->lease, lent->memory);
    else if (lent->memory)
        br_host_release(NULL, lent->memory, lent->size);
    free(lent);
}

static br_holding *find_buffer(const br_value *value, const br_station *gpu) {
    for (br_holding *holding = value->holdings; holding; holding = holding->next)
        if (holding->buffer && !br_is_shared(holding) &&
            br_shape_equal(&holding->box.shape, &value->shape) &&
            (gpu ? holding->station == gpu : holding->station->device.shares_host_memory))
            return holding;
    return NULL;
}

static void take_from_pool(loan *lent, br_pool *pool, br_buffer *buffer) {
    lent->memory = buffer->memory;
    lent->size = buffer->size;
    br_pool_disown(pool, buffer);
}

static br_status allocate(loan *lent, br_station *gpu, int64_t size) {
    lent->size = size;
    if (!gpu)
        return br_host_allocate(NULL, size, &lent->memory);
    br_buffer *buffer;
    BR_TRY(br_pool_take(&gpu->pool, size, &buffer));
    take_from_pool(lent, &gpu->pool, buffer);
    return BR_OK;
}

static br_status place(loan *lent, br_value *value, br_wrap *wrap) {
    br_holding *holding = value->is_cut ? NULL : find_buffer(value, wrap->owner);
    if (wrap->owner)
        BR_TRY(br_gpu_begin_lease(&wrap->owner->device, &lent->lease));
    if (!holding)
        return allocate(lent, wrap->owner, br_value_bytes(value));
    take_from_pool(lent, &holding->station->pool, holding->buffer);
    br_holding_leave_pool(holding);
    holding->wrap = wrap;
    wrap->occupant = value;
    return BR_OK;
}

br_status br_lend_memory(br_stream *stream, br_station *gpu) {
    loan *lent = malloc(sizeof *lent);
    br_wrap *wrap = malloc(sizeof *wrap);
    if (!lent || !wrap) {
        free(lent);
        free(wrap);
        return BR_FAIL_MEMORY();
    }
    *lent = (loan){.keeper = {1, end_loan}};
    *wrap = (br_wrap){.owner = gpu};
    br_status status = place(lent, stream->contents.value, wrap);
    if (status != BR_OK) {
        end_loan(&lent->keeper);
        free(wrap);
        return status;
    }
    wrap->memory = lent->memory;
    stream->contents.wrap = stream->contents.value->destination = wrap;
    stream->contents.keeper = &lent->keeper;
    return BR_OK;
}
