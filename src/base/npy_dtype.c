#include "base/npy_dtype.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Padding has no scalars, so arrays of it need a bound of their own. */
enum { MAX_ELEMENT_BYTES = 1 << 20, MAX_PATH_BYTES = 4096, MAX_STEPS = 64 * BR_NPY_MAX_SCALARS };

typedef struct dtype_reader {
    br_arena *arena;
    br_npy_header *header;
    br_text path;
    int steps;
} dtype_reader;

static const char *const letter_codes[][2] = {
    {"?", "b1"}, {"b", "i1"}, {"B", "u1"}, {"h", "i2"}, {"H", "u2"}, {"i", "i4"}, {"I", "u4"},
    {"q", "i8"}, {"Q", "u8"}, {"e", "f2"}, {"f", "f4"}, {"d", "f8"}, {"F", "c8"}, {"D", "c16"}};

static br_status malformed(const dtype_reader *r) {
    return BR_FAIL(BR_ERROR_FILE, "its header is damaged: %s is not a dtype", r->header->descr);
}

static br_status too_large(const dtype_reader *r) {
    return BR_FAIL(BR_ERROR_LIMIT,
                   "its dtype passes the limits of %d scalars and %d bytes in an element, or %d "
                   "bytes in a field's name: %s",
                   BR_NPY_MAX_SCALARS, MAX_ELEMENT_BYTES, MAX_PATH_BYTES, r->header->descr);
}

static br_status advance(dtype_reader *r, int64_t bytes) {
    if (bytes > MAX_ELEMENT_BYTES - r->header->element_size)
        return too_large(r);
    r->header->element_size += (int)bytes;
    return BR_OK;
}

static br_status add_scalar(dtype_reader *r, char kind, int size, char order, const char *suffix) {
    if (r->header->scalars.count == BR_NPY_MAX_SCALARS)
        return too_large(r);
    bool is_swapped = size > 1 && order == (br_host_is_big_endian() ? '<' : '>');
    const char *path = br_format(r->arena, "%.*s%s", (int)r->path.length, r->path.data, suffix);
    BR_PUSH(r->arena, &r->header->scalars,
            (br_npy_scalar){kind, size, r->header->element_size, is_swapped, path});
    return advance(r, size);
}

static const char *unsupported_kind(char kind, long size) {
    switch (kind) {
    case 'O': return "Python objects";
    case 'S':
    case 'U':
    case 'a': return "strings";
    case 'M':
    case 'm': return "dates or durations";
    case 'V': return "opaque bytes";
    case 'c':
    case 'f': return size == 2 ? "half-precision floats" : size > 8 ? "long doubles" : NULL;
    default: return NULL;
    }
}

/* code = ["<" | ">" | "|" | "="] (letter | kind size) */
static br_status read_code(dtype_reader *r, const char *code, bool may_be_padding) {
    char order = *code && strchr("<>|=", *code) ? *code++ : '=';
    for (size_t i = 0; i < BR_COUNTOF(letter_codes); i++)
        if (strcmp(code, letter_codes[i][0]) == 0)
            code = letter_codes[i][1];
    char kind = *code, *end = NULL;
    long size = kind ? strtol(code + 1, &end, 10) : 0;
    if (!kind || *end || size < 0)
        size = 0;
    bool is_float = size == 4 || size == 8;
    if (kind == 'V' && may_be_padding && size > 0)
        return advance(r, size);
    if ((kind == 'b' && size == 1) || (kind == 'f' && is_float) ||
        ((kind == 'i' || kind == 'u') && (is_float || size == 1 || size == 2)))
        return add_scalar(r, kind, (int)size, order, "");
    if (kind == 'c' && (size == 8 || size == 16)) {
        BR_TRY(add_scalar(r, 'f', (int)size / 2, order, "[0]"));
        return add_scalar(r, 'f', (int)size / 2, order, "[1]");
    }
    const char *what = unsupported_kind(kind, size);
    if (!what)
        return malformed(r);
    return BR_FAIL(BR_ERROR_TYPE,
                   "it holds %s (dtype %s), and a stream holds bool, integers, float32 and "
                   "float64; convert it with astype",
                   what, r->header->descr);
}

static br_status read_type(dtype_reader *r, const br_literal *type, bool may_be_padding);

static br_status read_subarray(dtype_reader *r, const br_literal *type, const br_literal *extents,
                               size_t rank) {
    if (rank == 0)
        return read_type(r, type, false);
    if (extents->kind != BR_LITERAL_INTEGER || extents->integer < 0)
        return malformed(r);
    size_t length = r->path.length;
    for (int64_t index = 0; index < extents->integer; index++) {
        if (++r->steps > MAX_STEPS || length > MAX_PATH_BYTES)
            return too_large(r);
        br_text_printf(&r->path, "[%" PRId64 "]", index);
        BR_TRY(read_subarray(r, type, extents + 1, rank - 1));
        r->path.length = length;
    }
    return BR_OK;
}

/* shaped = type [integer | "(" integer... ")"] */
static br_status read_shaped(dtype_reader *r, const br_literal *parts, size_t count,
                             bool may_be_padding) {
    if (count != 2)
        return count == 1 ? read_type(r, parts, may_be_padding) : malformed(r);
    if (parts[1].kind == BR_LITERAL_TUPLE)
        return read_subarray(r, parts, parts[1].parts.items, parts[1].parts.count);
    return read_subarray(r, parts, &parts[1], 1);
}

/* field = "(" (name | "(" title name ")") shaped ")". Padding has an empty name. */
static br_status read_field(dtype_reader *r, const br_literal *field) {
    if (field->kind == BR_LITERAL_DICT || field->parts.count < 2)
        return malformed(r);
    const br_literal *name = field->parts.items;
    if (name->kind == BR_LITERAL_TUPLE && name->parts.count == 2)
        name = &name->parts.items[1];
    if (name->kind != BR_LITERAL_STRING)
        return malformed(r);
    size_t length = r->path.length;
    if (++r->steps > MAX_STEPS || length + strnlen(name->string, MAX_PATH_BYTES) >= MAX_PATH_BYTES)
        return too_large(r);
    br_text_printf(&r->path, ".%s", name->string);
    BR_TRY(read_shaped(r, field->parts.items + 1, field->parts.count - 1, !*name->string));
    r->path.length = length;
    return BR_OK;
}

/* type = code | "(" shaped ")" | "[" field... "]" */
static br_status read_type(dtype_reader *r, const br_literal *type, bool may_be_padding) {
    if (type->kind == BR_LITERAL_STRING)
        return read_code(r, type->string, may_be_padding);
    if (type->kind == BR_LITERAL_TUPLE)
        return read_shaped(r, type->parts.items, type->parts.count, false);
    if (type->kind != BR_LITERAL_LIST)
        return malformed(r);
    for (size_t i = 0; i < type->parts.count; i++)
        BR_TRY(read_field(r, &type->parts.items[i]));
    return BR_OK;
}

br_status br_npy_read_dtype(br_arena *arena, const br_literal *descr, br_npy_header *header) {
    dtype_reader r = {arena, header, {.arena = arena}};
    br_text_add(&r.path, "");
    header->descr = br_excerpt(arena, descr->start, descr->end);
    BR_TRY(read_type(&r, descr, false));
    if (header->scalars.count == 0)
        return BR_FAIL(BR_ERROR_TYPE, "its elements hold nothing (dtype %s)", header->descr);
    return BR_OK;
}
