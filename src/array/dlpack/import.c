/* import.c: a foreign tensor as a stream that wraps its memory, or else as a copy. */
#include "array/dlpack/source.h"
#include "brook/dlpack.h"

#include <stdlib.h>
#include <string.h>

/* One of the two is set. */
typedef struct borrowed {
    br_keeper keeper;
    br_dl_versioned *versioned;
    br_dl_legacy *legacy;
} borrowed;

typedef struct import {
    br_context *context;
    borrowed *tensor;
    br_switch copy;
    bool is_read_only;
    br_tensor_source source;
    const char *obstacle; /* to sharing */
} import;

/* These follow the stream's name. */
static const char marked_read_only[] = "shares a read-only tensor";
static const char only_a_copy[] =
    "is a copy of a tensor that could not be shared, which writes would not reach; ask for a copy "
    "when importing it";

static void delete_tensor(br_keeper *keeper) {
    borrowed *tensor = (borrowed *)keeper;
    if (tensor->versioned && tensor->versioned->deleter)
        tensor->versioned->deleter(tensor->versioned);
    if (tensor->legacy && tensor->legacy->deleter)
        tensor->legacy->deleter(tensor->legacy);
    free(tensor);
}

static bool has_same_elements(const import *job, const br_stream *stream) {
    const br_tensor_source *source = &job->source;
    return stream->contents.wrap->memory == source->first &&
           br_same_layout(stream->type, br_ir_builtin_layout(source->desc.type)) &&
           stream->contents.rank == source->desc.rank &&
           br_shape_equal(br_stream_shape(stream), &source->shape) &&
           !stream->contents.read_only == !job->is_read_only && !stream->may_overlap;
}

static br_status wrap_tensor(const import *job, br_stream **stream) {
    BR_TRY(br_stream_create_locked(job->context, &job->source.desc, stream));
    br_status status = br_stream_attach(*stream, job->source.kind, job->source.first);
    if (status == BR_OK) {
        (*stream)->contents.read_only = job->is_read_only ? marked_read_only : NULL;
    } else {
        br_stream_release_locked(*stream);
        *stream = NULL;
    }
    return status;
}

/* Leaves the stream NULL if there is an obstacle. */
static br_status share(import *job, br_stream **stream) {
    const br_tensor_source *source = &job->source;
    int64_t bytes = br_shape_count(&source->shape) * source->element_size;
    br_stream *other = br_find_wrapper(job->context, source->first, bytes);
    if (!source->is_packed) {
        job->obstacle = "its elements are not packed in row-major order";
    } else if (!source->is_aligned) {
        job->obstacle = "its memory is not aligned for its type";
    } else if (!other) {
        BR_TRY(wrap_tensor(job, stream));
    } else if (has_same_elements(job, other)) {
        other->extra_handles++;
        *stream = other;
    } else {
        job->obstacle = "its memory overlaps that of a live stream";
    }
    /* One keeper is enough, and a second might hold the first through an earlier export. */
    if (*stream && !(*stream)->contents.keeper) {
        (*stream)->contents.keeper = &job->tensor->keeper;
        br_keeper_hold(&job->tensor->keeper);
    }
    return BR_OK;
}

static br_status share_under_lock(import *job, br_stream **stream) {
    BR_RETURN_LOCKED(job->context, share(job, stream));
}

static br_status copy(const import *job, br_stream **stream) {
    BR_TRY(br_stream_create(job->context, &job->source.desc, stream));
    br_status status = br_copy_tensor(&job->source, *stream);
    if (status != BR_OK) {
        br_stream_release(*stream);
        *stream = NULL;
    } else if (job->copy != BR_ON) {
        (*stream)->contents.read_only = only_a_copy;
    }
    return status;
}

static br_status make_stream(import *job, const br_import_desc *desc, br_stream **stream) {
    const br_dl_versioned *versioned = job->tensor->versioned;
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_import_desc"));
    if ((unsigned)(job->copy = desc->copy) > BR_OFF)
        return BR_FAIL(BR_ERROR_ARGUMENT, "copy must be BR_DEFAULT, BR_ON or BR_OFF");
    if (versioned && versioned->version.major != DL_MAJOR)
        return BR_FAIL(BR_ERROR_ARGUMENT, "it is of DLPack %u.%u, and Brook knows only %d.x",
                       versioned->version.major, versioned->version.minor, DL_MAJOR);
    job->is_read_only = versioned && versioned->flags & DL_READ_ONLY;
    BR_TRY(br_read_tensor(job->context,
                          versioned ? &versioned->dl_tensor : &job->tensor->legacy->dl_tensor,
                          &job->source));
    job->source.desc.label = desc->label;
    if (br_shape_count(&job->source.shape) == 0)
        return br_stream_create(job->context, &job->source.desc, stream);
    if (job->copy != BR_ON)
        BR_TRY(share_under_lock(job, stream));
    if (*stream)
        return BR_OK;
    if (job->copy == BR_OFF)
        return BR_FAIL(BR_ERROR_ARGUMENT, "%s, so it needs a copy", job->obstacle);
    return copy(job, stream);
}

static br_status import_tensor(br_context *context, br_dl_versioned *versioned,
                               br_dl_legacy *legacy, const br_import_desc *desc,
                               br_stream **stream) {
    static const br_import_desc defaults;
    borrowed *tensor = malloc(sizeof *tensor);
    if (!tensor)
        return BR_FAIL_MEMORY();
    *tensor = (borrowed){{1, delete_tensor}, versioned, legacy};
    br_status status = make_stream(&(import){context, tensor}, desc ? desc : &defaults, stream);
    if (status != BR_OK) {
        free(tensor);
        return BR_FAIL(status, "cannot import the tensor: %s", br_error_message());
    }
    br_keeper_drop(&tensor->keeper);
    return BR_OK;
}

br_status br_stream_from_dlpack(br_context *context, struct DLManagedTensorVersioned *tensor,
                                const br_import_desc *desc, br_stream **stream) {
    BR_REQUIRE(stream);
    *stream = NULL;
    BR_REQUIRE(context);
    BR_REQUIRE(tensor);
    return import_tensor(context, (br_dl_versioned *)tensor, NULL, desc, stream);
}

br_status br_stream_from_dlpack_legacy(br_context *context, struct DLManagedTensor *tensor,
                                       const br_import_desc *desc, br_stream **stream) {
    BR_REQUIRE(stream);
    *stream = NULL;
    BR_REQUIRE(context);
    BR_REQUIRE(tensor);
    return import_tensor(context, NULL, (br_dl_legacy *)tensor, desc, stream);
}
