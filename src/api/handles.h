/* handles.h: what contexts and streams are, behind the public API. */
#ifndef BR_API_HANDLES_H
#define BR_API_HANDLES_H

#include "api/keeper.h"
#include "base/error.h"
#include "brook/brook.h"
#include "plan/adapters/adapters.h"
#include "plan/size_limit.h"

#include <pthread.h>

struct br_context {
    pthread_mutex_t lock; /* over all below, and the context's streams */
    br_arena arena;
    br_settings settings;
    br_graph graph;
    br_derived *derived;
    br_stream *streams;
    BR_LIST(const char *) files; /* that calls came from */
    bool has_reported, has_printed;
    br_context *next;
};

/* A context for Brook's own brief use, which forks and the exit know nothing of. So another
 * context's lock may be held. The settings' strings must outlive it. */
br_status br_context_create_private(const br_settings *settings, br_context **context);
void br_context_destroy_private(br_context *context);

/* For a rank of a job; see api/job.h. */
typedef br_status br_context_maker(br_context **context);
br_status br_context_create_sharing(const br_context_desc *desc, br_machine_share share,
                                    br_context **context);
void br_context_make_shared_by(br_context_maker *maker);

/* What streamSwap exchanges. */
typedef struct br_contents {
    br_value *value;
    int rank;
    br_wrap *wrap;
    br_keeper *keeper;     /* of wrapped memory that is shared by DLPack */
    const char *read_only; /* why, in words that follow the stream's name; or NULL */
} br_contents;

/* The value of a view or an iterator is never read or written, and only has its shape. Their
 * elements are reached through api/operation.h. */
struct br_stream {
    br_context *context;
    br_stream *previous, *next;
    const ir_layout *type;
    br_module *module; /* owns the type, unless that is built in */
    br_contents contents;
    int references;              /* its handle and its views */
    int extra_handles;           /* from importing its memory again; each needs a release */
    bool may_overlap;            /* other wrapped streams: it only reads, and briefly */
    br_stream *parent;           /* of a view; never a view itself */
    int64_t origin[BR_MAX_RANK]; /* of a view, in its parent */
    bool is_iterator;
    br_iterator iterator;
    char label[]; /* "" if it has none */
};

/* The stream that holds the elements: the parent of a view, or else the stream itself. */
static inline br_stream *br_stream_owner(br_stream *stream) {
    return stream->parent ? stream->parent : stream;
}

/* Whether the stream's value is its elements. */
static inline bool br_stream_is_plain(const br_stream *stream) {
    return !stream->parent && !stream->is_iterator;
}

static inline const br_shape *br_stream_shape(const br_stream *stream) {
    return &stream->contents.value->shape;
}

/* Where the stream lies in its owner. */
static inline br_box br_stream_box(const br_stream *stream) {
    const int64_t *origin = stream->origin;
    return (br_box){{origin[0], origin[1], origin[2], origin[3]}, *br_stream_shape(stream)};
}

/* Text for messages, returned by value. */
typedef struct br_phrase {
    char text[160];
} br_phrase;

/* "stream 'heights'", or "the stream" if it has no label. A view is "a domain of" that. */
br_phrase br_stream_phrase(const br_stream *stream);

/* "<480, 640>" */
br_phrase br_shape_phrase(const br_stream *stream);
br_phrase br_extents_phrase(const br_shape *shape, int rank);

/* Adds a stream of zeros to the context. `model` gives its context, type, module and rank. */
br_status br_stream_add(const br_stream *model, const br_shape *shape, const char *label,
                        br_stream **stream);

/* Has a new stream wrap the memory, as br_stream_wrap does. */
br_status br_stream_attach(br_stream *stream, br_memory kind, void *memory);

/* A stream that wraps any of these bytes, or NULL. */
br_stream *br_find_wrapper(const br_context *context, const void *memory, int64_t size);

bool br_same_layout(const ir_layout *a, const ir_layout *b);

/* Whether it is a number or a vector of them; bool and the fixed types are not. */
bool br_is_numeric(const ir_layout *type);

/* The stream lets go of its value and takes over the caller's hold on another. */
void br_stream_replace(br_stream *stream, br_value *value);

/* Leaves the stream a value that nothing else refers to, in one whole holding on the device. Its
 * value must be neither pending, failed nor empty. */
br_status br_stream_make_writable(br_stream *stream);

/* Call under the lock after launching a kernel that prints, so that its text is out by the exit. */
void br_context_note_printing(br_context *context);

/* The functions of brook.h, for a caller that holds the lock. */
br_status br_stream_create_locked(br_context *context, const br_stream_desc *desc,
                                  br_stream **stream);
br_status br_stream_download_locked(br_stream *stream, void *data, int64_t size);
br_status br_stream_sync_locked(br_stream *stream);
br_status br_stream_release_locked(br_stream *stream); /* of one that has no keeper */

/* Refuses a descriptor from a later release that sets a field which this one lacks. */
br_status br_check_reserved(const uint64_t *reserved, size_t count, const char *descriptor);
#define BR_CHECK_RESERVED(reserved, descriptor)                                                    \
    br_check_reserved(reserved, BR_COUNTOF(reserved), descriptor)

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
