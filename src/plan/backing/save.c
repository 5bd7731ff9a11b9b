/* save.c: stores that become a file once they are complete. */
#include "plan/backing/file_store.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct saving {
    const br_backing *wanted;
    const br_shape *shape;
    const char *temporary; /* to join */
} saving;

static br_status make_header(br_arena *arena, const br_backing *wanted, br_bytes *header) {
    int64_t extent[BR_MAX_RANK + 1];
    for (int axis = 0; axis < wanted->rank; axis++)
        extent[axis] = wanted->shape.extent[wanted->rank - 1 - axis];
    int width = wanted->as_complex ? 0 : br_vector_width(wanted->type);
    extent[wanted->rank] = width;
    const char *descr;
    if (wanted->as_complex)
        descr = br_describe_complex(arena, wanted->type, wanted->is_swapped);
    else
        BR_TRY(br_describe_records(arena, wanted->type, wanted->is_swapped, &descr));
    *header = br_npy_write_header(arena, descr, wanted->rank + (width > 0), extent);
    return BR_OK;
}

static br_status join(br_file_store *file, const char *temporary) {
    if ((file->fd = open(temporary, O_RDWR | O_CLOEXEC)) >= 0)
        return BR_OK;
    return BR_FAIL(BR_ERROR_FILE,
                   "cannot open '%s', which rank 0 has made: %s; all ranks must see its folder",
                   temporary, strerror(errno));
}

static br_status set_up(br_arena *arena, br_file_store *file, void *data) {
    const saving *job = data;
    const br_backing *wanted = job->wanted;
    br_backing_format format;
    br_bytes header = {0};
    if (wanted->as_complex &&
        (br_vector_width(wanted->type) != 2 || !ir_is_float(wanted->type->scalars->memory)))
        return BR_FAIL(BR_ERROR_TYPE, "complex numbers are 'float2' or 'double2', not '%s'",
                       wanted->type->name);
    BR_TRY(br_format_by_name(wanted, &format));
    if (format == BR_BACKING_NPY)
        BR_TRY(make_header(arena, wanted, &header));
    file->name = br_format(arena, "'%s'", wanted->path);
    file->start = (int64_t)header.size;
    file->box.shape = *job->shape;
    file->records = br_native_records(arena, wanted->type, wanted->is_swapped);
    if (job->temporary)
        return join(file, job->temporary);
    file->replacement = BR_NEW(arena, br_replacement, 1);
    int64_t size = file->start + br_shape_count(job->shape) * wanted->type->size;
    br_status status =
        br_replacement_begin(file->replacement, wanted->path, size, wanted->is_shared);
    file->fd = file->replacement->fd;
    return status == BR_OK ? br_write_at(file->fd, 0, header.data, file->start) : status;
}

br_status br_backing_create(const br_backing *file, const br_shape *shape, br_store **store) {
    return br_file_store_create(set_up, &(saving){file, shape}, store);
}

const char *br_backing_temporary_path(const br_store *store) {
    return ((const br_file_store *)store)->replacement->temporary;
}

br_status br_backing_join(const br_backing *file, const br_shape *shape, const char *temporary,
                          br_store **store) {
    return br_file_store_create(set_up, &(saving){file, shape, temporary}, store);
}

br_status br_backing_sync(br_store *store) {
    return fsync(((br_file_store *)store)->fd) == 0 || errno == EINVAL ? BR_OK
                                                                       : br_fail_with_errno();
}

br_status br_backing_commit(br_store *store) {
    return br_replacement_commit(((br_file_store *)store)->replacement);
}

void br_backing_end(br_store *store) {
    br_file_store *file = (br_file_store *)store;
    if (file->replacement)
        br_replacement_end(file->replacement);
    file->replacement = NULL;
}
