/* text.h: building strings in an arena, and quoting users' text so that it stays text. */
#ifndef BR_BASE_TEXT_H
#define BR_BASE_TEXT_H

#include "base/arena.h"

#include <stdarg.h>

/* Starts as {.arena = arena}. */
typedef struct br_text {
    br_arena *arena;
    char *data;
    size_t length, capacity;
} br_text;

void br_text_append(br_text *text, const char *bytes, size_t length);
void br_text_add(br_text *text, const char *string);
void br_text_printf(br_text *text, const char *format, ...) BR_PRINTF(2, 3);
void br_text_vprintf(br_text *text, const char *format, va_list args) BR_PRINTF(2, 0);

/* The terminated contents; "" while there are none. */
const char *br_text_string(const br_text *text);

/* The length of the UTF-8 sequence at `s`, or 0 if it is not a valid one. */
size_t br_utf8_length(const unsigned char *s);

/* Add a quoted literal that stands for exactly these bytes. */
void br_text_c_literal(br_text *text, const char *bytes, size_t length);
void br_text_json_literal(br_text *text, const char *string);

/* Adds the shortest decimal that reads back as the finite `value`, as a float if `single`. It has
 * a point or an exponent, whatever the locale. */
void br_text_real(br_text *text, double value, bool single);

char *br_format(br_arena *arena, const char *format, ...) BR_PRINTF(2, 3);

#endif
