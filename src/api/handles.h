/* handles.h: what contexts and streams are, behind the public API. */
#ifndef BR_API_HANDLES_H
#define BR_API_HANDLES_H

#include "base/error.h"
#include "brook/brook.h"
#include "plan/graph.h"

#include <pthread.h>

struct br_context {
    pthread_mutex_t lock; /* over all below, and the context's streams */
    br_arena arena;
    br_settings settings;
    br_graph graph;
    br_stream *streams;
    BR_LIST(const char *) files; /* that calls came from */
    bool has_reported, has_printed;
    br_context *next;
};

/* What streamSwap exchanges. */
typedef struct br_contents {
    br_value *value;
    int rank;
    br_wrap *wrap;
} br_contents;

struct br_stream {
    br_context *context;
    br_stream *previous, *next;
    const ir_layout *type;
    br_module *module; /* owns the type, unless that is built in */
    br_contents contents;
    char label[]; /* "" if it has none */
};

/* Text for messages, returned by value. */
typedef struct br_phrase {
    char text[160];
} br_phrase;

/* "stream 'heights'", or "the stream" if it has no label. */
br_phrase br_stream_phrase(const br_stream *stream);

/* "<480, 640>" */
br_phrase br_shape_phrase(const br_stream *stream);

bool br_same_layout(const ir_layout *a, const ir_layout *b);

/* The stream lets go of its value and takes over the caller's hold on another. */
void br_stream_replace(br_stream *stream, br_value *value);

/* Leaves the stream a value that nothing else refers to, in one whole holding on the device. Its
 * value must be neither pending, failed nor empty. */
br_status br_stream_make_writable(br_stream *stream);

/* Call under the lock after launching a kernel that prints, so that its text is out by the exit. */
void br_context_note_printing(br_context *context);

/* br_stream_sync and br_stream_release, for a caller that holds the lock. */
br_status br_stream_sync_locked(br_stream *stream);
br_status br_stream_release_locked(br_stream *stream);

/* Refuses a descriptor from a later release that sets a field which this one lacks. */
br_status br_check_reserved(const uint64_t reserved[16], const char *descriptor);

#define BR_REQUIRE(pointer)                                                                        \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return BR_FAIL(BR_ERROR_ARGUMENT, "%s: '%s' is NULL", __func__, #pointer);             \
    } while (0)

/* Returns `call`, evaluated under the context's lock. */
#define BR_RETURN_LOCKED(context, call)                                                            \
    do {                                                                                           \
        pthread_mutex_t *lock_ = &(context)->lock;                                                 \
        pthread_mutex_lock(lock_);                                                                 \
        br_status status_ = (call);                                                                \
        pthread_mutex_unlock(lock_);                                                               \
        return status_;                                                                            \
    } while (0)

#endif
