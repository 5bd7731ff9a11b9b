/* declarations.h: the part of EGL and OpenGL that Brook uses, as lists. A test compares them with
 * Khronos's headers, which Brook itself builds without. */
#ifndef BR_DEVICE_GL_DECLARATIONS_H
#define BR_DEVICE_GL_DECLARATIONS_H

#include <stdint.h>

typedef void (*br_gl_function)(void);

/* clang-format off */
#define BR_GL_CONSTANTS(X) \
    X(EGL_NONE,                                       0x3038) \
    X(EGL_EXTENSIONS,                                 0x3055) \
    X(EGL_SURFACE_TYPE,                               0x3033) \
    X(EGL_RENDERABLE_TYPE,                            0x3040) \
    X(EGL_OPENGL_BIT,                                 0x0008) \
    X(EGL_OPENGL_API,                                 0x30A2) \
    X(EGL_CONTEXT_MAJOR_VERSION,                      0x3098) \
    X(EGL_CONTEXT_MINOR_VERSION,                      0x30FB) \
    X(EGL_CONTEXT_OPENGL_PROFILE_MASK,                0x30FD) \
    X(EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,            0x0001) \
    X(EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, 0x31BD) \
    X(EGL_LOSE_CONTEXT_ON_RESET,                      0x31BF) \
    X(EGL_PLATFORM_DEVICE_EXT,                        0x313F) \
    X(EGL_PLATFORM_SURFACELESS_MESA,                  0x31DD) \
    X(GL_OUT_OF_MEMORY,                               0x0505) \
    X(GL_CONTEXT_LOST,                                0x0507) \
    X(GL_DONT_CARE,                                   0x1100) \
    X(GL_VENDOR,                                      0x1F00) \
    X(GL_RENDERER,                                    0x1F01) \
    X(GL_VERSION,                                     0x1F02) \
    X(GL_EXTENSIONS,                                  0x1F03) \
    X(GL_NUM_EXTENSIONS,                              0x821D) \
    X(GL_DEBUG_OUTPUT,                                0x92E0) \
    X(GL_DEBUG_SOURCE_API,                            0x8246) \
    X(GL_DEBUG_TYPE_ERROR,                            0x824C) \
    X(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS,           0x90DB) \
    X(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS,          0x90DD) \
    X(GL_MAX_SHADER_STORAGE_BLOCK_SIZE,               0x90DE) \
    X(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT,      0x90DF) \
    X(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE,              0x8262) \
    X(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS,          0x90EB) \
    X(GL_MAX_COMPUTE_WORK_GROUP_COUNT,                0x91BE) \
    X(GL_MAX_COMPUTE_WORK_GROUP_SIZE,                 0x91BF) \
    X(GL_NUM_PROGRAM_BINARY_FORMATS,                  0x87FE) \
    X(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX,        0x9047) \
    X(GL_COPY_READ_BUFFER,                            0x8F36) \
    X(GL_COPY_WRITE_BUFFER,                           0x8F37) \
    X(GL_ATOMIC_COUNTER_BUFFER,                       0x92C0) \
    X(GL_SHADER_STORAGE_BUFFER,                       0x90D2) \
    X(GL_STATIC_COPY,                                 0x88E6) \
    X(GL_MAP_READ_BIT,                                0x0001) \
    X(GL_MAP_WRITE_BIT,                               0x0002) \
    X(GL_MAP_PERSISTENT_BIT,                          0x0040) \
    X(GL_MAP_COHERENT_BIT,                            0x0080) \
    X(GL_DYNAMIC_STORAGE_BIT,                         0x0100) \
    X(GL_CLIENT_STORAGE_BIT,                          0x0200) \
    X(GL_R32UI,                                       0x8236) \
    X(GL_RED_INTEGER,                                 0x8D94) \
    X(GL_UNSIGNED_INT,                                0x1405) \
    X(GL_BUFFER_UPDATE_BARRIER_BIT,                   0x0200) \
    X(GL_ATOMIC_COUNTER_BARRIER_BIT,                  0x1000) \
    X(GL_SHADER_STORAGE_BARRIER_BIT,                  0x2000) \
    X(GL_QUERY_RESULT,                                0x8866) \
    X(GL_QUERY_RESULT_AVAILABLE,                      0x8867) \
    X(GL_TIMESTAMP,                                   0x8E28) \
    X(GL_COMPUTE_SHADER,                              0x91B9) \
    X(GL_COMPILE_STATUS,                              0x8B81) \
    X(GL_LINK_STATUS,                                 0x8B82) \
    X(GL_PROGRAM_BINARY_RETRIEVABLE_HINT,             0x8257) \
    X(GL_PROGRAM_BINARY_LENGTH,                       0x8741)

/* Each row is a member's name, the function's, its result and its parameters. */
#define BR_EGL_FUNCTIONS(X) \
    X(find,           eglGetProcAddress, br_gl_function, const char *name) \
    X(error,          eglGetError,       int,          void) \
    X(string,         eglQueryString,    const char *, void *display, int name) \
    X(initialize,     eglInitialize,     unsigned,     void *display, int *major, int *minor) \
    X(bind_api,       eglBindAPI,        unsigned,     unsigned api) \
    X(choose_config,  eglChooseConfig,   unsigned,     void *display, const int *attributes, void **configs, int room, int *count) \
    X(create_context, eglCreateContext,  void *,       void *display, void *config, void *shared, const int *attributes) \
    X(destroy_context, eglDestroyContext, unsigned,    void *display, void *context) \
    X(make_current,   eglMakeCurrent,    unsigned,     void *display, void *draw, void *read, void *context) \
    X(release_thread, eglReleaseThread,  unsigned,     void)

