/* runner.h: what running a kernel on ranges keeps track of. */
#ifndef BR_IR_REACH_RUNNER_H
#define BR_IR_REACH_RUNNER_H

#include "ir/reach.h"
#include "ir/walk.h"

enum { MOST_STEPS = 1 << 20 }; /* instructions run and variables copied */

typedef struct known {
    ir_range range;
    int identity; /* equal only for the same number, so a test of one tells of the others */
} known;

/* A variable, or all the elements of a private array. */
typedef struct variable {
    known value;
    const ir_inst *source; /* what this pass of the innermost loop surely set it to, or NULL */
} variable;

typedef struct state {
    bool is_reached;
    int count; /* the variables in scope */
    struct state *next_spare;
    variable variables[];
} state;

/* A value as it was before a test narrowed it. */
typedef struct change {
    int id;
    ir_range range;
} change;

typedef struct fact {
    known value;
    int place;   /* of a variable in a state; of a BLOCK or LOOP, its depth */
    state *exit; /* of a BLOCK or LOOP: what its breaks leave with */
} fact;

typedef struct runner {
    br_arena *arena;
    const ir_kernel *kernel;
    const ir_surroundings *around;
    fact *facts;                  /* by id */
    const ir_inst **declarations; /* of the variables in scope */
    state *now, *spares;
    BR_LIST(change) changes;
    int most_variables, identities, depth;
    int trial_depth; /* of the innermost loop whose pass is only a trial, or 0 */
    int64_t steps;
} runner;

static inline known *value_of(const runner *r, const ir_inst *inst) {
    return &r->facts[inst->id].value;
}

static inline variable *variable_of(const runner *r, const ir_inst *declaration) {
    return &r->now->variables[r->facts[declaration->id].place];
}

/* states.c */

/* A copy of the current state, until it is dropped. */
state *br_reach_save(runner *r);
void br_reach_drop(runner *r, state *dropped);
void br_reach_copy(runner *r, state *to, const state *from);

/* `more` may have further variables, which go out of scope. */
void br_reach_join(runner *r, state *to, const state *more);

/* Narrows values and variables to those that give the test this outcome. */
void br_reach_assume(runner *r, const ir_inst *test, bool holds);

/* Gives values their ranges back, until `kept` changes are left. */
void br_reach_undo(runner *r, size_t kept);

/* values.c: an instruction that is neither a region nor a break. */
void br_reach_value(runner *r, const ir_inst *inst);

/* control.c and loops.c. A loop is left only by its breaks. */
void br_reach_list(runner *r, const ir_list *list);
void br_reach_loop(runner *r, const ir_inst *loop);

#endif
