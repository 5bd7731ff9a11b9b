/* expression.c: random expressions of a wanted type. None lets the sign or payload of a NaN show,
 * since those may differ between devices. */
#include "writer.h"

#include <string.h>

enum { SCALAR_ONLY = 1, VECTOR_ONLY = 2, INEXACT = 4, POSITIONAL = 8 };

static const struct form {
    unsigned kinds;
    int weight, flags;
    const char *pattern;
} forms[] = {
    {NUMBERS, 8, 0, "($v + $v)"},
    {NUMBERS, 6, 0, "($v - $v)"},
    {NUMBERS, 5, 0, "($v * $v)"},
    {NUMBERS, 3, 0, "($v * $s + $v)"},
    {NUMBERS, 2, 0, "($v - $v * $v)"},
    {NUMBERS, 2, 0, "($v / $v)"},
    {NUMBERS, 2, 0, "($v / $c)"},
    {NUMBERS, 2, 0, "($v * $c)"},
    {NUMBERS, 1, 0, "(-$v)"},
    {NUMBERS, 1, 0, "abs($v)"},
    {NUMBERS, 2, 0, "min($v, $v)"},
    {NUMBERS, 2, 0, "max($v, $v)"},
    {NUMBERS, 1, 0, "clamp($v, $v, $v)"},
    {NUMBERS, 1, 0, "sign($v)"},
    {ALL_SCALARS, 3, 0, "($b ? $v : $v)"},
    {ALL_SCALARS, 2, VECTOR_ONLY, "($m ? $v : $v)"},
    {ALL_SCALARS, 4, 0, "(($T)$o)"},
    {NUMBERS, 2, SCALAR_ONLY, "(($T)($n + $n))"},

    {INTEGERS, 2, 0, "($v % $v)"},
    {INTEGERS, 2, 0, "($v % $c)"},
    {INTEGERS, 2, 0, "($v & $v)"},
    {INTEGERS, 2, 0, "($v | $v)"},
    {INTEGERS, 4, 0, "($v ^ $v)"},
    {INTEGERS, 1, 0, "(~$v)"},
    {INTEGERS, 2, 0, "($v << $v)"},
    {INTEGERS, 2, 0, "($v >> $v)"},
    {INTEGERS, 1, 0, "($v << $c)"},
    {INTEGERS, 1, 0, "($v >> $u)"},
    {INTEGERS, 1, 0, "popcount($v)"},
    {INTEGERS, 1, 0, "clz($v)"},
    {INTEGERS, 1, 0, "ctz($v)"},
    {INTEGERS, 2, SCALAR_ONLY, "(($T)as_int(max((float)$f, -1e30f)))"},
    {INTEGERS, 1, SCALAR_ONLY, "(($T)as_ulong(min((double)$f, 1e30)))"},
    {INTEGERS, 1, SCALAR_ONLY, "(($T)random_bits($z, $z))"},
    {INTEGERS, 2, SCALAR_ONLY | POSITIONAL, "(($T)instance_index())"},
    {NUMBERS, 2, SCALAR_ONLY | POSITIONAL, "(($T)instance().x)"},
    {NUMBERS, 2, SCALAR_ONLY | POSITIONAL, "(($T)(instance().y + 3 * instance().z))"},
    {NUMBERS, 1, SCALAR_ONLY | POSITIONAL, "(($T)(indexof($p).x - indexof($p).w))"},

    {REALS, 2, 0, "fma($v, $v, $v)"},
    {REALS, 2, 0, "sqrt(abs($v))"},
    {REALS, 1, 0, "sqrt($v)"},
    {REALS, 1, 0, "floor($v)"},
    {REALS, 1, 0, "ceil($v)"},
    {REALS, 1, 0, "trunc($v)"},
    {REALS, 1, 0, "round($v)"},
    {REALS, 1, 0, "rint($v)"},
    {REALS, 1, 0, "frac($v)"},
    {REALS, 1, 0, "saturate($v)"},
    {REALS, 1, 0, "step($v, $v)"},
    {REALS, 1, 0, "lerp($v, $v, $v)"},
    {REALS, 1, 0, "copysign($v, max($v, ($T)-1))"},
    {REALS, 1, SCALAR_ONLY, "(($T)as_float((uint)$z))"},
    {REALS, 1, SCALAR_ONLY, "(($T)random_double($z, 7))"},
    {REALS, 1, SCALAR_ONLY, "dot($w, $w)"},
    {REALS, 1, SCALAR_ONLY, "length($w)"},
    {REALS, 3, INEXACT, "sin($v)"},
    {REALS, 2, INEXACT, "cos($v)"},
    {REALS, 3, INEXACT, "exp($v)"},
    {REALS, 3, INEXACT, "log(abs($v))"},
    {REALS, 2, INEXACT, "pow(abs($v), $v)"},
    {REALS, 1, INEXACT, "tanh($v)"},
    {REALS, 1, INEXACT, "erf($v)"},
    {REALS, 1, INEXACT, "atan2($v, $v)"},
    {REALS, 1, INEXACT, "rsqrt(abs($v))"},
    {REALS, 1, INEXACT, "fmod($v, $v)"},

    {BOOLS, 8, 0, "($o < $o)"},
    {BOOLS, 3, 0, "($o <= $o)"},
    {BOOLS, 3, 0, "($o > $o)"},
    {BOOLS, 3, 0, "($o >= $o)"},
    {BOOLS, 2, 0, "($o == $o)"},
    {BOOLS, 2, 0, "($o != $o)"},
    {BOOLS, 3, 0, "($v && $v)"},
    {BOOLS, 3, 0, "($v || $v)"},
    {BOOLS, 2, 0, "(!$v)"},
    {BOOLS, 4, SCALAR_ONLY, "(($z & 1) == 0)"},
    {BOOLS, 2, SCALAR_ONLY, "($n < $n)"},
    {BOOLS, 1, SCALAR_ONLY, "isnan($f)"},
    {BOOLS, 1, SCALAR_ONLY, "isfinite($f)"},
    {BOOLS, 1, SCALAR_ONLY, "any($w)"},
    {BOOLS, 1, SCALAR_ONLY, "all($w)"},
    {BOOLS, 2, SCALAR_ONLY | POSITIONAL, "(instance_index() % 97 < 50)"},
};

