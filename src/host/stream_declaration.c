/* stream_declaration.c: what the declaration of a stream becomes in C.
 * The extents stay where they were written, and become arguments of a call to the runtime. */
#include "host/walk.h"

static const ir_layout *element_layout(walker *w, const c_specifiers *specifiers) {
    const c_type *type = specifiers->type;
    const c_record *record = type->record;
    if (type->layout && type->kind != C_STREAM)
        return type->layout;
    br_span spelling = specifiers->spelling;
    if (spelling.first == spelling.end && record)
        spelling = record->spelling;
    if (record && record->holds_streams) {
        WALK_ERROR(w, specifiers->span.first, "the elements of a stream cannot hold streams");
        return NULL;
    }
    if (spelling.first < spelling.end && !(record && record->is_local))
        return br_unit_type(w->unit, spelling);
    WALK_ERROR(w, specifiers->span.first,
               "the element type of a stream must have a name at file scope");
    br_hint(w->diagnostics, "declare the type outside any function, where kernels can see it");
    return NULL;
}

const c_type *br_walk_stream_type(walker *w, const c_specifiers *specifiers, const c_type *element,
                                  size_t open) {
    c_type *stream = br_c_derive(w->arena, C_STREAM, element);
    if (element == specifiers->type) {
        stream->layout = element_layout(w, specifiers);
        return stream;
    }
    WALK_ERROR(w, open, "the element of a stream cannot be %s", br_c_describe(w->arena, element));
    br_hint(w->diagnostics,
            "a pointer to a stream is 'float (*p)<>', and an array of streams is 'float a[8]<>'");
    return stream;
}

void br_walk_drop_extents(walker *w, const c_declarator *declarator) {
    if (declarator->open)
        br_edit_erase(&w->edits, (br_span){declarator->open, declarator->close + 1});
}

/* Leaves only the definition of a struct, if there is one among the specifiers. */
static void drop_specifiers(walker *w, const c_specifiers *specifiers) {
    if (!specifiers->has_body) {
        br_edit_erase(&w->edits, specifiers->span);
        return;
    }
    for (size_t i = specifiers->span.first; i < specifiers->span.end; i = after(w, i)) {
        const c_symbol *word = symbol_at(w, i);
        if (word && (word->kind == SYMBOL_STORAGE || word->kind == SYMBOL_QUALIFIER))
            br_edit_replace(&w->edits, i, "");
    }
    br_edit_after(&w->edits, specifiers->span.end - 1, ";");
}

void br_walk_respecify(walker *w, const c_specifiers *specifiers, const c_declarator *declarator,
                       const char *written) {
    const char *storage = specifiers->is_typedef  ? "typedef "
                          : specifiers->is_static ? "static "
                          : specifiers->is_extern ? "extern "
                                                  : "";
    if (declarator->open)
        written = br_format(w->arena, "%s%sbr_host_stream", storage,
                            specifiers->is_thread_local ? "__thread " : "");
    if (declarator->span.first == specifiers->span.end)
        drop_specifiers(w, specifiers);
    else
        br_edit_replace(&w->edits, declarator->span.first - 1, ";");
    br_edit_before(&w->edits, declarator->span.first, br_format(w->arena, " %s ", written));
}

const char *br_walk_padding(int rank) {
    return rank == 1 ? ", 0, 0, 0" : rank == 2 ? ", 0, 0" : rank == 3 ? ", 0" : "";
}

static bool starts_iterator(const walker *w) {
    return next_is(w, "=") && is_at(w, w->at + 1, "iter") && is_at(w, w->at + 2, "(");
}

/* Reads `= iter(low, high)`, which become further arguments of the call. */
static void iterator_bounds(walker *w, const c_declarator *declarator) {
    const ir_layout *element = declarator->type->layout;
    size_t sign = w->at;
    w->at += 2;
    c_values bounds = br_walk_list(w);
    if (!element)
        return;
    if (!br_layout_is_builtin(element) || !br_layout_is_real(element))
        WALK_ERROR(w, sign + 1, "an iterator holds floats, doubles or vectors of them, not '%s'",
                   element->name);
    else if (bounds.count != 2)
        WALK_ERROR(w, sign + 1, "'iter' takes 2 bounds, not %zu", bounds.count);
    else
        for (size_t i = 0; i < bounds.count; i++)
            br_walk_expect_constant(w, &bounds.items[i], element, "a bound of this iterator");
    const char *type = br_layout_c_name(element);
    br_edit_replace(&w->edits, sign, ",");
    br_edit_replace(&w->edits, sign + 1, br_format(w->arena, "__extension__(%s[2])", type));
    br_edit_replace(&w->edits, sign + 2, "{");
    br_edit_replace(&w->edits, w->at - 1, br_format(w->arena, "}, sizeof(%s)", type));
}

/* Turns `<extents>`, the attributes after it and an iterator's bounds into
 * `attributes lead br_host_new(site, ...) tail`. */
