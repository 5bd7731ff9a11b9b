#include "sketch.h"

#include "kernels.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { LONGEST_PATTERN = 2048 };

/* Patterns */

/* The `~` or `$>` that ends the choice which starts at `c`. */
static const char *end_of_choice(const char *c) {
    for (int depth = 0; depth > 0 || (*c != '~' && (*c != '$' || c[1] != '>')); c++)
        if (*c == '$')
            depth += (c[1] == '<') - (c[1] == '>');
    return c;
}

static void expand_into(sketch *s, br_text *out, const char *c) {
    while (*c && *c != '~' && (*c != '$' || c[1] != '>')) {
        if (*c != '$') {
            br_text_append(out, c++, 1);
        } else if (c[1] != '<') {
            expand_into(s, out, s->holes[(int)c[1]]);
            c += 2;
        } else {
            const char *chosen = ++c + 1;
            for (int seen = 1; *c != '$'; seen++, c = end_of_choice(c + 1))
                chosen = one_in(s->dice, seen) ? c + 1 : chosen;
            expand_into(s, out, chosen);
            c += 2;
        }
    }
}

static const char *expand_list(sketch *s, const char *format, va_list arguments) {
    char pattern[LONGEST_PATTERN];
    vsnprintf(pattern, sizeof pattern, format, arguments);
    br_text out = {.arena = s->arena};
    expand_into(s, &out, pattern);
    return br_text_string(&out);
}

const char *expand(sketch *s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = expand_list(s, format, arguments);
    va_end(arguments);
    return text;
}

void say(sketch *s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = expand_list(s, format, arguments);
    va_end(arguments);
    for (const char *c = text; *c; c++) {
        s->indent -= *c == '}';
        if (c == text || c[-1] == '\n')
            br_text_printf(&s->p->source, "%*s", 4 * s->indent, "");
        s->indent += *c == '{';
        br_text_append(&s->p->source, c, 1);
    }
    br_text_add(&s->p->source, *text ? "\n" : "");
}

const char *converted(sketch *s, const char *value, int from, int to) {
    return from == to ? value : br_format(s->arena, "make%d(word%d(%s))", to, from, value);
}

/* Kernels */

kernel *start_kernel(sketch *s, const char *prefix) {
    s->kernel = BR_NEW(s->arena, kernel, 1);
    s->kernel->name = br_format(s->arena, "%s%d", prefix, s->names++);
    s->signature = (br_text){.arena = s->arena};
    declare(s, CONSTANT, vector_type(s->arena, INT, 1), 0, "k0");
    return s->kernel;
}

int declare(sketch *s, role r, const type *t, int rank, const char *name) {
    int index = s->kernel->parameter_count;
    add_parameter(s->kernel, r, t, rank);
    br_text_printf(&s->signature, "%s%s", index ? ", " : "",
                   declaration_of(s->arena, s->kernel->parameters[index], name));
    return index;
}

const char *declare_given(sketch *s, const char *name, int64_t value) {
    if (one_in(s->dice, 6))
        return br_format(s->arena, value < 0 ? "(%" PRId64 ")" : "%" PRId64, value);
    int index = declare(s, CONSTANT, vector_type(s->arena, INT, 1), 0, name);
    s->kernel->parameters[index].is_given = true;
    s->kernel->parameters[index].value = (int)value;
    return name;
}

void open_body(sketch *s) {
    say(s, "\nkernel void %s(%s) {", s->kernel->name, br_text_string(&s->signature));
    say(s, "$<int x = instance().x, y = instance().y, z = instance().z, w = instance().w;~"
           "int4 at = instance();\nint x = at.x, y = at.y, z = at.z, w = at.w;$>");
}

/* The palette */

static const struct {
    const char *head, *tail;
    const char *for_bools, *for_integers, *for_reals; /* $l is the path to one scalar */
} helpers[] = {
    {"$T mix$i($T a, $T b) {", "return a;", "a$l = a$l != b$l;",
     "a$l = $<a$l * 3 + b$l~a$l * 5 - b$l~(a$l * 3) ^ b$l$>;",
     "a$l = $<a$l * 0.93f + b$l~b$l - 0.97f * a$l$>;"},
    {"$T settle$i($T a, int k) {", "return a;", "a$l = a$l != (k & 1);",
     "a$l = (a$l ^ (a$l >> 3 & 0xfffffff)) + k;", "a$l = frac(a$l * 1.7f) + (k & 3);"},
    {"uint word$i($T a) {\nuint r;", "return r;", "r = r * 3 + a$l;", "r = r * 3 + (uint)a$l;",
     "r = r * 3 + (int)(a$l * 4096);"},
    {"$T make$i(uint a) {\n$T r;", "return r;", "r$l = a >> $j & 1;", "r$l = a + $j;",
     "r$l = (int)(a >> $j & 4095) * 0.001f;"},
};

