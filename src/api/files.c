/* files.c: loading streams from raw and .npy files, and saving them.
 * On several ranks each opens the file itself, and reads or writes its own rows. */
#include "api/files.h"

#include "api/operation.h"
#include "base/npy.h"
#include "plan/backing.h"
#include "plan/compute.h"
#include "plan/ranks/slabs.h"
#include "plan/stations.h"
#include "plan/storage.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

static br_status check_path(const char *path) {
    if (!path || !*path)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the file's path is %s", path ? "empty" : "NULL");
    return BR_OK;
}

static br_status read_desc(const char *path, const br_file_desc *desc, br_backing *file) {
    static const br_file_desc defaults;
    static const br_backing_format formats[] = {[BR_FILE_BY_NAME] = BR_BACKING_BY_NAME,
                                                [BR_FILE_NPY] = BR_BACKING_NPY,
                                                [BR_FILE_RAW] = BR_BACKING_RAW};
    desc = desc ? desc : &defaults;
    BR_TRY(check_path(path));
    BR_TRY(BR_CHECK_RESERVED(desc->reserved, "br_file_desc"));
    if ((unsigned)desc->format >= BR_COUNTOF(formats))
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the format must be BR_FILE_BY_NAME, BR_FILE_NPY or BR_FILE_RAW");
    if ((unsigned)desc->byte_order > BR_BIG_ENDIAN)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "the byte order must be BR_HOST_ENDIAN, BR_LITTLE_ENDIAN or BR_BIG_ENDIAN");
    if (desc->offset < 0)
        return BR_FAIL(BR_ERROR_ARGUMENT, "the offset is negative: %" PRId64, desc->offset);
    br_byte_order foreign = br_host_is_big_endian() ? BR_LITTLE_ENDIAN : BR_BIG_ENDIAN;
    *file = (br_backing){path, formats[desc->format], desc->byte_order == foreign, desc->offset,
                         .as_complex = desc->as_complex};
    return BR_OK;
}

static br_status wait_for_all(br_graph *graph, br_status status) {
    BR_TRY(br_ranks_agree(graph, BR_OK, NULL));
    return br_ranks_share_failure(graph, status);
}

/* Loading */

/* `stream` is NULL if it is yet to be made. */
static br_status blame_loading(br_status status, const br_backing *file, const br_stream *stream) {
    if (!stream)
        return BR_FAIL(status, "cannot load '%s': %s", file->path, br_error_message());
    if (status == BR_ERROR_SHAPE && file->rank != BR_ANY_RANK)
        return BR_FAIL(status, "cannot load '%s' into %s, which is %s%s: %s", file->path,
                       br_stream_phrase(stream).text, stream->type->name,
                       br_shape_phrase(stream).text, br_error_message());
    return BR_FAIL(status, "cannot load '%s' into %s: %s", file->path,
                   br_stream_phrase(stream).text, br_error_message());
}

/* One rank may write the file just before, or replace it just after. */
static br_status open_file(br_graph *graph, br_backing *file, const br_stream *stream,
                           br_store **store) {
    br_ranks_begin(graph, "streamLoad", (ir_location){0}, NULL);
    BR_TRY(wait_for_all(graph, BR_OK));
    file->is_shared = graph->ranks != NULL;
    br_status status = br_backing_open(file, store);
    status = wait_for_all(graph, status == BR_OK ? BR_OK : blame_loading(status, file, stream));
    if (status == BR_OK) { /* the ranks must have found the same shape */
        br_ranks_begin(graph, "streamLoad", (ir_location){0}, &file->shape);
        status = br_ranks_agree(graph, BR_OK, NULL);
    }
    if (status != BR_OK)
        br_store_drop(*store);
    return status;
}

static br_status record_load(br_operation *op, br_stream *stream, const br_backing *file,
                             br_store *store) {
    br_value *value;
    BR_TRY(br_recording_value(&op->recording, &file->shape, file->type->size, &value));
    br_box whole = br_whole_box(value);
    br_holding *holding;
    if (br_value_bytes(value) > 0)
        BR_TRY(br_value_add_store(value, &whole, store, &holding));
    return br_operation_write(op, stream, value);
}

/* Takes over the caller's hold on the store. */
static br_status give_file(br_stream *stream, const br_backing *file, br_store *store) {
    br_relieve_memory(&stream->context->graph, stream->contents.value);
    br_operation op;
    br_operation_begin(&op, stream->context, "streamLoad");
    br_status status = br_operation_end(&op, record_load(&op, stream, file, store));
    br_store_drop(store);
    if (status == BR_OK && !stream->parent)
        stream->contents.rank = (int)br_max(file->rank, 1);
    return status;
}

static br_status load(br_stream *stream, br_backing *file) {
    BR_TRY(br_check_writable(stream));
    bool has_shape = stream->parent || br_value_bytes(stream->contents.value) > 0;
    file->type = stream->type;
    file->shape = *br_stream_shape(stream);
    file->rank = has_shape ? stream->contents.rank : BR_ANY_RANK;
    br_store *store;
    BR_TRY(open_file(&stream->context->graph, file, stream, &store));
    return give_file(stream, file, store);
}

br_status br_stream_load(br_stream *stream, const char *path, const br_file_desc *desc) {
    BR_REQUIRE(stream);
    br_backing file;
    BR_TRY(read_desc(path, desc, &file));
    BR_RETURN_LOCKED(stream->context, load(stream, &file));
}

static br_status load_new(br_context *context, br_backing *file, br_stream **stream) {
    file->format = BR_BACKING_NPY;
    file->rank = BR_ANY_RANK;
    br_store *store;
    BR_TRY(open_file(&context->graph, file, NULL, &store));
    br_stream model = {.context = context, .type = file->type}, *made;
    br_status status = br_stream_add(&model, &file->shape, "", &made);
    if (status != BR_OK)
        br_store_drop(store);
    else if ((status = give_file(made, file, store)) != BR_OK)
        br_stream_release_locked(made);
    *stream = status == BR_OK ? made : NULL;
    return status;
}

