/* emit.c: the lines of the kernel, and the limits on how many there are. */
#include "compiler.h"

#include <math.h>

enum { MAX_BLOCKS = 80 }; /* Brook counts two of its 200 levels for each */

void af_emit_at(af_line **cursor, const char *text) {
    af_line *line = AF_NEW(af_line);
    *line = (af_line){text, (*cursor)->next};
    *cursor = (*cursor)->next = line;
}

void af_open(af_compiler *c, af_place place, const char *head) {
    if (++c->blocks > MAX_BLOCKS)
        AF_REFUSE(place, "more than %d levels of nesting, with calls expanded", MAX_BLOCKS);
    AF_EMIT(c, "%s {", head);
}

void af_close(af_compiler *c) {
    c->blocks--;
    af_emit_at(&c->cursor, "}");
}

af_value af_temporary(af_compiler *c, const char *class, const char *text) {
    af_value made = {.text = af_format("t%d", c->names++), .class = class_named(class)};
    AF_EMIT(c, "%s %s = %s;", made.class->type, made.text, text);
    return made;
}

af_value af_number(const char *class, double number) {
    af_value made = {.class = class_named(class), .is_known = true, .number = number};
    const char *digits = isnan(number)   ? "NAN"
                         : isinf(number) ? (number < 0 ? "-INFINITY" : "INFINITY")
                                         : af_format("%.16e", number);
    made.text = af_format("((%s)%s)", made.class->type, digits);
    return made;
}

void af_fault(af_compiler *c, af_place place, const char *condition, const char *message) {
    int code = fault_code(af_format("arrayfun: %s: %s", af_where(place), message));
    AF_EMIT(c, "failure = (failure == 0) & (%s) ? %d : failure;", condition, code);
    c->has_fault = true;
}

char *af_join(const af_line *lines) {
    size_t size = 1;
    for (const af_line *line = lines; line; line = line->next)
        size += strlen(line->text) + 1;
    char *text = mxCalloc(size, 1), *end = text;
    for (const af_line *line = lines; line; line = line->next) {
        size_t length = strlen(line->text);
        memcpy(end, line->text, length);
        end[length] = '\n';
        end += length + 1;
    }
    return text;
}

void af_enter(af_compiler *c, const af_node *node) {
    if (++c->steps > AF_MAX_STEPS)
        AF_REFUSE(node->place, "more than %d operands and operations, with calls expanded",
                  AF_MAX_STEPS);
    if (++c->depth > AF_MAX_DEPTH)
        AF_REFUSE(node->place, "more than %d operations in one chain", AF_MAX_DEPTH);
}

void af_leave(af_compiler *c) {
    c->depth--;
}
