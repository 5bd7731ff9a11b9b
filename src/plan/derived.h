/* derived.h: kernels that Brook builds itself, from nothing or from a user's kernel. A context
 * keeps them, so that a loop meets the same kernels again, and with them the same plans. */
#ifndef BR_PLAN_DERIVED_H
#define BR_PLAN_DERIVED_H

#include "ir/build.h"
#include "plan/module.h"

typedef struct br_draft br_draft;

/* All that a kernel depends on. What the last five fields mean is up to `build`. */
typedef struct br_blueprint {
    void (*build)(br_draft *d);
    const char *label;       /* its name in generated code; by default `name` */
    const char *name;        /* its name in messages, which the user must know */
    const br_kernel *parent; /* if any */
    bool fast_math;
    const ir_layout *type;
    const ir_layout *index; /* a built-in layout */
    int rank;
    bool is_wide; /* positions need 64 bits */
    unsigned variant;
} br_blueprint;

/* A kernel while it is being built. */
struct br_draft {
    br_blueprint blueprint; /* its `type` lasts as long as the kernel */
    ir_builder b;
    ir_kernel *kernel;
    BR_LIST(ir_param) params;
};

typedef struct br_derived br_derived;

/* Finds or builds a kernel, which lasts until the next call or while a node uses it. `*kept`
 * starts as NULL. */
br_status br_derive(br_derived **kept, const br_blueprint *blueprint, br_kernel **kernel);

void br_derived_release(br_derived *kept);

#endif
