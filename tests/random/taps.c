/* taps.c: the holes of patterns here are
 *
 *   $X  a coordinate     $N  what the kernel takes for its extent     $D  a distance
 *   $P  the coordinate with its offset, which may be outside          $n  a new name */
#include "taps.h"

#include <stdlib.h>

typedef enum edge_kind { CLAMPED, WRAPPED, MASKED, MIRRORED, GUARDED } edge_kind;

/* Each pattern sets $n. The last two, if given, serve for constant offsets. */
static const struct edge {
    edge_kind kind;
    const char *anywhere, *below, *above;
} edges[] = {
    {CLAMPED, "$P"},
    {CLAMPED, "$P"},
    {CLAMPED, "$P"},
    {CLAMPED, "$P"},
    {CLAMPED, "clamp($P, 0, $N - 1)"},
    {CLAMPED, "min(max($P, 0), $N - 1)", "max($P, 0)", "min($P, $N - 1)"},
    {CLAMPED, "$P < 0 ? 0 : $P >= $N ? $N - 1 : $P", "$X >= $D ? $P : 0", "$P < $N ? $P : $N - 1"},
    {WRAPPED, "($P + $N) % $N", "($X + $N - $D) % $N", "($P) % $N"},
    {WRAPPED, "($P + $N) % $N"},
    {WRAPPED, "(($P) % $N + $N) % $N"},
    {WRAPPED, "$P < 0 ? $P + $N : $P >= $N ? $P - $N : $P", "$X < $D ? $P + $N : $P",
     "$P >= $N ? $P - $N : $P"},
    /* Beyond a distance of 1 this only looks like a wrap. */
    {WRAPPED, "$P == -1 ? $N - 1 : $P == $N ? 0 : $P", "$X == 0 ? $N - $D : $P",
     "$X == $N - 1 ? $D - 1 : $P"},
    {WRAPPED, "$P;\nif ($n < 0) $n += $N;\n$<else ~$>if ($n >= $N) $n -= $N"},
    {WRAPPED, "wrap($P, $N)"},
    {MASKED, "($P) & ($N - 1)"},
    {MIRRORED, "$P < 0 ? -($P) : $P >= $N ? 2 * $N - 2 - ($P) : $P", "abs($P)"},
    {MIRRORED, "mirror($P, $N)"},
    {GUARDED, "$P;\nif ($n >= 0 && $n < $N) {", "$P;\nif ($X >= $D) {", "$P;\nif ($P < $N) {"},
};

static const char helpers[] = "kernel int wrap(int i, int n) {\nif (i < 0) return i + n;\n"
                              "if (i >= n) return i - n;\nreturn i;\n}\n"
                              "kernel int mirror(int i, int n) {\nif (i < 0) return -1 - i;\n"
                              "return i < n ? i : 2 * n - 1 - i;\n}\n"
                              "const int weights[] = {3, 1, 4, 15, 9, 2, 6};";

static const char *const coordinates[] = {"x", "y", "z", "w"};

typedef struct stencil_writer {
    sketch *s;
    const lattice *lattice;
    stencil made;
    int rank;
    int edges[BR_MAX_RANK], below[BR_MAX_RANK], above[BR_MAX_RANK];
    const char *extents[BR_MAX_RANK], *radius, *flags;
    int from, to; /* the types of the gather in $g and of the output in $o */
} stencil_writer;

void choose_edges(sketch *s, lattice *l, shape *extent) {
    say(s, "%s", helpers);
    for (int axis = 0; axis < extent->rank; axis++) {
        bool is_new = axis == 0 || one_in(s->dice, 4);
        l->edges[axis] = is_new ? roll(s->dice, BR_COUNTOF(edges)) : l->edges[0];
        int64_t *n = &extent->extents[extent->rank - 1 - axis];
        if (edges[l->edges[axis]].kind == MASKED && !one_in(s->dice, 6))
            while (*n & (*n - 1))
                *n &= *n - 1;
    }
}

/* Taps */

/* Declares the index for $P on `axis`, and returns its name. `side` is the sign of the offset, or
 * 0 if that is not known. */
