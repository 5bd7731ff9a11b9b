/* files.h: inputs, and outputs that appear whole or not at all. A failure ends the program. */
#ifndef FILES_H
#define FILES_H

#include <stdio.h>

/* "-" is standard input. */
FILE *open_input(const char *path);

/* Fails if the path names an input that has been opened, or a place that cannot be written. Call
 * it before long work; open_output does so too. */
void check_output(const char *path);

/* One output is open at a time. It takes the place of `path` when it is closed. */
FILE *open_output(const char *path);
void close_output(FILE *file);

#endif
