#include "base/replacement.h"

#include "base/error.h"
#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

enum { MAX_LINKS = 40, NAME_ATTEMPTS = 100 };

typedef struct path_text {
    char text[PATH_MAX];
} path_text;

static br_status fail_with(int error) {
    errno = error;
    return br_fail_with_errno();
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static path_text folder_of(const char *path) {
    path_text folder = {"."};
    int length = (int)(last_part(path) - path);
    if (length > 0)
        snprintf(folder.text, sizeof folder.text, "%.*s", length > 1 ? length - 1 : 1, path);
    return folder;
}

static br_status join(char *path, const char *folder, const char *name) {
    int length = *name == '/' ? snprintf(path, PATH_MAX, "%s", name)
                              : snprintf(path, PATH_MAX, "%s/%s", folder[1] ? folder : "", name);
    return length < PATH_MAX ? BR_OK : fail_with(ENAMETOOLONG);
}

/* realpath would refuse a file that is yet to be made. Stops at a link of /proc, such as the one
 * behind /dev/stdout, which stands for an open file and not for a name. */
static br_status follow_links(const char *given, char *path, bool *is_open_file) {
    path_text next, folder, link;
    if (snprintf(next.text, PATH_MAX, "%s", given) >= PATH_MAX)
        return fail_with(ENAMETOOLONG);
    for (int links = 0; links < MAX_LINKS; links++) {
        if (!realpath(folder_of(next.text).text, folder.text))
            return BR_FAIL(BR_ERROR_FILE, "its folder '%s': %s", folder_of(next.text).text,
                           strerror(errno));
        BR_TRY(join(path, folder.text, last_part(next.text)));
        ssize_t length = readlink(path, link.text, PATH_MAX - 1);
        struct statfs system;
        *is_open_file =
            length >= 0 && statfs(folder.text, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        if (length < 0 || *is_open_file)
            return BR_OK;
        link.text[length] = '\0';
        BR_TRY(join(next.text, folder.text, link.text));
    }
    return fail_with(ELOOP);
}

/* Opening one of the process's own descriptors again would lose its position. */
static br_status open_sink(br_replacement *file) {
    char own[PATH_MAX];
    if (realpath("/proc/self/fd", own) && strcmp(own, folder_of(file->path).text) == 0)
        file->sink = fcntl((int)strtol(last_part(file->path), NULL, 10), F_DUPFD_CLOEXEC, 0);
    else
        file->sink = open(file->path, O_WRONLY | O_APPEND | O_NOCTTY | O_CLOEXEC);
    return file->sink >= 0 ? BR_OK : br_fail_with_errno();
}

static path_text path_of_descriptor(int fd) {
    path_text path;
    snprintf(path.text, sizeof path.text, "/proc/self/fd/%d", fd);
    return path;
}

static uint64_t unlikely_number(void) {
    static atomic_uint_fast64_t count;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return br_hash_word(br_hash_word((uint64_t)getpid(), count++),
                        (uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec);
}

/* Gives `fd` a name in the folder, after creating it if it is not open. */
static br_status name_temporary(br_replacement *file, const char *folder, mode_t mode) {
    errno = EEXIST;
    for (int attempt = 0; attempt < NAME_ATTEMPTS && errno == EEXIST; attempt++) {
        char name[32];
        path_text path;
        snprintf(name, sizeof name, ".brook-%016" PRIx64, unlikely_number());
        BR_TRY(join(path.text, folder, name));
        int result =
            file->fd >= 0
                ? linkat(AT_FDCWD, path_of_descriptor(file->fd).text, AT_FDCWD, path.text,
                         AT_SYMLINK_FOLLOW)
                : (file->fd = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
        if (result >= 0) {
            memcpy(file->temporary, path.text, strlen(path.text) + 1);
            return BR_OK;
        }
    }
    return BR_FAIL(BR_ERROR_FILE, "cannot create a file in the folder '%s': %s", folder,
                   strerror(errno));
}

static br_status create_temporary(br_replacement *file, const char *folder, mode_t mode,
                                  bool is_shared) {
    if (!is_shared && access("/proc/self/fd", X_OK) == 0)
        file->fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
    return file->fd >= 0 ? BR_OK : name_temporary(file, folder, mode);
}

static br_status begin_for_sink(br_replacement *file, int64_t size, bool is_shared) {
    BR_TRY(open_sink(file));
    path_text folder;
    if (!realpath(br_scratch_folder(), folder.text) ||
        create_temporary(file, folder.text, 0600, is_shared) != BR_OK ||
        br_reserve_space(file->fd, size) != BR_OK)
        return BR_FAIL(BR_ERROR_FILE,
                       "cannot hold its %" PRId64 " bytes in '%s' until they are complete: %s; "
                       "set TMPDIR to another folder",
                       size, br_scratch_folder(), strerror(errno));
    return BR_OK;
}

br_status br_replacement_begin(br_replacement *file, const char *path, int64_t size,
                               bool is_shared) {
    file->fd = file->sink = -1;
    file->temporary[0] = '\0';
    bool is_open_file = false;
    BR_TRY(follow_links(path, file->path, &is_open_file));
    struct stat old;
    bool exists = stat(file->path, &old) == 0;
    if (!exists && errno != ENOENT)
        return br_fail_with_errno();
    if (exists && S_ISDIR(old.st_mode))
        return BR_FAIL(BR_ERROR_FILE, "it is a folder");
    if (exists && (is_open_file || !S_ISREG(old.st_mode)))
        return begin_for_sink(file, size, is_shared);
    /* A rename would not ask. */
    if (exists && faccessat(AT_FDCWD, file->path, W_OK, AT_EACCESS) != 0)
        return br_fail_with_errno();
    BR_TRY(create_temporary(file, folder_of(file->path).text, exists ? 0600 : 0666, is_shared));
    if (br_reserve_space(file->fd, size) != BR_OK)
        return BR_FAIL(BR_ERROR_FILE, "there is no room for its %" PRId64 " bytes: %s", size,
                       br_error_message());
    return BR_OK;
}

/* As far as this user and the file system may. A group that cannot be kept gives the new one no
 * more than all others had. */
static void inherit_permissions(const br_replacement *file) {
    static const char list_name[] = "system.posix_acl_access";
    struct stat old;
    if (stat(file->path, &old) != 0)
        return;
    mode_t mode = old.st_mode & 0777;
    if (fchown(file->fd, old.st_uid, old.st_gid) != 0 && fchown(file->fd, -1, old.st_gid) != 0)
        mode &= ~S_IRWXG | mode << 3;
    char list[4096];
    ssize_t size = getxattr(file->path, list_name, list, sizeof list);
    if (size > 0)
        fsetxattr(file->fd, list_name, list, (size_t)size, 0);
    else
        fremovexattr(file->fd, list_name);
    fchmod(file->fd, mode);
}

br_status br_replacement_commit(br_replacement *file) {
    if (file->sink >= 0)
        return br_copy_descriptor(file->sink, file->fd, INT64_MAX, &(int64_t){0});
    inherit_permissions(file);
    if (fsync(file->fd) != 0 && errno != EINVAL)
        return br_fail_with_errno();
    path_text folder = folder_of(file->path);
    if (!file->temporary[0])
        BR_TRY(name_temporary(file, folder.text, 0));
    if (rename(file->temporary, file->path) != 0)
        return BR_FAIL(BR_ERROR_FILE, "cannot rename the new file to it: %s", strerror(errno));
    file->temporary[0] = '\0';
    /* Whether or not this works, a crash leaves one of the two files whole. */
    int entries = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (entries >= 0) {
        fsync(entries);
        close(entries);
    }
    return BR_OK;
}

void br_replacement_end(br_replacement *file) {
    if (file->sink >= 0)
        close(file->sink);
    if (file->temporary[0])
        unlink(file->temporary);
}