static const char *write_index(stencil_writer *w, int axis, int side) {
    sketch *s = w->s;
    const struct edge *e = &edges[w->edges[axis]];
    const char *pattern = side < 0 ? e->below : side > 0 ? e->above : NULL;
    s->holes['n'] = expand(s, "n%d", s->names++);
    s->holes['N'] = w->extents[axis];
    say(s, "int $n = %s%s", pattern ? pattern : e->anywhere, e->kind == GUARDED ? "" : ";");
    return s->holes['n'];
}

static void write_tap(stencil_writer *w, const char *const *indices) {
    br_text tap = {.arena = w->s->arena};
    if (w->rank > 1 && one_in(w->s->dice, 8)) {
        br_text_printf(&tap, "$g[int%d(", w->rank);
        for (int axis = 0; axis < w->rank; axis++)
            br_text_printf(&tap, "%s%s", indices[axis], axis + 1 < w->rank ? ", " : ")]");
    } else {
        br_text_add(&tap, "$g");
        for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--)
            if (axis < w->rank)
                br_text_printf(&tap, "[%s]", indices[axis]);
    }
    say(w->s, "$o = mix%d($o, %s);", w->to, converted(w->s, br_text_string(&tap), w->from, w->to));
}

static void close_blocks(sketch *s, int indent) {
    while (s->indent > indent)
        say(s, "}");
}

static void write_tap_at(stencil_writer *w, const int *offsets) {
    sketch *s = w->s;
    const char *indices[BR_MAX_RANK];
    int indent = s->indent;
    if (w->flags && one_in(s->dice, 2))
        say(s, "if (%s >> %d & 1$<~~ || x > 2~ && $u %% 3~ || k0 > 0$>) {", w->flags,
            roll(s->dice, 4));
    for (int axis = 0; axis < w->rank; axis++) {
        s->holes['X'] = coordinates[axis];
        s->holes['D'] = expand(s, "%d", abs(offsets[axis]));
        s->holes['P'] = offsets[axis] < 0 ? "$X - $D" : "$X + $D";
        indices[axis] = offsets[axis] ? write_index(w, axis, offsets[axis]) : coordinates[axis];
    }
    write_tap(w, indices);
    close_blocks(s, indent);
}

static int write_star(stencil_writer *w) {
    int count = 1;
    write_tap_at(w, (int[BR_MAX_RANK]){0});
    for (int axis = 0; axis < w->rank; axis++)
        for (int offset = -w->below[axis]; offset <= w->above[axis]; offset++) {
            int offsets[BR_MAX_RANK] = {0};
            offsets[axis] = offset;
            if (offset != 0 && ++count)
                write_tap_at(w, offsets);
        }
    return count;
}

static int box_size(const stencil_writer *w) {
    int count = 1;
    for (int axis = 0; axis < w->rank; axis++)
        count *= w->below[axis] + 1 + w->above[axis];
    return count;
}

/* All of a small box, or a few places of any. */
static int write_places(stencil_writer *w) {
    int size = box_size(w);
    bool is_whole = size <= 9 || (size <= 27 && one_in(w->s->dice, 3));
    int count = is_whole ? size : roll_between(w->s->dice, 1, 5);
    for (int i = 0; i < count; i++) {
        int offsets[BR_MAX_RANK] = {0}, rest = is_whole ? i : roll(w->s->dice, (size_t)size);
        for (int axis = 0; axis < w->rank; axis++) {
            int span = w->below[axis] + 1 + w->above[axis];
            offsets[axis] = rest % span - w->below[axis];
            rest /= span;
        }
        write_tap_at(w, offsets);
    }
    return count;
}

