#include "device/gl/api.h"

#include "base/error.h"
#include "base/library.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

br_egl_api br_egl;
br_gl_api br_gl;

#define AS_EGL_SYMBOL(member, symbol, ...) {#symbol, &br_egl.member},
#define AS_GL_SYMBOL(member, symbol, ...) {#symbol, &br_gl.member},
static const br_symbol exported[] = {BR_EGL_FUNCTIONS(AS_EGL_SYMBOL)};
static const br_symbol required[] = {BR_GL_FUNCTIONS(AS_GL_SYMBOL)};
static const br_symbol optional[] = {BR_EGL_EXTENSION_FUNCTIONS(AS_EGL_SYMBOL)
                                         BR_GL_EXTENSION_FUNCTIONS(AS_GL_SYMBOL)};

enum { MOST_ERRORS = 16, MESSAGE_BYTES = 4096 };

static pthread_once_t start_once = PTHREAD_ONCE_INIT;
static char problem[256];
_Atomic br_gl_process_stage br_gl_stage;

static void note_fork(void) {
    br_gl_stage = BR_GL_FORKED;
}

static void note_exit(void) {
    if (br_gl_stage == BR_GL_USABLE)
        br_gl_stage = BR_GL_EXITING;
}

static void install_exit_handler(void) {
    atexit(note_exit);
}

void br_gl_watch_exit(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, install_exit_handler);
}

br_status br_gl_check_process(void) {
    if (br_gl_stage == BR_GL_FORKED)
        return BR_FAIL(BR_ERROR_UNAVAILABLE,
                       "OpenGL cannot be used after a fork; use the cpu device in the child, or "
                       "fork before the first use");
    if (br_gl_stage == BR_GL_EXITING)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "OpenGL has shut down, since the program is exiting");
    return BR_OK;
}

/* These addresses serve every context. Returns the name of one that is missing, or NULL. */
static const char *find_functions(const br_symbol *symbols, size_t count) {
    const char *missing = NULL;
    for (size_t i = 0; i < count; i++) {
        br_gl_function function = br_egl.find(symbols[i].name);
        memcpy(symbols[i].pointer, &function, sizeof function);
        if (!function)
            missing = symbols[i].name;
    }
    return missing;
}

static void start(void) {
    void *library = dlopen("libEGL.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        snprintf(problem, sizeof problem, "EGL was not found (%s)", dlerror());
        return;
    }
    const char *missing = br_bind_symbols(library, exported, BR_COUNTOF(exported));
    if (missing || (missing = find_functions(required, BR_COUNTOF(required)))) {
        snprintf(problem, sizeof problem, "EGL is too old: it lacks %s", missing);
        return;
    }
    find_functions(optional, BR_COUNTOF(optional));
    pthread_atfork(NULL, NULL, note_fork);
}

br_status br_gl_start(void) {
    pthread_once(&start_once, start);
    return *problem ? BR_FAIL(BR_ERROR_UNAVAILABLE, "%s", problem) : BR_OK;
}

br_status br_gl_status(const char *action) {
    unsigned error = br_gl.error();
    if (error == 0)
        return BR_OK;
    char reason[MESSAGE_BYTES] = "the driver refused";
    br_gl.take_messages(1, sizeof reason, NULL, NULL, NULL, NULL, NULL, reason);
    br_gl.take_messages(INT32_MAX, 0, NULL, NULL, NULL, NULL, NULL, NULL);
    for (int i = 0; i < MOST_ERRORS && br_gl.error() != 0; i++) {
    }
    return BR_FAIL(error == GL_OUT_OF_MEMORY ? BR_ERROR_MEMORY : BR_ERROR_DEVICE,
                   "cannot %s: %s (OpenGL error 0x%04X)", action,
                   error == GL_CONTEXT_LOST ? "the context was lost" : reason, error);
}

bool br_gl_lists(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}
