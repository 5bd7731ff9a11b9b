/* window.c: choosing the next pass. Pending vertices enter a window in order, each if it still
 * fits. Work flows from a vertex to its users in equal shares, so every value that leaves the
 * window is worth the work behind it. A pass stores the most valuable and leaves the rest to be
 * recomputed. It ends where it settles the most work for its cost, which is where the graph is
 * narrow. */
#include "plan/split/window.h"

#include <string.h>

static bool is_member(const br_window *w, int vertex) {
    return w->progress[vertex].stamp == w->stamp;
}

static bool has_operands(const br_window *w, const br_vertex *vertex) {
    for (size_t i = 0; i < vertex->operands.count; i++)
        if (w->progress[vertex->operands.items[i]].is_pending &&
            !is_member(w, vertex->operands.items[i]))
            return false;
    return vertex->kind != BR_VERTEX_EFFECT || vertex->after == BR_NONE ||
           !w->progress[vertex->after].is_pending || is_member(w, vertex->after);
}

/* Gives the stream the stamp, unless the window has it. Returns its buffers if it was new. */
static int mark_stream(br_window *w, int stream, int stamp, int *count) {
    int *seen = &w->stream_stamps[stream];
    if (*seen == w->stamp || *seen == stamp)
        return 0;
    *seen = stamp;
    ++*count;
    return stream < w->dag->stream_count ? w->dag->streams[stream].buffers : 1;
}

/* Returns the buffers that the vertex adds for reading. */
static int add_streams(br_window *w, const br_vertex *vertex, int stamp, br_limits *needs) {
    int buffers = 0;
    for (size_t i = 0; i < vertex->streams.count; i++)
        buffers += mark_stream(w, vertex->streams.items[i], stamp, &needs->inputs);
    for (size_t i = 0; i < vertex->operands.count; i++) {
        int home = w->progress[vertex->operands.items[i]].home;
        buffers += home == BR_NONE ? 0 : mark_stream(w, home, stamp, &needs->inputs);
    }
    needs->buffers += buffers;
    if (br_is_sink(vertex))
        needs->buffers += mark_stream(w, vertex->output, stamp, &needs->outputs);
    return buffers;
}

/* Changes the pressure where the vertex's operands would newly be live, and returns its peak. */
static int press(br_window *w, const br_vertex *vertex, int change) {
    int peak = w->pressure[w->size];
    if (w->dag->limits.registers == BR_NO_LIMIT || vertex->kind == BR_VERTEX_RESULT)
        return 0;
    for (size_t i = 0; i < vertex->operands.count; i++) {
        int operand = vertex->operands.items[i];
        if (!is_member(w, operand) || w->dag->vertices[operand].kind != BR_VERTEX_VALUE)
            continue;
        for (int place = w->progress[operand].live_until + 1; place <= w->size; place++)
            peak = (int)br_max(peak, w->pressure[place] += change);
    }
    return peak;
}

static void withdraw(br_window *w, int vertex) {
    for (int i = 0; i < w->offer_count; i++) {
        if (w->offers[i].vertex == vertex) {
            memmove(w->offers + i, w->offers + i + 1,
                    (size_t)(--w->offer_count - i) * sizeof(br_offer));
            return;
        }
    }
}

static void offer(br_window *w, int vertex) {
    const br_progress *value = &w->progress[vertex];
    if (w->dag->vertices[vertex].kind != BR_VERTEX_VALUE || value->is_pinned || !value->uses_left)
        return;
    br_offer made = {value->share * value->uses_left, vertex};
    int i = w->offer_count;
    for (; i > 0 && w->offers[i - 1].gain < made.gain; i--)
        w->offers[i] = w->offers[i - 1];
    w->offers[i] = made;
    w->offer_count += w->offer_count < BR_MAX_OFFERS;
}

