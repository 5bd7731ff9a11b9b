/* annotate.c: what the checks need to know about steps, and only their neighbours can tell. */
#include "device/check/code.h"

/* Copies of structs and vectors */

static int end_of(const br_step *step) {
    return step->access.offset + br_ir_type_size(step->access.memory);
}

/* Each mention of a variable in the source has a register of its own, so two accesses with the
 * same registers come from one expression. */
static bool continues(const br_step *last, const br_step *step) {
    return last->op == step->op && step->op != IR_ATOMIC && last->region == step->region &&
           last->pointer == step->pointer && last->args[0] == step->args[0] &&
           step->access.offset >= end_of(last) && last->location.line == step->location.line;
}

static void find_copies(br_code *code) {
    br_step *first = NULL, *wide = NULL, *last = NULL;
    for (size_t i = 0; i < code->steps.count; i++) {
        br_step *step = &code->steps.items[i];
        if (step->kind != BR_STEP_ACCESS) {
            last = step->kind < BR_STEP_JUMP ? last : NULL;
            continue;
        }
        if (last && continues(last, step))
            first->is_copy = step->is_copy = true;
        else
            first = step;
        int alignment = step->access.alignment;
        if (first == step || alignment == 0 || step->access.offset % alignment == 0 ||
            step->access.offset != end_of(last))
            wide = step;
        first->span = end_of(step) - first->access.offset;
        wide->width = end_of(step) - wide->access.offset;
        last = step;
    }
}

/* Where values go */

static void find_uses(br_arena *arena, br_code *code) {
    bool *is_used = BR_NEW(arena, bool, code->register_count);
    for (size_t i = 0; i < code->steps.count; i++) {
        const br_step *step = &code->steps.items[i];
        for (int a = 0; a < IR_MAX_OPERANDS; a++)
            is_used[step->args[a]] = true;
        for (int a = 0; step->kind == BR_STEP_PRINT && a < step->printed_count; a++)
            is_used[step->printed[a].reg] = true;
    }
    for (size_t i = 0; i < code->steps.count; i++) {
        br_step *step = &code->steps.items[i];
        if (step->kind == BR_STEP_ACCESS)
            step->is_used = step->op == IR_LOAD || (step->result && is_used[step->result]);
    }
}

/* The second pass follows values around loops. A pointer stands for what is stored through it. */
static bool signals(br_arena *arena, const br_code *code) {
    bool *is_polled = BR_NEW(arena, bool, code->register_count);
    for (size_t i = 0; i < 2 * code->steps.count; i++) {
        const br_step *step = &code->steps.items[i % code->steps.count];
        bool polled =
            step->kind == BR_STEP_ACCESS && (step->op == IR_ATOMIC || step->access.is_volatile);
        for (int a = 0; a < IR_MAX_OPERANDS; a++)
            polled |= is_polled[step->args[a]];
        if (step->kind == BR_STEP_FENCE || (step->kind == BR_STEP_JUMP_UNLESS && polled))
            return true;
        int pointer = step->kind == BR_STEP_ACCESS ? step->pointer : 0;
        int changed = step->op == IR_STORE ? pointer : step->result;
        if (step->op == IR_STORE)
            polled = is_polled[step->args[1]];
        if (changed)
            is_polled[changed] |= polled || is_polled[pointer];
    }
    return false;
}

/* Jumps past barriers and exchanges */

static void find_skips(br_arena *arena, br_code *code) {
    int count = (int)code->steps.count;
    br_step *steps = code->steps.items;
    int *meetings_before = BR_NEW(arena, int, count + 1);
    int *loop_top = BR_NEW(arena, int, count + 1); /* by the step that follows the loop */
    bool *ends = BR_NEW(arena, bool, count);
    for (int i = 0; i < count; i++) {
        bool meets = steps[i].kind == BR_STEP_BARRIER || steps[i].kind == BR_STEP_EXCHANGE;
        meetings_before[i + 1] = meetings_before[i] + meets;
        loop_top[i + 1] =
            steps[i].kind == BR_STEP_JUMP && steps[i].target <= i ? steps[i].target : count;
    }
    for (int i = count - 1, next_barrier = count; i >= 0; i--) {
        br_step *step = &steps[i];
        bool jumps = step->kind == BR_STEP_JUMP || step->kind == BR_STEP_JUMP_UNLESS;
        ends[i] = step->kind == BR_STEP_END || (step->kind == BR_STEP_JUMP && ends[step->target]);
        next_barrier = step->kind == BR_STEP_BARRIER ? i : next_barrier;
        /* A thread may return early, but a barrier must not stand in a branch that it passes. */
        bool passes_barrier = step->kind == BR_STEP_JUMP_UNLESS && next_barrier < step->target;
        if (!jumps || step->target <= i || (ends[step->target] && !passes_barrier))
            continue;
        /* To leave a loop is to miss all that it holds. */
        int from = step->kind == BR_STEP_JUMP ? (int)br_min(i, loop_top[step->target]) : i;
        step->first_skipped = meetings_before[from];
        step->end_skipped = meetings_before[step->target];
    }
}

void br_code_annotate(br_arena *arena, br_code *code) {
    find_copies(code);
    find_uses(arena, code);
    find_skips(arena, code);
    code->signals = signals(arena, code);
}
