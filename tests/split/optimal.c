/* optimal.c: cuts of small seeded graphs against the best that there is. The search here shares
 * nothing with Brook's: it goes from the last pass to the first, and tries every way to get each
 * value that a pass needs, in every order. Sets of vertices and streams are bit masks. */
#include "../random/dice.h"
#include "test.h"

#include "plan/split/dag.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST = 24, SCALAR_COST = 4 * BR_BYTE_COST };

typedef struct temporary {
    unsigned values;
    int readers;
    bool is_written;
} temporary;

/* The pass that is being made. */
typedef struct pass {
    unsigned needed, settled, computed, streams, temporaries;
} pass;

static br_dag dag;
static unsigned operands[MOST], ancestors[MOST];
static temporary temporaries[2 * MOST];
static int temporary_count;
static int64_t best;

static int count_of(unsigned set) {
    return __builtin_popcount(set);
}

#define EACH(member, set)                                                                          \
    for (int rest_ = (int)(set), member;                                                           \
         rest_ && (member = __builtin_ctz(rest_), true); /* NOLINT */                              \
         rest_ &= rest_ - 1)

static int64_t cost_of_streams(unsigned streams) {
    int64_t cost = 0;
    EACH(stream, streams) {
        cost += BR_BYTE_COST * dag.streams[stream].bytes;
    }
    return cost;
}

static int live_after(unsigned computed, unsigned done) {
    unsigned wanted = 0;
    EACH(vertex, computed & ~done) {
        wanted |= operands[vertex];
    }
    return count_of(wanted & done);
}

static bool has_order(unsigned computed, unsigned done) {
    if (live_after(computed, done) > dag.limits.registers)
        return false;
    EACH(vertex, computed & ~done) {
        if (!(operands[vertex] & computed & ~done) && has_order(computed, done | 1U << vertex))
            return true;
    }
    return done == computed;
}

/* The least that the passes still to be made can cost. */
static int64_t lower_bound(unsigned sinks) {
    unsigned needed = 0, streams = 0;
    int writes = count_of(sinks);
    EACH(sink, sinks) {
        needed |= ancestors[sink];
        streams |= 1U << dag.vertices[sink].output;
    }
    for (int t = 0; t < temporary_count; t++) {
        writes += !temporaries[t].is_written;
        EACH(value, temporaries[t].is_written ? 0 : temporaries[t].values) {
            needed |= ancestors[value];
        }
    }
    int64_t cost = BR_PASS_COST * br_ceil_div(writes, dag.limits.outputs);
    EACH(vertex, needed) {
        cost += dag.vertices[vertex].work;
        if (dag.vertices[vertex].kind == BR_VERTEX_LOAD)
            streams |= 1U << dag.vertices[vertex].streams.items[0];
    }
    return cost + cost_of_streams(streams);
}

static void start_pass(unsigned sinks, int64_t cost);
static void provide(pass p, unsigned sinks, int64_t cost);

static void load_from(int t, int value, pass p, unsigned sinks, int64_t cost) {
    temporary old = temporaries[t], *now = &temporaries[t];
    now->values |= 1U << value;
    now->readers += !(p.temporaries >> t & 1);
    p.temporaries |= 1U << t;
    if (!old.is_written && count_of(now->values) <= BR_TEMPORARY_SCALARS)
        provide(p, sinks,
                cost + SCALAR_COST * (count_of(now->values) * (now->readers + 1) -
                                      count_of(old.values) * (old.readers + 1)));
    *now = old;
}

static void provide(pass p, unsigned sinks, int64_t cost) {
    if (count_of(p.streams) + count_of(p.temporaries) > dag.limits.inputs ||
        count_of(p.computed) > dag.limits.instructions ||
        cost + cost_of_streams(p.streams) + lower_bound(sinks) >= best)
        return;
    if (p.needed == p.settled) {
        if (has_order(p.computed, 0))
            start_pass(sinks, cost + cost_of_streams(p.streams));
        return;
    }
    int value = 31 - __builtin_clz(p.needed & ~p.settled);
    const br_vertex *vertex = &dag.vertices[value];
    p.settled |= 1U << value;
    pass anew = p;
    anew.needed |= operands[value];
    if (vertex->kind == BR_VERTEX_LOAD)
        anew.streams |= 1U << vertex->streams.items[0];
    else
        anew.computed |= 1U << value;
    provide(anew, sinks, cost + vertex->work);
    for (int t = 0; t < temporary_count; t++)
        load_from(t, value, p, sinks, cost);
    CHECK(temporary_count < 32);
    temporaries[temporary_count++] = (temporary){0};
    load_from(temporary_count - 1, value, p, sinks, cost);
    temporary_count--;
}

