/* program.h: the command line, memory and failure, for programs that end at their first error. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

/* One row of --help. Exactly one of the four pointers is set, and what it points to is the
 * default. A name without a dash in front is an operand; operands are optional and in order. */
typedef struct argument {
    const char *name; /* "--steps N", "-o FILE", "--quiet" or "MESH.obj" */
    const char *help;
    bool *flag;
    const char **text;
    long *integer;
    double *real;
    double low, high; /* what a number may be, both included */
} argument;

/* `arguments` ends with {0}. Exits with 0 after --help, and with 2 after a mistake. */
void parse_arguments(int argc, char **argv, const char *purpose, const argument *arguments);

/* Prints the program's name and the message, and exits with 1. */
__attribute__((noreturn, format(printf, 1, 2))) void fail(const char *format, ...);

/* Zeroed memory for `count` items. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* Returns the array, moved if need be, with room for the item after its `count`. The array starts
 * as NULL and grows by one item at a time. */
__attribute__((returns_nonnull)) void *make_room(void *items, size_t count, size_t size);

#endif
