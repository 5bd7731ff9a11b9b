/* support.h: the API tests' fixture, and a way beneath it to the driver. */
#ifndef GL_SUPPORT_H
#define GL_SUPPORT_H

#include "api/handles.h"
#include "device/gl/gpu.h"
#include "fixture.h"

static inline br_device *device(void) {
    return &context->graph.here->device;
}

static inline br_gl_features *features(void) {
    return &((br_gl_gpu *)device()->state)->features;
}

#endif
