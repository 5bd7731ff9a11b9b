/* float_mode.h: a host may round differently or flush subnormals (-ffast-math does that at
 * start-up). Code that computes users' values runs between these two calls. */
#ifndef BR_BASE_FLOAT_MODE_H
#define BR_BASE_FLOAT_MODE_H

#include <fenv.h>

/* Not a whole fenv_t, whose x87 part takes longer to save and load than a small kernel to run. */
typedef struct br_float_mode {
    femode_t controls;
    int flags;
} br_float_mode;

static inline br_float_mode br_enter_ieee_mode(void) {
    br_float_mode hosts = {.flags = fetestexcept(FE_ALL_EXCEPT)};
    fegetmode(&hosts.controls);
    fesetmode(FE_DFL_MODE);
    return hosts;
}

static inline void br_leave_ieee_mode(const br_float_mode *hosts) {
    int raised = fetestexcept(FE_ALL_EXCEPT & ~hosts->flags);
    if (raised)
        feclearexcept(raised);
    fesetmode(&hosts->controls);
}

#endif
