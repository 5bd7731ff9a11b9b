/* figures.h: amounts to three digits, with a unit that suits them. */
#ifndef BR_CLI_FIGURES_H
#define BR_CLI_FIGURES_H

typedef struct br_figure {
    char text[32];
} br_figure;

br_figure br_word_time(double seconds);
br_figure br_word_count(double count);
br_figure br_word_bytes(double bytes);

/* Without a unit; whole from 100 on. */
br_figure br_word_number(double number);

#endif