#define BR_EGL_EXTENSION_FUNCTIONS(X) \
    X(devices,        eglQueryDevicesEXT,       unsigned,     int room, void **devices, int *count) \
    X(device_string,  eglQueryDeviceStringEXT,  const char *, void *device, int name) \
    X(display,        eglGetPlatformDisplayEXT, void *,       unsigned platform, void *native, const int *attributes)

#define BR_GL_FUNCTIONS(X) \
    X(error,          glGetError,            unsigned, void) \
    X(enable,         glEnable,              void,     unsigned what) \
    X(string,         glGetString,           const unsigned char *, unsigned name) \
    X(string_at,      glGetStringi,          const unsigned char *, unsigned name, unsigned index) \
    X(integer,        glGetInteger64v,       void,     unsigned name, int64_t *value) \
    X(integer_at,     glGetIntegeri_v,       void,     unsigned name, unsigned index, int *value) \
    X(choose_messages, glDebugMessageControl, void,    unsigned source, unsigned type, unsigned severity, int count, const unsigned *ids, unsigned char enabled) \
    X(take_messages,  glGetDebugMessageLog,  unsigned, unsigned count, int room, unsigned *sources, unsigned *types, unsigned *ids, unsigned *severities, int *lengths, char *text) \
    X(flush,          glFlush,               void,     void) \
    X(finish,         glFinish,              void,     void) \
    X(barrier,        glMemoryBarrier,       void,     unsigned bits) \
    X(create_buffers, glGenBuffers,          void,     int count, unsigned *buffers) \
    X(delete_buffers, glDeleteBuffers,       void,     int count, const unsigned *buffers) \
    X(bind,           glBindBuffer,          void,     unsigned target, unsigned buffer) \
    X(bind_range,     glBindBufferRange,     void,     unsigned target, unsigned index, unsigned buffer, long offset, long size) \
    X(buffer_data,    glBufferData,          void,     unsigned target, long size, const void *data, unsigned usage) \
    X(write,          glBufferSubData,       void,     unsigned target, long offset, long size, const void *data) \
    X(read,           glGetBufferSubData,    void,     unsigned target, long offset, long size, void *data) \
    X(copy,           glCopyBufferSubData,   void,     unsigned from, unsigned to, long from_offset, long to_offset, long size) \
    X(clear,          glClearBufferSubData,  void,     unsigned target, unsigned stored_as, long offset, long size, unsigned format, unsigned type, const void *data) \
    X(map,            glMapBufferRange,      void *,   unsigned target, long offset, long size, unsigned access) \
    X(create_queries, glGenQueries,          void,     int count, unsigned *queries) \
    X(delete_queries, glDeleteQueries,       void,     int count, const unsigned *queries) \
    X(stamp,          glQueryCounter,        void,     unsigned query, unsigned target) \
    X(query_integer,  glGetQueryObjecti64v,  void,     unsigned query, unsigned name, int64_t *value) \
    X(create_shader,  glCreateShader,        unsigned, unsigned kind) \
    X(delete_shader,  glDeleteShader,        void,     unsigned shader) \
    X(shader_source,  glShaderSource,        void,     unsigned shader, int count, const char *const *texts, const int *lengths) \
    X(compile,        glCompileShader,       void,     unsigned shader) \
    X(shader_integer, glGetShaderiv,         void,     unsigned shader, unsigned name, int *value) \
    X(shader_log,     glGetShaderInfoLog,    void,     unsigned shader, int room, int *length, char *log) \
    X(create_program, glCreateProgram,       unsigned, void) \
    X(delete_program, glDeleteProgram,       void,     unsigned program) \
    X(attach,         glAttachShader,        void,     unsigned program, unsigned shader) \
    X(link,           glLinkProgram,         void,     unsigned program) \
    X(program_set,    glProgramParameteri,   void,     unsigned program, unsigned name, int value) \
    X(program_integer, glGetProgramiv,       void,     unsigned program, unsigned name, int *value) \
    X(program_log,    glGetProgramInfoLog,   void,     unsigned program, int room, int *length, char *log) \
    X(get_binary,     glGetProgramBinary,    void,     unsigned program, int room, int *length, unsigned *format, void *binary) \
    X(load_binary,    glProgramBinary,       void,     unsigned program, unsigned format, const void *binary, int length) \
    X(use,            glUseProgram,          void,     unsigned program) \
    X(uniform_location, glGetUniformLocation, int,     unsigned program, const char *name) \
    X(set_uniforms,   glUniform4uiv,         void,     int location, int count, const unsigned *words) \
    X(dispatch,       glDispatchCompute,     void,     unsigned x, unsigned y, unsigned z)

/* From GL_ARB_buffer_storage and GL_ARB_robustness. */
#define BR_GL_EXTENSION_FUNCTIONS(X) \
    X(buffer_storage, glBufferStorage,             void,     unsigned target, long size, const void *data, unsigned flags) \
    X(reset_status,   glGetGraphicsResetStatusARB, unsigned, void)
/* clang-format on */

#endif