static int write_box_loops(stencil_writer *w) {
    /* $L and $H are the distances below and above. */
    static const char *const loops[][2] = {
        {"for (int $j = -$L; $j <= $H; $j++) {", "$X + $j"},
        {"for (int $j = -$L; $j < $H + 1; ++$j) {", "$X + $j"},
        {"for (int $j = 0; $j <= $L + $H; $j++) {", "$X + $j - $L"},
        {"for (int $j = $L; $j >= -$H; $j--) {", "$X - $j"},
        {"for (int $j = $X - $L; $j <= $X + $H; $j++) {", "$j"},
        {"for (int $j = max($X - $L, 0); $j <= min($X + $H, $N - 1); $j++) {", "$j"},
    };
    sketch *s = w->s;
    const char *indices[BR_MAX_RANK];
    int indent = s->indent, form = roll(s->dice, BR_COUNTOF(loops));
    for (int axis = BR_MAX_RANK - 1; axis >= 0; axis--) {
        indices[axis] = s->holes['X'] = coordinates[axis];
        if (w->below[axis] + w->above[axis] == 0)
            continue;
        s->holes['L'] = w->radius ? w->radius : expand(s, "%d", w->below[axis]);
        s->holes['H'] = w->radius ? w->radius : expand(s, "%d", w->above[axis]);
        s->holes['j'] = expand(s, "j%d", s->names++);
        s->holes['N'] = w->extents[axis];
        s->holes['P'] = loops[form][1];
        say(s, "%s", loops[form][0]);
        indices[axis] = write_index(w, axis, 0);
    }
    if (s->indent > indent && one_in(s->dice, 4))
        say(s, "$<if ($j == 0) continue;~$o = mix%d($o, make%d(weights[$j + $L]));$>", w->to,
            w->to);
    write_tap(w, indices);
    close_blocks(s, indent);
    return box_size(w);
}

static void write_taps(stencil_writer *w) {
    int form = roll(w->s->dice, 3), count;
    if (box_size(w) <= 125 && (w->radius || form == 0))
        count = write_box_loops(w);
    else
        count = form == 1 ? write_star(w) : write_places(w);
    w->made.cost += count * (int)w->s->p->palette[w->to]->leaves.count;
}

/* Kernels */

static void choose_reach(stencil_writer *w) {
    static const int radii[] = {0, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 3, 4};
    dice *d = w->s->dice;
    int radius = PICK(d, radii);
    bool is_even = !one_in(d, 3);
    for (int axis = 0; axis < w->rank; axis++) {
        w->below[axis] = is_even ? radius : roll(d, (size_t)radius + 1);
        w->above[axis] = is_even ? radius : roll(d, (size_t)radius + 1);
    }
    if (is_even && one_in(d, 5))
        w->radius = one_in(d, 3) ? expand(w->s, "(k0 & %d)", radius)
                                 : declare_given(w->s, "radius", radius);
}

static void choose_axes(stencil_writer *w) {
    static const char *const names[] = {"width", "height", "depth", "slabs"};
    dice *d = w->s->dice;
    bool has_own_edges = one_in(d, 8), misleads = one_in(d, 10);
    for (int axis = 0; axis < w->rank; axis++) {
        int64_t extent = w->lattice->shape->extents[w->rank - 1 - axis];
        if (misleads && one_in(d, 2))
            extent = one_in(d, 3) ? extent / 2 : extent + roll_between(d, -2, 2);
        w->extents[axis] = declare_given(w->s, names[axis], extent);
        w->edges[axis] = has_own_edges ? roll(d, BR_COUNTOF(edges)) : w->lattice->edges[axis];
    }
}

static void declare_field(stencil_writer *w, role r, binding b) {
    const type *t = w->s->p->palette[w->lattice->types[b.field]];
    int rank = r != GATHER ? 0 : b.kind == TABLE ? 1 : w->rank;
    const char *name = expand(w->s, "p%d", w->s->kernel->parameter_count);
    w->made.bindings[declare(w->s, r, t, rank, name)] = b;
}

