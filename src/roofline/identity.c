#include "roofline/identity.h"

#include "base/file.h"
#include "base/text.h"
#include "device/cpu/features.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

enum { LONGEST_FILE = 4096 };

bool br_device_is(const char *device, const char *driver) {
    size_t length = strlen(driver);
    return strncmp(device, driver, length) == 0 && (!device[length] || device[length] == ':');
}

static bool exists(const char *path) {
    return access(path, F_OK) == 0;
}

/* WSL has /dev/dxg in place of the drivers' own files, and a Jetson has nvgpu. */
bool br_device_may_exist(const char *device) {
    bool has_nvidia = exists("/dev/nvidiactl") || exists("/proc/driver/nvidia") ||
                      exists("/dev/dxg") || exists("/dev/nvgpu");
    if (br_device_is(device, "gl"))
        return has_nvidia || exists("/dev/dri");
    if (!br_device_is(device, "cuda"))
        return true;
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    return has_nvidia && !(visible && (!*visible || *visible == '-'));
}

/* /proc/cpuinfo takes milliseconds on a large machine. */
static void add_processor(br_text *text) {
#if defined(__x86_64__)
    unsigned words[3 * 4 + 1] = {0}, signature = 0, unused;
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + (unsigned)i, &words[4 * i], &words[4 * i + 1], &words[4 * i + 2],
                    &words[4 * i + 3]);
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    br_text_printf(text, "%s %x\n", (const char *)words, signature);
#else
    br_text_printf(text, "%s\n", br_cpu_model(text->arena));
#endif
}

static void add_file(br_text *text, const char *path) {
    br_bytes contents;
    if (exists(path) && br_read_file(text->arena, path, LONGEST_FILE, &contents) == BR_OK)
        br_text_add(text, contents.data);
}

/* The names that match, and for each the file `folder`/NAME/`model`. */
static void add_matches(br_text *text, const char *pattern, const char *folder, const char *model) {
    char names[LONGEST_FILE] = "";
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return;
    for (size_t i = 0, used = 0; i < found.gl_pathc && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s\n",
                                 strrchr(found.gl_pathv[i], '/') + 1);
    globfree(&found);
    br_text_add(text, names);
    char *rest;
    for (char *name = strtok_r(names, "\n", &rest); name; name = strtok_r(NULL, "\n", &rest))
        add_file(text, br_format(text->arena, "%s/%s/%s", folder, name, model));
}

static void add_variables(br_text *text, const char *const *names) {
    for (; *names; names++) {
        const char *value = getenv(*names);
        br_text_printf(text, "%s=%s\n", *names, value ? value : "");
    }
}

/* NVIDIA's own file about each GPU is left unread, since reading it wakes the GPU. A GPU's link
 * depends on the host's processor and threads too. */
const char *br_device_identity(br_arena *arena, const br_settings *settings, const char *device) {
    bool is_gl = br_device_is(device, "gl"), is_gpu = is_gl || br_device_is(device, "cuda");
    br_text text = {.arena = arena};
    br_text_printf(&text, "%s%s\n%d threads\n", device, is_gpu && !strchr(device, ':') ? ":0" : "",
                   settings->threads);
    add_processor(&text);
    if (!is_gpu) {
        br_text_printf(&text, "%s\n%s\n",
                       settings->debug.limits_simd ? br_simd_name(settings->debug.simd) : "",
                       settings->compiler ? settings->compiler : "");
        return text.data;
    }
    add_file(&text, "/proc/driver/nvidia/version");
    add_matches(&text, "/proc/driver/nvidia/gpus/*", "/sys/bus/pci/devices", "device");
    if (is_gl) {
        add_matches(&text, "/sys/class/drm/renderD*", "/sys/class/drm", "device/device");
        add_variables(&text, (const char *[]){"LIBGL_ALWAYS_SOFTWARE", "GALLIUM_DRIVER",
                                              "__EGL_VENDOR_LIBRARY_FILENAMES", NULL});
    } else {
        add_variables(&text, (const char *[]){"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", NULL});
    }
    return text.data;
}
