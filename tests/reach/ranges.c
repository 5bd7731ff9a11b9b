/* ranges.c: a range never leaves out a value, for random operations and random kernels. The
 * variable TEST_ROUNDS multiplies their number. */
#include "support.h"

#include "base/text.h"
#include "dice.h"
#include "ir/eval.h"
#include "ir/range.h"

#include <math.h>
#include <stdlib.h>

static int rounds(void) {
    const char *given = getenv("TEST_ROUNDS");
    return given ? (int)strtol(given, NULL, 10) : 1;
}

/* Near zero, a power of two or a limit. */
static uint64_t pick_bits(dice *d, ir_type type) {
    static const double odd[] = {INFINITY, -INFINITY, NAN, 1e-42, 3e38, -1e29, 0.1};
    uint64_t bits = one_in(d, 3) ? UINT64_C(1) << roll(d, 64) : 0;
    bits = one_in(d, 4) ? -bits : bits;
    bits += (uint64_t)roll_between(d, -3, 12);
    if (!ir_is_float(type))
        return br_ir_type_size(type) == 8 ? bits : (uint32_t)bits;
    double value = (double)(int64_t)bits / (one_in(d, 3) ? 3 : 1);
    value = one_in(d, 16) ? PICK(d, odd) : value;
    return type == IR_F32 ? ir_from_f32((float)value) : ir_from_f64(value);
}

/* Returns one of the range's values. */
static uint64_t pick_range(dice *d, ir_type type, ir_range *range) {
    uint64_t bits = pick_bits(d, type);
    *range = br_range_of_bits(type, bits);
    for (int more = roll(d, 3); more > 0; more--) {
        ir_range other =
            one_in(d, 8) ? br_range_of_type(type) : br_range_of_bits(type, pick_bits(d, type));
        br_range_join(range, &other);
    }
    if (one_in(d, 2))
        br_range_add(range, ir_hull(range).least, ir_hull(range).most);
    return bits;
}

static bool has_value(const ir_range *range, ir_type type, uint64_t bits) {
    double value = type == IR_F32   ? (double)ir_to_f32(bits)
                   : type == IR_F64 ? ir_to_f64(bits)
                                    : (double)ir_to_int(type, bits);
    ir_range one = ir_between(value, value);
    one.may_be_nan = isnan(value);
    one.has_fractions = !one.may_be_nan && value != floor(value);
    return br_range_contains(range, &one);
}

TEST(an_operation_gives_a_value_of_its_range) {
    dice d = {8};
    for (int64_t i = 0; i < INT64_C(500000) * rounds(); i++) {
        ir_op op = one_in(&d, 40) ? IR_FMOD : (ir_op)roll_between(&d, IR_ADD, IR_COPYSIGN);
        ir_type type = (ir_type)roll_between(&d, IR_I32, IR_F64), made;
        if (op == IR_SELECT || op == IR_BITCAST || !(br_ir_ops[op].accepts >> type & 1))
            continue;
        ir_range args[3], range;
        uint64_t bits[3], result;
        for (int arg = 0; arg < 3; arg++)
            bits[arg] = pick_range(&d, type, &args[arg]);
        if (op == IR_CONVERT) {
            made = (ir_type)roll_between(&d, IR_I32, IR_F64);
            range = br_range_convert(made, type, &args[0]);
            result = br_ir_eval_convert(made, type, bits[0]);
        } else {
            made = br_ir_ops[op].kind == IR_CLASS_COMPARE ? IR_BOOL : type;
            range = br_range_apply(op, type, (const ir_range *[]){&args[0], &args[1], &args[2]});
            result = br_ir_eval(op, type, bits[0], bits[1], bits[2]);
        }
        if (!has_value(&range, made, result))
            FAIL("%s %s of %#llx and %#llx gives the %s %#llx, outside its range",
                 br_ir_type_name(type), br_ir_ops[op].name, (unsigned long long)bits[0],
                 (unsigned long long)bits[1], br_ir_type_name(made), (unsigned long long)result);
    }
}

/* Random kernels */

enum { POSITIONS = 48, TABLE = 1024 };

/* In a template $v is a variable, $e an expression, $n a small number, $t a test, $s a statement.
 */
