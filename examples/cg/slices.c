/* slices.c: a slice whose rows differ much in length would be mostly gaps, and stays as it is. */
#include "slices.h"

#include "program.h"

#include <stdlib.h>

enum { SLICE = 32 };

/* The places that `count` rows would need if the rows of each slice took turns. */
static long places_with_gaps(const int *start, int count) {
    long places = 0;
    for (int first = 0; first < count; first += SLICE) {
        long longest = 0, end = count - first < SLICE ? count : first + SLICE;
        for (int i = first; i < end; i++)
            if (start[i + 1] - start[i] > longest)
                longest = start[i + 1] - start[i];
        places += longest * (end - first);
    }
    return places;
}

bool is_even(const int *start, int count) {
    return 2 * places_with_gaps(start, count) <= 3L * (start[count] - start[0]);
}

/* Places the rows of one slice, and returns the first free place. */
static int place_rows(const int *start, int count, int first, span *rows) {
    bool take_turns = is_even(start, count);
    for (int i = 0; i < count; i++) {
        int own = first + (take_turns ? i : start[i] - start[0]), step = take_turns ? count : 1;
        rows[i] = (span){own, own + step * (start[i + 1] - start[i]), step};
    }
    return first + (take_turns ? (int)places_with_gaps(start, count) : start[count] - start[0]);
}

sliced slice(const matrix *a) {
    sliced s = {.rows = allocate(a->rows, sizeof(span))};
    for (int row = 0; row < a->rows; row += SLICE) {
        int count = a->rows - row < SLICE ? a->rows - row : SLICE;
        s.places = place_rows(a->start + row, count, s.places, s.rows + row);
    }
    s.column = allocate(s.places, sizeof(int));
    s.value = allocate(s.places, sizeof(double));
    for (int row = 0; row < a->rows; row++)
        for (int i = a->start[row], to = s.rows[row].first; i < a->start[row + 1]; i++) {
            s.column[to] = a->column[i];
            s.value[to] = a->value[i];
            to += s.rows[row].step;
        }
    return s;
}

void free_sliced(sliced s) {
    free(s.rows);
    free(s.column);
    free(s.value);
}
