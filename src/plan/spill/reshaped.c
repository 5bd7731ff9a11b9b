/* reshaped.c: a file's elements in another shape, for the aliases of a value that lies there. */
#include "base/error.h"
#include "plan/part.h"
#include "plan/storage.h"

#include <stdlib.h>

typedef struct reshaped {
    br_store store, *file;
    br_box whole, file_whole;
    int element_size;
} reshaped;

static br_status read_reshaped(br_store *store, const br_box *box, void *data) {
    const reshaped *r = (reshaped *)store;
    char *next = data;
    int64_t length = br_box_run_length(&r->whole, box);
    for (int64_t index = 0; index < br_shape_count(&box->shape); index += length) {
        int64_t position[BR_MAX_RANK];
        br_box_position(box, index, position);
        int64_t begin = br_box_index(&r->whole, position);
        br_box boxes[BR_MAX_PART_BOXES];
        int count = br_part_boxes(&(br_part){r->file_whole, begin, begin + length}, boxes);
        for (int i = 0; i < count; i++) {
            BR_TRY(r->file->kind->read(r->file, &boxes[i], next));
            next += br_shape_count(&boxes[i].shape) * r->element_size;
        }
    }
    return BR_OK;
}

static void destroy(br_store *store) {
    br_store_drop(((reshaped *)store)->file);
    free(store);
}

static const br_store_kind reshaped_kind = {.read = read_reshaped, .destroy = destroy};

br_status br_value_add_reshaped(br_value *alias, br_store *file, const br_shape *file_shape) {
    reshaped *made = malloc(sizeof *made);
    if (!made)
        return BR_FAIL_MEMORY();
    *made = file->kind == &reshaped_kind ? *(reshaped *)file
                                         : (reshaped){.file = file,
                                                      .file_whole.shape = *file_shape,
                                                      .element_size = alias->element_size};
    made->store = (br_store){&reshaped_kind, 1};
    made->whole = br_whole_box(alias);
    made->file->references++;
    br_holding *holding;
    br_status status = br_value_add_store(alias, &made->whole, &made->store, &holding);
    br_store_drop(&made->store);
    return status;
}
