#include "device/gl/displays.h"

#include "base/error.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { MOST_DEVICES = 64 };

typedef struct device_list {
    unsigned platform;
    void *items[MOST_DEVICES];
    int count, hardware_count;
} device_list;

static bool can_open(const char *path) {
    return access(path, R_OK | W_OK) == 0;
}

/* Virtual displays have render nodes too, on which Mesa draws in software. */
static bool renders(const char *node) {
    char path[NAME_MAX + 32], device[PATH_MAX] = "";
    snprintf(path, sizeof path, "/sys/class/drm/%s", node);
    if (readlink(path, device, sizeof device - 1) > 0 &&
        (strstr(device, "/vgem/") || strstr(device, "/vkms/")))
        return false;
    snprintf(path, sizeof path, "/dev/dri/%s", node);
    return can_open(path);
}

bool br_gl_may_have_hardware(void) {
    bool found = can_open("/dev/nvidiactl") || can_open("/dev/dxg"); /* the latter under WSL */
    DIR *folder = opendir("/dev/dri");
    for (const struct dirent *item; !found && folder && (item = readdir(folder));)
        found = strncmp(item->d_name, "renderD", 7) == 0 && renders(item->d_name);
    if (folder)
        closedir(folder);
    return found;
}

static bool has_client_extension(const char *name) {
    return br_gl_lists(br_egl.string(NULL, EGL_EXTENSIONS), name);
}

static bool is_software(void *device) {
    return br_gl_lists(br_egl.device_string(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

static void enumerate(device_list *list) {
    void *all[MOST_DEVICES];
    int count = 0;
    if (!has_client_extension("EGL_EXT_platform_device") || !br_egl.devices ||
        !br_egl.device_string || !br_egl.devices(MOST_DEVICES, all, &count))
        return;
    for (int i = 0; i < count; i++)
        if (!is_software(all[i]))
            list->items[list->count++] = all[i];
    list->hardware_count = list->count;
    for (int i = 0; i < count; i++)
        if (is_software(all[i]))
            list->items[list->count++] = all[i];
}

static br_status list_devices(device_list *list) {
    BR_TRY(br_gl_start());
    *list = (device_list){EGL_PLATFORM_DEVICE_EXT};
    enumerate(list);
    if (list->count == 0 && has_client_extension("EGL_MESA_platform_surfaceless"))
        *list = (device_list){EGL_PLATFORM_SURFACELESS_MESA, .count = 1, .hardware_count = 1};
    if (list->count == 0 || !br_egl.display)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "EGL has no driver that works without a display");
    return BR_OK;
}

br_status br_gl_count_devices(bool only_hardware, int *count) {
    device_list list;
    BR_TRY(list_devices(&list));
    *count = only_hardware ? list.hardware_count : list.count;
    return BR_OK;
}

static br_status egl_failure(const char *what) {
    return BR_FAIL(BR_ERROR_UNAVAILABLE, "%s (EGL error 0x%04X)", what, (unsigned)br_egl.error());
}

static void *create_context(void *display, bool reports_resets) {
    static const int wanted[] = {EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_SURFACE_TYPE, 0,
                                 EGL_NONE};
    void *config = NULL; /* which most drivers accept too */
    int count = 0;
    br_egl.choose_config(display, wanted, &config, 1, &count);
    int attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                        4,
                        EGL_CONTEXT_MINOR_VERSION,
                        3,
                        EGL_CONTEXT_OPENGL_PROFILE_MASK,
                        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                        reports_resets ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY : EGL_NONE,
                        EGL_LOSE_CONTEXT_ON_RESET,
                        EGL_NONE};
    return br_egl.create_context(display, count > 0 ? config : NULL, NULL, attributes);
}

br_status br_gl_create_context(int index, br_gl_context *made) {
    device_list list;
    BR_TRY(list_devices(&list));
    if (index >= list.count)
        return BR_FAIL(BR_ERROR_UNAVAILABLE, "EGL shows %d device%s, numbered from 0", list.count,
                       list.count == 1 ? "" : "s");
    void *display = br_egl.display(list.platform, list.items[index], NULL);
    if (!display || !br_egl.initialize(display, NULL, NULL))
        return egl_failure("its driver did not start");
    if (!br_egl.bind_api(EGL_OPENGL_API))
        return egl_failure("its driver has only OpenGL ES");
    *made = (br_gl_context){display, create_context(display, true), true};
    if (!made->context)
        *made = (br_gl_context){display, create_context(display, false), false};
    if (!made->context)
        return egl_failure("its driver does not offer OpenGL 4.3");
    if (!br_egl.make_current(display, NULL, NULL, made->context))
        return egl_failure("its driver does not work without a surface");
    return BR_OK;
}

void br_gl_destroy_context(const br_gl_context *context) {
    if (context->context) {
        br_egl.make_current(context->display, NULL, NULL, NULL);
        br_egl.destroy_context(context->display, context->context);
    }
    if (br_egl.release_thread)
        br_egl.release_thread();
}
