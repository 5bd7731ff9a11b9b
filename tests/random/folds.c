/* folds.c: random reduce functions. Every operator here is associative, a float sum up to rounding.
 */
#include "kernels.h"

/* R and X in the patterns stand for one scalar of the accumulator and of the input. */
static void write_leaf_fold(writer *w, const leaf *l, unsigned allowed, kernel *k) {
    static const struct {
        unsigned kinds, needs;
        const char *pattern;
    } folds[] = {
        {NUMBERS, ROUNDS, "R += X;"},
        {NUMBERS, ROUNDS, "R = X + R;"},
        {NUMBERS, 0, "R = min(R, X);"},
        {NUMBERS, 0, "R = max(X, R);"},
        {INTEGERS, TAKES_CONSTANT, "R = R + X + k0;"},
        {INTEGERS, 0, "R = (R | 1) * (X | 1);"},
        {INTEGERS, 0, "R ^= X;"},
        {INTEGERS, 0, "if (X > R) R = X;"},
        {BOOLS, 0, "R = R != X;"},
        {BOOLS, 0, "R = R || X;"},
        {ALL_SCALARS, ORDERED, "R = X;"},
        {ALL_SCALARS, ORDERED, "if (!(R > 15)) R = X;"},
        /* Two halves of a word as the map t -> high * t + low: any change of order shows. */
        {1 << UINT, ORDERED,
         "R = (R >> 16 | 1) * (X >> 16 | 1) << 16 | ((R * (X >> 16 | 1) + X) & 65535);"},
    };
    int fold;
    allowed |= is_in(l->kind, REALS) ? 0 : ROUNDS;
    do
        fold = roll(w->dice, BR_COUNTOF(folds));
    while (!is_in(l->kind, folds[fold].kinds) || (folds[fold].needs & ~allowed));
    if (folds[fold].needs == ROUNDS && is_in(l->kind, REALS))
        k->accuracy = BOUNDED;
    br_text_add(w->out, "    ");
    for (const char *c = folds[fold].pattern; *c; c++)
        if (*c == 'R' || *c == 'X')
            br_text_printf(w->out, "%s%s", *c == 'R' ? "r0" : "x0", l->path);
        else
            br_text_append(w->out, c, 1);
    br_text_add(w->out, "\n");
}

kernel write_reduction(writer *w, const type *t, unsigned allowed) {
    kernel k = {.name = new_name(w, "fold")};
    size_t scope = w->scope.count, done = 0;
    if (allowed & TAKES_CONSTANT)
        add_parameter(&k, CONSTANT, vector_type(w->arena, INT, 1), 0);
    add_parameter(&k, INPUT, t, 0);
    add_parameter(&k, RESULT, t, 0);
    write_signature(w, &k);
    t = as_computed(t);
    bool ordered = allowed & ORDERED;
    const leaf *key = &t->leaves.items[roll(w->dice, t->leaves.count)];
    if (ordered && is_in(key->kind, INTEGERS) && t->width != 1 && one_in(w->dice, 4)) {
        br_text_printf(w->out, "    if (x0%s > r0%s) r0 = x0;\n", key->path, key->path);
        done = t->leaves.count;
    } else if (ordered && t->width > 1 && is_in(t->kind, INTEGERS) && one_in(w->dice, 2)) {
        br_text_add(w->out, "    r0.y = r0.y * (x0.x | 1) + x0.y;\n"
                            "    r0.x = (r0.x | 1) * (x0.x | 1);\n");
        done = 2;
    }
    for (size_t i = done; i < t->leaves.count; i++)
        write_leaf_fold(w, &t->leaves.items[i], allowed, &k);
    br_text_add(w->out, "}\n");
    w->scope.count = scope;
    return k;
}
