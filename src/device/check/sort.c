/* sort.c: the reference sort. It merges runs of indices and compares keys as numbers, so it has
 * nothing in common with the radix sorts that it is compared with. */
#include "device/sort.h"

#include "base/error.h"
#include "base/float_mode.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool real_precedes(double a, double b) {
    return isnan(b) ? !isnan(a) : a < b;
}

static bool precedes(const br_sort_job *job, int64_t a, int64_t b) {
    const void *keys = job->keys.from;
    switch (job->key_type) {
    case IR_F32: return real_precedes(((const float *)keys)[a], ((const float *)keys)[b]);
    case IR_F64: return real_precedes(((const double *)keys)[a], ((const double *)keys)[b]);
    case IR_BOOL: return !((const uint8_t *)keys)[a] && ((const uint8_t *)keys)[b];
    case IR_I8: return ((const int8_t *)keys)[a] < ((const int8_t *)keys)[b];
    case IR_I16: return ((const int16_t *)keys)[a] < ((const int16_t *)keys)[b];
    case IR_I32: return ((const int32_t *)keys)[a] < ((const int32_t *)keys)[b];
    case IR_I64: return ((const int64_t *)keys)[a] < ((const int64_t *)keys)[b];
    case IR_U16: return ((const uint16_t *)keys)[a] < ((const uint16_t *)keys)[b];
    case IR_U32: return ((const uint32_t *)keys)[a] < ((const uint32_t *)keys)[b];
    case IR_U64: return ((const uint64_t *)keys)[a] < ((const uint64_t *)keys)[b];
    default: return ((const uint8_t *)keys)[a] < ((const uint8_t *)keys)[b];
    }
}

static void merge_sort(const br_sort_job *job, int64_t *order, int64_t *spare, int64_t count) {
    if (count < 2)
        return;
    int64_t half = count / 2;
    merge_sort(job, order, spare, half);
    merge_sort(job, order + half, spare, count - half);
    for (int64_t left = 0, right = half, i = 0; i < count; i++) {
        bool takes_right =
            left == half || (right < count && precedes(job, order[right], order[left]));
        spare[i] = order[takes_right ? right++ : left++];
    }
    memcpy(order, spare, (size_t)count * sizeof *order);
}

static void permute(const br_sort_array *array, const int64_t *order, int64_t count) {
    char *spare = array->spare;
    size_t size = (size_t)array->size;
    for (int64_t i = 0; i < count; i++)
        memcpy(spare + i * array->size, (const char *)array->from + order[i] * array->size, size);
    memcpy(array->to, spare, (size_t)count * size);
}

br_status br_reference_sort(br_device *device, const br_sort_job *job) {
    (void)device;
    int64_t *order = calloc((size_t)job->count, 2 * sizeof *order);
    if (!order)
        return BR_FAIL_MEMORY();
    for (int64_t i = 0; i < job->count; i++)
        order[i] = i;
    br_float_mode hosts = br_enter_ieee_mode();
    merge_sort(job, order, order + job->count, job->count);
    br_leave_ieee_mode(&hosts);
    permute(&job->keys, order, job->count);
    if (job->values.size > 0)
        permute(&job->values, order, job->count);
    free(order);
    return BR_OK;
}
