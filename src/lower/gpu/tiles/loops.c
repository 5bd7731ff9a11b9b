/* loops.c: a tile's counted loops, a slab at a time, with their reads taken from the panels. */
#include "lower/gpu/tiles/loops.h"

#include "lower/forms.h"

enum {
    UNROLLED_WORK = 1100, /* what stays in the instruction cache */
    PORTABLE_UNROLLED_WORK = 300,
    MOST_UNROLLED = 16
};

typedef struct tiler {
    br_shared s;
    br_panels panels;
    const br_offset *elements;
    ir_inst **cells[BR_MAX_PANELS];
    ir_inst ***values[BR_MAX_PANELS]; /* by scalar and then by element, in the trip at hand */
    int steps[BR_NO_WAY + 1];
} tiler;

static bool is_read_in(const br_jam *jam, const br_panel *panel, const ir_loop *loop) {
    return loop ? panel->read->loop == loop && panel->call == jam->call : !panel->loop;
}

static bool is_filled_in(const br_jam *jam, const br_panel *panel, const ir_loop *loop) {
    return panel->loop == loop && panel->call == jam->call;
}

/* Before the trip, so that conditions in it do not come between the elements that share a load. */
static void read_panels(br_jam *jam, const ir_loop *loop) {
    tiler *t = jam->data;
    for (int i = 0; i < t->panels.count; i++) {
        const br_panel *panel = &t->panels.items[i];
        if (!is_read_in(jam, panel, loop))
            continue;
        t->values[i] = BR_NEW(jam->l->arena, ir_inst **, panel->read->scalars.count);
        for (size_t scalar = 0; scalar < panel->read->scalars.count; scalar++) {
            t->values[i][scalar] = BR_NEW(jam->l->arena, ir_inst *, jam->count);
            for (int e = 0; e < jam->count; e++) {
                t->steps[BR_ACROSS] = t->elements[e].steps[BR_ACROSS];
                t->steps[BR_DOWN] = t->elements[e].steps[BR_DOWN];
                t->values[i][scalar][e] =
                    br_read_panel(&t->s, panel, t->cells[i], (int)scalar, t->steps);
            }
        }
    }
}

static ir_inst *supply(br_jam *jam, const ir_read *read, const ir_inst *gather, int element) {
    const tiler *t = jam->data;
    for (int i = 0; i < t->panels.count; i++) {
        if (t->panels.items[i].read != read || t->panels.items[i].call != jam->call)
            continue;
        for (size_t scalar = 0;; scalar++)
            if (read->scalars.items[scalar] == gather)
                return t->values[i][scalar][element];
    }
    return NULL;
}

static void forget_cells(br_jam *jam, const ir_loop *loop) {
    tiler *t = jam->data;
    for (int i = 0; i < t->panels.count; i++)
        if (is_read_in(jam, &t->panels.items[i], loop))
            t->cells[i] = br_no_cells(&t->s, &t->panels.items[i]);
}

/* `count` trips from `start` on, which the panels hold from their beginning. */
typedef struct stretch {
    const ir_loop *loop;
    br_way way;
    ir_inst *start, *count;
} stretch;

/* Unrolled trips, which share their reads of the panels. With an `exit` there may be fewer. */
static void run_batch(br_jam *jam, const stretch *trips, br_cursor first, int length,
                      ir_inst *exit) {
    br_lowering *l = jam->l;
    tiler *t = jam->data;
    t->s.cursors[trips->way] = first;
    forget_cells(jam, trips->loop);
    for (int i = 0; i < length; i++) {
        ir_inst *done = op_int(l, IR_ADD, first.base, i);
        if (exit && i > 0)
            br_ir_break_if(&l->b, op2(l, IR_LE, trips->count, done), exit);
        t->steps[trips->way] = i;
        read_panels(jam, trips->loop);
        br_jam_trip(jam, trips->loop, op2(l, IR_ADD, trips->start, done));
    }
}

static void run_batches(br_jam *jam, const stretch *trips, ir_inst *first, ir_inst *end, int length,
                        bool may_be_short) {
    br_lowering *l = jam->l;
    ir_for batch = br_ir_for(&l->b, "done", first, end);
    batch.loop->unroll = 1;
    run_batch(jam, trips, (br_cursor){batch.index, length}, length,
              may_be_short ? batch.loop : NULL);
    br_ir_end_for(&l->b, batch, length);
}

