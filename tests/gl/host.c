/* host.c: Brook in a process that uses OpenGL itself, or forks. */
#include "support.h"

enum {
    EGL_OPENGL_ES_API = 0x30A0,
    EGL_OPENGL_ES2_BIT = 4,
    EGL_PBUFFER_BIT = 1,
    EGL_DRAW = 0x3059,
    EGL_WIDTH = 0x3057,
    EGL_HEIGHT = 0x3056,
    EGL_BAD_PARAMETER = 0x300C,
    GL_INVALID_ENUM = 0x0500,
    GL_SHADER_STORAGE_BUFFER_BINDING = 0x90D3
};

#define EGL(name, result, ...) ((result(*)(__VA_ARGS__))br_egl.find(#name))

static void *current_context(void) {
    return EGL(eglGetCurrentContext, void *, void)();
}

/* Opens a device, compiles, allocates, copies and closes. */
static void use_brook(void) {
    FRESH_CONTEXT();
    check_context_works();
    CHECK_EQUAL(sum(COUNTING(100)), 4950);
    open_context((br_context_desc){.device = "check", .debug = ""});
}

TEST(a_thread_without_a_context_is_left_without) {
    FRESH_CONTEXT();
    check_context_works();
    CHECK(!current_context());
}

TEST(the_hosts_context_keeps_its_state_and_its_errors) {
    use_brook();
    br_gl_context own = {0};
    CHECK_OK(br_gl_create_context(0, &own));
    unsigned buffer, words[4] = {1, 2, 3, 4};
    br_gl.create_buffers(1, &buffer);
    br_gl.bind(GL_COPY_READ_BUFFER, buffer);
    br_gl.buffer_data(GL_COPY_READ_BUFFER, sizeof words, words, GL_STATIC_COPY);
    br_gl.bind_range(GL_SHADER_STORAGE_BUFFER, 0, buffer, 0, sizeof words);
    br_gl.enable(GL_VENDOR);
    br_egl.bind_api(0);

    use_brook();
    CHECK_EQUAL(br_egl.error(), EGL_BAD_PARAMETER);
    CHECK(current_context() == own.context);
    CHECK_EQUAL(br_gl.error(), GL_INVALID_ENUM);
    int bound = 0;
    br_gl.integer_at(GL_SHADER_STORAGE_BUFFER_BINDING, 0, &bound);
    CHECK_EQUAL(bound, buffer);
    unsigned got[4] = {0};
    br_gl.read(GL_COPY_READ_BUFFER, 0, sizeof got, got);
    CHECK(memcmp(got, words, sizeof got) == 0);
    br_gl_destroy_context(&own);
}

TEST(so_does_one_of_another_api_with_a_surface) {
    FRESH_CONTEXT();
    void *display = ((br_gl_gpu *)device()->state)->context.display, *config;
    int count = 0;
    int wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
                    EGL_NONE};
    CHECK(br_egl.bind_api(EGL_OPENGL_ES_API));
    CHECK(br_egl.choose_config(display, wanted, &config, 1, &count) && count == 1);
    void *surface = EGL(eglCreatePbufferSurface, void *, void *, void *, const int *)(
        display, config, (int[]){EGL_WIDTH, 4, EGL_HEIGHT, 4, EGL_NONE});
    int version[] = {EGL_CONTEXT_MAJOR_VERSION, 2, EGL_NONE};
    br_gl_context own = {display, br_egl.create_context(display, config, NULL, version)};
    CHECK(surface && own.context && br_egl.make_current(display, surface, surface, own.context));

    use_brook();
    CHECK(current_context() == own.context);
    CHECK(EGL(eglGetCurrentSurface, void *, int)(EGL_DRAW) == surface);
    CHECK_EQUAL(EGL(eglQueryAPI, unsigned, void)(), EGL_OPENGL_ES_API);
    CHECK_CONTAINS((const char *)br_gl.string(GL_VERSION), "OpenGL ES");
    CHECK(EGL(eglDestroySurface, unsigned, void *, void *)(display, surface)); /* not terminated */
    br_gl_destroy_context(&own);
}

static void open_in_child(void) {
    br_context *another;
    CHECK_ERROR(br_context_create(NULL, &another), BR_ERROR_UNAVAILABLE, "fork");
}

TEST(a_forked_child_cannot_open_it_anew) {
    FRESH_CONTEXT();
    CHECK_EQUAL(wait_for_child(start_child(open_in_child)), 0);
    check_context_works();
}
