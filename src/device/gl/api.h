/* api.h: EGL and OpenGL, bound at run time so that Brook builds and runs without them. */
#ifndef BR_DEVICE_GL_API_H
#define BR_DEVICE_GL_API_H

#include "base/util.h"
#include "device/gl/declarations.h"

#define BR_GL_AS_ENUM(name, value) name = (value),
enum { BR_GL_CONSTANTS(BR_GL_AS_ENUM) };

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define BR_GL_AS_MEMBER(member, symbol, result, ...) result (*member)(__VA_ARGS__);

typedef struct br_egl_api {
    BR_EGL_FUNCTIONS(BR_GL_AS_MEMBER)
    BR_EGL_EXTENSION_FUNCTIONS(BR_GL_AS_MEMBER)
} br_egl_api;

typedef struct br_gl_api {
    BR_GL_FUNCTIONS(BR_GL_AS_MEMBER)
    BR_GL_EXTENSION_FUNCTIONS(BR_GL_AS_MEMBER)
} br_gl_api;

extern br_egl_api br_egl;
extern br_gl_api br_gl;

/* Loads EGL if that has not been tried. BR_ERROR_UNAVAILABLE says what is missing. */
br_status br_gl_start(void);

/* A driver works neither in the child of a fork nor once its own exit handlers may have run. */
typedef enum br_gl_process_stage { BR_GL_USABLE, BR_GL_FORKED, BR_GL_EXITING } br_gl_process_stage;
extern _Atomic br_gl_process_stage br_gl_stage;

br_status br_gl_check_process(void);

/* To be called once a driver has installed its exit handlers, so that ours comes before them. */
void br_gl_watch_exit(void);

/* Reports the current context's errors since the last call as a failure to do `action`. */
br_status br_gl_status(const char *action);

/* Whether `word` is in a list of extensions, which may be NULL. */
bool br_gl_lists(const char *list, const char *word);

#endif