static bool knows_position(const writer *w) {
    return !w->uniform && !w->result;
}

static const struct form *random_form(writer *w, const type *t) {
    int barred = (t->width > 1 ? SCALAR_ONLY : VECTOR_ONLY) | (w->inexact ? 0 : INEXACT) |
                 (knows_position(w) ? 0 : POSITIONAL);
    for (;;) {
        const struct form *form = &PICK(w->dice, forms);
        if (is_in(t->kind, form->kinds) && !(form->flags & barred) &&
            roll(w->dice, 8) < form->weight)
            return form;
    }
}

const char *random_literal(writer *w, scalar kind) {
    static const char *const reals[] = {"0.0", "-0.0", "1.0",  "-1.0", "2.0",   "0.5",
                                        "0.1", "3.0",  "-2.5", "1e9",  "1e-40", "0.375"};
    static const char *const integers[] = {"0",
                                           "1",
                                           "-1",
                                           "2",
                                           "3",
                                           "-3",
                                           "7",
                                           "8",
                                           "10",
                                           "31",
                                           "33",
                                           "255",
                                           "-16",
                                           "65537",
                                           "2147483647",
                                           "(-2147483647 - 1)",
                                           "0x9e3779b97f4a7c15ul"};
    const char *digits = is_in(kind, REALS) ? PICK(w->dice, reals) : PICK(w->dice, integers);
    return br_format(w->arena, "((%s)%s)", vector_type(w->arena, kind, 1)->name, digits);
}

/* Places */

static const char *stencil_index(writer *w, char axis) {
    static const char *const offsets[] = {"", "", " + 1", " - 1", " + 2", " - 3", " + 17", " + $u"};
    const char *offset = PICK(w->dice, offsets);
    return br_format(w->arena, one_in(w->dice, 4) ? "indexof($p).%c%s" : "instance().%c%s", axis,
                     offset);
}

