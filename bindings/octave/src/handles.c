/* handles.c: the table of live gpuArrays. Octave code releases an entry when the last copy of its
 * gpuArray goes. No handle is given out twice, so one that was saved or outlived a reset is stale
 * and not someone else's. */
#include "package.h"

#include <stdlib.h>
#include <time.h>

typedef struct handle {
    uint64_t slot, serial;
} handle;

typedef struct entry {
    uint64_t serial; /* 0 while the slot is free */
    size_t next_free;
    value value;
    fault *fault;
} entry;

static entry *entries;
static size_t capacity, first_free, live;
static uint64_t last_serial;

static entry *find_entry(const mxArray *reference) {
    const mxArray *words =
        mxIsCell(reference) && !mxIsEmpty(reference) ? mxGetCell(reference, 0) : NULL;
    if (!words || !mxIsUint64(words) || mxGetNumberOfElements(words) != 2)
        return NULL;
    const handle *h = mxGetData(words);
    return h->slot < capacity && h->serial && entries[h->slot].serial == h->serial
               ? &entries[h->slot]
               : NULL;
}

value use_handle(const mxArray *reference) {
    entry *found = find_entry(reference);
    if (!found)
        fail("brook:stale", "gpuArray: the data no longer exists on the device");
    inherit_fault(found->fault);
    return found->value;
}

static void grow(void) {
    size_t larger = capacity ? 2 * capacity : 64;
    entry *moved = realloc(entries, larger * sizeof *moved);
    if (!moved)
        fail("Octave:out-of-memory", "gpuArray: out of memory");
    for (size_t slot = capacity; slot < larger; slot++)
        moved[slot] = (entry){.next_free = slot + 1};
    entries = moved;
    capacity = larger;
}

static uint64_t next_serial(void) {
    struct timespec now;
    if (!last_serial && timespec_get(&now, TIME_UTC))
        last_serial = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    return ++last_serial;
}

static mxArray *size_vector(const dims *size) {
    int count = size->count > 2 ? size->count : 2;
    mxArray *vector = mxCreateDoubleMatrix(1, count, mxREAL);
    for (int dim = 0; dim < count; dim++)
        mxGetPr(vector)[dim] = (double)extent(size, dim);
    return vector;
}

mxArray *new_handle(br_array *array, dims size) {
    must(br_array_status(array));
    if (first_free == capacity)
        grow();
    mxArray *words = mxCreateNumericMatrix(1, 2, mxUINT64_CLASS, mxREAL);
    mxArray *reference = mxCreateCellMatrix(1, 1);
    mxArray *fields = mxCreateStructMatrix(1, 1, 3, (const char *[]){"ref", "dims", "type"});
    mxSetCell(reference, 0, words);
    mxSetField(fields, 0, "ref", reference);
    mxSetField(fields, 0, "dims", size_vector(&size));
    mxSetField(fields, 0, "type", mxCreateString(class_of_array(array)->name));

    br_array *own = br_array_copy(array);
    must(br_array_status(own));
    handle h = {first_free, next_serial()};
    first_free = entries[h.slot].next_free;
    entries[h.slot] =
        (entry){.serial = h.serial, .value = {br_array_keep(own), size}, .fault = share_fault()};
    live++;
    *(handle *)mxGetData(words) = h;
    return fields;
}

static void release_entry(entry *e) {
    br_array_release(e->value.array);
    release_fault(e->fault);
    *e = (entry){.next_free = first_free};
    first_free = (size_t)(e - entries);
    live--;
}

void release_all_handles(void) {
    for (size_t slot = 0; slot < capacity; slot++)
        if (entries[slot].serial)
            release_entry(&entries[slot]);
    free(entries);
    entries = NULL;
    capacity = first_free = 0;
}

/* release(ref) */
void release_command(const request *r) {
    entry *found = find_entry(argument(r, 0));
    if (found)
        release_entry(found);
}

/* tf = exists(ref) */
void exists_command(const request *r) {
    r->results[0] = mxCreateLogicalScalar(find_entry(argument(r, 0)) != NULL);
}

/* n = count_handles() */
void count_handles_command(const request *r) {
    r->results[0] = mxCreateDoubleScalar((double)live);
}
