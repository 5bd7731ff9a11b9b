/* Boxes of files, through the stores themselves, against each element's place by plain C. */
#include "plan/backing.h"
#include "samples.h"

#include <endian.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static br_box random_box(const br_box *whole) {
    br_box box = *whole;
    for (int axis = 0; axis < BR_MAX_RANK; axis++) {
        int64_t extent = whole->shape.extent[axis], first = lrand48() % extent;
        int kind = (int)(lrand48() % 4);
        if (kind < 2)
            continue;
        box.origin[axis] += first;
        box.shape.extent[axis] = kind == 2 ? 1 : 1 + lrand48() % (extent - first);
    }
    return box;
}

/* Each scalar of the file holds its number there. */
static void check_box(br_store *store, const br_shape *shape, int width, bool is_fortran,
                      const br_box *box, uint32_t *found) {
    const int64_t *n = shape->extent;
    CHECK_OK(store->kind->read(store, box, found));
    for (int64_t i = 0, p[BR_MAX_RANK]; i < br_shape_count(&box->shape); i++) {
        br_box_position(box, i, p);
        for (int c = 0; c < width; c++)
            CHECK(*found++ ==
                  (is_fortran ? (((c * n[0] + p[0]) * n[1] + p[1]) * n[2] + p[2]) * n[3] + p[3]
                              : (((p[3] * n[2] + p[2]) * n[1] + p[1]) * n[0] + p[0]) * width + c));
    }
}

static void check_layout(const br_shape *shape, int width, bool is_fortran, bool is_big) {
    const int64_t *n = shape->extent;
    int64_t count = br_shape_count(shape) * width;
    uint32_t *data = host_memory(count, 4);
    for (uint32_t i = 0; i < count; i++)
        data[i] = is_big ? htobe32(i) : htole32(i);
    char dict[200];
    snprintf(dict, sizeof dict,
             "{'descr': '%cu4', 'fortran_order': %s, 'shape': (%" PRId64 ", %" PRId64 ", %" PRId64
             ", %" PRId64 "%s)}",
             is_big ? '>' : '<', is_fortran ? "True" : "False", n[3], n[2], n[1], n[0],
             width > 1 ? ", 2" : "");
    path file = npy_file("boxes.npy", dict, data, count * 4);
    br_backing backing = {file.text, .type = br_ir_builtin_layout(width > 1 ? "uint2" : "uint"),
                          .rank = BR_ANY_RANK};
    br_store *store;
    CHECK_OK(br_backing_open(&backing, &store));
    br_box whole = {.shape = *shape}, box = whole;
    for (int i = 0; i < 8; i++, box = random_box(&whole))
        check_box(store, shape, width, is_fortran, &box, data);
    br_store_drop(store);
}

TEST(boxes_of_every_layout) {
    static const br_shape shapes[] = {
        {{5, 4, 3, 2}}, {{700, 600, 1, 1}}, {{3, 90000, 1, 1}}, {{67, 9, 1, 520}}};
    FRESH_CONTEXT();
    for (size_t i = 0; i < BR_COUNTOF(shapes); i++)
        for (int form = 0; form < 4; form++)
            check_layout(&shapes[i], 1 + (int)((i + form) % 3 == 0), form & 1, form & 2);
}

TEST(a_scratch_file_keeps_boxes_written_in_any_order) {
    FRESH_CONTEXT();
    br_box whole = {{2, 0, 7, 0}, {{600, 5, 3, 1}}};
    int64_t count = br_shape_count(&whole.shape);
    int *expected = host_memory(count, sizeof(int)), *data = host_memory(count, sizeof(int));
    br_store *store;
    CHECK_OK(br_backing_scratch(&whole, sizeof(int), &store));
    for (int step = 0; step < 40; step++) {
        br_box box = random_box(&whole);
        bool writes = step % 2 == 0;
        if (!writes)
            CHECK_OK(store->kind->read(store, &box, data));
        for (int64_t i = 0, p[BR_MAX_RANK]; i < br_shape_count(&box.shape); i++) {
            br_box_position(&box, i, p);
            if (writes)
                data[i] = expected[br_box_index(&whole, p)] = (int)lrand48();
            CHECK(data[i] == expected[br_box_index(&whole, p)]);
        }
        if (writes)
            CHECK_OK(store->kind->write(store, &box, data));
    }
    br_store_drop(store);
    CHECK_ERROR(br_backing_scratch(&(br_box){.shape = {{1L << 50, 1, 1, 1}}}, 1, &store),
                BR_ERROR_FILE, "no room for 1125899906842624 bytes in a temporary file");
}
