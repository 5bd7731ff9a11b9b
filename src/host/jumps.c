/* jumps.c: refuses jumps past the declaration of a stream. GCC would take them, and release a
 * stream that was never created. */
#include "host/walk.h"

void br_walk_mark(walker *w, jump_points *points, size_t token) {
    BR_PUSH(w->arena, points, (jump_point){token_at(w, token), w->jumps.live});
}

static int depth_of(const live_stream *live) {
    return live ? live->depth : 0;
}

void br_walk_stream_begins(walker *w, const c_declarator *declarator) {
    bool is_struct = br_c_innermost(declarator->type)->kind != C_STREAM;
    live_stream *stream = BR_NEW(w->arena, live_stream, 1);
    *stream = (live_stream){declarator->name, w->jumps.live, depth_of(w->jumps.live) + 1,
                            is_struct ? "the streams in" : "stream"};
    w->jumps.live = stream;
}

/* A stream that is live at `to` and not at `from`, or NULL. */
static const live_stream *skipped(const live_stream *from, const live_stream *to) {
    while (from && from->depth > depth_of(to))
        from = from->outer;
    return from == to ? NULL : to;
}

static void report(walker *w, const br_token *token, const char *jump, const live_stream *stream) {
    br_error_at(w->diagnostics, token, "%s jumps past the declaration of %s '%s' on line %d", jump,
                stream->what, text_of(w, stream->name), stream->name->line);
    br_hint(w->diagnostics, "declare it before the jump, or in a block of its own");
}

void br_walk_check_case(walker *w, size_t token) {
    const live_stream *stream = skipped(w->jumps.live_at_switch, w->jumps.live);
    if (stream)
        report(w, token_at(w, token), "the switch", stream);
}

/* With __label__ several may have the name, and the nearest is taken. */
static const jump_point *find_label(const walker *w, const br_token *name) {
    const jump_point *best = NULL;
    for (size_t i = 0; i < w->jumps.labels.count; i++) {
        const jump_point *label = &w->jumps.labels.items[i];
        if (br_tokens_alike(label->token, name) &&
            (!best || label->token - name < name - best->token))
            best = label;
    }
    return best;
}

/* The compiler releases nothing at a computed goto, so it may not leave a stream either. */
static void check_computed_goto(walker *w, const jump_point *jump) {
    for (size_t i = 0; i < w->jumps.taken_labels.count; i++) {
        const jump_point *label = find_label(w, w->jumps.taken_labels.items[i].token);
        if (label && label->live != jump->live) {
            const live_stream *entered = skipped(jump->live, label->live);
            const live_stream *crossed = entered ? entered : jump->live;
            br_error_at(w->diagnostics, jump->token,
                        "a computed goto cannot enter or leave the scope of %s '%s'", crossed->what,
                        text_of(w, crossed->name));
            return;
        }
    }
}

static bool has_streams(const jump_points *points) {
    for (size_t i = 0; i < points->count; i++)
        if (points->items[i].live)
            return true;
    return false;
}

void br_walk_check_gotos(walker *w) {
    if (!has_streams(&w->jumps.labels) && !has_streams(&w->jumps.computed_gotos))
        return;
    for (size_t i = 0; i < w->jumps.gotos.count; i++) {
        const jump_point *jump = &w->jumps.gotos.items[i], *label = find_label(w, jump->token);
        const live_stream *stream = label ? skipped(jump->live, label->live) : NULL;
        if (stream)
            report(w, jump->token - 1, "this goto", stream);
    }
    for (size_t i = 0; i < w->jumps.computed_gotos.count; i++)
        check_computed_goto(w, &w->jumps.computed_gotos.items[i]);
}