static int batch_length(const br_jam *jam, const ir_loop *loop, br_way way) {
    const br_gpu_tile *tile = ((const tiler *)jam->data)->s.tile;
    int most = jam->l->target->is_portable ? PORTABLE_UNROLLED_WORK : UNROLLED_WORK;
    int length = (int)br_min(most / br_max(br_sum_copies(tile, loop->work), 1), MOST_UNROLLED);
    return (int)br_power_at_most(br_min(length, br_way_length(tile, way)));
}

static void run_whole(br_jam *jam, const stretch *trips, int count) {
    br_lowering *l = jam->l;
    int length = batch_length(jam, trips->loop, trips->way);
    int rolled = count >= 2 * length ? count - count % length : 0;
    if (rolled > 0)
        run_batches(jam, trips, i32(l, 0), i32(l, rolled), length, false);
    br_cursor rest = {i32(l, rolled), rolled > 0 ? length : BR_LONGEST_RUN};
    run_batch(jam, trips, rest, count - rolled, NULL);
}

static bool has_halo(const tiler *t) {
    for (int i = 0; i < t->panels.count; i++)
        if (br_has_halo(&t->panels.items[i]))
            return true;
    return false;
}

/* Where short loops are usual, even their last trips go in batches, to keep the reads wide. */
static void run_some(br_jam *jam, const stretch *trips) {
    br_lowering *l = jam->l;
    bool is_usual = trips->way == BR_INNER || has_halo(jam->data);
    int length = is_usual ? batch_length(jam, trips->loop, trips->way) : 1;
    ir_inst *whole = op_int(l, IR_AND, trips->count, -length);
    run_batches(jam, trips, i32(l, 0), whole, length, false);
    if (length > 1)
        run_batches(jam, trips, whole, trips->count, (int)br_min(length, BR_LONGEST_RUN), true);
}

/* Each panel's next slab, in variables. They are declared if they are not yet. */
static void fetch_ahead(br_jam *jam, const ir_loop *loop, ir_inst *start, ir_inst ***ahead) {
    const tiler *t = jam->data;
    jam->trips[loop->depth] = start;
    for (int i = 0; i < t->panels.count; i++) {
        const br_panel *panel = &t->panels.items[i];
        if (!is_filled_in(jam, panel, loop))
            continue;
        ir_inst **values = br_fetch_panel(&t->s, panel, jam->trips);
        for (int v = 0; v < br_fetched_count(panel); v++)
            if (ahead[i])
                br_ir_set(&jam->l->b, ahead[i][v], values[v]);
            else
                values[v] = br_ir_var(&jam->l->b, "ahead", values[v]);
        ahead[i] = ahead[i] ? ahead[i] : values;
    }
}

static void fill_from(br_jam *jam, ir_inst ***ahead) {
    const tiler *t = jam->data;
    for (int i = 0; i < t->panels.count; i++) {
        if (!ahead[i])
            continue;
        int count = br_fetched_count(&t->panels.items[i]);
        ir_inst **values = BR_NEW(jam->l->arena, ir_inst *, count);
        for (int v = 0; v < count; v++)
            values[v] = br_ir_get(&jam->l->b, ahead[i][v]);
        br_fill_panel(&t->s, &t->panels.items[i], values);
    }
}

