/* parts.c: rearranging, joining, reading and replacing parts. Octave code has checked the indices,
 * and counts them from 0. */
#include "package.h"

/* g = reshape(ref, dims). The array takes its new shape only when an operation needs it. */
void reshape_command(const request *r) {
    value v = value_argument(r, 0);
    dims size = dims_argument(r, 1);
    if (element_count(&size) != element_count(&v.size))
        fail("brook:internal", "__brook__: a reshape changes the number of elements");
    r->results[0] = new_handle(v.array, size);
}

static layout unpacked(const dims *size, int rank) {
    if (size->count > rank || rank > BR_MAX_RANK)
        fail("brook:internal", "__brook__: too many dimensions");
    layout result = {.rank = rank};
    for (int dim = 0; dim < rank; dim++)
        result.shape[rank - 1 - dim] = extent(size, dim);
    return result;
}

/* g = permute(ref, order...), for as many dimensions as Brook has axes. */
void permute_command(const request *r) {
    value v = value_argument(r, 0);
    layout l = unpacked(&v.size, r->count - 1);
    int axes[BR_MAX_RANK] = {0};
    dims size = {0};
    for (int dim = 0; dim < l.rank; dim++) {
        int from = dim_argument(r, 1 + dim);
        axes[l.rank - 1 - dim] = l.rank - 1 - from;
        set_extent(&size, dim, extent(&v.size, from));
    }
    r->results[0] = new_handle(br_array_permute(shaped(v.array, &l), l.rank, axes), size);
}

/* g = concat(dim, dims, parts...), where `dims` is the size of the result. */
void concat_command(const request *r) {
    int dim = dim_argument(r, 0);
    dims size = dims_argument(r, 1);
    int count = r->count - 2;
    layout l = around(&size, dim);
    br_array **parts = mxCalloc(count + 1, sizeof *parts);
    for (int i = 0; i < count; i++) {
        value part = value_argument(r, 2 + i);
        l.shape[l.axis] = extent(&part.size, dim);
        parts[i] = shaped(part.array, &l);
    }
    r->results[0] = new_handle(br_array_concat(parts, count, l.axis), size);
}

typedef struct box {
    layout whole, part;
    br_slice slices[BR_MAX_RANK];
    dims size;
} box;

/* Reads a first index, a step and a count for each dimension. */
static box box_arguments(const request *r, int first, const dims *whole) {
    int rank = (r->count - first) / 3;
    box b = {.whole = unpacked(whole, rank)};
    for (int dim = 0; dim < rank; dim++, first += 3) {
        int64_t begin = integer_argument(r, first), step = integer_argument(r, first + 1);
        int64_t count = integer_argument(r, first + 2);
        int64_t end = begin + (count - 1) * step + (step < 0 ? -1 : 1);
        b.slices[rank - 1 - dim] = (br_slice){begin, end < 0 ? BR_END : end, step};
        set_extent(&b.size, dim, count);
    }
    b.part = unpacked(&b.size, rank);
    return b;
}

/* g = slice(ref, [first, step, count]...) */
void slice_command(const request *r) {
    value v = value_argument(r, 0);
    box b = box_arguments(r, 1, &v.size);
    br_array *part = br_array_slice(shaped(v.array, &b.whole), b.whole.rank, b.slices);
    r->results[0] = new_handle(part, b.size);
}

static br_array *replacement(value v, const layout *part) {
    return shaped(v.array, element_count(&v.size) == 1 ? &(layout){0} : part);
}

/* g = with_slice(ref, values, [first, step, count]...) */
void with_slice_command(const request *r) {
    value v = value_argument(r, 0);
    box b = box_arguments(r, 2, &v.size);
    br_array *values = replacement(value_argument(r, 1), &b.part);
    br_array *whole = shaped(v.array, &b.whole);
    r->results[0] = new_handle(br_array_with_slice(whole, b.whole.rank, b.slices, values), v.size);
}

static layout flat(const value *v) {
    return (layout){.rank = 1, .shape = {element_count(&v->size)}};
}

/* g = take(ref, indices, dim) */
void take_command(const request *r) {
    value v = value_argument(r, 0), indices = value_argument(r, 1);
    int dim = dim_argument(r, 2);
    layout l = around(&v.size, dim), list = flat(&indices);
    br_array *part = br_array_take(shaped(v.array, &l), shaped(indices.array, &list), l.axis);
    set_extent(&v.size, dim, list.shape[0]);
    r->results[0] = new_handle(part, v.size);
}

/* g = with_indices(ref, values, linear_indices) */
void with_indices_command(const request *r) {
    value v = value_argument(r, 0), indices = value_argument(r, 2);
    layout all = flat(&v), list = flat(&indices);
    br_array *values = replacement(value_argument(r, 1), &list);
    br_array *changed =
        br_array_with_indices(shaped(v.array, &all), shaped(indices.array, &list), 0, values);
    r->results[0] = new_handle(changed, v.size);
}

/* column = nonzero(ref). Its length is read at once, so it must be free of faults. */
void nonzero_command(const request *r) {
    br_array *indices = br_array_nonzero(value_argument(r, 0).array);
    must(br_array_status(indices));
    raise_faults();
    dims size = {0};
    set_extent(&size, 0, br_array_count(indices));
    r->results[0] = new_handle(indices, size);
}
