/* statement.c: random statements. Every loop ends within a few rounds, whatever the data. */
#include "writer.h"

enum { MAX_LOOP_NESTING = 2 };

const char *new_name(writer *w, const char *prefix) {
    return br_format(w->arena, "%s%d", prefix, w->names++);
}

void write_line(writer *w, const char *pattern, const type *t) {
    br_text_printf(w->out, "%*s", 4 * w->indent, "");
    write_pattern(w, pattern, t ? t : vector_type(w->arena, INT, 1));
    br_text_add(w->out, "\n");
}

/* A line whose pattern is made as by printf. */
#define LINE(w, t, ...) write_line(w, br_format((w)->arena, __VA_ARGS__), t)

static void write_body(writer *w, int size) {
    size_t scope = w->scope.count;
    w->indent++;
    write_statements(w, size);
    w->indent--;
    w->scope.count = scope;
}

/* Simple statements */

static variable declare(writer *w, const type *t, const char *rest) {
    variable v = {new_name(w, "v"), t, .writable = true};
    LINE(w, t, "$T %s%s;", v.name, rest);
    BR_PUSH(w->arena, &w->scope, v);
    return v;
}

static const type *random_local_type(writer *w) {
    if (one_in(w->dice, 2))
        return random_variable(w, false)->type;
    return random_vector(w->arena, w->dice, ALL_SCALARS);
}

static void write_declaration(writer *w) {
    const type *t = random_local_type(w);
    if (one_in(w->dice, 4)) {
        w->uniform = true; /* until divergent code assigns to it */
        declare(w, t, " = $v");
        w->uniform = false;
    } else {
        declare(w, t, one_in(w->dice, 6) ? "" : " = $v");
    }
}

static void write_array(writer *w) {
    const type *t = random_vector(w->arena, w->dice, ALL_SCALARS);
    int length = one_in(w->dice, 5) ? 40 : roll_between(w->dice, 2, 6);
    const char *values = one_in(w->dice, 2) ? " = {$v, $v}" : "";
    variable v = declare(w, t, br_format(w->arena, "[%d]%s", length, values));
    w->scope.items[w->scope.count - 1].length = length;
    LINE(w, t, "%s[$i] = $v;", v.name);
}

static void write_assignment(writer *w) {
    static const struct {
        unsigned kinds;
        const char *pattern;
    } endings[] = {
        {ALL_SCALARS, " = $v"}, {ALL_SCALARS, " = $v"},   {NUMBERS, " += $v"}, {NUMBERS, " -= $v"},
        {NUMBERS, " *= $s"},    {NUMBERS, " += $v * $v"}, {NUMBERS, " /= $v"}, {NUMBERS, "++"},
        {INTEGERS, " ^= $v"},   {INTEGERS, " <<= $v"},
    };
    const variable *v = random_variable(w, true);
    if (v->type->width == 0 && !v->length && one_in(w->dice, 4)) {
        LINE(w, v->type, "%s = $v;", v->name);
        return;
    }
    place p = random_part(w, v);
    int ending;
    do
        ending = roll(w->dice, BR_COUNTOF(endings));
    while (!is_in(p.type->kind, endings[ending].kinds));
    LINE(w, p.type, "%s%s;", p.pattern, endings[ending].pattern);
}

static void write_helper_call(writer *w) {
    const helper *h = &w->helpers.items[roll(w->dice, w->helpers.count)];
    variable output = declare(w, h->output, " = $v");
    variable result = {new_name(w, "v"), h->result, .writable = true};
    LINE(w, h->input, "%s %s = %s($v, %s);", h->result->name, result.name, h->name, output.name);
    BR_PUSH(w->arena, &w->scope, result);
}

void write_dependence(writer *w, const variable *target, const variable *source) {
    place from = random_part(w, source), to = random_part(w, target);
    const char *lane = to.type->width > 1 ? ".x" : "";
    const char *value = br_format(w->arena, "%s%s", from.pattern, from.type->width > 1 ? ".y" : "");
    if (to.type->kind == BOOL)
        LINE(w, NULL, "%s%s ^= %s > 2;", to.pattern, lane, value);
    else
        LINE(w, vector_type(w->arena, to.type->kind, 1), "%s%s += ($T)%s;", to.pattern, lane,
             value);
}

static void write_exit(writer *w) {
    const char *exit = w->result ? "return $v" : "return";
    if (w->can_break && !one_in(w->dice, 4)) {
        exit = w->loops > 0 && one_in(w->dice, 2) ? "continue" : "break";
    } else if (!w->result && one_in(w->dice, 3)) {
        exit = "discard";
        w->discards = true;
    }
    LINE(w, w->result, "if ($b%s) %s;", w->can_break ? "" : " && $b", exit);
}

