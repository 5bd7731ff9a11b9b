/* market.c: reads and writes Matrix Market files. Comments and empty lines may be anywhere. */
#include "market.h"

#include "files.h"
#include "lines.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct banner {
    bool is_array, is_pattern, is_symmetric;
} banner;

static bool is(const char *word, const char *name) {
    return word && strcasecmp(word, name) == 0;
}

static bool at_line_end(lines *in) {
    in->rest += strspn(in->rest, " \t");
    return *in->rest == '\0' || *in->rest == '%';
}

/* Goes on to the next line that has numbers, unless this one has more. */
static bool find_data(lines *in) {
    while (at_line_end(in))
        if (!next_line(in))
            return false;
    return true;
}

static void end_line(lines *in, const char *what) {
    if (!at_line_end(in))
        fail_at(in, "there is '%.40s' after %s", in->rest, what);
}

static const char *banner_word(lines *in, const char *what) {
    const char *word = next_word(in);
    if (!word)
        fail_at(in, "the header lacks the %s", what);
    return word;
}

static banner read_banner(lines *in) {
    const char *word = NULL;
    while (!word && next_line(in))
        word = next_word(in);
    if (word && strstr(word, "\xc2\xa0"))
        fail_at(in, "the header has no-break spaces; replace them with plain ones");
    if (!is(word, "%%MatrixMarket") && !is(word, "%MatrixMarket"))
        fail_at(in, "this is not a Matrix Market file: it does not start with %%%%MatrixMarket");
    if (!is(word = banner_word(in, "word 'matrix'"), "matrix"))
        fail_at(in, "the object must be a matrix, not '%.40s'", word);

    banner b = {.is_array = is(word = banner_word(in, "format"), "array")};
    if (!b.is_array && !is(word, "coordinate"))
        fail_at(in, "the format must be coordinate or array, not '%.40s'", word);

    b.is_pattern = is(word = banner_word(in, "type of the entries"), "pattern");
    if (!b.is_pattern && !is(word, "real") && !is(word, "double") && !is(word, "integer") &&
        !is(word, "unsigned-integer"))
        fail_at(in, "the entries must be real, integer or pattern, not '%.40s'", word);
    if (b.is_pattern && b.is_array)
        fail_at(in, "an array cannot be a pattern");

    word = next_word(in);
    b.is_symmetric = is(word, "symmetric") || is(word, "hermitian");
    if (word && !b.is_symmetric && !is(word, "general"))
        fail_at(in, "the matrix must be symmetric or general, not '%.40s'", word);
    in->rest += strlen(in->rest);
    return b;
}

/* Fortran writes 1.5D+03, and 1.5+103 when the exponent leaves no room for a letter. */
static double next_value(lines *in) {
    const char *word = next_word(in);
    if (!word)
        fail_at(in, "the value is missing");
    char spelt[512], *end;
    int digits = (int)strspn(word + 1, "0123456789.") + 1;
    const char *exponent = word + digits;
    bool has_letter = *exponent && strchr("DdQq", *exponent);
    bool has_sign_only = (*exponent == '+' || *exponent == '-') && memchr(word, '.', digits);
    const char *text = word;
    if ((has_letter || has_sign_only) && strlen(word) + 1 < sizeof spelt) {
        snprintf(spelt, sizeof spelt, "%.*se%s", digits, word, exponent + has_letter);
        text = spelt;
    }
    double value = strtod(text, &end);
    if (*end || !isfinite(value))
        fail_at(in, "the value must be a finite number, not '%.40s'", word);
    return value;
}

static void need_entry(lines *in, long done, long count) {
    if (!find_data(in))
        fail_at(in, "the file ends after %ld of its %ld entries", done, count);
}

static void read_coordinates(lines *in, bool is_pattern, entry_list *list) {
    long count = next_integer(in, "the number of entries", 0, MAX_ENTRIES);
    end_line(in, "the sizes");
    for (long i = 0; i < count; i++) {
        need_entry(in, i, count);
        long row = next_integer(in, "the row", 1, list->rows);
        long column = next_integer(in, "the column", 1, list->columns);
        add_entry(list, row - 1, column - 1, is_pattern ? 1 : next_value(in));
        end_line(in, is_pattern ? "a pattern's row and column" : "the value");
    }
}

/* Column by column, and from the diagonal down if it is symmetric. */
static void read_array(lines *in, entry_list *list) {
    end_line(in, "an array's two sizes");
    long done = 0;
    long count =
        list->is_symmetric ? list->rows * (list->rows + 1) / 2 : list->rows * list->columns;
    if (count > MAX_ENTRIES)
        fail_at(in, "the array has %ld entries, and the limit is %d", count, MAX_ENTRIES);
    for (long column = 0; column < list->columns; column++)
        for (long row = list->is_symmetric ? column : 0; row < list->rows; row++) {
            need_entry(in, done++, count);
            double value = next_value(in);
            if (value != 0)
                add_entry(list, row, column, value);
        }
}

entry_list read_market(const char *path) {
    lines in = open_lines(path);
    banner b = read_banner(&in);
    if (!find_data(&in))
        fail_at(&in, "the file ends before the sizes");
    entry_list list = {.name = path, .is_symmetric = b.is_symmetric};
    list.rows = next_integer(&in, "the number of rows", 1, MAX_ROWS);
    list.columns = next_integer(&in, "the number of columns", 1, MAX_ROWS);
    if (b.is_symmetric && list.rows != list.columns)
        fail_at(&in, "a symmetric matrix must be square, not %ld x %ld", list.rows, list.columns);
    if (b.is_array)
        read_array(&in, &list);
    else
        read_coordinates(&in, b.is_pattern, &list);
    if (find_data(&in))
        fail_at(&in, "there are more entries than the sizes say");
    close_lines(&in);
    return list;
}

void write_market_column(const char *path, long rows, const double *values) {
    FILE *file = open_output(path);
    fprintf(file, "%%%%MatrixMarket matrix array real general\n%ld 1\n", rows);
    for (long i = 0; i < rows; i++)
        fprintf(file, "%.17g\n", values[i]);
    close_output(file);
}
