/* auto.c: when "auto" and BRT_RUNTIME pick gl. Whatever driver is here stands in for others. */
#include "support.h"

#include <dlfcn.h>
#include <stdlib.h>

static bool has_render_node;
static const char *renderer;
static br_gl_api real;

/* The linker puts this in place of the look into /dev. */
bool may_have_hardware(void) __asm__("__wrap_br_gl_may_have_hardware");
bool may_have_hardware(void) {
    return has_render_node;
}

static const char *no_extensions(void *device, int name) {
    (void)device, (void)name;
    return "";
}

static const unsigned char *pretended_string(unsigned name) {
    return name == GL_RENDERER ? (const unsigned char *)renderer : real.string(name);
}

static void pretend(const char *name) {
    open_context((br_context_desc){.device = "gl"});
    if (!renderer)
        real = br_gl;
    renderer = name;
    has_render_node = true;
    br_gl.string = pretended_string;
    br_egl.device_string = no_extensions;
}

/* A block kernel goes to the GPU, if there is one. */
static bool auto_picks(const char *name) {
    static const char source[] = "__global__ void nothing() {}";
    br_module *blocks;
    br_kernel *nothing;
    open_context((br_context_desc){.device = "auto"});
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &blocks));
    CHECK_OK(br_module_kernel(blocks, "nothing", &nothing));
    CHECK_OK(br_call_grid(context, nothing, &(br_grid_desc){0}, NULL, 0));
    br_module_release(blocks);
    return device_is(name);
}

TEST(egl_is_not_loaded_where_there_is_no_gpu) {
    CHECK(auto_picks("cpu"));
    CHECK(!dlopen("libEGL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

TEST(hardware_comes_before_the_cpu) {
    pretend("AMD Radeon RX 6600 (radeonsi, navi23, LLVM 15.0.6, DRM 3.49)");
    CHECK(auto_picks("gl:0"));
    check_context_works();
    br_has_cuda_runtime = true;
    CHECK(auto_picks("cpu"));
    br_has_cuda_runtime = false;
}

TEST(a_software_renderer_never_does) {
    static const char *const names[] = {"llvmpipe (LLVM 15.0.6, 256 bits)", "softpipe",
                                        "zink Vulkan 1.3(llvmpipe (LLVM 17.0.6, 256 bits))",
                                        "D3D12 (Microsoft Basic Render Driver)"};
    for (size_t i = 0; i < BR_COUNTOF(names); i++) {
        pretend(names[i]);
        CHECK(auto_picks("cpu"));
    }
}

TEST(the_old_variable_follows_the_same_order) {
    unsetenv("BROOK_DEVICE");
    setenv("BRT_RUNTIME", "ogl", 1);
    pretend("Mesa Intel(R) UHD Graphics 630 (CFL GT2)");
    FRESH_CONTEXT();
    CHECK(device_is("gl:0"));
    pretend("llvmpipe (LLVM 15.0.6, 256 bits)");
    FRESH_CONTEXT();
    CHECK(device_is("cpu"));
}
