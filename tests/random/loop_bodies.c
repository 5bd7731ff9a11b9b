/* loop_bodies.c: the code of a kernel that loops over gathers. In patterns, a and b are two
 * gathered values of the type $T, and $s is their accumulator. */
#include "loops.h"

/* $k is the counter, and $n the bound. */
static const char *const odd_headers[] = {
    "for ($<long~uint~short$> $k = 0; (int)$k < $n; ++$k) {",
    "for (int $k = $<1~3~-2~k0 & 3$>; $k $<<~<=$> $n; $k++) {",
    "for (int $k = $<0~1$>; $k < $n; $k += $<2~3~(k0 & 1) + 1$>) {",
    "for (int $k = $n - 1; $k >= 0; $k--) {",
    "for (int $k = 0; $k $<< min(x, $n)~<= min(y, $n)~< $n - x % 3$>; $k++) {",
    "for (int $k = $<x~y$>; $k < $n; $k++) {",
    "int $k = -1;\nwhile (++$k < $n) {",
};

static const char *const arithmetic[] = {
    "$s += a * b;",
    "$s += a * b;",
    "$s = $<$s - a * b~a * b + $s~$s * 3 / 4 + a * b$>;",
    "$T d = a - b;\n$s += $<d * d~abs(d)$>;",
    "$T d = b - a;\n$s += d * b / (d * d + 1);",
};

static const char extreme[] =
    "$s = $<min($s, a + b)~max($s, min(a, b))~max(a * b, $s)~min($s, 0 * a * b)$>;";

static const char *const interruptions[] = {
    "if ($<k == x~k > y~word0(a) % 3 == 0~word0(b) & 4~k % 4 == 1$>) continue;",
    "if ($<word0(a) % 61 == 0~word0(b) % 67 == 0~k > x + 9~k == 21~word0($s) % 97 == 1$>) break;",
    "if (word0(a) + word0(b) & 2) $s = mix0($s, b);",
    "if (word0(b) % 101 == 0) return;",
};

static const char *index_of(loop_writer *w, char letter) {
    switch (letter) {
    case 'X': return "x + k";
    case 'Y': return "y + j";
    case 'V': return "y $<+~+~-$> k";
    case 'c': return "$<0~2~(k0 & 1)$>";
    case 'k':
    case 'j': return expand(w->s, w->is_centred ? "%c + $n" : "%c", letter);
    default:
        return expand(w->s, one_in(w->s->dice, 20) ? "$<%c + 1~%c / 2$>" : "%c", letter, letter);
    }
}

static const char *element_of(loop_writer *w, int index) {
    const gather *g = &w->gathers[index];
    const char *indices = index_of(w, g->letters[0]);
    for (const char *letter = g->letters + 1; *letter; letter++) {
        const char *next = index_of(w, *letter);
        indices = g->is_flat ? expand(w->s, "(%s) * %s + %s", indices, w->sizes[(int)*letter], next)
                             : expand(w->s, "%s][%s", indices, next);
    }
    return converted(w->s, expand(w->s, "g%d[%s]", index, indices), g->type, 0);
}

static void write_header(loop_writer *w, const char *counter) {
    sketch *s = w->s;
    s->holes['k'] = counter;
    say(s, "%s",
        w->is_centred        ? "for (int $k = -$n; $k <= $n; $k++) {"
        : one_in(s->dice, 5) ? PICK(s->dice, odd_headers)
                             : "for (int $k = 0; $k < $n; $k++) {");
}

static void write_turn(loop_writer *w, bool is_in_loop) {
    sketch *s = w->s;
    const type *t = s->p->palette[0];
    const char *a = element_of(w, 0), *b = element_of(w, 1);
    say(s, "$T a = %s, b = %s;", a, b);
    if (w->gather_count > 2)
        say(s, "$<a = mix0(a, ~b = mix0(b, $>%s);", element_of(w, 2));
    if (is_in_loop && one_in(s->dice, 5))
        say(s, "%s", PICK(s->dice, interruptions));
    if (t->width == 0 || t->kind == BOOL || one_in(s->dice, 5)) {
        say(s, "$s = mix0(mix0($s, a), b);");
    } else if (one_in(s->dice, 4)) {
        say(s, "%s", extreme);
        s->has_specials = one_in(s->dice, 2);
    } else {
        say(s, "%s", PICK(s->dice, arithmetic));
    }
    if (w->keeps_more)
        say(s,
            "$<second = mix0(second, a);~tally += word0(b) * %s;~"
            "if (word0(a) + word0(b) > best) best = word0(a) + word0(b), tally = %s;$>",
            is_in_loop ? "k" : "3", is_in_loop ? "k" : "3");
}

static void write_loop(loop_writer *w) {
    sketch *s = w->s;
    int indent = s->indent;
    bool has_outer = uses(w, "jY"), has_inner = has_outer || uses(w, "kXV");
    say(s, "%s", one_in(s->dice, 10) ? "if ($<x >= y~k0 & 3~word0(own) & 6~x < 37$>) {" : "{");
    if (has_outer)
        write_header(w, "j");
    if (has_inner)
        write_header(w, "k");
    write_turn(w, has_inner);
    while (s->indent > indent)
        say(s, "}");
}

void write_loop_body(loop_writer *w) {
    sketch *s = w->s;
    open_body(s);
    s->holes['T'] = s->p->palette[0]->name;
    s->holes['n'] = w->bound;
    s->holes['s'] = expand(s, "$<sum~sum~r$>");
    say(s, "$T sum, second;\nuint tally, best;\n$<~~$s = own;~$s = make0(4000 + x);$>");
    w->keeps_more = one_in(s->dice, 3);
    write_loop(w);
    if (one_in(s->dice, 6)) {
        say(s, "$<~$s = settle0($s, k0);$>");
        write_loop(w);
    }
    say(s, "r = $<$s~$s~mix0($s, own)~settle0($s, x + 2 * y)$>;");
    if (s->kernel->parameter_count > w->outputs + 1)
        say(s, "extra = make1(tally + word0(second) + word0(r));");
    else if (w->keeps_more)
        say(s, "r = mix0(r, mix0(second, make0(tally)));");
    s->kernel->discards = one_in(s->dice, 15);
    say(s, "%s}", s->kernel->discards ? "if ($<x > y~word0(r) & 8$>) discard;\n" : "");
}
