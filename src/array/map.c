/* map.c: the kernel around an operation's text. Scalars are its constants, so that only types and
 * ranks decide what is compiled. It has no directive that would need the preprocessor. */
#include "array/map.h"

#include "base/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct writing {
    const br_map *map;
    br_kernel *kernel;
} writing;

/* This runs for every operation, and printf would take longer than all else. */
static void add_all(br_text *text, const char *const *strings) {
    for (; *strings; strings++)
        br_text_add(text, *strings);
}

#define ADD(text, ...) add_all(text, (const char *const[]){__VA_ARGS__, NULL})

static const char *seen_type(const br_term *term) {
    return br_element_name(term->type ? term->type : term->array->type);
}

static bool is_converted(const br_term *term) {
    return term->array->stream && term->type && term->type != term->array->type;
}

static void write_parameter(br_text *text, const br_term *term) {
    if (!term->array->stream) {
        ADD(text, seen_type(term), " ", term->name);
        return;
    }
    ADD(text, term->use == BR_SCATTERED ? "out " : "", br_element_name(term->array->type),
        is_converted(term) ? " given_" : " ", term->name, term->use == BR_EACH ? "<>" : "[]");
    for (int axis = 1; term->use != BR_EACH && axis < br_array_rank(term->array); axis++)
        ADD(text, "[]");
}

static void write_body(br_text *text, const br_map *map) {
    for (const br_term *term = map->terms; term < map->terms + map->count; term++)
        if (is_converted(term))
            ADD(text, seen_type(term), " ", term->name, " = given_", term->name, ";\n");
    if (map->statements)
        ADD(text, map->statements, "\n");
    if (map->expression)
        ADD(text, "br_result = (\n", map->expression, "\n);\n");
    if (map->filter)
        ADD(text, "if (", map->filter, ") push(br_result);\n");
}

static br_status write_kernel(br_arena *arena, void *data) {
    const br_map *map = ((writing *)data)->map;
    br_text text = {.arena = arena};
    if (map->common)
        ADD(&text, "typedef ", br_element_name(map->common), " T;\n");
    if (map->helpers)
        ADD(&text, map->helpers, "\n");
    ADD(&text, "kernel void ", br_array_operation() + strlen("br_"), "(");
    for (int i = 0; i < map->count; i++) {
        ADD(&text, i ? ", " : "");
        write_parameter(&text, &map->terms[i]);
    }
    if (map->expression)
        ADD(&text, map->count ? ", " : "", map->filter ? "vout[1] " : "out ",
            br_element_name(map->type), " br_result<>");
    ADD(&text, ") {\n");
    write_body(&text, map);
    ADD(&text, "}\n");
    return br_array_kernel(br_text_string(&text), &((writing *)data)->kernel);
}

br_array *br_array_map(const br_map *map) {
    br_array *operands[IR_MAX_PARAMS], *result = NULL;
    for (int i = 0; i < map->count; i++)
        BR_ARRAY_TRY(br_array_check(operands[i] = map->terms[i].array));
    writing job = {map};
    BR_ARRAY_TRY(br_with_arena(write_kernel, &job));
    br_status status =
        br_array_invoke(&(br_invocation){job.kernel, operands, map->context, map->axes}, &result);
    br_module_drop(job.kernel->module);
    BR_ARRAY_TRY(status);
    if (map->filter) {
        BR_ARRAY_TRY(br_array_status(result));
        result->axes = br_flat_axes(br_stream_count(result->stream));
    }
    return result;
}

br_array *br_array_index(int64_t value, int64_t most) {
    ir_type type = br_index_type(most);
    return br_array_from_bits(type, type == IR_I32 ? (uint32_t)value : (uint64_t)value);
}

/* instance() has only 32 bits. */
br_phrase br_place_phrase(const br_axes *axes, int axis) {
    br_phrase phrase = {"instance().x"};
    br_segments segments = br_axes_segments(axes, axis);
    if (segments.length <= INT32_MAX)
        phrase.text[strlen(phrase.text) - 1] = "xyzw"[axes->rank - 1 - axis];
    else if (axes->rank == 1)
        phrase = (br_phrase){"instance_index()"};
    else
        snprintf(phrase.text, sizeof phrase.text, "(instance_index() / %" PRId64 " %% %" PRId64 ")",
                 segments.inner, segments.length);
    return phrase;
}

void br_line_add(br_line *line, const char *format, ...) {
    size_t length = strlen(line->text);
    va_list args;
    va_start(args, format);
    vsnprintf(line->text + length, sizeof line->text - length, format, args);
    va_end(args);
}
