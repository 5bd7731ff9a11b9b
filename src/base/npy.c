#include "base/npy.h"

#include "base/error.h"
#include "base/little_endian.h"
#include "base/npy_dtype.h"

#include <inttypes.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";

/* The magic and two bytes of version are followed by the length of the text. */
enum { LENGTH_AT = BR_NPY_MAGIC_BYTES + 2, ALIGNMENT = 64 };

static int length_bytes(int version) {
    return version == 1 ? 2 : 4;
}

static bool starts_with(const char *start, int64_t size, const char *prefix) {
    return size >= (int64_t)strlen(prefix) && memcmp(start, prefix, strlen(prefix)) == 0;
}

bool br_npy_may_start(const char *start, int64_t size) {
    return memcmp(start, magic, (size_t)br_min(size, BR_NPY_MAGIC_BYTES)) == 0;
}

static br_status refuse_start(br_arena *arena, const char *start, int64_t size) {
    static const char *const others[][2] = {
        {"PK", "it is a zip archive, such as .npz; unzip it and load one of the .npy files in it"},
        {"\x1f\x8b", "it is compressed with gzip; unpack it first"},
        {"\x89HDF", "it is an HDF5 file, not a .npy file"},
        {"\x80", "it looks like a Python pickle, not a .npy file"}};
    if (size == 0)
        return BR_FAIL(BR_ERROR_FILE, "it is empty, and a .npy file has a header");
    if (br_npy_may_start(start, size))
        return BR_FAIL(BR_ERROR_FILE, "it is truncated: it ends within its header");
    for (size_t i = 0; i < BR_COUNTOF(others); i++)
        if (starts_with(start, size, others[i][0]))
            return BR_FAIL(BR_ERROR_FILE, "%s", others[i][1]);
    return BR_FAIL(BR_ERROR_FILE, "it is not a .npy file: it starts with `%s`, not `\\x93NUMPY`",
                   br_excerpt(arena, start, start + size));
}

static br_status read_exactly(br_npy_reader *read, void *file, void *data, int64_t size) {
    int64_t got;
    BR_TRY(read(file, data, size, &got));
    return got == size ? BR_OK
                       : BR_FAIL(BR_ERROR_FILE, "it is truncated: it ends within its header");
}

static const char *from_latin1(br_arena *arena, const char *text) {
    br_text utf8 = {.arena = arena};
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        if (*c < 0x80)
            br_text_append(&utf8, (const char *)c, 1);
        else
            br_text_printf(&utf8, "%c%c", 0xc0 | *c >> 6, 0x80 | (*c & 0x3f));
    return br_text_string(&utf8);
}

/* Gives the header's Python literal, in UTF-8. */
static br_status read_text(br_arena *arena, br_npy_reader *read, void *file, const char **text) {
    char start[LENGTH_AT + 1] = "";
    int64_t got;
    BR_TRY(read(file, start, LENGTH_AT, &got));
    if (got < LENGTH_AT || !br_npy_may_start(start, got))
        return refuse_start(arena, start, got);
    int version = (uint8_t)start[LENGTH_AT - 2], minor = (uint8_t)start[LENGTH_AT - 1];
    if (version < 1 || version > 3 || minor != 0)
        return BR_FAIL(BR_ERROR_FILE,
                       "it has version %d.%d of the .npy format, not 1.0, 2.0 or 3.0", version,
                       minor);
    char digits[4];
    BR_TRY(read_exactly(read, file, digits, length_bytes(version)));
    int64_t length = (int64_t)br_little_endian_at(digits, length_bytes(version));
    if (length > BR_NPY_MAX_HEADER)
        return BR_FAIL(BR_ERROR_LIMIT, "its header has %" PRId64 " bytes, and the limit is %d",
                       length, BR_NPY_MAX_HEADER);
    char *raw = BR_NEW(arena, char, length + 1);
    BR_TRY(read_exactly(read, file, raw, length));
    /* The elements would start a byte late, and have bytes of their own added. */
    if (length > 0 && raw[length - 1] == '\r')
        return BR_FAIL(BR_ERROR_FILE, "it is damaged: its line ends were converted, as if it were "
                                      "text; copy it again as a binary file");
    *text = version == 3 ? raw : from_latin1(arena, raw);
    return BR_OK;
}