/* Items are the sinks, and then the temporaries. */
static void choose_writes(int item, int room, unsigned needed, unsigned sinks, int64_t cost) {
    if (item == dag.count + temporary_count || room == 0) {
        if (needed)
            provide((pass){needed}, sinks, cost + BR_PASS_COST);
        return;
    }
    if (item < dag.count && sinks >> item & 1) {
        choose_writes(item + 1, room - 1, needed | operands[item], sinks ^ 1U << item,
                      cost + cost_of_streams(1U << dag.vertices[item].output));
    } else if (item >= dag.count && !temporaries[item - dag.count].is_written) {
        temporary *written = &temporaries[item - dag.count];
        written->is_written = true;
        choose_writes(item + 1, room - 1, needed | written->values, sinks, cost);
        written->is_written = false;
    }
    choose_writes(item + 1, room, needed, sinks, cost);
}

static void start_pass(unsigned sinks, int64_t cost) {
    if (lower_bound(sinks) == 0)
        best = cost;
    else
        choose_writes(0, dag.limits.outputs, 0, sinks, cost);
}

/* Runs through Brook's cut, checks it, and returns its cost. */
static int64_t audit(const br_cut *cut, unsigned sinks) {
    unsigned holds[32] = {0};
    int64_t cost = 0;
    CHECK(cut->temporary_count <= 32);
    for (const br_cut_pass *p = cut->passes.items; p < cut->passes.items + cut->passes.count; p++) {
        unsigned known = 0, computed = 0, read = 0, written = 0, streams = 0, outputs = 0, used = 0;
        for (size_t i = 0; i < p->loads.count; i++) {
            CHECK(holds[p->loads.items[i].temporary] >> p->loads.items[i].vertex & 1);
            known |= 1U << p->loads.items[i].vertex;
            read |= 1U << p->loads.items[i].temporary;
        }
        for (size_t i = 0; i < p->vertices.count; i++) {
            int number = p->vertices.items[i];
            used |= operands[number] & ~known & ~computed;
            if (br_is_sink(&dag.vertices[number]))
                outputs |= 1U << dag.vertices[number].output;
            else
                computed |= 1U << number;
            sinks &= ~(1U << number);
            cost += dag.vertices[number].work;
        }
        for (size_t i = 0, done = 0; i < p->vertices.count; i++)
            CHECK(live_after(computed, done |= computed & 1U << p->vertices.items[i]) <=
                  dag.limits.registers);
        for (size_t i = 0; i < p->stores.count; i++) {
            used |= 1U << p->stores.items[i].vertex & ~known & ~computed;
            holds[p->stores.items[i].temporary] |= 1U << p->stores.items[i].vertex;
            written |= 1U << p->stores.items[i].temporary;
        }
        EACH(load, used) {
            CHECK(dag.vertices[load].kind == BR_VERTEX_LOAD);
            streams |= 1U << dag.vertices[load].streams.items[0];
        }
        CHECK(count_of(streams) + count_of(read) <= dag.limits.inputs && !(read & written));
        CHECK(count_of(outputs) + count_of(written) <= dag.limits.outputs);
        CHECK(count_of(computed) <= dag.limits.instructions);
        EACH(t, read | written) {
            CHECK(count_of(holds[t]) <= BR_TEMPORARY_SCALARS);
            cost += SCALAR_COST * count_of(holds[t]);
        }
        cost += BR_PASS_COST + cost_of_streams(streams | outputs);
    }
    CHECK_EQUAL(sinks, 0);
    return cost;
}