static void call_with_extents(walker *w, const c_declarator *declarator, const char *lead,
                              const char *tail) {
    const char *name = c_name_at(w, declarator->place);
    const char *site =
        br_walk_site(w, declarator->open, text_of(w, declarator->name), declarator->type->layout);
    br_span attributes = {declarator->close + 1, declarator->span.end};
    br_edit_replace(&w->edits, declarator->open,
                    br_format(w->arena, " %s %s br_host_new%s(%s, &%s, %d, ",
                              br_span_edited(&w->edits, attributes), lead,
                              starts_iterator(w) ? "_iterator" : "", site, name, declarator->rank));
    br_edit_erase(&w->edits, attributes);
    br_edit_replace(&w->edits, declarator->close, br_walk_padding(declarator->rank));
    if (starts_iterator(w))
        iterator_bounds(w, declarator);
    br_edit_after(&w->edits, w->at - 1, br_format(w->arena, ")%s", tail));
}

static void create_before_main(walker *w, const c_declarator *declarator) {
    call_with_extents(w, declarator,
                      br_format(w->arena, "; %s { br_host_keep(&%s,", br_walk_startup_heading(w),
                                c_name_at(w, declarator->place)),
                      "); } struct br_host_site");
}

static void create_once(walker *w, const c_declarator *declarator) {
    const char *name = text_of(w, declarator->name);
    const char *lead = br_format(w->arena,
                                 "; __attribute__((unused)) int br_once_%zu = "
                                 "__atomic_load_n(&%s, %d) || br_host_keep(&%s,",
                                 declarator->open, name, __ATOMIC_ACQUIRE, name);
    call_with_extents(w, declarator, lead, ")");
}

#define RELEASED_BY(function) "__attribute__((unused, cleanup(" function ")))"

/* Returns whether it added a declaration. */
static bool create_with_shape(walker *w, const c_specifiers *specifiers,
                              const c_declarator *declarator) {
    if (declarator->type->kind != C_STREAM || specifiers->is_typedef) {
        WALK_ERROR(w, declarator->open, "only a single stream variable can have extents");
        br_hint(w->diagnostics, "write '<>' here; streamCreate gives a handle its shape");
        return false;
    }
    if (w->scopes.depth == DEPTH_FILE) {
        if (specifiers->is_thread_local) {
            WALK_ERROR(w, declarator->open, "a thread-local stream cannot have extents here");
            br_hint(w->diagnostics, "write '<>', and call streamCreate in each thread");
        }
        create_before_main(w, declarator);
        return true;
    }
    br_walk_stream_begins(w, declarator);
    if (specifiers->is_static) {
        create_once(w, declarator);
        return true;
    }
    if (!starts_iterator(w))
        br_walk_follow_stream(w, declarator);
    call_with_extents(w, declarator, RELEASED_BY("br_host_leave") " =", "");
    return false;
}

/* Returns whether it added a declaration. */
static bool start_empty(walker *w, const c_declarator *declarator) {
    const char *name = text_of(w, declarator->name), *text = NULL;
    size_t last = declarator->span.end - 1;
    const c_type *type = declarator->type;
    br_walk_stream_begins(w, declarator);
    if (br_c_innermost(type)->kind != C_STREAM) {
        /* A struct may be returned or copied, so its members are the program's to release. */
        br_edit_after(&w->edits, last,
                      br_format(w->arena,
                                ", *br_zeroed_%zu __attribute__((unused)) = "
                                "__builtin_memset(&%s, 0, sizeof %s)",
                                last, name, name));
        return false;
    }
    if (type->kind == C_STREAM)
        text = " " RELEASED_BY("br_host_leave") " = 0";
    else
        text = br_format(
            w->arena, "; struct br_host_array br_array_%zu %s = br_host_enter_array(%s, sizeof %s)",
            last, RELEASED_BY("br_host_leave_array"), name, name);
    br_edit_after(&w->edits, last, text);
    return type->kind != C_STREAM;
}

bool br_walk_stream_variable(walker *w, const c_specifiers *specifiers,
                             const c_declarator *declarator, bool has_initialiser) {
    bool is_created = declarator->rank > 0 && !specifiers->is_extern;
    if (specifiers->is_iterator && !specifiers->is_extern && !specifiers->is_typedef &&
        !(is_created && starts_iterator(w))) {
        WALK_ERROR(w, declarator->place, "an iterator needs extents and bounds");
        br_hint(w->diagnostics, "write it like 'iter float t<n> = iter(0.0f, 1.0f)'");
    } else if (has_initialiser && br_c_innermost(declarator->type)->kind == C_STREAM &&
               !(is_created && starts_iterator(w))) {
        WALK_ERROR(w, w->at, "a stream cannot have an initialiser");
        br_hint(w->diagnostics, "fill it with streamRead, or from another with streamAssign");
    }
    if (is_created)
        return create_with_shape(w, specifiers, declarator);
    br_walk_drop_extents(w, declarator);
    bool is_automatic = w->scopes.depth > DEPTH_FILE && !specifiers->is_static &&
                        !specifiers->is_extern && !specifiers->is_typedef;
    return is_automatic && !has_initialiser && br_c_holds_streams(declarator->type) &&
           start_empty(w, declarator);
}
