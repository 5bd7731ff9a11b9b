/* streams.c: stream declarations and operations at run time.
 *
 * A parameter is a copy of the caller's pointer. So that changes show through it, a handle keeps
 * one br_stream from its creation to its release, and operations change that stream's contents.
 * A handle that must be empty and yet have a stream holds a vacant one. */
#include "host/runtime/runtime.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct extents {
    int rank;
    int64_t along[BR_MAX_RANK];
} extents;

/* A vacant stream is known by its shape, which follows it through swaps. */
enum { VACANT_MARK = 0x656D7074 };
static const extents vacant = {BR_MAX_RANK, {0, 0, 0, VACANT_MARK}};

static bool is_empty(br_stream *stream) {
    return !stream || (br_stream_count(stream) == 0 && br_stream_extent(stream, 3) == VACANT_MARK);
}

bool br_host_lacks_stream(br_host_at site, br_stream *stream) {
    bool lacks = is_empty(stream);
    if (lacks && stream) /* a vout that fails keeps the shape that it had */
        br_host_require(site, br_stream_status(stream));
    return lacks;
}

static void require_created(br_host_at site, br_stream *stream) {
    if (br_host_lacks_stream(site, stream))
        br_host_fail(site, "'%s' is an empty handle; call streamCreate first", site->br_name);
}

/* Only a parameter or a C pointer gets here without a stream. */
static void require_changeable(br_host_at site, const br_stream *stream) {
    if (!stream)
        br_host_fail(site, "a null 'br_stream *' was given where a stream is to be changed");
}

br_context *br_host_context(br_host_at site) {
    br_context *context = NULL;
    br_host_require(site, br_context_shared(&context));
    return context;
}

static br_stream_desc describe(br_host_at site, extents shape) {
    br_stream_desc desc = {.type = site->br_type,
                           .module = br_host_module(site, site->br_unit),
                           .rank = shape.rank,
                           .label = site->br_name};
    memcpy(desc.shape, shape.along, sizeof desc.shape);
    return desc;
}

static br_stream *make(br_host_at site, br_context *context, extents shape) {
    br_stream_desc desc = describe(site, shape);
    br_stream *stream = NULL;
    br_host_require(site, br_stream_create(context, &desc, &stream));
    return stream;
}

static br_stream *make_for(br_host_at site, const br_host_stream *handle, extents shape) {
    br_stream *stream = make(site, br_host_context(site), shape);
    br_holders_add(site, handle, stream, BR_OWNS);
    return stream;
}

static br_status destroy(br_stream *stream) {
    return br_holders_leave(stream) ? br_stream_release(stream) : BR_OK;
}

static void refill(br_host_at site, br_stream *stream, extents shape) {
    require_changeable(site, stream);
    br_stream *fresh = make(site, br_stream_context(stream), shape);
    br_host_require(site, br_stream_assign(stream, fresh));
    br_host_require(site, br_stream_release(fresh));
}

/* Declarations */

br_host_stream br_host_new(br_host_at site, br_host_stream *handle, int rank, long a, long b,
                           long c, long d) {
    return make_for(site, handle, (extents){rank, {a, b, c, d}});
}

br_host_stream br_host_new_iterator(br_host_at site, br_host_stream *handle, int rank, long a,
                                    long b, long c, long d, const void *bounds,
                                    unsigned long size) {
    br_stream_desc desc = describe(site, (extents){rank, {a, b, c, d}});
    br_stream *stream = NULL;
    br_host_require(site, br_stream_iterator(br_host_context(site), &desc, bounds,
                                             (const char *)bounds + size, size, &stream));
    br_holders_add(site, handle, stream, BR_OWNS);
    return stream;
}

