/* operation.h: one call of a user's, as nodes between the values of any kinds of stream.
 *
 * Reads see what the streams held at the beginning, and writes show only at a successful end. The
 * caller holds the context's lock throughout. */
#ifndef BR_API_OPERATION_H
#define BR_API_OPERATION_H

#include "api/handles.h"

typedef struct br_write {
    br_stream *stream; /* never a view */
    br_value *value;
} br_write;

typedef struct br_operation {
    br_context *context;
    int write_count;
    br_write writes[IR_MAX_PARAMS];
    br_recording recording;
} br_operation;

/* `name` is the call's in the messages of later failures. */
void br_operation_begin(br_operation *op, br_context *context, const char *name);

/* Gives the recording its place in the user's program, and the fast_math of `kernel`, if any. */
br_status br_operation_locate(br_operation *op, ir_location site, const br_kernel *kernel);

/* The stream's elements, resized to `shape`. The value lasts until the end. */
br_status br_operation_read(br_operation *op, br_stream *stream, const br_shape *shape,
                            br_value **value);

/* The value must have the stream's shape if that is a view or is wrapped. */
br_status br_operation_write(br_operation *op, br_stream *stream, br_value *value);

/* Makes the writes if `status` is BR_OK, and lets go of all else. Returns `status`. */
br_status br_operation_end(br_operation *op, br_status status);

/* Reading and writing make these checks too, but by then the reference device has run nodes. */
br_status br_check_readable(br_stream *stream);
br_status br_check_writable(br_stream *stream);

/* Whether the two are one stream, or have an element in common. */
bool br_streams_overlap(br_stream *a, br_stream *b);

/* BR_OK, or the failure that the stream or its parent holds. */
br_status br_stream_failure(br_stream *stream);

/* An operation that only reads. The caller must drop the value, as br_deliver does. */
br_status br_stream_hold_elements(br_stream *stream, const char *name, br_value **value);

/* Computes a value, copies it to the host and drops it. */
br_status br_deliver(br_graph *graph, br_value *value, void *data);

#endif
