/* boxes.c: between a box's elements, packed in memory, and a file's records.
 *
 * Long runs of native records go straight to their place. All else is read in tiles that fit a
 * cache, in the file's order and with short gaps included, and is rearranged from there. */
#include "plan/backing/file_store.h"

#include "base/descriptor.h"
#include "base/error.h"

#include <stdlib.h>
#include <string.h>

enum {
    TILE_BYTES = 1 << 20,
    GAP_BYTES = 2048, /* reading this much takes as long as one more system call */
    CACHE_LINE = 64,
    TRANSPOSED_RUN = 64, /* elements that are put side by side from as many distant records */
    PLAIN_RUN = 1024
};

/* Arrays are indexed by the box's axes, but for `order`, which lists those from the file's fastest.
 * Steps are in bytes. */
typedef struct reading {
    const br_file_store *file;
    int order[BR_MAX_RANK];
    int64_t file_step[BR_MAX_RANK], data_step[BR_MAX_RANK];
    int inner; /* the first axis along which the box has several elements */
    bool is_transposed;
    const br_record_field *fields;
    size_t field_count;
    char *buffer;
    int64_t capacity;
} reading;

typedef struct tile {
    br_shape shape;
    int64_t in_file;
    char *data;
    int joined;   /* how many of the file's axes one read covers */
    int64_t run;  /* the bytes of that read */
    int64_t size; /* in the buffer */
    int64_t step[BR_MAX_RANK];
} tile;

static void lay_out(const reading *r, tile *t) {
    t->joined = 0;
    t->size = t->run = r->file->records.record_size;
    for (int i = 0; i < BR_MAX_RANK; i++) {
        int axis = r->order[i];
        int64_t extent = t->shape.extent[axis];
        if (t->joined == i && (extent == 1 || r->file_step[axis] - t->run <= GAP_BYTES)) {
            t->joined++;
            t->step[axis] = r->file_step[axis];
            t->size = t->run += (extent - 1) * t->step[axis];
        } else {
            /* An odd number of lines keeps the runs out of each other's place in the cache. */
            t->step[axis] = t->size < GAP_BYTES || extent == 1
                                ? t->size
                                : (br_ceil_div(t->size, CACHE_LINE) | 1) * CACHE_LINE;
            t->size = t->step[axis] * extent;
        }
    }
}

/* Moves on in the file's order, over its axes from `first`. Returns false after the last. */
static bool advance(const reading *r, const br_shape *shape, int first, int64_t *position) {
    for (int i = first; i < BR_MAX_RANK; i++) {
        int axis = r->order[i];
        if (++position[axis] < shape->extent[axis])
            return true;
        position[axis] = 0;
    }
    return false;
}

static int64_t offset_of(const int64_t *position, const int64_t *step) {
    return position[0] * step[0] + position[1] * step[1] + position[2] * step[2] +
           position[3] * step[3];
}

static br_status fetch(const reading *r, const tile *t) {
    int64_t position[BR_MAX_RANK] = {0};
    do {
        BR_TRY(br_read_records(r->file, t->in_file + offset_of(position, r->file_step),
                               r->buffer + offset_of(position, t->step), t->run));
    } while (advance(r, &t->shape, t->joined, position));
    return BR_OK;
}

static void rearrange(const reading *r, const tile *t) {
    int64_t length = t->shape.extent[r->inner], run = r->is_transposed ? TRANSPOSED_RUN : PLAIN_RUN;
    int64_t to_step = r->data_step[r->inner], from_step = t->step[r->inner];
    br_shape others = t->shape;
    others.extent[r->inner] = 1;
    for (int64_t first = 0; first < length; first += run) {
        int64_t position[BR_MAX_RANK] = {0};
        do {
            char *to = t->data + offset_of(position, r->data_step) + first * to_step;
            const char *from = r->buffer + offset_of(position, t->step) + first * from_step;
            for (const br_record_field *f = r->fields; f < r->fields + r->field_count; f++)
                br_copy_field(f, to + f->in_element, to_step, from + f->in_record, from_step,
                              br_min(run, length - first));
        } while (advance(r, &others, 0, position));
    }
}

/* The file's slowest, so that reads stay long; but not so far that a transposing tile would write
 * less than cache lines. */
static int axis_to_halve(const reading *r, const br_shape *shape) {
    for (int i = BR_MAX_RANK - 1; i >= 0; i--) {
        int axis = r->order[i];
        if (shape->extent[axis] > (r->is_transposed && axis == r->inner ? TRANSPOSED_RUN : 1))
            return axis;
    }
    return r->inner;
}

static br_status read_tiles(const reading *r, tile t) {
    lay_out(r, &t);
    if (t.size <= r->capacity) {
        BR_TRY(fetch(r, &t));
        rearrange(r, &t);
        return BR_OK;
    }
    int axis = axis_to_halve(r, &t.shape);
    int64_t half = t.shape.extent[axis] / 2;
    tile rest = t;
    t.shape.extent[axis] = half;
    rest.shape.extent[axis] -= half;
    rest.in_file += half * r->file_step[axis];
    rest.data += half * r->data_step[axis];
    BR_TRY(read_tiles(r, t));
    return read_tiles(r, rest);
}

