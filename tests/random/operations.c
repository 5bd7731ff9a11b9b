/* operations.c: scripts that use every stream operation, on streams of related shapes. */
#include "script.h"

#include <string.h>

/* Shapes */

static bool is_same(const shape *a, const shape *b) {
    return a->rank == b->rank && !memcmp(a->extents, b->extents, (size_t)a->rank * sizeof(int64_t));
}

static const shape *keep_shape(script *s, shape wanted) {
    for (size_t i = 0; i < s->shapes.count; i++)
        if (is_same(s->shapes.items[i], &wanted))
            return s->shapes.items[i];
    shape *kept = BR_NEW(s->p->arena, shape, 1);
    *kept = (shape){wanted.rank, .count = 1};
    for (int axis = 0; axis < wanted.rank; axis++)
        kept->count *= kept->extents[axis] = wanted.extents[axis];
    BR_PUSH(s->p->arena, &s->shapes, kept);
    return kept;
}

static int64_t random_divisor(dice *d, int64_t extent) {
    int64_t divisor = 1 + roll(d, (size_t)extent);
    while (extent % divisor != 0)
        divisor--;
    return one_in(d, 2) ? divisor : extent / divisor;
}

typedef enum kinship { BROADCAST, FOLDED, RESIZED } kinship;

/* A shape whose extents divide those of `from`, or if it is RESIZED may be their multiples too. */
static const shape *related_shape(script *s, const shape *from, kinship kin) {
    shape to = *from;
    for (int axis = 0; axis < to.rank && from->count > 0; axis++) {
        int choice = roll(s->dice, kin == BROADCAST ? 2 : kin == FOLDED ? 3 : 4);
        if (choice == 1)
            to.extents[axis] = 1;
        else if (choice == 2)
            to.extents[axis] = random_divisor(s->dice, to.extents[axis]);
        else if (choice == 3 && from->count < LARGE_COUNT)
            to.extents[axis] *= roll_between(s->dice, 2, 3);
    }
    while (to.rank > 1 && to.extents[0] == 1 && one_in(s->dice, 2))
        memmove(to.extents, to.extents + 1, (size_t)--to.rank * sizeof(int64_t));
    return keep_shape(s, to);
}

/* A shape that is a little larger, or with a negative `sign` smaller. */
static const shape *nearby_shape(script *s, const shape *from, int sign) {
    shape to = *from;
    for (int axis = 0; axis < to.rank; axis++)
        to.extents[axis] = br_max(to.extents[axis] > 0, to.extents[axis] + sign * roll(s->dice, 3));
    return keep_shape(s, to);
}

static const shape *working_shape(script *s) {
    const stream *latest = &s->streams[s->latest];
    int choice = roll(s->dice, 8);
    if (choice < 3 && latest->type)
        return latest->shape;
    return choice == 3 ? nearby_shape(s, &s->p->shapes[0], -1) : &s->p->shapes[choice == 4];
}

/* Operands */

static bool encloses(const shape *outer, const shape *inner) {
    bool fits = outer->rank == inner->rank;
    for (int axis = 0; axis < inner->rank; axis++)
        fits &= outer->extents[axis] >= inner->extents[axis];
    return fits;
}

static void take_view(script *s, action *a, int index, const type *t, const shape *extent) {
    int parent = NO_STREAM;
    for (int id = 0, seen = 0; id < s->count; id++)
        if (s->streams[id].type == t && encloses(s->streams[id].shape, extent) &&
            one_in(s->dice, ++seen))
            parent = id;
    if (parent == NO_STREAM || one_in(s->dice, 4))
        parent = new_stream(s, t, nearby_shape(s, extent, 1), true);
    a->streams[index] = parent;
    a->guises[index] = (guise){VIEW, .shape = extent};
    for (int axis = 0; axis < extent->rank; axis++) {
        int64_t room = s->streams[parent].shape->extents[axis] - extent->extents[axis];
        a->guises[index].begin[axis] = roll(s->dice, (size_t)room + 1);
    }
}

