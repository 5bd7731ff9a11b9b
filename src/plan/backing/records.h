/* records.h: how an element lies in a file, where it is called a record, and converting the two. */
#ifndef BR_PLAN_BACKING_RECORDS_H
#define BR_PLAN_BACKING_RECORDS_H

#include "base/npy.h"
#include "ir/ir.h"

/* One scalar, or several that need no swapping and are adjacent in both. */
typedef struct br_record_field {
    int in_record, in_element, size;
    bool is_swapped;
} br_record_field;

typedef struct br_records {
    int record_size, element_size;
    BR_LIST(br_record_field) fields;
    /* Each field has all of its records to itself, one such plane after another. That is where
     * Fortran's order puts the components of a vector. */
    bool has_planes;
} br_records;

/* Records that are laid out as the elements are. */
br_records br_native_records(br_arena *arena, const ir_layout *type, bool is_swapped);

/* Records of `size` bytes that are copied as they are. */
br_records br_opaque_records(br_arena *arena, int size);

/* Matches a file's dtype to the type, field by field by name. A vector may be the file's last axis,
 * which is then taken off the header's rank. */
br_status br_match_records(br_arena *arena, br_npy_header *header, const ir_layout *type,
                           br_records *records);

static inline char br_npy_kind(ir_type type) {
    return type == IR_BOOL ? 'b' : ir_is_float(type) ? 'f' : ir_is_signed(type) ? 'i' : 'u';
}

/* The built-in type that is this scalar. */
const ir_layout *br_type_of_npy_scalar(const br_npy_scalar *scalar);

/* The 'descr' of native records. For a vector it is that of a component. */
br_status br_describe_records(br_arena *arena, const ir_layout *type, bool is_swapped,
                              const char **descr);

/* The 'descr' of a pair of floats that is one complex number. */
const char *br_describe_complex(br_arena *arena, const ir_layout *type, bool is_swapped);

/* The components of a built-in vector type, and 0 for any other type. */
int br_vector_width(const ir_layout *type);

/* Whether a record read as it is gives the element, padding aside. */
bool br_records_are_native(const br_records *records);

bool br_records_have_padding(const br_records *records);

/* Copies a field `count` times, between places that are so many bytes apart. */
void br_copy_field(const br_record_field *field, char *to, int64_t to_step, const char *from,
                   int64_t from_step, int64_t count);

#endif
