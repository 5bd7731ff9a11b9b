/* descr.c: a type as NumPy's dtype. It follows the layout's signature, since the scalars alone do
 * not tell a vector from a struct:
 *
 * type = {"[" count "]"} (built-in | [tag] "{" {name "@" offset ":" type ";"} "}") */
#include "plan/backing/records.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct describer {
    br_text text;
    const char *at;
    const ir_scalar *next;
    char order;
    int alignment; /* of the scalars so far in the innermost struct */
} describer;

static void add_code(describer *d, ir_type type) {
    int size = br_ir_type_size(type);
    br_text_printf(&d->text, "'%c%c%d'", size == 1 ? '|' : d->order, br_npy_kind(type), size);
}

static void add_padding(describer *d, int size) {
    if (size > 0)
        br_text_printf(&d->text, "('', '|V%d'), ", size);
}

static br_status describe_member(describer *d, int *end);

/* Leaves the list open for the padding at the end. */
static br_status describe_members(describer *d, int *end) {
    d->at = strchr(d->at, '{') + 1;
    *end = d->next->offset;
    br_text_add(&d->text, "[");
    while (*d->at != '}')
        BR_TRY(describe_member(d, end));
    d->at++;
    return BR_OK;
}

static void close_list(describer *d) {
    d->text.length -= strlen(", ");
    br_text_add(&d->text, "]");
}

/* One of `count` in an array. Alignment may have been raised, so only a second shows its size. */
static br_status describe_inner_struct(describer *d, int64_t count, int *size) {
    const ir_scalar *first = d->next;
    int outer_alignment = d->alignment, end;
    d->alignment = 1;
    BR_TRY(describe_members(d, &end));
    *size = count > 1 ? d->next->offset - first->offset
                      : (int)br_round_up(end - first->offset, d->alignment);
    add_padding(d, first->offset + *size - end);
    close_list(d);
    d->alignment = (int)br_max(d->alignment, outer_alignment);
    return BR_OK;
}

static br_status describe_member(describer *d, int *end) {
    br_arena *arena = d->text.arena;
    const ir_scalar *first = d->next;
    add_padding(d, first->offset - *end);
    br_text_printf(&d->text, "('%.*s', ", (int)strcspn(d->at, "@"), d->at);
    d->at = strchr(d->at, ':') + 1;
    int64_t extent[BR_NPY_MAX_RANK], count = 1;
    int rank = 0, size;
    for (; *d->at == '['; d->at = strchr(d->at, ']') + 1)
        count *= extent[rank++] = strtoimax(d->at + 1, NULL, 10);
    size_t length = strcspn(d->at, "{;");
    if (d->at[length] == '{') {
        BR_TRY(describe_inner_struct(d, count, &size));
    } else {
        const ir_layout *number = br_ir_builtin_layout(br_arena_string(arena, d->at, length));
        if (!number)
            return BR_FAIL(BR_ERROR_TYPE, "a .npy file cannot hold its '%.*s'", (int)length, d->at);
        add_code(d, first->memory);
        if (number->scalar_count > 1)
            extent[rank++] = number->scalar_count;
        size = number->size;
        d->alignment = (int)br_max(d->alignment, number->alignment);
        d->next += number->scalar_count;
        d->at += length;
    }
    br_text_printf(&d->text, "%s%s), ", rank ? ", " : "",
                   rank ? br_npy_tuple(arena, rank, extent) : "");
    d->at++;
    d->next = first + (d->next - first) * count;
    *end = first->offset + size * (int)count;
    return BR_OK;
}

static char order_code(bool is_swapped) {
    return is_swapped != br_host_is_big_endian() ? '>' : '<';
}

const char *br_describe_complex(br_arena *arena, const ir_layout *type, bool is_swapped) {
    return br_format(arena, "'%cc%d'", order_code(is_swapped), type->size);
}

br_status br_describe_records(br_arena *arena, const ir_layout *type, bool is_swapped,
                              const char **descr) {
    describer d = {{.arena = arena}, type->signature, type->scalars, order_code(is_swapped)};
    if (br_ir_builtin_layout(type->signature)) {
        add_code(&d, type->scalars->memory);
    } else {
        int end;
        if (*d.at == '[' || !strchr(d.at, '{'))
            return BR_FAIL(BR_ERROR_TYPE, "a .npy file cannot hold '%s'", type->name);
        BR_TRY(describe_members(&d, &end));
        add_padding(&d, type->size - end);
        close_list(&d);
    }
    *descr = br_text_string(&d.text);
    return BR_OK;
}
