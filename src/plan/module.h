/* module.h: loaded kernel source. A module never changes, and is shared by counting references. */
#ifndef BR_PLAN_MODULE_H
#define BR_PLAN_MODULE_H

#include "front/front.h"
#include "ir/demand.h"
#include "ir/summary.h"

#include <stdatomic.h>

struct br_kernel {
    br_module *module;
    uint64_t id;             /* never reused, so that it can stand for the kernel in a plan's key */
    const ir_kernel *source; /* as the front end made it */
    ir_kernel simplified;
    ir_summary summary;
    ir_demand demand;
    bool is_derived;             /* Brook built it, */
    const br_kernel *parent;     /* from this kernel of the user's if that is not NULL */
    const int *constant_offsets; /* of each constant parameter, within a call's constants */
    int constant_bytes;
    const br_kernel *as_block; /* if it has a GroupSize: what runs. That names no module. */
    /* The inputs whose own position it asks for. `simplified` gives each the element's. */
    BR_LIST(int) located_inputs;

    /* Of a block kernel: */
    BR_LIST(ir_field) used_pointers; /* among its parameters' scalars */
    bool prints;
};

struct br_module {
    atomic_int references;
    br_arena arena;
    bool fast_math;
    br_module *parent; /* held by the module of a derived kernel, whose IR points into it */
    BR_LIST(br_kernel) kernels;
    BR_LIST(const char *) helpers; /* names of what only kernels can call */
    BR_LIST(br_named_type) types;
    const ir_symbol *symbols;
    int symbol_count;
};

/* A module with nothing in it. `parent` may be NULL. Returns NULL if out of memory. */
br_module *br_module_create(bool fast_math, br_module *parent);

br_status br_module_compile(const br_source *source, bool fast_math, bool is_brookgpu,
                            br_module **module);
void br_module_hold(br_module *module);
void br_module_drop(br_module *module);

/* The input's place among the kernel's located_inputs, or -1. */
int br_located_input(const br_kernel *kernel, int param);

/* Fills in all of `kernel` but its module. */
br_status br_kernel_prepare(br_arena *arena, const ir_kernel *source, br_kernel *kernel);

/* The same for a stream kernel that is to stay as it is, unsimplified. */
void br_kernel_adopt(br_arena *arena, const ir_kernel *source, br_kernel *kernel);

#endif
