/* laws.c: trying whether an operator is associative, and whether it commutes.
 *
 * A warning must mean a mistake, so what rounding can explain does not count. The trial is repeated
 * with rounding up and down to see how much that is, which also covers cancellation and underflow.
 */
#include "device/check/folds.h"

#include <fenv.h>
#include <inttypes.h>
#include <math.h>

enum { MAX_TRIALS = 32, MAX_SHOWN_SCALARS = 8, NOISE_MARGIN = 16 };

/* Of the largest float in a trial. */
static const double RELATIVE_MARGIN = 1e-4;

/* The values of a trial. The law says that LEFT and RIGHT are equal. */
enum { A, B, C, AB, BC, LEFT, RIGHT, VALUE_COUNT };

typedef enum law { ASSOCIATES, COMMUTES } law;
typedef enum verdict { UNKNOWN, HOLDS, BROKEN } verdict;

typedef struct trial {
    br_interpreter *in;
    const ir_layout *type;
    law law;
    bool has_floats; /* in the operator's code */
    char *values, *rerun;
} trial;

static char *value_at(const trial *t, char *values, int which) {
    return values + (size_t)which * (size_t)t->type->size;
}

static uint64_t bits_of(const trial *t, char *values, int which, int index) {
    const ir_scalar *scalar = &t->type->scalars[index];
    return br_ir_read_scalar(scalar->memory, value_at(t, values, which) + scalar->offset);
}

static double number_of(const trial *t, char *values, int which, int index) {
    ir_type type = ir_value_type(t->type->scalars[index].memory);
    uint64_t bits = bits_of(t, values, which, index);
    return type == IR_BOOL ? (double)bits : ir_to_f64(br_ir_eval_convert(IR_F64, type, bits));
}

static br_status combine(const trial *t, char *values, int result, int earlier, int later) {
    return br_combine(t->in, value_at(t, values, result), value_at(t, values, earlier),
                      value_at(t, values, later));
}

static br_status evaluate(const trial *t, char *values) {
    if (t->law == COMMUTES) {
        BR_TRY(combine(t, values, LEFT, A, B));
        return combine(t, values, RIGHT, B, A);
    }
    BR_TRY(combine(t, values, AB, A, B));
    BR_TRY(combine(t, values, BC, B, C));
    BR_TRY(combine(t, values, LEFT, AB, C));
    return combine(t, values, RIGHT, A, BC);
}

/* The largest magnitude among a trial's floats, or NaN if one is not finite. */
static double scale_of(const trial *t) {
    double scale = 0;
    for (int i = 0; i < t->type->scalar_count; i++) {
        for (int which = 0; which < VALUE_COUNT && ir_is_float(t->type->scalars[i].memory);
             which++) {
            double magnitude = fabs(number_of(t, t->values, which, i));
            if (!isfinite(magnitude))
                return NAN;
            scale = fmax(scale, magnitude);
        }
    }
    return scale;
}

/* Whether the sides differ by more than rounding explains, given the trial in `other` too. */
static bool sides_differ(const trial *t, char *other, double scale) {
    for (int i = 0; i < t->type->scalar_count; i++) {
        if (!t->has_floats && bits_of(t, t->values, LEFT, i) != bits_of(t, t->values, RIGHT, i))
            return true;
        double left = number_of(t, t->values, LEFT, i), right = number_of(t, t->values, RIGHT, i);
        double noise =
            fabs(number_of(t, other, LEFT, i) - left) + fabs(number_of(t, other, RIGHT, i) - right);
        /* An integer that was computed as a float, such as a `fixed`, is rounded twice. */
        double least = ir_is_float(t->type->scalars[i].memory) ? RELATIVE_MARGIN * scale : 2;
        if (fabs(left - right) > least + NOISE_MARGIN * noise)
            return true;
    }
    return false;
}

static bool operands_are_zero(const trial *t) {
    for (int i = 0; i < t->type->scalar_count; i++)
        if (bits_of(t, t->values, A, i) | bits_of(t, t->values, B, i) | bits_of(t, t->values, C, i))
            return false;
    return true;
}

static br_status judge(const trial *t, verdict *result) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD};
    BR_TRY(evaluate(t, t->values));
    double scale = scale_of(t);
    *result = isnan(scale)                        ? UNKNOWN
              : sides_differ(t, t->values, scale) ? BROKEN
              : operands_are_zero(t)              ? UNKNOWN
                                                  : HOLDS;
    for (size_t i = 0; i < BR_COUNTOF(modes) && *result == BROKEN && t->has_floats; i++) {
        memcpy(t->rerun, t->values, VALUE_COUNT * (size_t)t->type->size);
        fesetround(modes[i]);
        br_status status = evaluate(t, t->rerun);
        fesetround(FE_TONEAREST);
        BR_TRY(status);
        *result = sides_differ(t, t->rerun, scale) ? BROKEN : HOLDS;
    }
    return BR_OK;
}

