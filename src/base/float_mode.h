/* float_mode.h: a host may round differently or flush subnormals (-ffast-math does that at
 * start-up). Code that computes users' values runs between these two calls. */
#ifndef BR_BASE_FLOAT_MODE_H
#define BR_BASE_FLOAT_MODE_H

#include <fenv.h>

static inline fenv_t br_enter_ieee_mode(void) {
    fenv_t hosts;
    fegetenv(&hosts);
    fesetenv(FE_DFL_ENV);
    return hosts;
}

static inline void br_leave_ieee_mode(const fenv_t *hosts) {
    fesetenv(hosts);
}

#endif