/* Slabs alternate between two halves of the memory, so one barrier serves each. */
static void build_pipeline(br_jam *jam, const ir_loop *loop) {
    br_lowering *l = jam->l;
    tiler *t = jam->data;
    int slab = t->s.tile->slab;
    ir_inst *trips = br_trips(l, jam->call, loop), **ahead[BR_MAX_PANELS] = {0};
    ir_inst *start = br_ir_var(&l->b, "start", i32(l, 0)),
            *half = br_ir_var(&l->b, "half", i32(l, 0));
    fetch_ahead(jam, loop, i32(l, 0), ahead);

    ir_inst *slabs = br_ir_loop(&l->b);
    slabs->unroll = 1;
    stretch whole = {loop, BR_SLAB, br_ir_get(&l->b, start)};
    ir_inst *next = op_int(l, IR_ADD, whole.start, slab);
    t->s.half = br_ir_get(&l->b, half);
    fill_from(jam, ahead);
    /* Anywhere after the barrier, the compiler moves these loads to the end of the work. */
    br_ir_if(&l->b, op2(l, IR_LT, next, trips));
    fetch_ahead(jam, loop, next, ahead);
    br_ir_end(&l->b);
    effect(l, IR_BARRIER);
    br_ir_break_if(&l->b, op2(l, IR_LT, trips, next), slabs);
    run_whole(jam, &whole, slab);
    br_ir_set(&l->b, start, next);
    br_ir_set(&l->b, half, op2(l, IR_SUB, i32(l, t->panels.area), t->s.half));
    br_ir_end(&l->b);

    stretch rest = {loop, BR_SLAB, br_ir_get(&l->b, start), op_int(l, IR_AND, trips, slab - 1)};
    t->s.half = br_ir_get(&l->b, half);
    run_some(jam, &rest);
    effect(l, IR_BARRIER);
}

static void build_nest(br_jam *jam, const ir_loop *loop) {
    br_lowering *l = jam->l;
    tiler *t = jam->data;
    ir_inst *trips = br_trips(l, jam->call, loop);
    t->s.half = i32(l, 0);
    ir_for slab = br_ir_for(&l->b, "start", i32(l, 0), trips);
    slab.loop->unroll = 1;
    jam->trips[loop->depth] = slab.index;
    for (int i = 0; i < t->panels.count; i++)
        if (is_filled_in(jam, &t->panels.items[i], loop))
            br_copy_to_panel(&t->s, &t->panels.items[i], jam->trips);
    effect(l, IR_BARRIER);
    ir_inst *count = op_int(l, IR_MIN, op2(l, IR_SUB, trips, slab.index), t->s.tile->slab);
    run_batches(jam, &(stretch){loop, BR_SLAB, slab.index, count}, i32(l, 0), count, 1, false);
    effect(l, IR_BARRIER);
    br_ir_end_for(&l->b, slab, t->s.tile->slab);
}

static void build_inner(br_jam *jam, const ir_loop *loop) {
    stretch all = {loop, BR_INNER, i32(jam->l, 0), br_trips(jam->l, jam->call, loop)};
    if (loop->fixed_trips >= 0)
        run_whole(jam, &all, (int)loop->fixed_trips);
    else
        run_some(jam, &all);
}

static bool build_loop(br_jam *jam, const ir_loop *loop) {
    const tiler *t = jam->data;
    for (int i = 0; i < t->panels.count; i++) {
        const br_panel *panel = &t->panels.items[i];
        if (!panel->loop)
            continue;
        if (is_filled_in(jam, panel, loop))
            (br_fetches_ahead(loop) ? build_pipeline : build_nest)(jam, loop);
        else if (is_read_in(jam, panel, loop))
            build_inner(jam, loop);
        else
            continue;
        return true;
    }
    return false;
}

static void fill_outside_loops(br_jam *jam) {
    tiler *t = jam->data;
    ir_inst **values[BR_MAX_PANELS];
    t->s.half = i32(jam->l, 0);
    for (int i = 0; i < t->panels.count; i++)
        values[i] = br_fetch_panel(&t->s, &t->panels.items[i], NULL);
    for (int i = 0; i < t->panels.count; i++)
        br_fill_panel(&t->s, &t->panels.items[i], values[i]);
    effect(jam->l, IR_BARRIER);
    forget_cells(jam, NULL);
    read_panels(jam, NULL);
}

br_element *br_jam_on_panels(br_jam *jam, const br_shared *s, const br_panels *panels,
                             const br_offset *elements) {
    tiler t = {*s, *panels, elements};
    jam->takes_all_calls = true;
    jam->build_loop = build_loop;
    jam->supply = supply;
    jam->data = &t;
    if (!s->tile->slab)
        fill_outside_loops(jam);
    br_element *wires = br_jam_elements(jam);
    jam->data = NULL;
    return wires;
}