static void take_stream(script *s, action *a, int index, const type *t, const shape *extent) {
    if (one_in(s->dice, 5))
        take_view(s, a, index, t, extent);
    else
        a->streams[index] = source_stream(s, t, extent);
}

static void take_input(script *s, action *a, int index, const type *t, const shape *extent) {
    bool can_count =
        t->width > 0 && is_in(t->kind, REALS) && (extent->rank == 1 || extent->rank == t->width);
    if (can_count && one_in(s->dice, 5))
        a->guises[index] = (guise){ITERATOR, extent, .type = t};
    else
        take_stream(s, a, index, t, extent);
}

/* Replaces a stream that the action also has at `other`. */
static void keep_apart(script *s, action *a, int index, int other, const shape *extent) {
    if (a->streams[index] != a->streams[other])
        return;
    a->streams[index] = new_stream(s, s->streams[a->streams[index]].type, extent, true);
    a->guises[index].kind = WHOLE;
}

static int palette_index(script *s) {
    for (int i = 0; i < PALETTE_SIZE; i++)
        if (s->p->palette[i] == s->streams[s->latest].type && !one_in(s->dice, 5))
            return i;
    return roll(s->dice, PALETTE_SIZE);
}

/* An input that nobody can read afterwards need not be stored. */
static void add_and_forget(script *s, const action *a, int source, int target) {
    add(s, *a);
    s->latest = a->streams[target];
    int id = a->streams[source];
    if (a->guises[source].kind != ITERATOR && id != s->latest && one_in(s->dice, 2)) {
        add_for(s, RELEASE, id, 0);
        s->streams[id].type = NULL;
    }
}

/* Calls */

static void take_target(script *s, action *a, int index, const shape *extent) {
    const parameter *params = a->kernel->parameters;
    if (params[index].role == SCATTERED &&
        (params[index].rank == 2 || extent->rank > params[index].rank))
        extent = keep_shape(s, params[index].rank == 1 ? (shape){1, {extent->count}}
                                                       : (shape){2, {6, extent->count / 6}});
    if (params[index].role != PUSHED && one_in(s->dice, 5))
        take_view(s, a, index, params[index].type, extent);
    else if (params[index].role == SCATTERED)
        a->streams[index] = source_stream(s, params[index].type, extent);
    else
        a->streams[index] = output_stream(s, a, index, extent);
    for (int i = 0; i < index; i++)
        if (params[i].role >= OUTPUT)
            keep_apart(s, a, index, i, extent);
    /* Wrapped memory cannot take another shape. */
    while (params[index].role == PUSHED && s->streams[a->streams[index]].wrapped)
        a->streams[index] = new_stream(s, params[index].type, extent, false);
}

/* Without an output, the inputs give the call its shape: the first has all of it. */
static action make_call(script *s, const kernel *k, const shape *extent) {
    action call = {CALL, .kernel = k};
    bool has_output = false, has_input = false;
    for (int i = 0; i < k->parameter_count; i++)
        has_output |= k->parameters[i].role == OUTPUT;
    for (int i = 0; i < k->parameter_count; i++) {
        parameter param = k->parameters[i];
        if (param.role == INPUT) {
            bool differs = (has_output || has_input) && one_in(s->dice, 3);
            take_input(s, &call, i, param.type,
                       differs ? related_shape(s, extent, has_output ? RESIZED : BROADCAST)
                               : extent);
            has_input = true;
        } else if (param.role == GATHER) {
            const shape *gathered =
                s->streams[call.streams[i] = gather_stream(s, param, extent)].shape;
            if (one_in(s->dice, 4))
                take_view(s, &call, i, param.type, nearby_shape(s, gathered, -1));
        } else if (param.role != CONSTANT) {
            take_target(s, &call, i, extent);
        }
    }
    return call;
}

static action add_call(script *s, const kernel *k, const shape *extent) {
    action call = make_call(s, k, extent);
    add(s, call);
    s->latest = call.streams[k->parameter_count - 1];
    return call;
}

static void add_map(script *s) {
    const kernel *k = &s->p->maps.items[roll(s->dice, s->p->maps.count)];
    add_call(s, k, working_shape(s));
}

static void add_scatter_call(script *s) {
    add_call(s, &s->p->scatter, working_shape(s));
}