int br_host_keep(br_host_stream *handle, br_host_stream stream) {
    br_stream *first = NULL;
    if (!__atomic_compare_exchange_n(handle, &first, stream, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        destroy(stream);
    return 1;
}

void br_host_leave(br_host_stream *handle) {
    if (*handle)
        destroy(*handle);
    *handle = NULL;
}

struct br_host_array br_host_enter_array(void *handles, unsigned long size) {
    return (struct br_host_array){memset(handles, 0, size), size / sizeof(br_host_stream)};
}

void br_host_leave_array(struct br_host_array *array) {
    for (unsigned long i = 0; i < array->br_count; i++)
        br_host_leave(&array->br_handles[i]);
}

void *br_host_zeroed(unsigned long size) {
    return calloc(1, size);
}

/* Handles */

br_host_stream br_host_lend(br_host_at site, const br_host_stream *handle) {
    if (!*handle)
        *(br_host_stream *)handle = make_for(site, handle, vacant);
    return *handle;
}

br_host_stream br_host_claim(br_host_at site, br_host_stream *handle) {
    if (br_holders_find(handle) == BR_HOLDS_NOTHING)
        *handle = NULL;
    return br_host_lend(site, handle);
}

br_host_stream *br_host_borrow(br_host_at site, br_host_stream *handle) {
    if (*handle)
        br_holders_add(site, handle, *handle, BR_BORROWS);
    return handle;
}

br_host_stream *br_host_share(br_host_at site, br_host_stream *handle) {
    if (*handle)
        br_holders_add(site, NULL, *handle, BR_SHARES);
    return handle;
}

void br_host_leave_shared(br_host_stream **handle) {
    br_host_leave(*handle);
}

void br_host_exchange(br_host_stream *a, br_host_stream *b) {
    br_stream *first = *a;
    *a = *b;
    *b = first;
}

br_host_stream br_host_given(br_host_at site, br_host_stream stream) {
    require_created(site, stream);
    return stream;
}

br_host_stream br_host_domain(br_host_at site, br_host_stream *view, br_host_stream parent,
                              int rank, struct br_host_position low, struct br_host_position high) {
    int64_t begin[BR_MAX_RANK] = {0}, end[BR_MAX_RANK] = {0};
    for (int axis = 0; axis < rank; axis++) {
        begin[rank - 1 - axis] = low.br_along[axis];
        end[rank - 1 - axis] = high.br_along[axis];
    }
    require_created(site, parent);
    br_host_leave(view);
    br_host_require(site, br_stream_domain(parent, rank, begin, end, view));
    return *view;
}

/* Operations */

void br_host_create(br_host_at site, br_host_stream stream, int rank, long a, long b, long c,
                    long d) {
    refill(site, stream, (extents){rank, {a, b, c, d}});
}

void br_host_clear(br_host_at site, br_host_stream stream) {
    if (stream)
        refill(site, stream, vacant);
}

void br_host_drop(br_host_at site, br_host_stream *handle) {
    if (br_holders_find(handle) == BR_BORROWS) {
        br_host_clear(site, *handle);
    } else if (*handle) {
        br_host_require(site, destroy(*handle));
        *handle = NULL;
    }
}

void br_host_assign(br_host_at site, br_host_stream target, br_host_stream source) {
    require_changeable(site, target);
    require_created(site, source);
    br_host_require(site, br_stream_assign(target, source));
}

void br_host_swap(br_host_at site, br_host_stream a, br_host_stream b) {
    require_changeable(site, a);
    require_changeable(site, b);
    br_host_require(site, br_stream_swap(a, b));
}

void br_host_sync(br_host_at site, br_host_stream stream) {
    require_created(site, stream);
    br_host_require(site, br_stream_sync(stream));
}

/* The shape of a failed vout means nothing. */
long br_host_count(br_host_at site, br_host_stream stream) {
    if (stream)
        br_host_require(site, br_stream_status(stream));
    return br_stream_count(stream);
}

const float *br_host_size(br_host_at site, br_host_stream stream, float *along) {
    if (br_host_count(site, stream) == 0 && is_empty(stream))
        return along;
    for (int axis = 0, rank = br_stream_rank(stream); axis < rank; axis++)
        along[axis] = (float)br_stream_extent(stream, rank - 1 - axis);
    return along;
}

static void write_to_file(void *file, const char *text, size_t size) {
    fwrite(text, 1, size, file);
}

void br_host_print(br_host_at site, br_host_stream stream, int old_flag) {
    (void)old_flag;
    require_created(site, stream);
    br_host_require(site, br_stream_print(stream, write_to_file, stdout));
}

br_host_stream br_host_handle(br_host_stream stream) {
    return is_empty(stream) ? NULL : stream;
}

static int64_t bytes_to_copy(br_host_at site, br_stream *stream, long available) {
    require_created(site, stream);
    int64_t bytes = br_stream_bytes(stream);
    if (available >= 0 && available < bytes)
        br_host_fail(site, "the array is too small: it has %ld bytes, and '%s' has %" PRId64,
                     available, site->br_name, bytes);
    return bytes;
}

void br_host_read(br_host_at site, br_host_stream stream, const void *data, long available) {
    br_host_require(site, br_stream_upload(stream, data, bytes_to_copy(site, stream, available)));
}

void br_host_write(br_host_at site, br_host_stream stream, void *data, long available) {
    br_host_require(site, br_stream_download(stream, data, bytes_to_copy(site, stream, available)));
}

void br_host_load(br_host_at site, br_host_stream stream, const char *path) {
    require_changeable(site, stream);
    br_host_require(site, br_stream_load(stream, path, NULL));
}

/* The path may be /dev/stdout, where earlier text must come first. */
void br_host_save(br_host_at site, br_host_stream stream, const char *path) {
    require_created(site, stream);
    fflush(stdout);
    br_host_require(site, br_stream_save(stream, path, NULL));
}

int br_host_process_rank(br_host_at site) {
    return br_context_process_rank(br_host_context(site));
}

int br_host_process_count(br_host_at site) {
    return br_context_process_count(br_host_context(site));
}

long br_host_local_first(br_host_at site, br_host_stream stream) {
    return br_host_count(site, stream) ? br_stream_local_first(stream) : 0;
}

long br_host_local_count(br_host_at site, br_host_stream stream) {
    return br_host_count(site, stream) ? br_stream_local_count(stream) : 0;
}

static int64_t local_bytes_to_copy(br_host_at site, br_stream *stream, long available) {
    require_created(site, stream);
    int64_t count = br_stream_local_count(stream);
    int64_t bytes = count ? br_stream_bytes(stream) / br_stream_count(stream) * count : 0;
    if (available >= 0 && available < bytes)
        br_host_fail(site,
                     "the array is too small: it has %ld bytes, and rank %d's part of '%s' has "
                     "%" PRId64,
                     available, br_context_process_rank(br_stream_context(stream)), site->br_name,
                     bytes);
    return bytes;
}

void br_host_read_local(br_host_at site, br_host_stream stream, const void *data, long available) {
    int64_t bytes = local_bytes_to_copy(site, stream, available);
    br_host_require(site, br_stream_upload_local(stream, data, bytes));
}

void br_host_write_local(br_host_at site, br_host_stream stream, void *data, long available) {
    int64_t bytes = local_bytes_to_copy(site, stream, available);
    br_host_require(site, br_stream_download_local(stream, data, bytes));
}

br_host_stream br_host_constant_array(br_host_at site, br_host_stream *handle, int rank, long a,
                                      long b, long c, long d, const void *data, long available) {
    br_host_leave(handle);
    *handle = br_host_new(site, handle, rank, a, b, c, d);
    br_host_read(site, *handle, data, available);
    return *handle;
}