br_status br_stream_from_file(br_context *context, const char *path, const br_file_desc *desc,
                              br_stream **stream) {
    BR_REQUIRE(stream);
    *stream = NULL;
    BR_REQUIRE(context);
    br_backing file;
    BR_TRY(read_desc(path, desc, &file));
    if (file.format == BR_BACKING_RAW)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "cannot load '%s': a raw file does not state its type; use br_stream_load",
                       path);
    BR_RETURN_LOCKED(context, load_new(context, &file, stream));
}

static br_status load_array(br_context *context, const char *path, br_stream **stream, int *rank) {
    br_backing file = {.path = path, .is_array = true};
    BR_TRY(load_new(context, &file, stream));
    *rank = file.rank;
    return BR_OK;
}

br_status br_stream_from_npy(br_context *context, const char *path, br_stream **stream, int *rank) {
    BR_TRY(check_path(path));
    BR_RETURN_LOCKED(context, load_array(context, path, stream, rank));
}

/* Saving */

static br_status blame_saving(br_status status, const br_backing *file) {
    return status == BR_OK
               ? BR_OK
               : BR_FAIL(status, "cannot save '%s': %s", file->path, br_error_message());
}

/* Rank 0 makes the temporary, and the others learn its path. */
static br_status begin_file(br_graph *graph, const br_backing *file, const br_shape *shape,
                            char temporary[PATH_MAX], br_store **store) {
    bool is_first = br_rank(graph) == 0;
    br_ranks_begin(graph, "streamSave", (ir_location){0}, shape);
    BR_TRY(br_ranks_agree(graph, BR_OK, NULL));
    br_status status = is_first ? br_backing_create(file, shape, store) : BR_OK;
    BR_TRY(br_ranks_follow_first(graph, blame_saving(status, file), 1));
    if (is_first)
        snprintf(temporary, PATH_MAX, "%s", br_backing_temporary_path(*store));
    BR_TRY(br_ranks_broadcast(graph, temporary, PATH_MAX));
    status = is_first ? BR_OK : br_backing_join(file, shape, temporary, store);
    return wait_for_all(graph, blame_saving(status, file));
}

/* A value that does not fit in memory is computed into the store, and then stays there. */
static br_status write_own_rows(br_graph *graph, br_value *value, const br_backing *file,
                                br_store *store) {
    value->sink = store;
    graph->delivered = value;
    br_compute(graph, value, BR_STOP_READ);
    graph->delivered = NULL;
    value->sink = NULL;
    br_ranks_begin(graph, "streamSave", (ir_location){0}, NULL);
    BR_TRY(br_value_status(value));
    br_box rows = br_own_part(graph, &value->shape);
    BR_TRY(br_value_copy_to_store(graph, value, &rows, store));
    return br_rank(graph) > 0 ? blame_saving(br_backing_sync(store), file) : BR_OK;
}

static br_status commit(br_graph *graph, const br_backing *file, br_store *store) {
    br_status status = br_rank(graph) == 0 ? br_backing_commit(store) : BR_OK;
    BR_TRY(br_ranks_follow_first(graph, blame_saving(status, file), 1));
    /* The file is saved either way. */
    if (store->references > 1)
        br_backing_watch(store);
    return wait_for_all(graph, BR_OK);
}

static br_status save_value(br_graph *graph, br_value *value, const br_backing *file) {
    char temporary[PATH_MAX] = "";
    br_store *store = NULL;
    br_status status = begin_file(graph, file, &value->shape, temporary, &store);
    if (graph->ranks)
        graph->ranks->unfinished = temporary;
    if (status == BR_OK)
        status = wait_for_all(graph, write_own_rows(graph, value, file, store));
    if (graph->ranks)
        graph->ranks->unfinished = NULL;
    if (status == BR_OK)
        status = commit(graph, file, store);
    if (store)
        br_backing_end(store);
    br_store_drop(store);
    /* A rank that exits with the failure has the others killed, so they tidy up first. */
    return status == BR_OK ? BR_OK : wait_for_all(graph, status);
}

static br_status save(br_stream *stream, br_backing *file) {
    br_graph *graph = &stream->context->graph;
    BR_TRY(br_stream_failure(stream));
    file->type = stream->type;
    file->is_shared = graph->ranks != NULL;
    if (file->rank == BR_ANY_RANK) {
        file->rank = stream->contents.rank;
        file->shape = *br_stream_shape(stream);
    }
    br_graph_flush_output(graph);
    br_value *value;
    BR_TRY(br_stream_hold_elements(stream, "streamSave", &value));
    br_status status = save_value(graph, value, file);
    br_value_drop(graph, value);
    return status;
}

br_status br_stream_save(br_stream *stream, const char *path, const br_file_desc *desc) {
    BR_REQUIRE(stream);
    br_backing file;
    BR_TRY(read_desc(path, desc, &file));
    if (file.offset != 0)
        return BR_FAIL(BR_ERROR_ARGUMENT,
                       "cannot save '%s' at an offset: saving replaces the whole file", path);
    file.rank = BR_ANY_RANK;
    BR_RETURN_LOCKED(stream->context, save(stream, &file));
}

br_status br_stream_to_npy(br_stream *stream, const char *path, int rank, const br_shape *shape) {
    BR_TRY(check_path(path));
    br_backing file = {.path = path, .format = BR_BACKING_NPY, .rank = rank, .shape = *shape};
    BR_RETURN_LOCKED(stream->context, save(stream, &file));
}
