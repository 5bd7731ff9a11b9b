/* rle.c: reads the first pattern of an RLE file. The header is optional, and its sizes are only
 * minimums, since patterns that were edited by hand often outgrow them. */
#include "automata.h"

#include "program.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct run {
    int x, y, length, state;
} run;

typedef struct reader {
    lines in;
    pattern result;
    bool rule_is_given, has_begun, has_ended;
    int states;
    long x, y, count; /* `count` is the number before the next letter, which may be a line later */
    run *runs;
    size_t run_count;
} reader;

static void set_rule(reader *r, const char *text) {
    if (r->rule_is_given)
        return;
    rule parsed;
    const char *fault =
        strlen(text) < sizeof r->result.rule ? parse_rule(text, &parsed) : "it is too long";
    if (fault)
        fail_at(&r->in, "cannot use the rule '%.40s': %s", text, fault);
    snprintf(r->result.rule, sizeof r->result.rule, "%s", text);
    r->states = parsed.states;
}

static void cover(reader *r, long width, long height) {
    width = width > r->result.width ? width : r->result.width;
    height = height > r->result.height ? height : r->result.height;
    if (width > MAX_SIDE || height > MAX_SIDE || width * height > MAX_CELLS)
        fail_at(&r->in, "the pattern passes the limit of 2^20 cells a side or 2^30 in all");
    r->result.width = (int)width, r->result.height = (int)height;
}

static void remove_spaces(char *text) {
    char *kept = text;
    for (; *text; text++)
        if (!isspace((unsigned char)*text))
            *kept++ = *text;
    *kept = '\0';
}

static void read_header(reader *r, char *text) {
    char *end;
    long width = strtol(text + strlen("x="), &end, 10), height = -1;
    if (strncasecmp(end, ",y=", 3) == 0 && isdigit((unsigned char)end[3]))
        height = strtol(end + 3, &end, 10);
    if (strncasecmp(end, ",rule=", 6) == 0)
        set_rule(r, end + 6);
    else if (*end && strcmp(end, ",") != 0)
        height = -1;
    if (width < 0 || height < 0)
        fail_at(&r->in, "the header must be like 'x = 3, y = 3, rule = B3/S23'");
    cover(r, width, height);
}

/* Takes a state's one or two letters. */
static int take_state(reader *r, const char **text) {
    int first = (unsigned char)*(*text)++, second = (unsigned char)**text;
    if (first == 'b' || first == '.')
        return 0;
    if (first >= 'A' && first <= 'X')
        return first - 'A' + 1;
    if (first >= 'p' && first <= 'y' && second >= 'A' && second <= 'X')
        return 24 * (first - 'p' + 1) + *(*text)++ - 'A' + 1;
    if (first != 'o' && (first < 'x' || first > 'z')) /* Old files mark live cells with x to z. */
        fail_at(&r->in, "'%c' is not a cell of an RLE pattern", isprint(first) ? first : '?');
    return 1;
}

static void add_run(reader *r, long length, int state) {
    if (state >= r->states)
        fail_at(&r->in, "a cell has state %d, but %s has only %d states", state, r->result.rule,
                r->states);
    if (state) {
        cover(r, r->x + length, r->y + 1);
        r->runs = make_room(r->runs, r->run_count, sizeof *r->runs);
        r->runs[r->run_count++] = (run){(int)r->x, (int)r->y, (int)length, state};
    }
    r->x += length;
}

static void read_cells(reader *r, const char *text) {
    while (*text && *text != '!' && *text != '#') {
        if (isdigit((unsigned char)*text)) {
            r->count = 10 * r->count + *text++ - '0';
            if (r->count > MAX_SIDE)
                fail_at(&r->in, "a run passes the limit of 2^20 cells a side");
            continue;
        }
        long length = r->count ? r->count : 1;
        r->count = 0;
        if (*text == '$')
            text++, r->x = 0, r->y += length;
        else
            add_run(r, length, take_state(r, &text));
    }
    r->has_ended = *text == '!';
}

static void read_line(reader *r, char *text) {
    remove_spaces(text);
    if (strncmp(text, "#Life1.0", 8) == 0 || strncmp(text, "[M2]", 4) == 0 ||
        (*text == '!' && !r->has_begun))
        fail_at(&r->in, "this is a Life 1.0x, macrocell or plaintext file; save it as RLE");
    if (strncmp(text, "#r", 2) == 0 && !r->has_begun)
        set_rule(r, text + 2);
    if (*text == '#' || !*text)
        return;
    if (!r->has_begun && strncasecmp(text, "x=", 2) == 0)
        read_header(r, text);
    else
        read_cells(r, text);
    r->has_begun = true;
}

pattern read_rle(lines in, const char *rule_text) {
    reader r = {.in = in};
    set_rule(&r, rule_text ? rule_text : "B3/S23");
    r.rule_is_given = rule_text;
    while (!r.has_ended && next_line(&r.in))
        read_line(&r, r.in.text);
    if (!r.has_ended)
        fail_at(&r.in, r.has_begun ? "the pattern is cut short: its closing '!' is missing"
                                   : "there is no pattern");
    size_t width = r.result.width;
    r.result.cells = allocate(width, r.result.height ? r.result.height : 1);
    for (size_t i = 0; i < r.run_count; i++)
        memset(r.result.cells + r.runs[i].y * width + r.runs[i].x, r.runs[i].state,
               r.runs[i].length);
    free(r.runs);
    close_lines(&r.in);
    return r.result;
}