/* `box` counts from the start of `whole`. */
static reading plan_reading(const br_file_store *file, const br_shape *whole, const br_box *box) {
    reading r = {.file = file};
    int64_t file_step = file->records.record_size, data_step = file->records.element_size;
    for (int i = 0; i < BR_MAX_RANK; i++) {
        r.order[i] = file->is_fortran ? BR_MAX_RANK - 1 - i : i;
        r.file_step[r.order[i]] = file_step;
        r.data_step[i] = data_step;
        file_step *= whole->extent[r.order[i]];
        data_step *= box->shape.extent[i];
    }
    while (r.inner < BR_MAX_RANK - 1 && box->shape.extent[r.inner] == 1)
        r.inner++;
    r.is_transposed = file->is_fortran && br_shape_rank(&box->shape) > r.inner + 1;
    return r;
}

static br_status read_converting(const br_file_store *file, const br_shape *whole,
                                 const br_box *box, char *data) {
    const br_records *records = &file->records;
    reading r = plan_reading(file, whole, box);
    tile all = {.shape = box->shape, .in_file = offset_of(box->origin, r.file_step), .data = data};
    lay_out(&r, &all);
    r.capacity = br_min(all.size, br_max(TILE_BYTES, records->record_size));
    if (!(r.buffer = malloc((size_t)r.capacity)))
        return BR_FAIL_MEMORY();
    if (br_records_have_padding(records))
        memset(data, 0, (size_t)(br_shape_count(&box->shape) * records->element_size));
    r.field_count = records->has_planes ? 1 : records->fields.count;
    br_status status = BR_OK;
    for (size_t first = 0; first < records->fields.count && status == BR_OK;
         first += r.field_count) {
        r.fields = records->fields.items + first;
        status = read_tiles(&r, all);
        all.in_file += br_shape_count(whole) * records->record_size;
    }
    free(r.buffer);
    return status;
}

/* Of the record for the box's element of this number, in a file in C's order. */
static int64_t record_offset(const br_file_store *file, const br_box *box, int64_t index) {
    int64_t position[BR_MAX_RANK];
    br_box_position(box, index, position);
    return br_box_index(&file->box, position) * file->records.record_size;
}

br_status br_file_read_box(const br_file_store *file, const br_box *box, char *data) {
    int64_t count = br_shape_count(&box->shape), run = br_box_run_length(&file->box, box);
    int64_t size = file->records.element_size;
    if (!file->is_fortran && br_records_are_native(&file->records) &&
        (run == count || run * size >= GAP_BYTES)) {
        for (int64_t index = 0; index < count; index += run)
            BR_TRY(br_read_records(file, record_offset(file, box, index), data + index * size,
                                   run * size));
        return BR_OK;
    }
    if (!file->is_fortran && run == count) { /* one long row converts faster than many short */
        br_box row = {{br_box_index(&file->box, box->origin)}, {{count, 1, 1, 1}}};
        return read_converting(file, &(br_shape){{br_shape_count(&file->box.shape), 1, 1, 1}}, &row,
                               data);
    }
    br_box within = *box;
    for (int axis = 0; axis < BR_MAX_RANK; axis++)
        within.origin[axis] -= file->box.origin[axis];
    return read_converting(file, &file->box.shape, &within, data);
}

/* `buffer` is NULL if the elements need no converting, and else has room for `most`. */
static br_status write_run(const br_file_store *file, int64_t offset, const char *data,
                           int64_t count, char *buffer, int64_t most) {
    const br_records *records = &file->records;
    int64_t size = records->element_size;
    for (int64_t first = 0; first < count; first += most) {
        int64_t length = br_min(most, count - first);
        const char *from = data + first * size;
        for (size_t i = 0; buffer && i < records->fields.count; i++) {
            const br_record_field *f = &records->fields.items[i];
            br_copy_field(f, buffer + f->in_record, size, from + f->in_element, size, length);
        }
        BR_TRY(br_write_at(file->fd, file->start + offset + first * size, buffer ? buffer : from,
                           length * size));
    }
    return BR_OK;
}

br_status br_file_write_box(const br_file_store *file, const br_box *box, const char *data) {
    int64_t count = br_shape_count(&box->shape), run = br_box_run_length(&file->box, box);
    int64_t size = file->records.element_size, most = run;
    char *buffer = NULL;
    if (!br_records_are_native(&file->records) || br_records_have_padding(&file->records)) {
        most = br_min(run, br_ceil_div(TILE_BYTES / 4, size));
        if (!(buffer = calloc((size_t)most, (size_t)size)))
            return BR_FAIL_MEMORY();
    }
    br_status status = BR_OK;
    for (int64_t index = 0; index < count && status == BR_OK; index += run)
        status = write_run(file, record_offset(file, box, index), data + index * size, run, buffer,
                           most);
    free(buffer);
    return status;
}
