/* shapes.c: Octave's sizes as Brook's shapes. Octave's first dimension is Brook's last axis, so
 * the elements keep their order. Axes are merged only when there are more than Brook has. */
#include "package.h"

#include <inttypes.h>
#include <stdio.h>

int64_t extent(const dims *size, int dim) {
    return dim < size->count ? size->at[dim] : 1;
}

int64_t element_count(const dims *size) {
    int64_t count = 1;
    for (int dim = 0; dim < size->count; dim++)
        count *= size->at[dim];
    return count;
}

void set_extent(dims *size, int dim, int64_t length) {
    if (dim >= size->count && length == 1)
        return;
    if (dim >= MOST_DIMS)
        fail("brook:unsupported", "gpuArray: more than %d dimensions are not supported", MOST_DIMS);
    while (size->count <= dim)
        size->at[size->count++] = 1;
    size->at[dim] = length;
    while (size->count > 0 && size->at[size->count - 1] == 1)
        size->count--;
}

static int count_long_dims(const dims *size) {
    int count = 0;
    for (int dim = 0; dim < size->count; dim++)
        count += size->at[dim] != 1;
    return count;
}

layout packed(const dims *size) {
    if (count_long_dims(size) > BR_MAX_RANK)
        return (layout){.rank = 1, .shape = {element_count(size)}};
    layout result = {0};
    for (int dim = size->count - 1; dim >= 0; dim--)
        if (size->at[dim] != 1)
            result.shape[result.rank++] = size->at[dim];
    return result;
}

layout around(const dims *size, int dim) {
    layout result = {0};
    if (count_long_dims(size) + (extent(size, dim) == 1) > BR_MAX_RANK) {
        result = (layout){.rank = 3, .axis = 1, .shape = {1, 1, 1}};
        for (int d = 0; d < size->count; d++)
            result.shape[d > dim ? 0 : d == dim ? 1 : 2] *= size->at[d];
        return result;
    }
    for (int d = MOST_DIMS - 1; d >= 0; d--) {
        if (d == dim)
            result.axis = result.rank;
        if (d == dim || extent(size, d) != 1)
            result.shape[result.rank++] = extent(size, d);
    }
    return result;
}

br_array *shaped(br_array *array, const layout *wanted) {
    bool same = br_array_rank(array) == wanted->rank;
    for (int axis = 0; same && axis < wanted->rank; axis++)
        same = br_array_extent(array, axis) == wanted->shape[axis];
    return same ? array : br_array_reshape(array, wanted->rank, wanted->shape);
}

typedef struct size_text {
    char text[MOST_DIMS * 21];
} size_text;

static size_text describe(const dims *size) {
    size_text result;
    int used = 0;
    for (int dim = 0; dim < size->count || dim < 2; dim++)
        used += snprintf(result.text + used, sizeof result.text - used, "%s%" PRId64,
                         dim ? "x" : "", extent(size, dim));
    return result;
}

static dims common_size(const char *operation, const value *operands, int count) {
    dims size = {0};
    for (int i = 0; i < count; i++) {
        dims before = size;
        const dims *next = &operands[i].size;
        for (int dim = 0; dim < next->count; dim++) {
            if (extent(&size, dim) == 1) {
                set_extent(&size, dim, next->at[dim]);
            } else if (next->at[dim] != 1 && next->at[dim] != size.at[dim]) {
                size_text first = describe(&before), second = describe(next);
                fail("Octave:nonconformant-args",
                     "%s: nonconformant arguments (op1 is %s, op2 is %s)", operation, first.text,
                     second.text);
            }
        }
    }
    return size;
}

static bool broadcast_alike(const value *operands, int count, int dim, int other) {
    for (int i = 0; i < count; i++)
        if ((extent(&operands[i].size, dim) == 1) != (extent(&operands[i].size, other) == 1))
            return false;
    return true;
}

dims broadcast(const char *operation, value *operands, int count) {
    dims size = common_size(operation, operands, count);
    bool merge = count_long_dims(&size) > BR_MAX_RANK;
    int axis_of[MOST_DIMS] = {0}, rank = 0, last = -1; /* counted from the fastest */
    for (int dim = 0; dim < size.count; dim++) {
        if (size.at[dim] == 1)
            continue;
        if (!merge || last < 0 || !broadcast_alike(operands, count, dim, last))
            rank++;
        axis_of[dim] = rank - 1;
        last = dim;
    }
    if (rank > BR_MAX_RANK)
        fail("brook:unsupported",
             "%s: broadcasting in more than %d dimensions is not supported for gpuArray", operation,
             BR_MAX_RANK);
    for (int i = 0; i < count; i++) {
        const dims *own = &operands[i].size;
        layout wanted = {.rank = own->count ? axis_of[own->count - 1] + 1 : 0,
                         .shape = {1, 1, 1, 1}};
        for (int dim = 0; dim < own->count; dim++)
            wanted.shape[wanted.rank - 1 - axis_of[dim]] *= own->at[dim];
        operands[i].array = shaped(operands[i].array, &wanted);
    }
    return size;
}
