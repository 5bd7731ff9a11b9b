/* npy.h: the header of NumPy's .npy format, versions 1.0 to 3.0 (see numpy.lib.format).
 * Messages speak of the file as "it", and the caller adds its name. */
#ifndef BR_BASE_NPY_H
#define BR_BASE_NPY_H

#include "base/file.h"

enum {
    BR_NPY_MAGIC_BYTES = 6,
    BR_NPY_MAX_HEADER = 1 << 20,
    BR_NPY_MAX_SCALARS = 1024, /* in one element */
    BR_NPY_MAX_RANK = 64
};

typedef struct br_npy_scalar {
    char kind; /* 'b' for bool, 'i', 'u' or 'f' */
    int size, offset;
    bool is_swapped;  /* its byte order is not the host's */
    const char *path; /* within the element: "", ".mass", ".corners[2][0]" */
} br_npy_scalar;

typedef struct br_npy_header {
    const char *descr; /* the dtype as written, for messages */
    int element_size;
    BR_LIST(br_npy_scalar) scalars; /* a complex number is an array of two */
    bool is_fortran;
    int rank;
    int64_t extent[BR_NPY_MAX_RANK]; /* in NumPy's order */
} br_npy_header;

static inline bool br_host_is_big_endian(void) {
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;
}

/* Whether a .npy file can start with these bytes. BR_NPY_MAGIC_BYTES of them settle it. */
bool br_npy_may_start(const char *start, int64_t size);

/* Gives the file's next bytes: fewer than `size` only at its end. */
typedef br_status br_npy_reader(void *file, void *data, int64_t size, int64_t *got);

/* Reads from the start of the file up to its first element, and no further. */
br_status br_npy_read_header(br_arena *arena, br_npy_reader *read, void *file,
                             br_npy_header *header);

/* All that comes before the elements, which are in C order. `descr` is a Python literal. */
br_bytes br_npy_write_header(br_arena *arena, const char *descr, int rank, const int64_t *extent);

/* "(480, 640)", "(3,)" or "()" */
const char *br_npy_tuple(br_arena *arena, int rank, const int64_t *extent);

#endif
