#include "cli/figures.h"

#include <stdio.h>

/* In the first of the units that makes it less than 1000. */
static br_figure scaled(double amount, const char *const *units) {
    for (; amount >= 999.5 && units[1]; units++)
        amount /= 1000;
    br_figure figure;
    snprintf(figure.text, sizeof figure.text,
             amount < 999.5 || amount >= 1e15 ? "%.3g%s" : "%.0f%s", amount, *units);
    return figure;
}

br_figure br_word_time(double seconds) {
    return scaled(seconds * 1e6, (const char *const[]){" us", " ms", " s", NULL});
}

br_figure br_word_count(double count) {
    return scaled(count, (const char *const[]){"", "k", "M", "G", "T", "P", "E", NULL});
}

br_figure br_word_bytes(double bytes) {
    return scaled(bytes, (const char *const[]){" B", " kB", " MB", " GB", " TB", " PB", NULL});
}

br_figure br_word_number(double number) {
    return scaled(number, (const char *const[]){"", NULL});
}