static const char *odd_index(writer *w, char axis) {
    static const char *const anywhere[] = {
        "$i", "$i", "$u", "$u", "$f", "$z", "0", "-1", "4294967297l", "1e30f", "$i * 4294967296l"};
    static const char *const positional[] = {"instance().x",
                                             "instance().y",
                                             "instance_index()",
                                             "instance().x * 2",
                                             "instance().x / 2",
                                             "9 - instance().x",
                                             "instance().x + $i",
                                             "indexof($p).x * 0.75f",
                                             "instance().x + 2147483640",
                                             "(uint)instance().x - 2u",
                                             "(uchar)(instance().x + 250)",
                                             "instance().x + $z"};
    switch (roll(w->dice, 3)) {
    case 0: return stencil_index(w, axis);
    case 1: return PICK(w->dice, positional);
    default: return PICK(w->dice, anywhere);
    }
}

static const char *gather_subscripts(writer *w, int rank) {
    int style = roll(w->dice, 8);
    if (style == 0)
        return "[indexof($p)]";
    if (style == 1)
        return br_format(w->arena, "[instance().%.*s + 1]", rank, "xyzw");
    br_text text = {.arena = w->arena};
    for (int axis = rank - 1; axis >= 0; axis--)
        br_text_printf(&text, "[%s]",
                       style == 2  ? "$u"
                       : style < 5 ? stencil_index(w, "xyzw"[axis])
                                   : odd_index(w, "xyzw"[axis]));
    return br_text_string(&text);
}

static const char *array_subscript(writer *w, int length) {
    static const char *const dynamic[] = {"[$i]", "[$i]", "[$u]", "[$z]"};
    if (one_in(w->dice, 3))
        return br_format(w->arena, "[%d]", roll(w->dice, (size_t)length));
    return PICK(w->dice, dynamic);
}

static place whole_element(writer *w, const variable *v) {
    const char *subscripts = v->gather_rank ? gather_subscripts(w, v->gather_rank)
                             : v->length    ? array_subscript(w, v->length)
                                            : "";
    return (place){br_format(w->arena, "%s%s", v->name, subscripts), v->type};
}

static place random_vector_in(writer *w, const variable *v) {
    place p = whole_element(w, v);
    while (p.type->width == 0) {
        int index = roll(w->dice, p.type->members.count);
        member m = p.type->members.items[index];
        const char *subscript = m.length ? array_subscript(w, m.length) : "";
        p = (place){br_format(w->arena, "%s.m%d%s", p.pattern, index, subscript), m.type};
    }
    return p;
}

static place swizzle(writer *w, place p, int width, bool distinct) {
    char letters[5] = "";
    for (int i = 0; i < width;) {
        char letter = "xyzw"[roll(w->dice, (size_t)p.type->width)];
        if (!distinct || !strchr(letters, letter))
            letters[i++] = letter;
    }
    return (place){br_format(w->arena, "%s.%s", p.pattern, letters),
                   vector_type(w->arena, p.type->kind, width)};
}

place random_part(writer *w, const variable *v) {
    place p = random_vector_in(w, v);
    if (p.type->width == 1 || one_in(w->dice, 2))
        return p;
    return swizzle(w, p, roll_between(w->dice, 1, p.type->width), true);
}

static bool is_usable(const writer *w, const variable *v, bool writable) {
    if (v->gather_rank && (w->depth < 0 || !knows_position(w)))
        return false;
    return (v->writable || !writable) && (v->uniform || !w->uniform) &&
           (!v->length || w->depth >= 0);
}

static const variable *find_variable(writer *w, bool writable, const type *struct_type) {
    const variable *chosen = NULL;
    int total = 0;
    for (size_t i = 0; i < w->scope.count; i++) {
        const variable *v = &w->scope.items[i];
        int weight = v->name == w->last_used ? 1 : v->uniform ? 3 : 9;
        if (is_usable(w, v, writable) && (!struct_type || v->type == struct_type) &&
            roll(w->dice, (size_t)(total += weight)) < weight)
            chosen = v;
    }
    w->last_used = chosen ? chosen->name : NULL;
    return chosen;
}

