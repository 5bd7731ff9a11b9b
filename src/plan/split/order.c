/* order.c: orders of a graph that need few registers. Whatever the order, a vertex goes as soon as
 * it can if that lets a value die, so that chains which share their operands advance together. */
#include "plan/split/sketch.h"

typedef struct orderer {
    br_arena *arena;
    const br_dag *dag;
    br_numbers *users;
    int *waiting; /* operands that are not placed */
    int *left;    /* users that are not placed */
    int *place;
    int placed;
    br_numbers urgent;
} orderer;

static bool is_ready(const orderer *o, int number) {
    const br_vertex *vertex = &o->dag->vertices[number];
    return o->place[number] == BR_NONE && o->waiting[number] == 0 &&
           (vertex->kind != BR_VERTEX_EFFECT || vertex->after == BR_NONE ||
            o->place[vertex->after] != BR_NONE);
}

static bool is_urgent(const orderer *o, int number) {
    const br_vertex *vertex = &o->dag->vertices[number];
    if (!is_ready(o, number))
        return false;
    for (size_t i = 0; i < vertex->operands.count; i++) {
        int operand = vertex->operands.items[i];
        if (o->dag->vertices[operand].kind == BR_VERTEX_VALUE &&
            (o->left[operand] == 1 || br_is_sink(vertex)))
            return true;
    }
    return false;
}

static void urge_users(orderer *o, int number) {
    for (size_t i = o->users[number].count; i-- > 0;)
        if (is_urgent(o, o->users[number].items[i]))
            BR_PUSH(o->arena, &o->urgent, o->users[number].items[i]);
}

/* What a part yields follows it at once, since it is live from there on. */
static void place(orderer *o, int number) {
    const br_vertex *vertex = &o->dag->vertices[number];
    o->place[number] = o->placed++;
    for (size_t i = 0; i < o->users[number].count; i++)
        o->waiting[o->users[number].items[i]]--;
    for (size_t i = 0; i < vertex->operands.count; i++)
        if (--o->left[vertex->operands.items[i]] == 1)
            urge_users(o, vertex->operands.items[i]);
    urge_users(o, number);
    for (size_t i = 0; i < o->users[number].count && vertex->kind == BR_VERTEX_PART; i++)
        place(o, o->users[number].items[i]);
}

static void place_with_urgent(orderer *o, int number) {
    BR_PUSH(o->arena, &o->urgent, number);
    while (o->urgent.count > 0)
        if (is_ready(o, number = o->urgent.items[--o->urgent.count]))
            place(o, number);
}

/* Sethi and Ullman's numbers, as if the graph were a tree. */
static int *estimate_registers(br_arena *arena, const br_dag *dag) {
    int *needs = BR_NEW(arena, int, dag->count);
    for (int number = 0; number < dag->count; number++) {
        const br_vertex *vertex = &dag->vertices[number];
        int most = 0, second = 0;
        for (size_t i = 0; i < vertex->operands.count; i++) {
            int need = needs[vertex->operands.items[i]];
            second = (int)br_max(second, br_min(most, need));
            most = (int)br_max(most, need);
        }
        if (vertex->kind != BR_VERTEX_LOAD)
            needs[number] = (int)br_max(br_max(most, second + 1), vertex->registers);
    }
    return needs;
}

static int neediest_operand(const orderer *o, const int *needs, int number) {
    const br_numbers *operands = &o->dag->vertices[number].operands;
    int best = BR_NONE;
    for (size_t i = 0; i < operands->count; i++) {
        int operand = operands->items[i];
        if (o->place[operand] == BR_NONE && (best == BR_NONE || needs[operand] > needs[best]))
            best = operand;
    }
    return best;
}

static void place_depth_first(orderer *o) {
    const int *needs = estimate_registers(o->arena, o->dag);
    br_numbers path = {0};
    for (int sink = 0; sink < o->dag->count; sink++) {
        if (br_is_sink(&o->dag->vertices[sink]))
            BR_PUSH(o->arena, &path, sink);
        while (path.count > 0) {
            int next = neediest_operand(o, needs, path.items[path.count - 1]);
            if (next == BR_NONE)
                place_with_urgent(o, path.items[--path.count]);
            else
                BR_PUSH(o->arena, &path, next);
        }
    }
}

static br_dag renumber(const orderer *o) {
    br_dag dag = *o->dag;
    dag.vertices = BR_NEW(o->arena, br_vertex, dag.count);
    for (int number = 0; number < dag.count; number++) {
        const br_vertex *old = &o->dag->vertices[number];
        br_vertex *vertex = &dag.vertices[o->place[number]];
        *vertex = *old;
        vertex->origin = number;
        vertex->operands.items = BR_NEW(o->arena, int, old->operands.count);
        for (size_t i = 0; i < old->operands.count; i++)
            vertex->operands.items[i] = o->place[old->operands.items[i]];
        if (old->kind == BR_VERTEX_EFFECT && old->after != BR_NONE)
            vertex->after = o->place[old->after];
    }
    return dag;
}

br_dag br_reorder_dag(br_arena *arena, const br_dag *dag, br_order order, uint64_t *dice) {
    orderer o = {arena,
                 dag,
                 BR_NEW(arena, br_numbers, dag->count),
                 BR_NEW(arena, int, dag->count),
                 BR_NEW(arena, int, dag->count),
                 BR_NEW(arena, int, dag->count)};
    for (int number = 0; number < dag->count; number++) {
        const br_vertex *vertex = &dag->vertices[number];
        o.place[number] = vertex->kind == BR_VERTEX_LOAD ? o.placed++ : BR_NONE;
        for (size_t i = 0; i < vertex->operands.count; i++) {
            int operand = vertex->operands.items[i];
            if (dag->vertices[operand].kind == BR_VERTEX_LOAD)
                continue;
            BR_PUSH(arena, &o.users[operand], number);
            o.left[operand]++;
            o.waiting[number]++;
        }
    }
    if (order == BR_DEPTH_FIRST)
        place_depth_first(&o);
    for (int next = 0; o.placed < dag->count; next++)
        place_with_urgent(&o, order == BR_AT_RANDOM ? br_draw(dice, dag->count) : next);
    return renumber(&o);
}
