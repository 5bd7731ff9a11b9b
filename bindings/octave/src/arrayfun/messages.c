/* messages.c: formatted text, and errors that name a place in the user's function. */
#include "../package.h"
#include "syntax.h"

#include <stdarg.h>
#include <stdio.h>

char *af_format(const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = mxMalloc(size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

const char *af_where(af_place place) {
    return place.line ? af_format("%s:%d", place.source, place.line) : place.source;
}

void af_raise(af_place place, const char *message) {
    fail("brook:arrayfun", "arrayfun: %s: %s", af_where(place), message);
}
