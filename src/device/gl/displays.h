/* displays.h: finding EGL's devices, and making a context with no surface on one. */
#ifndef BR_DEVICE_GL_DISPLAYS_H
#define BR_DEVICE_GL_DISPLAYS_H

#include "device/gl/api.h"

typedef struct br_gl_context {
    void *display, *context;
    bool reports_resets;
} br_gl_context;

/* Whether the kernel offers a GPU that this process may open. It does not load EGL, which takes
 * longer than a small program runs. */
bool br_gl_may_have_hardware(void);

/* The rest are for a thread that has no context of the host's. */

/* Devices are numbered from 0, with those that EGL calls software last. */
br_status br_gl_count_devices(bool only_hardware, int *count);

/* Makes an OpenGL 4.3 context and leaves it current. */
br_status br_gl_create_context(int index, br_gl_context *made);

/* Also takes one that is all zeros. The display stays initialised, since the host may share it. */
void br_gl_destroy_context(const br_gl_context *context);

#endif
