/* load.c: opening a file as a store. The descriptor stays open, so the store is not affected by
 * what happens to the name. A small file is read at once, and a pipe is copied to a scratch file.
 */
#include "plan/backing/file_store.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"
#include "plan/size_limit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* The second is what counts as small once descriptors are scarce. */
enum { SMALL_FILE = 1 << 20, MODEST_FILE = 64 << 20 };

typedef struct loading {
    br_arena *arena;
    br_backing *wanted;
    br_file_store *file;
    int64_t length;                   /* of a regular file, and -1 for any other */
    char first[BR_NPY_MAGIC_BYTES];   /* read ahead, to tell the format */
    int64_t first_count, first_taken; /* of those bytes */
} loading;

/* A br_npy_reader. The store's `start` follows it. */
static br_status read_next(void *data, void *bytes, int64_t size, int64_t *got) {
    loading *l = data;
    int64_t ahead = br_min(size, l->first_count - l->first_taken);
    memcpy(bytes, l->first + l->first_taken, (size_t)ahead);
    l->first_taken += ahead;
    BR_TRY(br_read_at(l->file->fd, l->length < 0 ? BR_IN_ORDER : l->file->start + ahead,
                      (char *)bytes + ahead, size - ahead, got));
    l->file->start += *got += ahead;
    return BR_OK;
}

static br_status open_file(loading *l) {
    br_file_store *file = l->file;
    file->fd = open(l->wanted->path,
                    O_RDONLY | O_NOCTTY | O_CLOEXEC | (l->wanted->is_shared ? O_NONBLOCK : 0));
    if (file->fd < 0 || fstat(file->fd, &file->seen) != 0)
        return br_fail_with_errno();
    if (S_ISDIR(file->seen.st_mode))
        return BR_FAIL(BR_ERROR_FILE, "it is a folder");
    if (l->wanted->is_shared && !S_ISREG(file->seen.st_mode))
        return BR_FAIL(BR_ERROR_FILE, "it is a pipe or a device, which several ranks cannot share");
    l->length = S_ISREG(file->seen.st_mode) ? file->seen.st_size : -1;
    file->is_watched = l->length >= 0;
    int64_t skipped = br_min(l->wanted->offset, l->length);
    if (l->length < 0)
        BR_TRY(br_copy_descriptor(-1, file->fd, l->wanted->offset, &skipped));
    if (skipped < l->wanted->offset)
        return BR_FAIL(BR_ERROR_FILE, "it has %" PRId64 " bytes, and the offset is %" PRId64,
                       skipped, l->wanted->offset);
    file->start = skipped;
    return BR_OK;
}

static int64_t bytes_of_elements(const br_backing *wanted) {
    return br_shape_count(&wanted->shape) * wanted->type->size;
}

static br_status choose_format(loading *l, br_backing_format *format) {
    BR_TRY(br_format_by_name(l->wanted, format));
    if (l->wanted->format != BR_BACKING_BY_NAME || *format == BR_BACKING_NPY)
        return BR_OK;
    /* Byte by byte, since a pipe may hold more than this load should take. */
    int64_t count = 0;
    for (int64_t got = 1; got && count < BR_NPY_MAGIC_BYTES && br_npy_may_start(l->first, count);
         count += got)
        BR_TRY(read_next(l, l->first + count, 1, &got));
    l->first_count = count;
    l->file->start -= count;
    if (count == BR_NPY_MAGIC_BYTES && br_npy_may_start(l->first, count))
        *format = BR_BACKING_NPY;
    return BR_OK;
}

static br_status take_shape(loading *l, const br_npy_header *header, const char *written) {
    if (header->rank > BR_MAX_RANK)
        return BR_FAIL(BR_ERROR_SHAPE, "it has the shape %s, and a stream has at most %d axes",
                       written, BR_MAX_RANK);
    br_shape shape = {{1, 1, 1, 1}};
    int64_t bytes = br_max(header->element_size, l->wanted->type->size);
    for (int axis = 0; axis < header->rank; axis++) {
        shape.extent[axis] = header->extent[header->rank - 1 - axis];
        if (!br_extend_size(&bytes, shape.extent[axis]))
            return BR_FAIL(BR_ERROR_LIMIT, "its shape %s passes the limit of 2^50 bytes", written);
    }
    if (l->wanted->rank == BR_ANY_RANK) {
        l->wanted->rank = header->rank;
        l->wanted->shape = shape;
    }
    if (!br_shape_equal(&shape, &l->wanted->shape))
        return BR_FAIL(BR_ERROR_SHAPE, "it has the shape %s", written);
    return BR_OK;
}

static br_status take_type(loading *l, const br_npy_header *header) {
    const br_npy_scalar *first = header->scalars.items;
    if (*first->path && l->wanted->is_array)
        return BR_FAIL(BR_ERROR_TYPE, "its dtype is %s, but an array holds single real numbers",
                       header->descr);
    bool is_complex =
        header->scalars.count == 2 && first->kind == 'f' && strcmp(first->path, "[0]") == 0;
    if (*first->path && !is_complex)
        return BR_FAIL(BR_ERROR_TYPE,
                       "its dtype is %s; make a stream of such elements, and load it into that",
                       header->descr);
    l->wanted->type = is_complex ? br_ir_builtin_layout(first->size == 4 ? "float2" : "double2")
                                 : br_type_of_npy_scalar(first);
    return BR_OK;
}

