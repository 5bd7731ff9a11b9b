#include "roofline/startup.h"

#include "device/device.h"
#include "roofline/identity.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_SECONDS = 10 };

/* From glibc 2.34 on. The handlers that `fork` runs would wait for the caller's context. */
pid_t fork_without_handlers(void) __asm__("_Fork") __attribute__((weak));

bool br_driver_has_started(const char *device) {
    if (br_device_is(device, "cpu"))
        return false;
    void *library = dlopen(br_device_is(device, "gl") ? "libEGL.so.1" : "libcuda.so.1",
                           RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library != NULL;
}

/* Another thread may have held a lock that the child needs, so an alarm ends it. The program's own
 * signal handlers must not run in it. */
static _Noreturn void start_and_exit(const br_settings *settings, const char *device) {
    sigset_t none;
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm(MOST_SECONDS);
    br_device opened;
    _exit(br_device_open(&opened, device, settings) != BR_OK);
}

void br_rehearse_start(const br_settings *settings, const char *device) {
    if (br_device_is(device, "cpu") || !fork_without_handlers)
        return;
    pid_t child = fork_without_handlers();
    if (child == 0)
        start_and_exit(settings, device);
    while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
}