static br_status find_entry(const br_literal *dict, const char *key, const br_literal **value) {
    for (size_t i = 0; dict->kind == BR_LITERAL_DICT && i < dict->parts.count; i += 2) {
        const br_literal *entry = &dict->parts.items[i];
        *value = entry + 1;
        if (entry->kind == BR_LITERAL_STRING && strcmp(entry->string, key) == 0)
            return BR_OK;
    }
    return BR_FAIL(BR_ERROR_FILE, "its header is damaged: it has no '%s'", key);
}

static br_status refuse_entry(br_arena *arena, const char *key, const br_literal *value) {
    return BR_FAIL(BR_ERROR_FILE, "its header is damaged: '%s' cannot be %s", key,
                   br_excerpt(arena, value->start, value->end));
}

static br_status read_shape(br_arena *arena, const br_literal *shape, br_npy_header *header) {
    if ((shape->kind != BR_LITERAL_TUPLE && shape->kind != BR_LITERAL_LIST) ||
        shape->parts.count > BR_NPY_MAX_RANK)
        return refuse_entry(arena, "shape", shape);
    header->rank = (int)shape->parts.count;
    for (int axis = 0; axis < header->rank; axis++) {
        const br_literal *extent = &shape->parts.items[axis];
        if (extent->kind != BR_LITERAL_INTEGER || extent->integer < 0)
            return refuse_entry(arena, "shape", shape);
        header->extent[axis] = extent->integer;
    }
    return BR_OK;
}

br_status br_npy_read_header(br_arena *arena, br_npy_reader *read, void *file,
                             br_npy_header *header) {
    const char *text = "";
    BR_TRY(read_text(arena, read, file, &text));
    br_literal dict;
    if (br_parse_literal(arena, text, &dict) != BR_OK)
        return BR_FAIL(BR_ERROR_FILE, "its header is damaged: %s", br_error_message());
    const br_literal *descr, *order, *shape;
    BR_TRY(find_entry(&dict, "descr", &descr));
    BR_TRY(find_entry(&dict, "fortran_order", &order));
    BR_TRY(find_entry(&dict, "shape", &shape));
    if (order->kind != BR_LITERAL_BOOL)
        return refuse_entry(arena, "fortran_order", order);
    *header = (br_npy_header){.is_fortran = order->integer != 0};
    BR_TRY(read_shape(arena, shape, header));
    return br_npy_read_dtype(arena, descr, header);
}

const char *br_npy_tuple(br_arena *arena, int rank, const int64_t *extent) {
    br_text text = {.arena = arena};
    for (int axis = 0; axis < rank; axis++)
        br_text_printf(&text, "%s%" PRId64, axis ? ", " : "", extent[axis]);
    return br_format(arena, "(%s%s)", br_text_string(&text), rank == 1 ? "," : "");
}

/* The oldest that will do, so that the most readers take the file. */
static int version_for(const char *text) {
    for (const char *c = text; *c; c++)
        if (*c & 0x80)
            return 3;
    return strlen(text) + ALIGNMENT > UINT16_MAX ? 2 : 1;
}

br_bytes br_npy_write_header(br_arena *arena, const char *descr, int rank, const int64_t *extent) {
    const char *text = br_format(arena, "{'descr': %s, 'fortran_order': False, 'shape': %s, }",
                                 descr, br_npy_tuple(arena, rank, extent));
    int version = version_for(text), text_at = LENGTH_AT + length_bytes(version);
    int length = (int)br_round_up(text_at + (int64_t)strlen(text) + 1, ALIGNMENT) - text_at;
    br_text header = {.arena = arena};
    br_text_add(&header, magic);
    br_text_append(&header, (char[]){(char)version, 0}, 2);
    br_add_little_endian(&header, (uint64_t)length, length_bytes(version));
    br_text_printf(&header, "%-*s\n", length - 1, text);
    return (br_bytes){header.data, header.length};
}