/* The warning */

static const char *show(const trial *t, int which) {
    br_text text = {.arena = t->in->arena};
    int count = t->type->scalar_count;
    for (int i = 0; i < count && i < MAX_SHOWN_SCALARS; i++) {
        ir_type type = ir_value_type(t->type->scalars[i].memory);
        uint64_t bits = bits_of(t, t->values, which, i);
        br_text_add(&text, i > 0 ? ", " : count > 1 ? "{" : "");
        if (ir_is_float(type))
            br_text_real(&text, number_of(t, t->values, which, i), type == IR_F32);
        else if (ir_is_signed(type))
            br_text_printf(&text, "%" PRId64, ir_to_int(type, bits));
        else
            br_text_printf(&text, "%" PRIu64, bits);
    }
    br_text_add(&text, count > MAX_SHOWN_SCALARS ? ", ...}" : count > 1 ? "}" : "");
    return br_text_string(&text);
}

static br_status warn(const trial *t) {
    const ir_kernel *kernel = t->in->call->kernel;
    if (t->law == COMMUTES)
        return br_warn_of_call(t->in, BR_TOPIC_OPERATOR, kernel->location,
                               "'%s' does not commute, so a scatter's result may vary: for a = %s "
                               "and b = %s, a op b is %s but b op a is %s",
                               kernel->name, show(t, A), show(t, B), show(t, LEFT), show(t, RIGHT));
    return br_warn_of_call(t->in, BR_TOPIC_OPERATOR, kernel->location,
                           "'%s' is not associative, so devices may disagree: for a = %s, b = %s "
                           "and c = %s, (a op b) op c is %s but a op (b op c) is %s",
                           kernel->name, show(t, A), show(t, B), show(t, C), show(t, LEFT),
                           show(t, RIGHT));
}

/* Choosing operands */

/* Trials are spread evenly over all the runs of neighbours that lie within one segment. */
static br_status run_trial(const trial *t, const br_segments *s, int number, int trials,
                           verdict *result) {
    int operands = t->law == COMMUTES ? 2 : 3;
    int64_t starts = s->length - operands + 1;
    int64_t choice = s->outer * s->inner * starts / trials * number, segment = choice / starts;
    int64_t first =
        (segment / s->inner * s->length + choice % starts) * s->inner + segment % s->inner;
    memset(t->values, 0, VALUE_COUNT * (size_t)t->type->size);
    for (int i = 0; i < operands; i++)
        memcpy(value_at(t, t->values, A + i),
               br_argument_at(t->in, t->in->input, first + i * s->inner), (size_t)t->type->size);
    return judge(t, result);
}

/* One exact counterexample to associativity is proof. Rounding may tip a comparison now and then,
 * and an argmax fails to commute in a tie, so there it takes a good share of the trials. */
static br_status try_law(const trial *t, const br_segments *s) {
    int64_t starts = br_max(0, s->length - (t->law == COMMUTES ? 1 : 2));
    int trials = (int)br_min(MAX_TRIALS, s->outer * s->inner * starts);
    int counts[BROKEN + 1] = {0}, witness = 0;
    verdict result;
    for (int i = trials - 1; i >= 0; i--) {
        BR_TRY(run_trial(t, s, i, trials, &result));
        counts[result]++;
        witness = result == BROKEN ? i : witness;
    }
    int least = t->law == COMMUTES ? counts[HOLDS] : t->has_floats ? counts[HOLDS] / 4 : 0;
    if (counts[BROKEN] <= least)
        return BR_OK;
    BR_TRY(run_trial(t, s, witness, trials, &result));
    return warn(t);
}

static bool has_floats(const br_code *code, const ir_layout *type) {
    bool found = false;
    for (size_t i = 0; i < code->steps.count; i++)
        found |= ir_is_float(code->steps.items[i].type);
    for (int i = 0; i < type->scalar_count; i++)
        found |= ir_is_float(type->scalars[i].memory);
    return found;
}

br_status br_try_operator(br_interpreter *in, const br_segments *segments) {
    const ir_kernel *kernel = in->call->kernel;
    const ir_layout *type = kernel->params[in->input].type;
    trial t = {in,
               type,
               ASSOCIATES,
               has_floats(&in->code, type),
               .values = br_arena_alloc(in->arena, VALUE_COUNT, (size_t)type->size),
               .rerun = br_arena_alloc(in->arena, VALUE_COUNT, (size_t)type->size)};
    in->is_trial = true;
    BR_TRY(try_law(&t, segments));
    t.law = COMMUTES;
    if (kernel->pattern == IR_SCATTER_FOLD)
        BR_TRY(try_law(&t, segments));
    in->is_trial = false;
    return BR_OK;
}
