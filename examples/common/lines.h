/* lines.h: reads text line by line and word by word, and fails with the file's name and line.
 * Lines may end in LF, CRLF or CR, and have up to 256 MiB. A UTF-8 byte-order mark is dropped. */
#ifndef LINES_H
#define LINES_H

#include <stdbool.h>
#include <stdio.h>

typedef struct lines {
    const char *path;
    FILE *file;
    long number; /* of the current line, from 1 */
    char *text;  /* the current line, without its ending */
    char *rest;  /* the part of it that no word has been taken from */
} lines;

/* "-" is standard input. */
lines open_lines(const char *path);
/* The same for text in memory, such as a built-in input. */
lines lines_of_text(const char *name, const char *text);
void close_lines(lines *in);

/* False at the end of the file. */
bool next_line(lines *in);

/* NULL at the end of the line. The word is cut out of the line, and lasts as long. */
char *next_word(lines *in);

/* These take the next word. `what` names it in the message, as in "the number of rows". */
long next_integer(lines *in, const char *what, long low, long high);
double next_real(lines *in, const char *what); /* It must be finite. */

__attribute__((noreturn, format(printf, 2, 3))) void fail_at(const lines *in, const char *format,
                                                             ...);

#endif