/* The script cannot know a vout's shape, so it is only changed in place, read and released. */
static void add_filter(script *s) {
    const kernel *k = &s->p->filter;
    action call = add_call(s, k, working_shape(s));
    for (int i = k->parameter_count - 1; k->parameters[i].role == PUSHED; i--) {
        int id = call.streams[i];
        for (int t = 0; t < PALETTE_SIZE; t++)
            if (s->p->palette[t] == k->parameters[i].type && one_in(s->dice, 4))
                add(s, (action){SCAN, {id, id}, .operand_count = 2, .kernel = &s->p->scans[t]});
        add_for(s, DOWNLOAD, id, 0);
        add_for(s, RELEASE, id, 0);
        s->streams[id].type = NULL;
    }
}

/* Often several of one input, which may share a pass. */
static void add_reductions(script *s) {
    const shape *from = working_shape(s), *to = NULL;
    if (from->count == 0)
        return;
    int t = palette_index(s);
    action fold = {CALL, .kernel = &s->p->reductions.items[t], .into_stream = true};
    take_input(s, &fold, 1, s->p->palette[t], from);
    for (int left = one_in(s->dice, 2) ? 1 : roll_between(s->dice, 2, 3); left > 0; left--) {
        if (!to || one_in(s->dice, 3))
            to = one_in(s->dice, 4) ? keep_shape(s, (shape){1, {1}})
                                    : related_shape(s, from, FOLDED);
        fold.guises[2].kind = WHOLE;
        if (one_in(s->dice, 6))
            take_view(s, &fold, 2, s->p->palette[t], to);
        else
            fold.streams[2] = new_stream(s, s->p->palette[t], to, false);
        if (left > 1)
            add(s, fold);
    }
    add_and_forget(s, &fold, 1, 2);
}

/* Scans, scatters, gathers and sorts */

/* Sums and products of floats would not be exact. */
static void choose_operator(script *s, action *a, const type *t, const kernel *own) {
    static const br_builtin_op builtins[] = {BR_OP_MIN, BR_OP_MAX, BR_OP_ADD, BR_OP_MUL};
    if (t->width > 0 && t->kind != BOOL && !t->in_kernels && one_in(s->dice, 3))
        a->builtin = builtins[roll(s->dice, is_in(t->kind, REALS) ? 2 : BR_COUNTOF(builtins))];
    else
        a->kernel = own;
}

static void add_scan(script *s) {
    const shape *extent = working_shape(s);
    int t = palette_index(s);
    action scan = {one_in(s->dice, 2) ? SCAN : SCAN_EXCLUSIVE, .operand_count = 2};
    choose_operator(s, &scan, s->p->palette[t], &s->p->scans[t]);
    take_input(s, &scan, 1, s->p->palette[t], extent);
    take_stream(s, &scan, 0, s->p->palette[t], extent);
    add_and_forget(s, &scan, 1, 0);
}

/* Computes operand 1: indices into the program's shape `aim`. */
static void take_indices(script *s, action *a, int aim, const shape *extent) {
    const kernel *k = &s->p->aims[aim];
    action call = {CALL, .kernel = k};
    take_input(s, &call, 0, k->parameters[0].type, extent);
    a->streams[1] = call.streams[1] = new_stream(s, k->parameters[1].type, extent, false);
    add(s, call);
}

static void add_scatter(script *s) {
    const shape *extent = working_shape(s);
    int t = palette_index(s), aim = roll(s->dice, 2);
    action scatter = {SCATTER_OP, .operand_count = 3};
    if (one_in(s->dice, 4))
        scatter.builtin = BR_OP_ASSIGN;
    else
        choose_operator(s, &scatter, s->p->palette[t], &s->p->mixes[t]);
    take_input(s, &scatter, 2, s->p->palette[t],
               one_in(s->dice, 5) ? keep_shape(s, (shape){1, {1}}) : extent);
    take_indices(s, &scatter, aim, extent);
    take_stream(s, &scatter, 0, s->p->palette[t], &s->p->shapes[aim]);
    add_and_forget(s, &scatter, 1, 0);
}

