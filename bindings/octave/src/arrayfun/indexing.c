/* indexing.c: elements and extents of captured arrays. A scalar is an array with no extents. */
#include "compiler.h"

/* The product of the extents from `first` up to `end`, counted from 0. */
static const char *extents(af_value array, int first, int end) {
    const char *product = "(double)1";
    for (int dim = first; dim < end && dim < array.rank; dim++)
        product = af_format("%s * a%d", product, array.first_extent + dim);
    return product;
}

static af_value subscript(af_compiler *c, const af_node *node, const char *extent,
                          const char *name) {
    const char *outer_end = c->frame->end;
    c->frame->end = extent;
    af_value given = af_scalar(c, node);
    c->frame->end = outer_end;
    if (given.class->id == mxLOGICAL_CLASS)
        AF_REFUSE(node->place, "a logical index is not supported");
    af_value at = af_temporary(c, "double", given.text);
    af_fault(c, node->place, af_format("!(%s >= 1) | (%s != floor(%s))", at.text, at.text, at.text),
             af_format("an index of %s is not a positive integer", name));
    af_fault(c, node->place, af_format("%s > %s", at.text, extent),
             af_format("an index of %s is out of range", name));
    return at;
}

af_value af_index(af_compiler *c, af_value array, const af_node *apply) {
    if (array.kind != AF_ARRAY || !apply->list)
        af_need_scalar(array, apply->place);
    const char *name = apply->a->kind == AF_NAME ? af_format("'%s'", apply->a->text) : "a value";
    af_value offset = af_temporary(c, "int64", "0");
    int dim = 0;
    for (const af_node *node = apply->list; node; node = node->next, dim++) {
        if (node->kind == AF_COLON && array.kind == AF_SCALAR)
            continue;
        /* The last subscript runs through all the dimensions that are left. */
        af_value at =
            subscript(c, node, extents(array, dim, node->next ? dim + 1 : array.rank), name);
        AF_EMIT(c, "%s += ((long)%s - 1) * (long)(%s);", offset.text, at.text,
                extents(array, 0, dim));
    }
    if (array.kind == AF_SCALAR)
        return array;
    return af_temporary(c, array.class->name, af_format("%s[%s]", array.text, offset.text));
}

static const char *longest_extent(af_value array) {
    const char *longest = "(double)1";
    for (int dim = 0; dim < array.rank; dim++)
        longest = af_format("max(%s, a%d)", longest, array.first_extent + dim);
    return af_format("%s == 0 ? 0 : %s", extents(array, 0, array.rank), longest);
}

static void measure_size(af_compiler *c, af_value array, const af_call *call) {
    if (call->count == 2) {
        af_value dim = call->args[1];
        if (!dim.is_known || !(dim.number >= 1 && dim.number <= MOST_DIMS) ||
            dim.number != (int)dim.number)
            AF_REFUSE(call->place, "the dimension of 'size' must be a literal, from 1 to %d",
                      MOST_DIMS);
        call->results[0] =
            af_temporary(c, "double", extents(array, (int)dim.number - 1, (int)dim.number));
        return;
    }
    if (call->count > 2 || call->wanted < 2)
        AF_REFUSE(call->place, "'size' needs a dimension or several outputs");
    for (int i = 0; i < call->wanted; i++)
        call->results[i] =
            af_temporary(c, "double", extents(array, i, i + 1 < call->wanted ? i + 1 : array.rank));
}

bool af_measure(af_compiler *c, const char *name, const af_call *call) {
    af_value array = call->args[0];
    if (call->count == 0 || (array.kind != AF_ARRAY && array.kind != AF_SCALAR))
        return false;
    if (af_is(name, "size")) {
        measure_size(c, array, call);
        return true;
    }
    const char *count = extents(array, 0, array.rank);
    const char *const measures[][3] = {{"numel", "double", count},
                                       {"length", "double", longest_extent(array)},
                                       {"rows", "double", extents(array, 0, 1)},
                                       {"columns", "double", extents(array, 1, 2)},
                                       {"isempty", "logical", af_format("%s == 0", count)},
                                       {"isscalar", "logical", af_format("%s == 1", count)}};
    for (size_t i = 0; call->count == 1 && i < sizeof measures / sizeof *measures; i++) {
        if (af_is(name, measures[i][0])) {
            call->results[0] = array.kind == AF_SCALAR
                                   ? af_number(measures[i][1], !af_is(name, "isempty"))
                                   : af_temporary(c, measures[i][1], measures[i][2]);
            return true;
        }
    }
    return false;
}
