/* holders.c: the table of which handle holds which stream. */
#include "host/runtime/runtime.h"

#include <pthread.h>
#include <stdlib.h>

enum { BUCKET_COUNT = 8191 };

typedef struct holder {
    const br_stream *stream;
    const br_host_stream *handle;
    br_holding holding;
    struct holder *next;
} holder;

static holder *buckets[BUCKET_COUNT];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void) {
    pthread_mutex_lock(&mutex);
}

static void unlock(void) {
    pthread_mutex_unlock(&mutex);
}

__attribute__((constructor)) static void keep_usable_after_fork(void) {
    pthread_atfork(lock, unlock, unlock);
}

static holder **bucket_of(const br_stream *stream) {
    return &buckets[(uintptr_t)stream % BUCKET_COUNT];
}

static holder *find(const br_host_stream *handle, const br_stream *stream) {
    holder *entry = *bucket_of(stream);
    while (entry && (entry->stream != stream || entry->handle != handle))
        entry = entry->next;
    return entry;
}

void br_holders_add(br_host_at site, const br_host_stream *handle, br_stream *stream,
                    br_holding holding) {
    lock();
    holder *entry = handle ? find(handle, stream) : NULL;
    if (!entry && (entry = malloc(sizeof *entry))) {
        *entry = (holder){.stream = stream, .handle = handle, .next = *bucket_of(stream)};
        *bucket_of(stream) = entry;
    }
    if (entry)
        entry->holding = holding;
    unlock();
    if (!entry)
        br_host_fail(site, "out of host memory");
}

br_holding br_holders_find(const br_host_stream *handle) {
    lock();
    const holder *entry = find(handle, *handle);
    br_holding holding = entry ? entry->holding : BR_HOLDS_NOTHING;
    unlock();
    return holding;
}

bool br_holders_leave(const br_stream *stream) {
    lock();
    const holder *share = find(NULL, stream);
    bool is_last = !share;
    for (holder **link = bucket_of(stream); *link;) {
        holder *entry = *link;
        if (is_last ? entry->stream != stream : entry != share) {
            link = &entry->next;
            continue;
        }
        *link = entry->next;
        free(entry);
        if (!is_last)
            break;
    }
    unlock();
    return is_last;
}
