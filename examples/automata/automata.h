/* automata.h: cellular automata in which a cell's fate depends on how many neighbours live. */
#ifndef AUTOMATA_H
#define AUTOMATA_H

#include "lines.h"

#include <stdbool.h>

enum { MAX_SIDE = 1 << 20, MAX_CELLS = 1 << 30 };

/* State 0 is dead and 1 alive. A cell that does not survive goes through any further states. */
typedef struct rule {
    int births, survivals; /* bit n stands for n live neighbours */
    int neighbours;        /* a bit for each of the 3 x 3 cells that counts, row by row */
    int states;
    int width, height; /* of the board; 0 if the rule leaves that open */
    bool wraps;        /* or else all is dead beyond the edges */
} rule;

typedef struct pattern {
    int width, height;
    unsigned char *cells; /* row by row */
    char rule[80];
} pattern;

/* Returns NULL, or what is wrong with the text. */
const char *parse_rule(const char *text, rule *parsed);

/* Closes the lines. `rule_text`, unless NULL, takes the place of the file's rule. */
pattern read_rle(lines in, const char *rule_text);

/* Returns whether a cell on the board's rim was ever alive. */
bool plain_evolve(rule r, unsigned char *cells, long generations);

#endif