static void add_vertex(br_arena *arena, br_vertex vertex, unsigned uses) {
    int number = dag.count++;
    operands[number] = uses;
    ancestors[number] = 1U << number;
    EACH(operand, uses) {
        BR_PUSH(arena, &vertex.operands, operand);
        ancestors[number] |= ancestors[operand];
    }
    dag.vertices[number] = vertex;
}

/* Up to 4 inputs, 9 operations and 3 outputs. Returns the sinks. */
static unsigned make_graph(br_arena *arena, dice *d) {
    static const int works[] = {1, 1, 1, 2, 10, 25, 70, 200};
    br_dag_stream *streams = BR_NEW(arena, br_dag_stream, MOST);
    dag = (br_dag){BR_NEW(arena, br_vertex, MOST), streams};
    for (int inputs = roll_between(d, 2, 4); dag.stream_count < inputs; dag.stream_count++) {
        br_vertex load = {BR_VERTEX_LOAD, .bytes = 4};
        BR_PUSH(arena, &load.streams, dag.stream_count);
        do
            add_vertex(arena, load, 0);
        while ((streams[dag.stream_count].bytes += 4) < 8 && one_in(d, 4));
    }
    unsigned unused = (1U << dag.count) - 1, sinks = 0;
    for (int left = roll_between(d, 5, 9); left > 0; left--) {
        unsigned uses = one_in(d, 2) ? unused & -unused : 0;
        for (int arity = roll_between(d, 1, 2); arity > 0; arity--)
            uses |= 1U << roll(d, (size_t)dag.count);
        unused = (unused & ~uses) | 1U << dag.count;
        add_vertex(
            arena,
            (br_vertex){BR_VERTEX_VALUE, .instructions = 1, .work = PICK(d, works), .bytes = 4},
            uses);
    }
    int values = dag.count;
    for (int left = (int)br_max(roll_between(d, 1, 3), br_ceil_div(count_of(unused), 3)); left > 0;
         left--) {
        unsigned uses = unused ? 0 : 1U << roll(d, (size_t)values);
        for (int share = (int)br_ceil_div(count_of(unused), left); share > 0; share--) {
            uses |= unused & -unused;
            unused &= unused - 1;
        }
        streams[dag.stream_count].bytes = 4 * count_of(uses);
        sinks |= 1U << dag.count;
        add_vertex(arena, (br_vertex){BR_VERTEX_RESULT, .output = dag.stream_count++}, uses);
    }
    dag.limits.inputs = roll_between(d, 2, 4);
    dag.limits.outputs = roll_between(d, 1, 2);
    dag.limits.instructions = roll_between(d, 3, 7);
    dag.limits.registers = roll_between(d, 2, 4);
    dag.limits.buffers = BR_NO_LIMIT;
    return sinks;
}

typedef struct tally {
    uint64_t seed;
    int exact, passes;
    double worst, sum;
} tally;

static br_status try_graph(br_arena *arena, void *data) {
    tally *t = data;
    unsigned sinks = make_graph(arena, &(dice){t->seed});
    br_cut cut;
    CHECK(br_cut_dag(arena, &dag, &cut));
    int64_t cost = audit(&cut, sinks);
    CHECK_EQUAL(cut.cost, cost);
    best = cost + 1; /* so the search must find Brook's cut, if no better */
    start_pass(sinks, 0);
    CHECK(best <= cost);
    if (10 * cost > 11 * best)
        FAIL("the cut of graph %d costs %d, and the best %d", (int)t->seed, (int)cost, (int)best);
    double excess = 100.0 * (double)(cost - best) / (double)best;
    t->exact += cost == best;
    t->passes += (int)cut.passes.count;
    t->worst = excess > t->worst ? excess : t->worst;
    t->sum += excess;
    return BR_OK;
}

TEST(cuts_of_small_graphs_cost_within_a_tenth_of_the_best) {
    const char *asked = getenv("SPLIT_GRAPHS");
    uint64_t count = asked ? strtoull(asked, NULL, 10) : 40;
    tally t = {0};
    for (; t.seed < count; t.seed++)
        CHECK_OK(br_with_arena(try_graph, &t));
    printf(
        "%d graphs, %d passes: %d cuts are the best; the mean excess is %.2f%%, the worst %.1f%%\n",
        (int)count, t.passes, t.exact, t.sum / (double)count, t.worst);
}
