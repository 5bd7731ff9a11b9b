/* effects.c: the kernels of programs of operations: filters, scatters, and maps that make indices.
 */
#include "kernels.h"

/* Its indices reach a little past the target on each side. */
static kernel write_aim(program *p, writer *w, const shape *target) {
    static const scalar kinds[] = {INT, INT, LONG, UINT, SHORT, FLOAT};
    kernel k = {.name = new_name(w, "aim")};
    add_parameter(&k, INPUT, from_palette(p), 0);
    add_parameter(&k, OUTPUT, vector_type(w->arena, PICK(w->dice, kinds), target->rank), 0);
    size_t scope = w->scope.count;
    write_signature(w, &k);
    w->scope.count--, w->indent = 1, w->inexact = false;
    bool crowded = one_in(w->dice, 4);
    for (int axis = 0; axis < target->rank; axis++) {
        int extent = (int)target->extents[target->rank - 1 - axis];
        write_line(w,
                   br_format(w->arena,
                             "o0.%c = (int)(random_bits(instance_index(), $i + %d) %% %d) - %d;",
                             "xyzw"[axis], 9 * axis, crowded ? 2 : extent + 2, !crowded),
                   NULL);
    }
    w->indent = 0, w->scope.count = scope;
    br_text_add(w->out, "}\n");
    return k;
}

/* A map whose last parameter is `last`, and whose statements include `effect`. */
static kernel write_effects(program *p, writer *w, parameter last, const char *effect) {
    kernel k = {.name = new_name(w, last.role == PUSHED ? "filter" : "scatter")};
    add_parameter(&k, CONSTANT, vector_type(w->arena, INT, 1), 0);
    for (int i = roll_between(w->dice, 1, 2); i > 0; i--)
        add_parameter(&k, INPUT, from_palette(p), 0);
    if (one_in(w->dice, 4))
        add_gather(p, &k, from_palette(p), true);
    if (one_in(w->dice, 3))
        add_parameter(&k, OUTPUT, from_palette(p), 0);
    k.parameters[k.parameter_count++] = last;
    if (last.role == PUSHED && one_in(w->dice, 4)) {
        k.parameters[k.parameter_count++] = (parameter){PUSHED, from_palette(p)};
        effect = br_format(w->arena, "{ %s if ($b) push(p1); }", effect);
    }
    w->effect = effect, w->effect_type = as_computed(last.type);
    write_map_body(w, &k, roll(w->dice, 6),
                   one_in(w->dice, 3) ? effect : br_format(w->arena, "if ($b) %s", effect));
    w->effect = NULL;
    return k;
}

static kernel write_filter(program *p, writer *w) {
    static const int bounds[] = {0, 1, 1, 3};
    parameter vout = {PUSHED, .type = from_palette(p)};
    vout.bound = PICK(w->dice, bounds);
    return write_effects(p, w, vout,
                         br_format(w->arena, "if (pushes++ < %d) { %spush(p0); }",
                                   vout.bound ? vout.bound : 50,
                                   one_in(w->dice, 4) ? "" : "p0 = kept; "));
}

/* No two elements share a place. */
static kernel write_scatter(program *p, writer *w) {
    static const struct {
        int rank;
        const char *subscripts;
    } places[] = {
        {1, "[instance_index()]"},
        {1, "[instance_index() + k0 % 4]"},
        {1, "[2 * instance_index() + ($i & 1)]"},
        {1, "[(int)instance_index() ^ 5]"},
        {1, "[60.0f - instance_index()]"},
        {2, "[instance_index() % 7][instance_index() / 7]"},
        {4, "[instance()]"},
        {4, "[instance().w][instance().z][instance().x][instance().y]"},
    };
    int choice = roll(w->dice, BR_COUNTOF(places));
    const type *t = from_palette(p);
    const char *part =
        one_in(w->dice, 3) ? t->leaves.items[roll(w->dice, t->leaves.count)].path : "";
    return write_effects(
        p, w, (parameter){SCATTERED, t, places[choice].rank},
        br_format(w->arena, "s0%s%s = kept%s;", places[choice].subscripts, part, part));
}

void write_operation_kernels(program *p, writer *w, unsigned rounding) {
    for (int i = 0; i < PALETTE_SIZE; i++) {
        p->scans[i] = write_reduction(w, p->palette[i], ORDERED | rounding);
        p->mixes[i] = write_reduction(w, p->palette[i], 0);
    }
    w->depth = 2;
    for (size_t i = 0; i < BR_COUNTOF(p->aims); i++)
        p->aims[i] = write_aim(p, w, &p->shapes[i]);
    p->filter = write_filter(p, w);
    p->scatter = write_scatter(p, w);
}
