/* installation.c: finds Brook's headers and libraries from the command's own place, so that a
 * build folder or an installed tree works wherever it is moved. */
#include "cli/cli.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The folder's plain path if it holds `file`, or NULL. */
static const char *folder_with(br_arena *arena, const char *base, const char *relative,
                               const char *file) {
    char folder[PATH_MAX];
    if (!realpath(br_format(arena, "%s/%s", base, relative), folder) ||
        access(br_format(arena, "%s/%s", folder, file), R_OK) != 0)
        return NULL;
    return br_format(arena, "%s", folder);
}

br_status br_cli_find_installation(br_arena *arena, br_installation *installation) {
    static const br_installation layouts[] = {
        {"include", "."},
        {BR_INCLUDE_FROM_BIN, BR_LIBRARY_FROM_BIN},
    };
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command))
        return BR_FAIL(BR_ERROR_FILE, "cannot find this command's folder: /proc/self/exe: %s",
                       strerror(errno));
    const char *base =
        br_arena_string(arena, command, (size_t)(br_cli_file_name(command) - command));
    for (size_t i = 0; i < BR_COUNTOF(layouts); i++) {
        *installation =
            (br_installation){folder_with(arena, base, layouts[i].include_dir, "brook/host.h"),
                              folder_with(arena, base, layouts[i].library_dir, "libbrook_host.a")};
        if (installation->include_dir && installation->library_dir)
            return BR_OK;
    }
    return BR_FAIL(BR_ERROR_FILE,
                   "cannot find Brook's headers and libraries in %s%s and %s%s; to have the "
                   "command elsewhere, link to it rather than copy it",
                   base, BR_INCLUDE_FROM_BIN, base, BR_LIBRARY_FROM_BIN);
}