const variable *random_variable(writer *w, bool writable) {
    return find_variable(w, writable, NULL);
}

/* Values */

static void write_constructor(writer *w, const type *t, const char *component) {
    write_pattern(w, "$T(", t);
    for (int i = 0; i < t->width; i++) {
        write_pattern(w, component, t);
        br_text_add(w->out, i + 1 < t->width ? ", " : ")");
    }
}

static void write_leaf(writer *w, const type *t) {
    /* Subscripts nest a little further than operators, but not for ever. */
    const variable *v = w->depth < -2 || one_in(w->dice, 8) ? NULL : random_variable(w, false);
    if (!v) {
        if (t->width > 1)
            write_constructor(w, t, "$c");
        else
            write_pattern(w, "$c", t);
        return;
    }
    place p = random_vector_in(w, v);
    if (p.type->width != t->width || (t->width > 1 && one_in(w->dice, 2)))
        p = swizzle(w, p, t->width, false);
    if (p.type->kind != t->kind)
        p.pattern = br_format(w->arena, "(($T)%s)", p.pattern);
    write_pattern(w, p.pattern, t);
}

static void write_struct(writer *w, const type *t) {
    const variable *v = find_variable(w, false, t);
    write_pattern(w, v ? whole_element(w, v).pattern : "zero_$T()", t);
}

void write_value(writer *w, const type *t) {
    w->depth--;
    if (t->width == 0 && w->depth > 0 && one_in(w->dice, 3))
        write_pattern(w, "($b ? $v : $v)", t);
    else if (t->width == 0)
        write_struct(w, t);
    else if (w->depth <= 0 || (t->kind != BOOL && one_in(w->dice, 5)))
        write_leaf(w, t);
    else if (t->width > 1 && one_in(w->dice, 6))
        write_constructor(w, t, "$s");
    else if (scalar_size(t->kind) < 4 && t->kind != BOOL) /* arithmetic promotes these */
        write_pattern(w, br_format(w->arena, "(($T)%s)", random_form(w, t)->pattern), t);
    else
        write_pattern(w, random_form(w, t)->pattern, t);
    w->depth++;
}

static void write_scalar(writer *w, unsigned set) {
    write_value(w, vector_type(w->arena, random_scalar(w->dice, set), 1));
}

static void write_small_integer(writer *w, bool uniform) {
    bool was_uniform = w->uniform;
    w->uniform |= uniform;
    write_pattern(w, one_in(w->dice, 2) ? "($v % 6)" : "($v & 3)", vector_type(w->arena, INT, 1));
    w->uniform = was_uniform;
}

static void write_condition(writer *w) {
    bool was_uniform = w->uniform;
    w->uniform |= one_in(w->dice, 5);
    write_scalar(w, BOOLS);
    w->uniform = was_uniform;
}

void write_pattern(writer *w, const char *pattern, const type *t) {
    scalar other_kind = random_scalar(w->dice, NUMBERS);
    int other_width = roll_between(w->dice, 2, 4);
    for (const char *c = pattern; *c; c++) {
        if (*c != '$') {
            br_text_append(w->out, c, 1);
            continue;
        }
        switch (*++c) {
        case 'v': write_value(w, t); break;
        case 'T': br_text_add(w->out, t->name); break;
        case 'p': br_text_add(w->out, w->placed); break;
        case 's': write_scalar(w, 1u << t->kind); break;
        case 'c': br_text_add(w->out, random_literal(w, t->kind)); break;
        case 'm': write_value(w, vector_type(w->arena, BOOL, t->width)); break;
        case 'w': write_value(w, vector_type(w->arena, t->kind, other_width)); break;
        case 'o': write_value(w, vector_type(w->arena, other_kind, t->width)); break;
        case 'n': write_scalar(w, ALL_SCALARS); break;
        case 'f': write_scalar(w, REALS); break;
        case 'z': write_scalar(w, INTEGERS); break;
        case 'b': write_condition(w); break;
        default: write_small_integer(w, *c == 'u');
        }
    }
}
