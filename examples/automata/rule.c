/* rule.c: reads rules as Golly writes them: B3/S23 or 23/3, with a number of states as in 345/2/4
 * or B2/S345/C4, with V or H for four or six neighbours, and with a board such as :T80,60. */
#include "automata.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOORE = 0757, VON_NEUMANN = 0252, HEXAGONAL = 0653 };

static bool take(const char **text, char wanted) {
    bool found = toupper((unsigned char)**text) == wanted;
    *text += found;
    return found;
}

static int take_counts(const char **text) {
    int counts = 0;
    for (; isdigit((unsigned char)**text); ++*text)
        counts |= 1 << (**text - '0');
    return counts;
}

/* Gives -1 if there is none or it is larger than a side may be. */
static int take_number(const char **text) {
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end;
    long number = strtol(*text, &end, 10);
    *text = end;
    return number > MAX_SIDE ? -1 : (int)number;
}

static bool take_births_and_survivals(const char **text, rule *r) {
    if (strncasecmp(*text, "Life", 4) == 0) {
        *text += 4;
        r->births = 1 << 3, r->survivals = 1 << 2 | 1 << 3;
        return true;
    }
    bool births_first = take(text, 'B'), has_letter = births_first || take(text, 'S');
    int first = take_counts(text);
    bool has_slash = take(text, '/');
    has_letter |= take(text, births_first ? 'S' : 'B');
    int second = take_counts(text);
    r->births = births_first ? first : second;
    r->survivals = births_first ? second : first;
    return has_letter || has_slash;
}

static const char *take_board(const char **text, rule *r) {
    r->wraps = take(text, 'T');
    if (!r->wraps && !take(text, 'P'))
        return "the board must be a torus, as in :T80,60, or a plane, as in :P80,60";
    r->width = take_number(text);
    r->height = take(text, ',') ? take_number(text) : r->width;
    if (r->width < 0 || r->height < 0 || **text)
        return "the board's sides must be plain numbers up to 1048576, without shifts";
    return NULL;
}

const char *parse_rule(const char *text, rule *parsed) {
    *parsed = (rule){.states = 2, .wraps = true};
    bool known = take_births_and_survivals(&text, parsed);
    bool has_slash = take(&text, '/');
    if (((take(&text, 'C') || take(&text, 'G')) && isdigit((unsigned char)*text)) || has_slash)
        parsed->states = take_number(&text);
    else if (known && strchr("cCgG", text[-1]))
        known = false;
    int most = take(&text, 'V') ? 4 : take(&text, 'H') ? 6 : 8;
    parsed->neighbours = most == 4 ? VON_NEUMANN : most == 6 ? HEXAGONAL : MOORE;
    if (!known || (*text && *text != ':'))
        return "only rules that count neighbours are known, such as B3/S23, 23/3 and 345/2/4";
    if ((parsed->births | parsed->survivals) >> (most + 1))
        return "it counts more neighbours than a cell has";
    if (parsed->states < 2 || parsed->states > 256)
        return "the number of states must be from 2 to 256";
    return take(&text, ':') ? take_board(&text, parsed) : NULL;
}
