/* lines.c: splits a text file into lines, words and numbers. */
#include "lines.h"

#include "files.h"
#include "program.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LINE_MIB = 256 };

static const char spaces[] = " \t\f\v";

lines open_lines(const char *path) {
    return (lines){.path = path, .file = open_input(path)};
}

lines lines_of_text(const char *name, const char *text) {
    FILE *file = fmemopen((void *)text, strlen(text), "r");
    if (!file)
        fail("cannot read %s: %s", name, strerror(errno));
    return (lines){.path = name, .file = file};
}

void close_lines(lines *in) {
    fclose(in->file);
    free(in->text);
    in->text = in->rest = NULL;
}

void fail_at(const lines *in, const char *format, ...) {
    char message[512];
    va_list args;
    va_start(args, format);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): misjudged in a second build */
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    for (char *c = message; *c; c++) /* What is quoted from the file must not steer the terminal. */
        if ((unsigned char)*c < ' ')
            *c = '?';
    fail("%s:%ld: %s", in->path, in->number ? in->number : 1, message);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void read_signature(lines *in) {
    if (starts_with(in->text, "\xef\xbb\xbf"))
        memmove(in->text, in->text + 3, strlen(in->text + 3) + 1);
    else if (starts_with(in->text, "\xff\xfe") || starts_with(in->text, "\xfe\xff"))
        fail_at(in, "the file is UTF-16; save it as UTF-8");
    else if (starts_with(in->text, "\x1f\x8b") || starts_with(in->text, "PK\3\4"))
        fail_at(in, "the file is compressed; unpack it first");
}

bool next_line(lines *in) {
    size_t length = 0;
    int c;
    for (;; length++) {
        in->text = make_room(in->text, length, 1);
        c = getc_unlocked(in->file);
        if (c == EOF || c == '\n' || c == '\r' || c == '\0' || length >> 20 >= MAX_LINE_MIB)
            break;
        in->text[length] = (char)c;
    }
    in->text[length] = '\0';
    in->rest = in->text;
    if (c == EOF && ferror(in->file))
        fail("cannot read '%s': %s", in->path, strerror(errno));
    if (c == EOF && length == 0)
        return false;
    if (++in->number == 1)
        read_signature(in);
    if (c == '\0')
        fail_at(in, "there is a zero byte, so this is not a text file");
    if (length >> 20 >= MAX_LINE_MIB)
        fail_at(in, "the line is longer than the limit of %d MiB", MAX_LINE_MIB);
    if (c == '\r' && (c = getc_unlocked(in->file)) != '\n')
        ungetc(c, in->file);
    return true;
}

char *next_word(lines *in) {
    char *word = in->rest + strspn(in->rest, spaces);
    in->rest = word + strcspn(word, spaces);
    if (*in->rest)
        *in->rest++ = '\0';
    return *word ? word : NULL;
}

static const char *needed_word(lines *in, const char *what) {
    const char *word = next_word(in);
    if (!word)
        fail_at(in, "%s is missing", what);
    return word;
}

long next_integer(lines *in, const char *what, long low, long high) {
    const char *word = needed_word(in, what);
    char *end;
    errno = 0;
    long value = strtol(word, &end, 10);
    if (*end || errno || value < low || value > high)
        fail_at(in, "%s must be a whole number from %ld to %ld, not '%.40s'", what, low, high,
                word);
    return value;
}

double next_real(lines *in, const char *what) {
    const char *word = needed_word(in, what);
    char *end;
    double value = strtod(word, &end);
    if (*end || !isfinite(value))
        fail_at(in, "%s must be a finite number, not '%.40s'", what, word);
    return value;
}
