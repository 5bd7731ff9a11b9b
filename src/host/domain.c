/* domain.c: `s.domain(low, high)`, and the range that domainOffset and domainSize give a kernel.
 * A domain is a view in a variable of its own, which the call that it is passed to releases. */
#include "host/walk.h"

/* How many axes a number or a vector stands for, or 0. */
static int width_of(const c_type *type) {
    if (type->kind == C_NUMBER || type->kind == C_UNKNOWN)
        return 1;
    size_t count = type->kind == C_RECORD ? type->record->members.count : 0;
    for (size_t i = 0; i < count; i++)
        if (type->record->members.items[i].type->kind != C_NUMBER)
            return 0;
    return count <= BR_MAX_RANK ? (int)count : 0;
}

/* Turns the value into a br_host_position, and returns its width. */
static int pass_position(walker *w, const c_value *value) {
    int width = value->span.first < value->span.end ? width_of(value->type) : 0;
    if (width == 0) {
        WALK_ERROR(
            w, value->span.first, "a position must be an integer or a vector of them, not %s",
            value->span.first < value->span.end ? br_c_describe(w->arena, value->type) : "empty");
        return 0;
    }
    const char *name = br_format(w->arena, "br_position_%zu", value->span.end);
    br_text end = {.arena = w->arena};
    br_text_add(&end, "); (struct br_host_position){{");
    if (value->type->kind != C_RECORD)
        br_text_printf(&end, "(long)+%s", name);
    for (int i = 0; i < width && value->type->kind == C_RECORD; i++)
        br_text_printf(&end, "(long)%s.%s, ", name,
                       text_of(w, value->type->record->members.items[i].name));
    br_text_add(&end, "}}; })");
    br_edit_wrap(&w->edits, value->span,
                 br_format(w->arena, "__extension__({ __auto_type %s = (", name), end.data);
    return width;
}

c_value br_walk_domain(walker *w, const c_value *stream) {
    size_t name = w->at - 1;
    c_values bounds = br_walk_list(w);
    c_value view = {.type = stream->type};
    if (bounds.count != 2) {
        WALK_ERROR(w, name, "'domain' takes 2 bounds, not %zu", bounds.count);
        br_hint(w->diagnostics,
                "write 'domain(low, high)', or at rank 2 'domain(int2(x, y), int2(x, y))'");
        return view;
    }
    int rank = pass_position(w, &bounds.items[0]), other = pass_position(w, &bounds.items[1]);
    if (rank && other && rank != other)
        WALK_ERROR(w, bounds.items[1].span.first,
                   "the bounds of a domain must be equally wide, but have %d and %d components",
                   rank, other);
    br_edit_wrap(&w->edits, stream->span,
                 br_format(w->arena, "br_host_domain(%s, &br_view_%zu, %s(",
                           br_walk_stream_site(w, name, stream), name,
                           is_at(w, name - 1, "->") ? "*" : ""),
                 ")");
    br_edit_replace(&w->edits, name - 1, ", ");
    br_edit_replace(&w->edits, name, br_format(w->arena, "%d", rank));
    br_edit_replace(&w->edits, name + 1, ", ");
    BR_PUSH(w->arena, &w->views, name);
    return view;
}

/* Takes the last view off the list if it was made since `first`, and returns its token; or 0. */
static size_t take_view(walker *w, size_t first) {
    bool has_one = w->views.count > 0 && w->views.items[w->views.count - 1] > first;
    return has_one ? w->views.items[--w->views.count] : 0;
}

void br_walk_end_views(walker *w, size_t first) {
    br_text holders = {.arena = w->arena};
    for (size_t view; (view = take_view(w, first));)
        br_text_printf(&holders,
                       "br_host_stream br_view_%zu __attribute__((cleanup(br_host_leave))) = 0; ",
                       view);
    if (holders.length > 0)
        br_edit_wrap(&w->edits, (br_span){first, w->at},
                     br_format(w->arena, "(__extension__({ %s", holders.data), "; }))");
}

void br_walk_refuse_views(walker *w, size_t first) {
    for (size_t view; (view = take_view(w, first));) {
        WALK_ERROR(w, view, "a domain can only be passed to a call, and lasts until that returns");
        br_hint(w->diagnostics, "to name one, pass it to a function that takes a stream");
    }
}

c_value br_walk_range_setting(walker *w, const br_kernel_decl *decl) {
    size_t kernel = w->at - 1, name = ++w->at;
    if (!is_among(w, name, "domainOffset domainSize") || !is_at(w, name + 1, "(")) {
        WALK_ERROR(w, name,
                   "a kernel has no members but 'domainOffset(uint4)' and 'domainSize(uint4)'");
        return (c_value){.type = &br_c_unknown};
    }
    w->at++;
    c_values arguments = br_walk_list(w);
    if (!br_takes_range(decl->kernel)) {
        WALK_ERROR(w, name, "'%s' runs over its streams, so it cannot be given a range",
                   decl->kernel->name);
        br_hint(
            w->diagnostics,
            "pass 's.domain(low, high)'; a range is for kernels whose outputs are all 'out T s[]'");
    } else if (arguments.count != 1) {
        WALK_ERROR(w, name, "'%s' takes one vector", text_at(w, name));
    } else {
        pass_position(w, &arguments.items[0]);
    }
    br_edit_replace(
        &w->edits, kernel,
        br_format(w->arena, "(void)(%s", br_kernel_state_name(w->arena, decl->kernel->name)));
    br_edit_replace(&w->edits, name, is_at(w, name, "domainSize") ? "br_size" : "br_offset");
    br_edit_replace(&w->edits, name + 1, " = ");
    return (c_value){.type = &br_c_void};
}