static void admit(br_window *w, int number) {
    const br_vertex *vertex = &w->dag->vertices[number];
    int outputs = w->needs.outputs;
    w->input_buffers += add_streams(w, vertex, w->stamp, &w->needs);
    w->needs.instructions += vertex->instructions;
    double flow = (double)br_max(vertex->work, 1);
    w->work += flow;
    for (size_t i = 0; i < vertex->operands.count; i++) {
        int operand = vertex->operands.items[i];
        if (!is_member(w, operand))
            continue;
        br_progress *used = &w->progress[operand];
        flow += used->share;
        used->uses_left--;
        if (vertex->kind != BR_VERTEX_RESULT)
            used->live_until = w->size;
        withdraw(w, operand);
        offer(w, operand);
    }
    br_progress *made = &w->progress[number];
    made->stamp = w->stamp;
    made->live_until = w->size;
    made->uses_left = made->uses;
    made->share = flow / (double)br_max(made->uses, 1);
    w->members[w->size++] = number;
    offer(w, number);
    if (br_is_sink(vertex))
        w->sink_gain += flow;
    if (w->needs.outputs > outputs && w->tactic.hurries_sinks)
        w->sink_gain += (double)BR_PASS_COST / w->dag->limits.outputs;
}

static bool try_to_admit(br_window *w, int number) {
    const br_vertex *vertex = &w->dag->vertices[number];
    const br_limits *limits = &w->dag->limits;
    br_limits needs = w->needs;
    int reading = add_streams(w, vertex, -(int)(w->effort % INT32_MAX) - 1, &needs);
    needs.buffers += needs.outputs == 0;
    needs.instructions += vertex->instructions;
    w->pressure[w->size] = vertex->registers;
    needs.registers = press(w, vertex, 1);
    int allowed = limits->buffers - limits->buffers / 8 * w->tactic.kept_eighths;
    if (br_is_within(&needs, limits) &&
        (reading == 0 || w->offer_count == 0 || w->input_buffers + reading <= allowed)) {
        admit(w, number);
        return true;
    }
    press(w, vertex, -1);
    if (w->refused == BR_NONE) {
        w->refused = number;
        w->refused_needs = needs;
    }
    return false;
}

int br_window_stores(const br_window *w) {
    const br_limits *limits = &w->dag->limits;
    int64_t room = br_min(limits->outputs - w->needs.outputs, limits->buffers - w->needs.buffers);
    return (int)br_min(room * BR_TEMPORARY_SCALARS, w->offer_count);
}

/* The work that the window would settle, for its cost. A stored value is loaded at least once. */
static double merit(const br_window *w) {
    double gain = w->sink_gain, cost = BR_PASS_COST + w->work;
    for (int i = 0, stores = br_window_stores(w); i < stores; i++) {
        gain += w->offers[i].gain;
        if (!w->tactic.ignores_bytes)
            cost += 2 * BR_BYTE_COST * w->dag->vertices[w->offers[i].vertex].bytes;
    }
    return gain / cost;
}

/* Returns the size at which the window was best, or 0. */
static int fill(br_window *w, int most, int64_t patience) {
    w->stamp++;
    w->size = w->offer_count = w->input_buffers = 0;
    w->work = w->sink_gain = 0;
    w->needs = (br_limits){0};
    w->refused = BR_NONE;
    int best = 0, ring = w->dag->count;
    double best_merit = 0;
    int64_t deadline = w->effort + patience;
    for (int number = w->progress[ring].later;
         number != ring && w->size < most && (best == 0 || w->effort < deadline);
         number = w->progress[number].later) {
        w->effort++;
        if (!has_operands(w, &w->dag->vertices[number]) || !try_to_admit(w, number)) {
            if (w->size == 0)
                break;
            continue;
        }
        double now = merit(w);
        if ((now > 0 && now >= best_merit) || w->size == w->pending) {
            best = w->size;
            best_merit = now;
            deadline = w->effort + patience;
        }
    }
    return best;
}

bool br_choose_window(br_window *w, int64_t patience) {
    int best = fill(w, INT32_MAX, patience);
    if (best > 0 && best < w->size)
        fill(w, best, patience);
    return best > 0;
}