static void add_gather(script *s) {
    const shape *extent = working_shape(s);
    int t = palette_index(s), aim = roll(s->dice, 2);
    const type *element = s->p->palette[t];
    if (s->p->shapes[aim].count == 0)
        return;
    action gather = {GATHER_OP, .operand_count = 3};
    if (one_in(s->dice, 3))
        gather.kernel = &s->p->scans[t];
    else
        gather.builtin = element->width > 0 && element->kind != BOOL && one_in(s->dice, 2)
                             ? BR_OP_INC
                             : BR_OP_FETCH;
    take_stream(s, &gather, 2, element, &s->p->shapes[aim]);
    take_indices(s, &gather, aim, extent);
    take_stream(s, &gather, 0, element, extent);
    keep_apart(s, &gather, 0, 2, extent);
    add_and_forget(s, &gather, 1, 0);
}

static void add_sort(script *s) {
    const shape *extent = working_shape(s);
    const type *key = s->p->palette[palette_index(s)];
    if (key->width != 1 || key->kind == BOOL)
        key = vector_type(s->p->arena, random_scalar(s->dice, NUMBERS), 1);
    action sort = {SORT, .operand_count = roll_between(s->dice, 1, 2)};
    take_stream(s, &sort, 0, key, extent);
    if (sort.operand_count > 1) {
        take_stream(s, &sort, 1, s->p->palette[palette_index(s)], extent);
        keep_apart(s, &sort, 1, 0, extent);
    }
    add(s, sort);
    s->latest = sort.streams[sort.operand_count - 1];
}

static void add_transfer_of_view(script *s) {
    action transfer = {.verb = one_in(s->dice, 2) ? UPLOAD : DOWNLOAD};
    const shape *extent = nearby_shape(s, working_shape(s), -1);
    take_view(s, &transfer, 0, s->p->palette[palette_index(s)], extent);
    add(s, transfer);
}

/* A solver's loop, which is longer than the window of pending calls. */
static void add_long_loop(script *s) {
    const shape *extent = &s->p->shapes[0];
    const type *element = s->p->step.parameters[1].type;
    int t = element != s->p->palette[0];
    if (extent->count == 0 || extent->count > LONG_LOOP_COUNT)
        return;
    int x = source_stream(s, element, extent);
    int folded = new_stream(s, element, related_shape(s, extent, FOLDED), false);
    action last = {SCAN, {x, x}, .operand_count = 2, .kernel = &s->p->scans[t]};
    if (one_in(s->dice, 2)) {
        last = (action){SCATTER_OP, {x, 0, x}, .operand_count = 3, .kernel = &s->p->mixes[t]};
        take_indices(s, &last, 0, extent);
    }
    add(s, (action){REPEAT, .length = 3, .times = roll_between(s->dice, 45, 60)});
    add(s,
        (action){CALL, {0, x, folded}, .kernel = &s->p->reductions.items[t], .into_stream = true});
    add(s, (action){CALL, {0, x, folded, x}, .kernel = &s->p->step});
    add(s, last);
    s->latest = x;
}

program *random_operation_program(br_arena *arena, uint64_t seed) {
    static void (*const steps[])(script *) = {
        add_reductions, add_reductions, add_reductions,      add_scan,    add_scan,
        add_filter,     add_filter,     add_scatter_call,    add_scatter, add_scatter,
        add_gather,     add_sort,       add_transfer_of_view};
    program *p = start_program(arena, seed, true);
    script s = {.p = p, .dice = &p->dice};
    for (size_t i = 0; i < BR_COUNTOF(p->shapes); i++)
        BR_PUSH(arena, &s.shapes, &p->shapes[i]);
    for (int rounds = roll_between(s.dice, 2, p->shapes[0].count > LARGE_COUNT ? 3 : 5); rounds > 0;
         rounds--) {
        if (!one_in(s.dice, 4))
            add_map(&s);
        PICK(s.dice, steps)(&s);
        if (one_in(s.dice, 20))
            add_long_loop(&s);
        if (one_in(s.dice, 3))
            add_other_action(&s);
    }
    add_final_reads(&s);
    return p;
}
