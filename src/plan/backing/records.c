#include "plan/backing/records.h"

#include "base/error.h"
#include "base/python_literal.h"

#include <string.h>

static bool continues(const br_record_field *last, const br_record_field *next) {
    return !last->is_swapped && !next->is_swapped &&
           last->in_record + last->size == next->in_record &&
           last->in_element + last->size == next->in_element;
}

static void add_field(br_arena *arena, br_records *records, br_record_field field) {
    size_t count = records->fields.count;
    if (count > 0 && continues(&records->fields.items[count - 1], &field))
        records->fields.items[count - 1].size += field.size;
    else
        BR_PUSH(arena, &records->fields, field);
}

br_records br_native_records(br_arena *arena, const ir_layout *type, bool is_swapped) {
    br_records records = {type->size, type->size};
    for (int i = 0; i < type->scalar_count; i++) {
        int offset = type->scalars[i].offset, size = br_ir_type_size(type->scalars[i].memory);
        add_field(arena, &records, (br_record_field){offset, offset, size, is_swapped && size > 1});
    }
    return records;
}

br_records br_opaque_records(br_arena *arena, int size) {
    br_records records = {size, size};
    add_field(arena, &records, (br_record_field){.size = size});
    return records;
}

int br_vector_width(const ir_layout *type) {
    return type->scalar_count > 1 && br_ir_builtin_layout(type->signature) ? type->scalar_count : 0;
}

static const char *scalar_name(char kind, int size) {
    static const char *const integers[] = {
        [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong"};
    if (kind == 'f')
        return size == 4 ? "float" : "double";
    return kind == 'b' ? "bool" : integers[size] + (kind == 'i');
}

const ir_layout *br_type_of_npy_scalar(const br_npy_scalar *scalar) {
    return br_ir_builtin_layout(scalar_name(scalar->kind, scalar->size));
}

static bool is_same_type(const br_npy_scalar *found, ir_type wanted) {
    return found->kind == br_npy_kind(wanted) && found->size == br_ir_type_size(wanted);
}

/* A last ".x" to ".w" may also be "[0]" to "[3]", since NumPy has no vectors. */
static bool is_same_path(const char *found, const char *wanted) {
    static const char components[] = "xyzw";
    size_t length = strlen(wanted), stem = length - 2;
    if (strcmp(found, wanted) == 0)
        return true;
    const char *component =
        length >= 2 && wanted[stem] == '.' ? strchr(components, wanted[stem + 1]) : NULL;
    return component && strncmp(found, wanted, stem) == 0 &&
           strcmp(found + stem, (char[]){'[', (char)('0' + (component - components)), ']', 0}) == 0;
}

static const char *field_name(br_arena *arena, const char *path) {
    return br_excerpt(arena, path + (*path == '.'), path + strlen(path));
}

static br_status match_fields(br_arena *arena, const br_npy_header *header, const ir_layout *type,
                              br_records *records) {
    size_t count = header->scalars.count;
    bool *is_taken = BR_NEW(arena, bool, count);
    for (int i = 0; i < type->scalar_count; i++) {
        const ir_scalar *wanted = &type->scalars[i];
        size_t at = 0;
        while (at < count &&
               (is_taken[at] || !is_same_path(header->scalars.items[at].path, wanted->path)))
            at++;
        if (at == count)
            return BR_FAIL(BR_ERROR_TYPE, "it has no field '%s'; its dtype is %s",
                           field_name(arena, wanted->path), header->descr);
        const br_npy_scalar *found = &header->scalars.items[at];
        if (!is_same_type(found, wanted->memory))
            return BR_FAIL(
                BR_ERROR_TYPE, "its field '%s' is '%s', not '%s'; its dtype is %s",
                field_name(arena, found->path), scalar_name(found->kind, found->size),
                scalar_name(br_npy_kind(wanted->memory), br_ir_type_size(wanted->memory)),
                header->descr);
        is_taken[at] = true;
        add_field(arena, records,
                  (br_record_field){found->offset, wanted->offset, found->size, found->is_swapped});
    }
    for (size_t at = 0; at < count; at++)
        if (!is_taken[at])
            return BR_FAIL(BR_ERROR_TYPE, "it has a field '%s' that '%s' lacks; its dtype is %s",
                           field_name(arena, header->scalars.items[at].path), type->name,
                           header->descr);
    return BR_OK;
}

static br_status match_last_axis(br_arena *arena, br_npy_header *header, const ir_layout *type,
                                 br_records *records) {
    const br_npy_scalar *found = header->scalars.items;
    if (header->rank == 0 || header->extent[header->rank - 1] != type->scalar_count)
        return BR_FAIL(BR_ERROR_SHAPE, "it has the shape %s, and '%s' needs a last axis of %d",
                       br_npy_tuple(arena, header->rank, header->extent), type->name,
                       type->scalar_count);
    header->rank--;
    if (!header->is_fortran) {
        *records = br_native_records(arena, type, found->is_swapped);
        return BR_OK;
    }
    records->has_planes = true;
    for (int i = 0; i < type->scalar_count; i++)
        BR_PUSH(arena, &records->fields,
                (br_record_field){0, type->scalars[i].offset, found->size, found->is_swapped});
    return BR_OK;
}

br_status br_match_records(br_arena *arena, br_npy_header *header, const ir_layout *type,
                           br_records *records) {
    const br_npy_scalar *first = header->scalars.items;
    bool has_fields = *type->scalars->path != '\0';
    *records = (br_records){header->element_size, type->size};
    if (*first->path && !has_fields)
        return BR_FAIL(BR_ERROR_TYPE, "it holds %s (dtype %s), not '%s'",
                       *first->path == '.' ? "structs" : "vectors or complex numbers",
                       header->descr, type->name);
    if (*first->path)
        return match_fields(arena, header, type, records);
    if (!br_ir_builtin_layout(type->signature) || !is_same_type(first, type->scalars->memory))
        return BR_FAIL(BR_ERROR_TYPE, "it holds '%s' (dtype %s), not '%s'",
                       scalar_name(first->kind, first->size), header->descr, type->name);
    return has_fields ? match_last_axis(arena, header, type, records)
                      : match_fields(arena, header, type, records);
}

bool br_records_are_native(const br_records *records) {
    for (size_t i = 0; i < records->fields.count; i++) {
        const br_record_field *field = &records->fields.items[i];
        if (field->is_swapped || field->in_record != field->in_element)
            return false;
    }
    return records->record_size == records->element_size;
}

bool br_records_have_padding(const br_records *records) {
    int size = 0;
    for (size_t i = 0; i < records->fields.count; i++)
        size += records->fields.items[i].size;
    return size < records->element_size;
}

#define COPY_SCALARS(type, convert)                                                                \
    for (int64_t i = 0; i < count; i++) {                                                          \
        type scalar;                                                                               \
        memcpy(&scalar, from + i * from_step, sizeof scalar);                                      \
        scalar = field_is_swapped ? convert(scalar) : scalar;                                      \
        memcpy(to + i * to_step, &scalar, sizeof scalar);                                          \
    }

void br_copy_field(const br_record_field *field, char *to, int64_t to_step, const char *from,
                   int64_t from_step, int64_t count) {
    bool field_is_swapped = field->is_swapped;
    switch (field->size) {
    case 1: COPY_SCALARS(uint8_t, (uint8_t)) break;
    case 2: COPY_SCALARS(uint16_t, __builtin_bswap16) break;
    case 4: COPY_SCALARS(uint32_t, __builtin_bswap32) break;
    case 8: COPY_SCALARS(uint64_t, __builtin_bswap64) break;
    default:
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, (size_t)field->size);
    }
}