static void write_simple(writer *w) {
    int choice = roll(w->dice, 16);
    if (choice > 11 && w->effect)
        write_line(w, w->effect, w->effect_type);
    else if (choice < 3)
        write_declaration(w);
    else if (choice == 3)
        write_array(w);
    else if (choice == 4 && w->helpers.count > 0)
        write_helper_call(w);
    else if (choice == 5 || (choice < 9 && w->loops > 0))
        write_exit(w);
    else
        write_assignment(w);
}

/* Compound statements */

static void write_if(writer *w, int size) {
    int first = roll_between(w->dice, 1, size);
    write_line(w, "if ($b) {", NULL);
    write_body(w, first);
    if (first < size) {
        write_line(w, one_in(w->dice, 4) ? "} else if ($b) {" : "} else {", NULL);
        write_body(w, size - first);
    }
    write_line(w, "}", NULL);
}

static void write_switch(writer *w, int size) {
    static const char *const labels[] = {"case 0: {", "case 2: case -1: {", "default: {",
                                         "case 3: {"};
    bool could_break = w->can_break;
    w->can_break = true;
    write_line(w, one_in(w->dice, 3) ? "switch ($u) {" : "switch ($i) {", NULL);
    int count = (int)br_min(size, BR_COUNTOF(labels));
    for (int i = 0; i < count; i++) {
        write_line(w, labels[i], NULL);
        write_body(w, size / count);
        write_line(w, one_in(w->dice, 3) ? "}" : "} break;", NULL);
    }
    write_line(w, "}", NULL);
    w->can_break = could_break;
}

static void write_loop(writer *w, int size) {
    /* @ is the counter. */
    static const struct {
        scalar counter;
        bool uniform;
        const char *before, *head, *tail;
    } loops[] = {
        {INT, true, NULL, "for (int @ = 0; @ < 3; @++) {", "}"},
        {INT, true, NULL, "for (int @ = -1; @ <= 1; @++) {", "}"},
        {INT, true, NULL, "for (int @ = $u; @ > 0; @--) {", "}"},
        {FLOAT, true, NULL, "for (float @ = 0; @ < 2; @ += 0.5f) {", "}"},
        {INT, false, NULL, "for (int @ = 0; @ < $i; @++) {", "}"},
        {LONG, false, NULL, "for (long @ = $i; @ < 5; @ += 2) {", "}"},
        {INT, false, "int @ = 0;", "while (@++ < 4 && $b) {", "}"},
        {INT, false, "int @ = $i;", "while (@-- > 0) {", "}"},
        {INT, false, "int @ = 0;", "do {", "} while (++@ < 4 && $b);"},
        {INT, false, "int @ = $i;", "for (;;) { if (++@ > 3) break;", "}"},
    };
    int form = roll(w->dice, BR_COUNTOF(loops));
    variable counter = {new_name(w, "n"), vector_type(w->arena, loops[form].counter, 1),
                        .uniform = loops[form].uniform};
    const char *lines[] = {loops[form].before, loops[form].head, loops[form].tail};
    for (size_t i = 0; i < BR_COUNTOF(lines); i++) {
        br_text line = {.arena = w->arena};
        for (const char *c = lines[i]; c && *c; c++)
            br_text_add(&line, *c == '@' ? counter.name : (char[]){*c, '\0'});
        lines[i] = br_text_string(&line);
    }

    if (loops[form].before)
        write_line(w, lines[0], NULL);
    write_line(w, lines[1], NULL);
    BR_PUSH(w->arena, &w->scope, counter);
    bool could_break = w->can_break;
    w->can_break = true, w->loops++;
    write_body(w, size);
    w->can_break = could_break, w->loops--;
    write_line(w, lines[2], NULL);
    if (!loops[form].before)
        w->scope.count--;
}

void write_statements(writer *w, int size) {
    size_t outer = w->scope.count;
    while (size > 0) {
        int share = size > 1 && one_in(w->dice, 2) ? roll_between(w->dice, 2, size) : 1;
        int choice = roll(w->dice, 8);
        if (share == 1)
            write_simple(w);
        else if (choice < 4 && w->loops < MAX_LOOP_NESTING)
            write_loop(w, share - one_in(w->dice, 2));
        else if (choice == 4)
            write_switch(w, share);
        else
            write_if(w, share - one_in(w->dice, 2));
        size -= share;
    }
    for (size_t i = outer, end = w->scope.count; i < end; i++) {
        w->scope.count = outer;
        const variable *target = random_variable(w, true);
        w->scope.count = end;
        write_dependence(w, target, &w->scope.items[i]);
    }
}
