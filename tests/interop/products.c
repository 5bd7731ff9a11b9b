#include "products.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A factor as <batch[0], batch[1], outer, depth>. */
typedef struct matrices {
    int64_t batch[2], outer, depth, outer_stride, depth_stride;
    int *numbers;
    br_array *array;
} matrices;

static void store(const char *type, void *data, int64_t index, int number) {
    if (*type == 'i')
        ((int *)data)[index] = number;
    else if (*type == 'f')
        ((float *)data)[index] = (float)number;
    else
        ((double *)data)[index] = number;
}

static matrices make_matrices(const char *type, factor f, bool is_right) {
    int64_t extents[] = {1, 1, 1, 1};
    memcpy(extents + 4 - f.rank, f.shape, (size_t)f.rank * sizeof *extents);
    bool depth_is_last = f.rank == 1 || f.is_transposed == is_right;
    matrices m = {{extents[0], extents[1]},
                  extents[3 - depth_is_last],
                  extents[2 + depth_is_last],
                  depth_is_last ? extents[3] : 1,
                  depth_is_last ? 1 : extents[3]};
    int64_t count = m.batch[0] * m.batch[1] * m.outer * m.depth;
    void *data = host_memory(count, sizeof(double));
    m.numbers = host_memory(count, sizeof(int));
    uint32_t dice = 1 + is_right;
    for (int64_t i = 0; i < count; i++) {
        dice = dice * 1664525 + 1013904223;
        store(type, data, i, m.numbers[i] = (int)(dice >> 28) - 8);
    }
    m.array = br_array_upload(context, type, f.rank, f.shape, data);
    return m;
}

static const int *line_of(const matrices *m, int64_t w, int64_t z, int64_t outer) {
    int64_t matrix = w % m->batch[0] * m->batch[1] + z % m->batch[1];
    return m->numbers + matrix * m->outer * m->depth + outer * m->outer_stride;
}

static int64_t joint(int64_t a, int64_t b) {
    return a == 1 ? b : a;
}

static void check_shape(br_array *c, factor left, factor right, const int64_t extents[4]) {
    int axis = 0;
    for (int i = 4 - (int)br_max(left.rank, right.rank); i < 2; i++)
        CHECK_EQUAL(br_array_extent(c, axis++), extents[i]);
    if (left.rank > 1)
        CHECK_EQUAL(br_array_extent(c, axis++), extents[2]);
    if (right.rank > 1)
        CHECK_EQUAL(br_array_extent(c, axis++), extents[3]);
    CHECK_EQUAL(br_array_rank(c), axis);
}

void check_product(const char *type, factor left, factor right) {
    br_scope_begin();
    matrices a = make_matrices(type, left, false), b = make_matrices(type, right, true);
    br_array *c = br_array_matmul_with(a.array, b.array,
                                       &(br_matmul_desc){left.is_transposed, right.is_transposed});
    CHECK_OK(br_array_status(c));
    int64_t inner = joint(a.batch[1], b.batch[1]), count = br_array_count(c);
    check_shape(c, left, right,
                (int64_t[]){joint(a.batch[0], b.batch[0]), inner, a.outer, b.outer});
    void *got = host_memory(count, sizeof(double)), *expected = host_memory(count, sizeof(double));
    for (int64_t i = 0; i < count; i++) {
        int64_t matrix = i / b.outer / a.outer;
        const int *row = line_of(&a, matrix / inner, matrix % inner, i / b.outer % a.outer);
        const int *column = line_of(&b, matrix / inner, matrix % inner, i % b.outer);
        int total = 0;
        for (int64_t k = 0; k < a.depth; k++)
            total += row[k * a.depth_stride] * column[k * b.depth_stride];
        store(type, expected, i, total);
    }
    CHECK_OK(br_array_download(c, got, br_array_bytes(c)));
    CHECK(strcmp(br_array_type(c), type) == 0);
    for (int64_t i = 0; i < count; i++)
        CHECK(*type == 'i'   ? ((int *)got)[i] == ((int *)expected)[i]
              : *type == 'f' ? ((float *)got)[i] == ((float *)expected)[i]
                             : ((double *)got)[i] == ((double *)expected)[i]);
    br_scope_end(NULL);
}

static FILE *trace;

void begin_tracing(br_context_desc desc) {
    char path[64];
    CHECK((trace = tmpfile()));
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(trace));
    desc.trace = path;
    open_context(desc);
}

int count_traced(const char *schedule) {
    static char text[1 << 18];
    char wanted[64];
    FRESH_CONTEXT();
    text[fread(text, 1, sizeof text - 1, trace)] = 0;
    fclose(trace);
    snprintf(wanted, sizeof wanted, "\"schedule\":\"%s", schedule);
    int count = 0;
    for (const char *at = text; (at = strstr(at, wanted)); at++)
        count++;
    return count;
}
