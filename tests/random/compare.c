/* compare.c: whether two runs agree, scalar by scalar. Padding is not looked at, and all NaNs are
 * equal. */
#include "run.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Above the error of any function in the test, on the device and the reference together. */
enum { LIBRARY_ULPS = 12 };

static double library_slack(scalar kind, double expected) {
    double epsilon = kind == FLOAT ? FLT_EPSILON : DBL_EPSILON;
    double smallest = kind == FLOAT ? FLT_MIN : DBL_MIN;
    return isfinite(expected) ? LIBRARY_ULPS * epsilon * fmax(fabs(expected), smallest) : 0;
}

static bool scalars_agree(const sighting *got, const sighting *expected, int64_t at, size_t k,
                          bool bitwise, bool flushes) {
    scalar kind = got->type->leaves.items[k].kind;
    if (memcmp(got->data + at, expected->data + at, (size_t)scalar_size(kind)) == 0)
        return true;
    if (!is_in(kind, REALS))
        return false;
    double x = read_real(kind, got->data + at), y = read_real(kind, expected->data + at);
    if (isnan(x) && isnan(y))
        return true;
    if (flushes && kind == FLOAT && x == 0 && fabs(y) < FLT_MIN && y != 0)
        return true;
    double slack = expected->slack ? expected->slack[k] : library_slack(kind, y);
    return !bitwise && (isinf(slack) || fabs(x - y) <= slack);
}

static const char *show(br_arena *arena, scalar kind, const char *address) {
    uint64_t bits = 0;
    memcpy(&bits, address, (size_t)scalar_size(kind));
    if (is_in(kind, REALS))
        return br_format(arena, "%.17g (0x%" PRIx64 ")", read_real(kind, address), bits);
    return br_format(arena, "0x%" PRIx64, bits);
}

static const char *compare(br_arena *arena, const sighting *got, const sighting *expected,
                           bool bitwise, bool flushes) {
    const type *t = got->type;
    if (got->count != expected->count)
        return br_format(arena, "action %zu saw %" PRId64 " elements, not %" PRId64, got->action,
                         got->count, expected->count);
    for (int64_t i = 0; i < got->count; i++)
        for (size_t k = 0; k < t->leaves.count; k++) {
            leaf l = t->leaves.items[k];
            int64_t at = i * t->size + l.offset;
            if (!scalars_agree(got, expected, at, k, bitwise, flushes))
                return br_format(arena, "action %zu saw %s[%" PRId64 "]%s = %s, not %s",
                                 got->action, t->name, i, l.path,
                                 show(arena, l.kind, got->data + at),
                                 show(arena, l.kind, expected->data + at));
        }
    return NULL;
}

const char *compare_transcripts(br_arena *arena, const transcript *got, const transcript *expected,
                                strictness equal) {
    const char *problem = NULL;
    for (size_t i = 0; i < got->sightings.count && !problem; i++) {
        const sighting *s = &got->sightings.items[i];
        bool bitwise = s->accuracy == EXACT || equal == ALL_INEXACT ||
                       (equal == ALL_BUT_FOLDS && !s->may_follow_fold);
        if (bitwise || (s->accuracy == BOUNDED && equal == NONE_INEXACT))
            problem = compare(arena, s, &expected->sightings.items[i], bitwise, got->may_flush);
    }
    return problem;
}
