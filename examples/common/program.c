/* program.c: reads the command line from a table, which also gives the help. */
#include "program.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void complain(const char *format, va_list args) {
    fflush(stdout);
    fprintf(stderr, "%s: ", program_invocation_short_name);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

void fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    exit(1);
}

__attribute__((noreturn, format(printf, 1, 2))) static void misuse(const char *format, ...) {
    va_list args;
    va_start(args, format);
    complain(format, args);
    va_end(args);
    fputs("--help lists the arguments\n", stderr);
    exit(2);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail("not enough memory for %.0f more bytes", (double)count * (double)size);
    return memory;
}

void *make_room(void *items, size_t count, size_t size) {
    if (items && (count & (count - 1))) /* It is full only at a power of two. */
        return items;
    items = reallocarray(items, 2 * count + 1, size);
    if (!items)
        fail("not enough memory for %.0f bytes", 2 * (double)count * (double)size);
    return items;
}

static void print_help(const char *purpose, const argument *arguments) {
    printf("usage: %s [OPTION...]", program_invocation_short_name);
    for (const argument *row = arguments; row->name; row++)
        if (row->name[0] != '-')
            printf(" [%s]", row->name);
    printf("\n%s\n\n", purpose);
    for (const argument *row = arguments; row->name; row++) {
        printf("  %-18s %s", row->name, row->help);
        double number = row->integer ? (double)*row->integer : row->real ? *row->real : 0;
        if (row->text && *row->text)
            printf(" (default: %s)", *row->text);
        /* A number that starts outside its range stands for a default that depends on others. */
        if ((row->integer || row->real) && number >= row->low && number <= row->high)
            printf(" (default: %.15g)", number);
        putchar('\n');
    }
    puts("\nBROOK_DEVICE picks the device. The exit status is 1 if the check fails.");
}

static void store(const argument *row, const char *value) {
    if (row->text) {
        *row->text = value;
        return;
    }
    char *end;
    double number = strtod(value, &end);
    if (end == value || *end || !(number >= row->low && number <= row->high) ||
        (row->integer && number != (double)(long)number))
        misuse("%.*s takes a %s from %.15g to %.15g, not '%s'", (int)strcspn(row->name, " "),
               row->name, row->integer ? "whole number" : "number", row->low, row->high, value);
    if (row->integer)
        *row->integer = (long)number;
    else
        *row->real = number;
}

static const argument *find_option(const argument *row, const char *word) {
    size_t length = strcspn(word, "=");
    for (; row->name; row++)
        if (strcspn(row->name, " ") == length && strncmp(row->name, word, length) == 0)
            return row;
    misuse("there is no option '%s'", word);
}

static const argument *next_operand(const argument *row, const char *word) {
    for (; row->name; row++)
        if (row->name[0] != '-')
            return row;
    misuse("'%s' is one argument too many", word);
}

void parse_arguments(int argc, char **argv, const char *purpose, const argument *arguments) {
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            print_help(purpose, arguments);
            exit(0);
        }
    const argument *operand = arguments;
    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *equals = strchr(word, '=');
        if (options_ended || word[0] != '-' || !word[1]) {
            operand = next_operand(operand, word);
            store(operand++, word);
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            const argument *row = find_option(arguments, word);
            if (row->flag && equals)
                misuse("%s takes no value", row->name);
            if (row->flag)
                *row->flag = true;
            else if (equals || i + 1 < argc)
                store(row, equals ? equals + 1 : argv[++i]);
            else
                misuse("%s needs a value, as in '%s'", word, row->name);
        }
    }
}