/* Gives the size of the records. */
static br_status read_header(loading *l, int64_t *size) {
    br_file_store *file = l->file;
    br_npy_header header;
    BR_TRY(br_npy_read_header(l->arena, read_next, l, &header));
    if (!l->wanted->type)
        BR_TRY(take_type(l, &header));
    const char *shape = br_npy_tuple(l->arena, header.rank, header.extent);
    BR_TRY(br_match_records(l->arena, &header, l->wanted->type, &file->records));
    BR_TRY(take_shape(l, &header, shape));
    file->is_fortran = header.is_fortran;
    *size = br_shape_count(&l->wanted->shape) * file->records.record_size *
            (file->records.has_planes ? (int64_t)file->records.fields.count : 1);
    return BR_OK;
}

/* Moves up to `most` bytes of a pipe to a scratch file, which takes its place. */
static br_status drain_pipe(loading *l, int64_t most) {
    br_file_store *file = l->file;
    int pipe = file->fd, scratch;
    BR_TRY(br_open_scratch(&scratch));
    int64_t ahead = br_min(l->first_count - l->first_taken, most), rest = 0;
    br_status status = br_write_at(scratch, BR_IN_ORDER, l->first + l->first_taken, ahead);
    if (status == BR_OK)
        status = br_copy_descriptor(scratch, pipe, most - ahead, &rest);
    close(pipe);
    file->fd = scratch;
    file->start = 0;
    l->length = ahead + rest;
    if (status != BR_OK)
        return BR_FAIL(status, "cannot copy it to a temporary file in '%s': %s",
                       br_scratch_folder(), br_error_message());
    return BR_OK;
}

static br_status check_npy(loading *l, int64_t *size) {
    BR_TRY(read_header(l, size));
    if (l->length < 0)
        BR_TRY(drain_pipe(l, *size));
    if (l->length - l->file->start < *size)
        return BR_FAIL(BR_ERROR_FILE,
                       "it is truncated: its header promises %" PRId64
                       " bytes of elements, and there are %" PRId64,
                       *size, l->length - l->file->start);
    return BR_OK;
}

static br_status check_raw(loading *l, int64_t *size) {
    br_backing *wanted = l->wanted;
    bool has_shape = wanted->rank != BR_ANY_RANK;
    if (!has_shape && S_ISCHR(l->file->seen.st_mode))
        return BR_FAIL(BR_ERROR_FILE,
                       "it is a device, which may never end; give the stream a shape");
    if (l->length < 0)
        BR_TRY(drain_pipe(l, has_shape ? bytes_of_elements(wanted) : BR_MAX_BYTES));
    *size = l->length - l->file->start;
    const char *has = br_format(l->arena, "it is a raw file of %" PRId64 " bytes%s", *size,
                                wanted->offset ? " after the offset" : "");
    if (!has_shape && *size % wanted->type->size != 0)
        return BR_FAIL(BR_ERROR_SHAPE, "%s, which is not a multiple of the %d bytes of '%s'", has,
                       wanted->type->size, wanted->type->name);
    if (*size > BR_MAX_BYTES)
        return BR_FAIL(BR_ERROR_LIMIT, "%s, and the limit is 2^50", has);
    if (!has_shape) {
        wanted->rank = 1;
        wanted->shape = (br_shape){{*size / wanted->type->size, 1, 1, 1}};
    }
    if (*size != bytes_of_elements(wanted))
        return BR_FAIL(BR_ERROR_SHAPE, "%s, not %" PRId64, has, bytes_of_elements(wanted));
    l->file->records = br_native_records(l->arena, wanted->type, wanted->is_swapped);
    return BR_OK;
}

static br_status read_at_once(br_arena *arena, br_file_store *file, int64_t size) {
    char *copy = BR_NEW(arena, char, size);
    BR_TRY(br_read_records(file, 0, copy, size));
    BR_TRY(br_check_unchanged(file));
    close(file->fd);
    file->fd = -1;
    file->is_watched = false;
    file->copy = copy;
    return BR_OK;
}

static br_status set_up(br_arena *arena, br_file_store *file, void *wanted) {
    loading l = {arena, wanted, file};
    br_backing_format format;
    int64_t size = 0;
    file->name = br_format(arena, "'%s'", l.wanted->path);
    BR_TRY(open_file(&l));
    BR_TRY(choose_format(&l, &format));
    BR_TRY(format == BR_BACKING_NPY ? check_npy(&l, &size) : check_raw(&l, &size));
    file->box.shape = l.wanted->shape;
    if (size <= (br_file_stores_abound() ? MODEST_FILE : SMALL_FILE))
        return read_at_once(arena, file, size);
    BR_TRY(br_check_unchanged(file));
    return file->is_watched ? br_backing_watch(&file->store) : BR_OK;
}

br_status br_backing_open(br_backing *file, br_store **store) {
    return br_file_store_create(set_up, file, store);
}
