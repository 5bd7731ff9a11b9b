/* arguments.c: reads and checks a command's arguments, and pairs Octave's classes with types. */
#include "package.h"

#include <math.h>
#include <string.h>

static const element_class classes[] = {
    {"double", "double", mxDOUBLE_CLASS}, {"single", "float", mxSINGLE_CLASS},
    {"logical", "bool", mxLOGICAL_CLASS}, {"int8", "char", mxINT8_CLASS},
    {"uint8", "uchar", mxUINT8_CLASS},    {"int16", "short", mxINT16_CLASS},
    {"uint16", "ushort", mxUINT16_CLASS}, {"int32", "int", mxINT32_CLASS},
    {"uint32", "uint", mxUINT32_CLASS},   {"int64", "long", mxINT64_CLASS},
    {"uint64", "ulong", mxUINT64_CLASS},
};
enum { CLASS_COUNT = sizeof classes / sizeof *classes };

const element_class *class_named(const char *name) {
    for (int i = 0; i < CLASS_COUNT; i++)
        if (strcmp(classes[i].name, name) == 0)
            return &classes[i];
    fail("brook:unsupported", "gpuArray: the class '%s' is not supported", name);
}

const element_class *class_of_array(const br_array *array) {
    const char *type = br_array_type(array);
    for (int i = 0; type && i < CLASS_COUNT; i++)
        if (strcmp(classes[i].type, type) == 0)
            return &classes[i];
    fail("brook:internal", "__brook__: an array has no class");
}

const element_class *class_of_host(const mxArray *host) {
    if (mxIsSparse(host))
        fail("brook:unsupported", "gpuArray: sparse matrices are not supported");
    if (mxIsComplex(host))
        fail("brook:unsupported", "gpuArray: complex numbers are not supported");
    return class_named(mxGetClassName(host));
}

const mxArray *argument(const request *r, int index) {
    if (index >= r->count)
        fail("brook:internal", "__brook__: too few arguments");
    return r->args[index];
}

/* mxArrayToString's memory would outlive an error. */
const char *text_of(const mxArray *host) {
    mwSize size = mxGetNumberOfElements(host) + 1;
    char *text = mxCalloc(size, 1);
    mxGetString(host, text, size);
    return text;
}

const char *text_argument(const request *r, int index) {
    if (!mxIsChar(argument(r, index)))
        fail("brook:internal", "__brook__: expected text");
    return text_of(r->args[index]);
}

static int64_t integer_at(const mxArray *numbers, size_t index) {
    if (!mxIsDouble(numbers) || mxIsSparse(numbers) || mxIsComplex(numbers) ||
        index >= mxGetNumberOfElements(numbers))
        fail("brook:internal", "__brook__: expected real doubles");
    double number = mxGetPr(numbers)[index];
    if (number != floor(number) || fabs(number) > 0x1p62)
        fail("brook:size", "gpuArray: %g is not a valid size or dimension", number);
    return (int64_t)number;
}

int64_t integer_argument(const request *r, int index) {
    return integer_at(argument(r, index), 0);
}

int dim_argument(const request *r, int index) {
    int64_t dim = integer_argument(r, index);
    if (dim < 1 || dim > MOST_DIMS)
        fail("brook:unsupported", "gpuArray: a dimension must be from 1 to %d", MOST_DIMS);
    return (int)dim - 1;
}

dims dims_argument(const request *r, int index) {
    dims size = {0};
    double count = 1;
    for (size_t dim = 0; dim < mxGetNumberOfElements(argument(r, index)); dim++) {
        int64_t length = integer_at(r->args[index], dim);
        count *= length ? (double)length : 1;
        if (length < 0 || count > 0x1p62)
            fail("Octave:out-of-memory", "gpuArray: the dimensions are negative or too large");
        set_extent(&size, (int)dim, length);
    }
    return size;
}

value value_argument(const request *r, int index) {
    const mxArray *given = argument(r, index);
    return mxIsCell(given) ? use_handle(given) : upload(given);
}