static void declare_fields(stencil_writer *w, int from, int to) {
    dice *d = w->s->dice;
    int count = w->lattice->field_count;
    declare_field(w, GATHER, (binding){PRESENT, from});
    if (count > 1 && one_in(d, 2))
        declare_field(w, GATHER, (binding){PRESENT, (from + 1) % count});
    if (one_in(d, 3))
        declare_field(w, one_in(d, 4) ? GATHER : INPUT, (binding){PREVIOUS, to});
    if (one_in(d, 3))
        declare_field(w, INPUT, (binding){PRESENT, roll(d, (size_t)count)});
    if (one_in(d, 5))
        declare_field(w, GATHER, (binding){one_in(d, 2) ? TABLE : OTHER_SHAPE, from});
    declare_field(w, OUTPUT, (binding){PRESENT, to});
    if (count > 1 && one_in(d, 3))
        declare_field(w, OUTPUT, (binding){PRESENT, (to + 1) % count});
}

/* Makes $o depend on parameter `index`. */
static void write_read(stencil_writer *w, int index) {
    sketch *s = w->s;
    s->holes['g'] = expand(s, "p%d", index);
    w->from = w->lattice->types[w->made.bindings[index].field];
    if (s->kernel->parameters[index].role == INPUT)
        say(s, "$o = mix%d($o, %s);", w->to, converted(s, "$g", w->from, w->to));
    else if (w->made.bindings[index].kind == TABLE)
        say(s, "$o = mix%d($o, %s);", w->to,
            converted(s, "$g[$<$u % 11~x~y~k0 & 7~2$>]", w->from, w->to));
    else if (one_in(s->dice, 16))
        write_tap(w,
                  (const char *[]){"$<x + k0 % 3~x - (k0 & 1)~x + (int)($u % 3)~$u % 9~2 * x~y$>",
                                   "y", "z", "w"});
    else
        write_taps(w);
}

static void write_ending(stencil_writer *w) {
    sketch *s = w->s;
    if (one_in(s->dice, 12))
        say(s, "for (uint i = $u %% 3; i > 0; i--) $o = settle%d($o, i);", w->to);
    if (one_in(s->dice, 5))
        say(s, "$o = mix%d($o, make%d($<x + 5 * y + 9 * z + w~instance_index()~indexof($o).x$>));",
            w->to, w->to);
    say(s, "$o = settle%d($o, $<k0~k0~1~k0 + (int)(clamp(pace, -2, 2) * 8)$>);", w->to);
}

/* Leaves out the elements at a border, or some others. */
static void write_exit(stencil_writer *w) {
    sketch *s = w->s;
    int axis = roll(s->dice, (size_t)w->rank);
    s->holes['X'] = coordinates[axis];
    s->holes['N'] = w->extents[axis];
    s->kernel->discards = one_in(s->dice, 2);
    say(s,
        "if ($<$X == 0 || $X == $N - 1~x < 2 || $X >= $N - 2~(x + y + k0) & 1~$u %% 5 == 0$>) %s;",
        s->kernel->discards ? "discard" : "return");
}

stencil write_stencil(sketch *s, const lattice *l, int from, int to) {
    stencil_writer w = {s, l, {start_kernel(s, "stencil")}, l->shape->rank};
    declare(s, CONSTANT, vector_type(s->arena, FLOAT, 1), 0, "pace");
    choose_axes(&w);
    choose_reach(&w);
    if (one_in(s->dice, 3))
        w.flags = declare_given(s, "flags", roll(s->dice, 16));
    int first = s->kernel->parameter_count, outputs = first;
    declare_fields(&w, from, to);
    while (s->kernel->parameters[outputs].role != OUTPUT)
        outputs++;
    open_body(s);
    for (int o = outputs; o < s->kernel->parameter_count; o++) {
        w.to = l->types[w.made.bindings[o].field];
        s->holes['o'] = expand(s, "p%d", o);
        s->holes['u'] = expand(s, "word%d($o)", w.to);
        if (one_in(s->dice, 12) && !s->kernel->discards)
            write_exit(&w);
        for (int i = first; i < outputs; i++)
            if (o == outputs || i == outputs - 1 || one_in(s->dice, 2))
                write_read(&w, i);
        if (one_in(s->dice, 12) && !s->kernel->discards)
            write_exit(&w);
        write_ending(&w);
    }
    say(s, "}");
    return w.made;
}
