/* transfers.c: where elements come from, and how they get back to Octave. */
#include "package.h"

#include <string.h>

value upload(const mxArray *host) {
    const char *type = class_of_host(host)->type;
    dims size = {0};
    for (int dim = 0; dim < (int)mxGetNumberOfDimensions(host); dim++)
        set_extent(&size, dim, mxGetDimensions(host)[dim]);
    layout l = packed(&size);
    const void *data = mxIsEmpty(host) ? "" : mxGetData(host);
    return (value){br_array_upload(current_context(), type, l.rank, l.shape, data), size};
}

/* g = upload(x) */
void upload_command(const request *r) {
    value v = upload(argument(r, 0));
    r->results[0] = new_handle(v.array, v.size);
}

/* Octave copies a result that mxCreateNumericMatrix made, but not one of its own. */
static mxArray *new_column(br_array *array) {
    enum { CHEAPER_TO_COPY = 4096 };
    const element_class *element = class_of_array(array);
    int64_t count = br_array_count(array);
    bool logical = element->id == mxLOGICAL_CLASS;
    if (count <= CHEAPER_TO_COPY)
        return logical ? mxCreateLogicalMatrix(count, 1)
                       : mxCreateNumericMatrix(count, 1, element->id, mxREAL);
    mxArray *column, *args[] = {mxCreateString("zeros"), mxCreateDoubleScalar((double)count),
                                mxCreateDoubleScalar(1), mxCreateString(element->name)};
    expect_allocation(br_array_bytes(array));
    mexCallMATLAB(1, &column, 4, args, "builtin");
    return column;
}

/* column = gather(ref) */
void gather_command(const request *r) {
    value v = value_argument(r, 0);
    mxArray *column = new_column(v.array);
    if (element_count(&v.size) > 0)
        must(br_array_download(v.array, mxGetData(column), br_array_bytes(v.array)));
    raise_faults();
    r->results[0] = column;
}

/* sync(ref) */
void sync_command(const request *r) {
    must(br_array_sync(value_argument(r, 0).array));
    raise_faults();
}

/* g = generate(kind, class, dims, x): x is the value to fill with, or a seed. */
void generate_command(const request *r) {
    const char *kind = text_argument(r, 0), *type = class_named(text_argument(r, 1))->type;
    dims size = dims_argument(r, 2);
    layout l = packed(&size);
    br_context *context = current_context();
    br_array *made;
    if (strcmp(kind, "fill") == 0) {
        br_array *element = shaped(value_argument(r, 3).array, &(layout){0});
        made = br_array_full(context, type, l.rank, l.shape, element);
    } else if (strcmp(kind, "rand") == 0) {
        made = br_array_random_uniform(context, type, l.rank, l.shape, integer_argument(r, 3));
    } else if (strcmp(kind, "randn") == 0) {
        made = br_array_random_normal(context, type, l.rank, l.shape, integer_argument(r, 3));
    } else if (strcmp(kind, "positions") == 0) {
        made = br_array_range(context, type, 0, element_count(&size), 1);
    } else {
        fail("brook:internal", "__brook__: cannot generate '%s'", kind);
    }
    r->results[0] = new_handle(made, size);
}