static const char *const variables[] = {"a", "a", "b", "b", "c", "u", "f", "list[a & 1]"};
static const char *const leaves[] = {"$v", "$v", "$v", "$n", "i", "r"};
static const char *const expressions[] = {"($e + $e)",      "($e - $n)",    "($e - $e)",
                                          "($e * $n)",      "($e / $n)",    "((int)$e % $n)",
                                          "((int)$e & 7)",  "(int)$e",      "min((int)$e, $n)",
                                          "($t ? $e : $e)", "((int)d % $n)"};
static const char *const tests[] = {"$v < $e",    "$e <= $v",   "$v > $n", "$v != $n",
                                    "($t && $t)", "($t || $t)", "!($t)"};
static const char *const statements[] = {
    "$v = $e;",
    "$v += $n;",
    "$v--;",
    "{ $s $s }",
    "if ($t) { $s }",
    "if ($t) { $s } else { $s }",
    "{ int t = a; a = b; b = t; }",
    "if ($t) { o = g[$v + 500]; return; }",
    "for (int t = 0; t < $n; t++) { $s $v += t; }",
    "for (int t = r; t > -$n; t -= 2) { if ($t) continue; $s if ($t) break; }",
    "for (int t = 0; $t && t < 9; t++) { a++; $s }",
    "{ int t = 0; do { b -= 3; $s } while (++t < r); }"};

static void expand(dice *d, br_text *text, const char *pattern, int depth) {
    for (const char *c = pattern; *c; c++) {
        if (*c != '$')
            br_text_append(text, c, 1);
        else if (*++c == 'n')
            br_text_printf(text, "%d", roll_between(d, 1, 9));
        else if (*c == 'v')
            br_text_add(text, PICK(d, variables));
        else if (*c == 'e')
            expand(d, text, roll(d, 4) < depth ? PICK(d, leaves) : PICK(d, expressions), depth + 1);
        else if (*c == 't')
            expand(d, text, tests[roll(d, depth > 2 ? 4 : BR_COUNTOF(tests))], depth + 1);
        else
            expand(d, text, statements[roll(d, depth > 2 ? 3 : BR_COUNTOF(statements))], depth + 1);
    }
}

typedef struct trial {
    br_context *reference, *planner;
    dice d;
    int narrow_count;
} trial;

static br_stream *read_table(br_context *context, br_kernel *kernel) {
    br_stream *o = numbered(context, 0, POSITIONS), *g = numbered(context, 0, TABLE);
    call_form(kernel, o, g, o);
    CHECK_OK(br_stream_release(g));
    return o;
}

/* The table's elements are their own indices, so the reference tells which one it read. */
static br_status try_kernel(br_arena *arena, void *data) {
    trial *t = data;
    br_text text = {arena};
    expand(&t->d, &text,
           "kernel void k(int h, int w, int r, float d<>, float g[], out float o<>) {\n"
           "int i = instance().x, a = i, b = $n, list[2] = {i, 3}; long c = -i; uint u = 20 + i;\n"
           "float f = i * 0.3f;\n$s\n$s\n$s\no = g[$v + 500]; }",
           0);
    br_kernel *kernel = kernel_from(br_text_string(&text));
    br_stream *known = read_table(t->reference, kernel), *pending = read_table(t->planner, kernel);
    float read[POSITIONS];
    CHECK_OK(br_stream_download(known, read, sizeof read));
    for (int first = 0, count = 1; first + count <= POSITIONS; first += count++) {
        br_box reach = reach_of(pending, &(br_box){{first}, {{count, 1, 1, 1}}});
        t->narrow_count += first == 0 && reach.shape.extent[0] < TABLE / 4;
        for (int i = first; i < first + count; i++)
            if (((int)read[i] - reach.origin[0] + TABLE) % TABLE >= reach.shape.extent[0])
                FAIL("element %d reads %d, outside the reach of %d from %d:\n%s", i, (int)read[i],
                     count, first, br_text_string(&text));
    }
    CHECK_OK(br_stream_release(known));
    return br_stream_release(pending);
}

TEST(a_random_kernel_reads_within_its_reach) {
    trial t = {open_device("check", ""), open_device("cpu", ""), {8}};
    int count = 300 * rounds();
    for (int i = 0; i < count; i++)
        CHECK_OK(br_with_arena(try_kernel, &t));
    CHECK(t.narrow_count > count / 2);
    br_context_destroy(t.reference);
    br_context_destroy(t.planner);
}
