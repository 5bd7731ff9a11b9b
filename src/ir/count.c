#include "ir/count.h"

#include "ir/foresee.h"
#include "ir/summary.h"
#include "ir/walk.h"

#include <math.h>

/* Keeps the counts of any nest of loops finite. */
static const double most_times = 1e30;

static double operations(const ir_counts *counts) {
    return counts->flops + counts->other_operations;
}

static bool is_global(const ir_inst *place) {
    while (place->op == IR_OFFSET)
        place = place->args[0];
    return place->type == IR_PTR && place->op != IR_ADDRESS;
}

void br_ir_add_effort(ir_effort *sum, const ir_effort *more, double times) {
    for (int i = 0; i < IR_PRECISIONS; i++) {
        sum->steps[i] += times * more->steps[i];
        sum->divisions[i] += times * more->divisions[i];
        sum->sines[i] += times * more->sines[i];
    }
}

/* The least of its operands'. */
static ir_certainty certainty_of(const ir_foresight *sight, const ir_inst *inst) {
    ir_certainty least = IR_CERTAIN;
    for (int i = 0; i < inst->arg_count; i++)
        least = (ir_certainty)br_min(least, sight->values[inst->args[i]->id].certainty);
    return least;
}

/* What is the same for all elements is computed once. Counting, and accesses at places that follow
 * from it, are shared among elements or run beside the arithmetic. */
static bool is_free(const ir_foresight *sight, const ir_inst *inst) {
    ir_op op = inst->op;
    bool is_counting = (op == IR_ADD || op == IR_SUB || op == IR_CONVERT ||
                        br_ir_ops[op].kind == IR_CLASS_COMPARE) &&
                       !ir_is_float(inst->type) && !ir_is_float(inst->args[0]->type);
    return certainty_of(sight, inst) >= (is_counting || op == IR_GATHER ? IR_TYPICAL : IR_CERTAIN);
}

static void weigh(const ir_foresight *sight, const ir_inst *inst, double times, ir_effort *sum) {
    ir_op op = inst->op;
    bool is_access = op == IR_GATHER || op == IR_SCATTER || op == IR_LOAD || op == IR_STORE;
    if (!(ir_is_arithmetic(op) || is_access) || is_free(sight, inst))
        return;
    ir_type type = br_ir_ops[op].kind == IR_CLASS_COMPARE ? inst->args[0]->type : inst->type;
    ir_precision precision = type == IR_F64 && !is_access ? IR_DOUBLE : IR_SINGLE;
    if (op == IR_SQRT || op == IR_RSQRT || (op == IR_DIV && ir_is_float(type)))
        sum->divisions[precision] += times;
    else if (br_ir_ops[op].kind == IR_CLASS_LIBRARY)
        sum->sines[precision] += times * br_ir_ops[op].cost / br_ir_ops[IR_SIN].cost;
    else
        sum->steps[precision] += times * br_ir_ops[op].cost;
}

static void count_one(const ir_kernel *kernel, const ir_inst *inst, double times, ir_counts *sum) {
    ir_op op = inst->op;
    if (br_ir_ops[op].kind <= IR_CLASS_LIBRARY && ir_is_float(inst->type)) {
        sum->flops += op == IR_FMA || op == IR_MULADD ? 2 * times : times;
    } else if (ir_is_arithmetic(op)) {
        sum->other_operations += times;
    } else if (op == IR_GATHER || op == IR_SCATTER) {
        const ir_layout *type = kernel->params[inst->field.param].type;
        sum->indexed_bytes[inst->field.param] +=
            times * br_ir_type_size(type->scalars[inst->field.scalar].memory);
    } else if ((op == IR_LOAD || op == IR_STORE || op == IR_ATOMIC) && is_global(inst->ref)) {
        double bytes = times * br_ir_type_size(inst->access.memory);
        sum->loaded_bytes += op != IR_STORE ? bytes : 0;
        sum->stored_bytes += op != IR_LOAD ? bytes : 0;
    }
}

