/* files.h: loading and saving for arrays, whose type and axes are not those of a given stream. */
#ifndef BR_API_FILES_H
#define BR_API_FILES_H

#include "api/handles.h"

/* A new stream with the type and shape of a .npy file. `*rank` is the file's, and may be 0. */
br_status br_stream_from_npy(br_context *context, const char *path, br_stream **stream, int *rank);

/* Saves the stream's elements under another shape of the same count. */
br_status br_stream_to_npy(br_stream *stream, const char *path, int rank, const br_shape *shape);

#endif
