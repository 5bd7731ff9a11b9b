/* axes.c: what works along a dimension. */
#include "package.h"

#include <string.h>

typedef br_array *axis_function(br_array *a, int axis);

static br_array *sort_up(br_array *a, int axis) {
    return br_array_sort(a, axis, BR_ASCENDING);
}

static br_array *sort_down(br_array *a, int axis) {
    return br_array_sort(a, axis, BR_DESCENDING);
}

static br_array *order_up(br_array *a, int axis) {
    return br_array_argsort(a, axis, BR_ASCENDING);
}

static br_array *order_down(br_array *a, int axis) {
    return br_array_argsort(a, axis, BR_DESCENDING);
}

static const struct axis_operation {
    const char *name;
    axis_function *apply;
    bool reduces;
} operations[] = {
    {"sum", br_array_sum, true},       {"prod", br_array_prod, true},
    {"any", br_array_any, true},       {"all", br_array_all, true},
    {"min", br_array_min, true},       {"max", br_array_max, true},
    {"argmin", br_array_argmin, true}, {"argmax", br_array_argmax, true},
    {"cumsum", br_array_cumsum},       {"cumprod", br_array_cumprod},
    {"cummin", br_array_cummin},       {"cummax", br_array_cummax},
    {"sort_ascend", sort_up},          {"sort_descend", sort_down},
    {"argsort_ascend", order_up},      {"argsort_descend", order_down},
};

static const struct axis_operation *operation_named(const char *name) {
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (strcmp(operations[i].name, name) == 0)
            return &operations[i];
    fail("brook:internal", "__brook__: there is no operation '%s'", name);
}

/* g = along(operation, ref, dim) */
void along_command(const request *r) {
    const struct axis_operation *operation = operation_named(text_argument(r, 0));
    value v = value_argument(r, 1);
    int dim = dim_argument(r, 2);
    layout l = around(&v.size, dim);
    /* A reshape such as that of x(:) is not needed to reduce everything, and could end fusion. */
    br_array *result = operation->reduces && l.rank == 1
                           ? operation->apply(v.array, BR_ALL_AXES)
                           : operation->apply(shaped(v.array, &l), l.axis);
    if (operation->reduces)
        set_extent(&v.size, dim, 1);
    r->results[0] = new_handle(result, v.size);
}

static br_array *as_transposed_matrix(value v) {
    return shaped(v.array, &(layout){2, .shape = {extent(&v.size, 1), extent(&v.size, 0)}});
}

/* c = matmul(a, b). Brook sees each matrix transposed, and (AB)' is B'A'. */
void matmul_command(const request *r) {
    value a = value_argument(r, 0), b = value_argument(r, 1);
    br_array *product = br_array_matmul(as_transposed_matrix(b), as_transposed_matrix(a));
    set_extent(&a.size, 1, extent(&b.size, 1));
    r->results[0] = new_handle(product, a.size);
}