/* These give the region that the code surely breaks out of, or NULL. */
static const ir_inst *count_list(ir_foresight *sight, const ir_list *list, double times,
                                 ir_counts *sum);
static const ir_inst *count_inst(ir_foresight *sight, const ir_inst *inst, double times,
                                 ir_counts *sum);

/* Both branches' accesses count, since each may reach memory that the other does not. */
static const ir_inst *count_if(ir_foresight *sight, const ir_inst *inst, double times,
                               ir_counts *sum) {
    ir_foreseen test = sight->values[inst->args[0]->id];
    if (test.certainty == IR_CERTAIN)
        return count_list(sight, test.bits ? &inst->body : &inst->otherwise, times, sum);
    ir_counts sides[2];
    for (int i = 0; i < 2; i++) {
        sides[i] = (ir_counts){.indexed_bytes = sum->indexed_bytes};
        const ir_inst *left =
            count_list(sight, i ? &inst->otherwise : &inst->body, times, &sides[i]);
        br_ir_forget(sight, inst);
        sum->is_guess |= left || sides[i].is_guess;
        sum->loaded_bytes += sides[i].loaded_bytes;
        sum->stored_bytes += sides[i].stored_bytes;
    }
    const ir_counts *costlier = &sides[operations(&sides[1]) > operations(&sides[0])];
    sum->flops += costlier->flops;
    sum->other_operations += costlier->other_operations;
    br_ir_add_effort(&sum->effort, &costlier->effort, 1);
    sum->is_guess |=
        sides[0].flops != sides[1].flops || operations(&sides[0]) != operations(&sides[1]);
    return NULL;
}

/* What stands before the exit runs once more than the rest. */
static void count_loop(ir_foresight *sight, const ir_inst *loop, double times, ir_counts *sum) {
    ir_trips trips = br_ir_foresee_trips(sight, loop);
    double passes = trips.exit ? (double)trips.count + 1 : IR_GUESSED_TRIPS;
    sum->is_guess |= !trips.is_certain;
    for (const ir_inst *inst = loop->body.first; inst && passes > 0; inst = inst->next) {
        if (inst != trips.exit) {
            sum->is_guess |= count_inst(sight, inst, fmin(times * passes, most_times), sum) != NULL;
            continue;
        }
        bool leaves_if_true = inst->body.last && inst->body.last->op == IR_BREAK;
        count_list(sight, leaves_if_true ? &inst->body : &inst->otherwise, times, sum);
        br_ir_forget(sight, inst);
        passes--;
        count_list(sight, leaves_if_true ? &inst->otherwise : &inst->body, times * passes, sum);
    }
}

static const ir_inst *count_inst(ir_foresight *sight, const ir_inst *inst, double times,
                                 ir_counts *sum) {
    if (inst->op == IR_IF)
        return count_if(sight, inst, times, sum);
    if (!ir_is_region(inst)) {
        br_ir_foresee(sight, inst);
        count_one(sight->kernel, inst, times, sum);
        weigh(sight, inst, times, &sum->effort);
        return inst->op == IR_BREAK ? inst->ref : NULL;
    }
    const ir_inst *left = NULL;
    if (inst->op == IR_LOOP)
        count_loop(sight, inst, times, sum);
    else
        left = count_list(sight, &inst->body, times, sum);
    br_ir_forget(sight, inst);
    return left == inst ? NULL : left;
}

static const ir_inst *count_list(ir_foresight *sight, const ir_list *list, double times,
                                 ir_counts *sum) {
    const ir_inst *left = NULL;
    for (const ir_inst *inst = list->first; inst && !left; inst = inst->next)
        left = count_inst(sight, inst, times, sum);
    return left;
}

ir_counts br_ir_count(br_arena *arena, const ir_kernel *kernel, const ir_call_facts *facts) {
    ir_foresight sight = {arena, kernel, facts,
                          BR_NEW(arena, ir_foreseen, kernel->function.id_count)};
    ir_counts sum = {.indexed_bytes = BR_NEW(arena, double, kernel->param_count)};
    count_list(&sight, &kernel->function.body, 1, &sum);
    return sum;
}