static void write_helpers(sketch *s, int which) {
    const type *t = as_computed(s->p->palette[which]);
    s->holes['T'] = t->name;
    s->holes['i'] = expand(s, "%d", which);
    for (size_t h = 0; h < BR_COUNTOF(helpers); h++) {
        say(s, "kernel %s", helpers[h].head);
        for (size_t k = 0; k < t->leaves.count; k++) {
            leaf l = t->leaves.items[k];
            s->holes['l'] = l.path;
            s->holes['j'] = expand(s, "%zu", k);
            say(s, "%s",
                l.kind == BOOL         ? helpers[h].for_bools
                : is_in(l.kind, REALS) ? helpers[h].for_reals
                                       : helpers[h].for_integers);
        }
        say(s, "%s\n}", helpers[h].tail);
    }
}

static void write_pointwise(sketch *s, int which) {
    start_kernel(s, "map");
    declare(s, INPUT, s->p->palette[which], 0, "a");
    declare(s, OUTPUT, s->p->palette[which], 0, "r");
    open_body(s);
    say(s, "r = settle%d(a, k0$<~~ + x + 3 * y~ + (int)instance_index()$>);\n}", which);
    BR_PUSH(s->arena, &s->p->maps, *s->kernel);
}

static const type *random_element(sketch *s, int which) {
    int choice = roll(s->dice, 12);
    if (choice < 4)
        return vector_type(s->arena, FLOAT, 1);
    if (choice < 11)
        return random_vector(s->arena, s->dice, ALL_SCALARS);
    return random_struct(s->dice, &s->p->source, expand(s, "S%d", which), NULL);
}

sketch *start_sketch(br_arena *arena, uint64_t seed) {
    program *p = BR_NEW(arena, program, 1);
    *p = (program){.arena = arena, .dice = {seed}, .source = {.arena = arena}};
    sketch *s = BR_NEW(arena, sketch, 1);
    *s = (sketch){p, arena, &p->dice, .script = {p, &p->dice}};
    writer w = {.arena = arena, .dice = s->dice, .out = &p->source};
    for (int i = 0; i < PALETTE_SIZE; i++) {
        p->palette[i] = random_element(s, i);
        write_helpers(s, i);
        write_pointwise(s, i);
        BR_PUSH(arena, &p->reductions,
                write_reduction(&w, p->palette[i], TAKES_CONSTANT | ORDERED | ROUNDS));
    }
    return s;
}

/* Scripts */

const shape *roll_shape(sketch *s, shape pattern) {
    shape *extent = BR_NEW(s->arena, shape, 1);
    *extent = choose_extents(s->dice, pattern);
    return extent;
}

int filled_stream(sketch *s, const type *t, const shape *extent) {
    if (one_in(s->dice, 5)) /* which may wrap memory, and so forbids some fusing */
        return new_stream(&s->script, t, extent, true);
    int id = s->script.count++;
    s->script.streams[id] = (stream){t, extent};
    add(&s->script, (action){CREATE, {id}, .type = t, .shape = extent});
    add_for(&s->script, UPLOAD, id, 0);
    return id;
}

void add_pointwise(sketch *s, int which, int from, int to) {
    add(&s->script, (action){CALL, {0, from, to}, .kernel = &s->p->maps.items[which]});
}

program *finish_sketch(sketch *s, const int *results, int count) {
    bool is_read[MAX_STREAMS] = {0}, reads_others = one_in(s->dice, 3);
    for (int i = 0; i < count; i++)
        is_read[results[i]] = true;
    for (int id = 0; id < s->script.count; id++) {
        is_read[id] |= reads_others && one_in(s->dice, 2);
        if (!is_read[id] && !one_in(s->dice, 3))
            add_for(&s->script, RELEASE, id, 0);
    }
    if (one_in(s->dice, 3))
        add_reduction(&s->script, results[0]);
    add_for(&s->script, DOWNLOAD, results[0], 0);
    for (int id = 0; id < s->script.count; id++)
        if (is_read[id] && id != results[0])
            add_for(&s->script, DOWNLOAD, id, 0);
    for (size_t i = 0; i < s->p->actions.count && !s->has_specials; i++)
        s->p->actions.items[i].seed &= ~UINT64_C(1);
    return s->p;
}
