/* matrix.c: compresses the rows, and refuses what is plainly not symmetric positive definite. */
#include "matrix.h"

#include "program.h"

#include <math.h>
#include <stdlib.h>

/* Relative to the diagonal. Programs that assemble both triangles round them differently. */
static const double asymmetry_allowed = 1e-12;

void add_entry(entry_list *list, long row, long column, double value) {
    list->entries = make_room(list->entries, list->count, sizeof(entry));
    list->entries[list->count++] = (entry){(int)row, (int)column, value};
}

static int by_place(const void *first, const void *second) {
    const entry *a = first, *b = second;
    return a->row != b->row ? a->row - b->row : a->column - b->column;
}

static void sort_and_add_up(entry_list *list) {
    if (list->count == 0)
        return;
    qsort(list->entries, list->count, sizeof(entry), by_place);
    entry *last = list->entries;
    for (const entry *e = last + 1; e < list->entries + list->count; e++)
        if (by_place(last, e) == 0)
            last->value += e->value;
        else
            *++last = *e;
    list->count = last + 1 - list->entries;
}

/* The first `count` entries must be sorted. */
static double value_at(const entry_list *list, long count, int row, int column) {
    entry place = {row, column, 0};
    const entry *e = count ? bsearch(&place, list->entries, count, sizeof(entry), by_place) : NULL;
    return e ? e->value : 0;
}

static void add_mirror_images(entry_list *list) {
    sort_and_add_up(list);
    for (long i = 0, given = list->count; i < given; i++) {
        entry e = list->entries[i];
        if (e.row == e.column || e.value == 0)
            continue;
        if (value_at(list, given, e.column, e.row) != 0)
            fail("%s is called symmetric but has both (%d, %d) and (%d, %d); if it lists both "
                 "triangles, call it general",
                 list->name, e.row + 1, e.column + 1, e.column + 1, e.row + 1);
        add_entry(list, e.column, e.row, e.value);
    }
}

static double *invert_diagonal(const entry_list *list) {
    double *inverse = allocate(list->rows, sizeof(double));
    for (int i = 0; i < list->rows; i++) {
        double value = value_at(list, list->count, i, i);
        if (value <= 0)
            fail("%s is not positive definite: row %d has %g on the diagonal", list->name, i + 1,
                 value);
        inverse[i] = 1 / value;
    }
    return inverse;
}

static void check_symmetry(const entry_list *list, const double *inverse_diagonal) {
    for (const entry *e = list->entries; e < list->entries + list->count; e++) {
        double mirrored = value_at(list, list->count, e->column, e->row);
        double scale = sqrt(inverse_diagonal[e->row]) * sqrt(inverse_diagonal[e->column]);
        if (fabs(e->value - mirrored) * scale > asymmetry_allowed)
            fail("%s is not symmetric: (%d, %d) is %.15g, but (%d, %d) is %.15g", list->name,
                 e->row + 1, e->column + 1, e->value, e->column + 1, e->row + 1, mirrored);
    }
}

matrix compress(entry_list list, double shift) {
    if (list.rows != list.columns)
        fail("%s is not square: it is %ld x %ld", list.name, list.rows, list.columns);
    if (list.is_symmetric)
        add_mirror_images(&list);
    for (long i = 0; shift != 0 && i < list.rows; i++)
        add_entry(&list, i, i, shift);
    sort_and_add_up(&list);

    matrix a = {.rows = (int)list.rows, .inverse_diagonal = invert_diagonal(&list)};
    if (!list.is_symmetric)
        check_symmetry(&list, a.inverse_diagonal);
    a.start = allocate(list.rows + 1, sizeof(int));
    a.column = allocate(list.count, sizeof(int));
    a.value = allocate(list.count, sizeof(double));
    for (int i = 0; i < list.count; i++) {
        a.start[list.entries[i].row + 1] = i + 1; /* No row is empty. */
        a.column[i] = list.entries[i].column;
        a.value[i] = list.entries[i].value;
    }
    free(list.entries);
    return a;
}

void free_matrix(matrix a) {
    free(a.start);
    free(a.column);
    free(a.value);
    free(a.inverse_diagonal);
}
