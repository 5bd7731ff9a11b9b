#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the place for `extra` more bytes and a terminator. */
static char *reserve(br_text *text, size_t extra) {
    if (!text->data || text->length + extra >= text->capacity) {
        text->capacity = 2 * text->length + extra + 1;
        char *moved = BR_NEW(text->arena, char, text->capacity);
        if (text->data)
            memcpy(moved, text->data, text->length);
        text->data = moved;
    }
    return text->data + text->length;
}

void br_text_append(br_text *text, const char *bytes, size_t length) {
    char *place = reserve(text, length);
    if (length > 0)
        memcpy(place, bytes, length);
    place[length] = '\0';
    text->length += length;
}

void br_text_add(br_text *text, const char *string) {
    br_text_append(text, string, strlen(string));
}

void br_text_vprintf(br_text *text, const char *format, va_list args) {
    char brief[256]; /* Most texts fit, and are then formatted only once. */
    va_list again;
    va_copy(again, args);
    size_t length = (size_t)br_max(vsnprintf(brief, sizeof brief, format, again), 0);
    va_end(again);
    if (length < sizeof brief) {
        br_text_append(text, brief, length);
        return;
    }
    vsnprintf(reserve(text, length), length + 1, format, args);
    text->length += length;
}

void br_text_printf(br_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    br_text_vprintf(text, format, args);
    va_end(args);
}

char *br_format(br_arena *arena, const char *format, ...) {
    br_text text = {.arena = arena};
    va_list args;
    va_start(args, format);
    br_text_vprintf(&text, format, args);
    va_end(args);
    return text.data;
}

const char *br_text_string(const br_text *text) {
    return text->data ? text->data : "";
}

void br_text_c_literal(br_text *text, const char *bytes, size_t length) {
    br_text_add(text, "\"");
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)bytes[i];
        bool would_start_trigraph = c == '?' && i > 0 && bytes[i - 1] == '?';
        if (c == '"' || c == '\\' || would_start_trigraph)
            br_text_printf(text, "\\%c", c);
        else if (c == '\n')
            br_text_add(text, "\\n");
        else if (c < ' ' || c > '~')
            br_text_printf(text, "\\%03o", c);
        else
            br_text_append(text, &bytes[i], 1);
    }
    br_text_add(text, "\"");
}

size_t br_utf8_length(const unsigned char *s) {
    if (s[0] < 0x80)
        return 1;
    if (s[0] < 0xC2 || s[0] > 0xF4)
        return 0;
    unsigned low = s[0] == 0xE0 ? 0xA0 : s[0] == 0xF0 ? 0x90 : 0x80;
    unsigned high = s[0] == 0xED ? 0x9F : s[0] == 0xF4 ? 0x8F : 0xBF;
    if (s[1] < low || s[1] > high)
        return 0;
    size_t length = s[0] < 0xE0 ? 2 : s[0] < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((s[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

void br_text_json_literal(br_text *text, const char *string) {
    br_text_add(text, "\"");
    for (const unsigned char *s = (const unsigned char *)string; *s;) {
        size_t length = br_utf8_length(s);
        if (*s == '"' || *s == '\\')
            br_text_printf(text, "\\%c", *s);
        else if (*s < ' ' || length == 0) /* JSON is UTF-8, so a stray byte is read as Latin-1 */
            br_text_printf(text, "\\u%04x", *s);
        else
            br_text_append(text, (const char *)s, length);
        s += length ? length : 1;
    }
    br_text_add(text, "\"");
}

void br_text_real(br_text *text, double value, bool single) {
    char digits[48];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (single ? strtof(digits, NULL) == (float)value : strtod(digits, NULL) == value)
            break;
    }
    /* Whatever is not part of a C number is the locale's decimal point. */
    const char *number = "0123456789+-e";
    size_t whole = strspn(digits, number);
    const char *fraction = digits + whole + strcspn(digits + whole, number);
    br_text_append(text, digits, whole);
    if (*fraction || !strchr(digits, 'e'))
        br_text_printf(text, ".%s", *fraction ? fraction : "0");
}
