/* An entry is a file named by the SHA-256 of its key. It holds that digest, the code, and the
 * SHA-256 of both. It is written under a temporary name and renamed. */
#include "device/cache.h"

#include "base/descriptor.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    DIGEST = sizeof(br_digest),
    NAME_LENGTH = 2 * DIGEST,
    LOCK_TRIES = 1500,
    LOCK_PAUSE_NANOSECONDS = 20000000,
    ABANDONED_SECONDS = 600, /* a temporary file this old has lost its writer */
    REFRESH_SECONDS = 600    /* how stale an entry's time of last use may be */
};

static const char temporary_mark[] = ".part-";

static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

/* Everything else goes through this descriptor, so the folder cannot be swapped after the check. */
static int open_private_dir(const char *dir) {
    int fd = dir ? open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    struct stat status;
    if (fd >= 0 && (fstat(fd, &status) != 0 || !is_private(&status))) {
        close(fd);
        return -1;
    }
    return fd;
}

static void name_entry(const br_digest *key, char name[NAME_LENGTH + 1]) {
    for (size_t i = 0; i < DIGEST; i++)
        snprintf(name + 2 * i, 3, "%02x", key->bytes[i]);
}

bool br_cache_load(br_arena *arena, const char *dir, br_bytes key, br_bytes *code) {
    int folder = open_private_dir(dir);
    if (folder < 0)
        return false;
    br_digest digest = br_sha256(key.data, key.size);
    char name[NAME_LENGTH + 1];
    name_entry(&digest, name);
    int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (fd < 0)
        return false;
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status)) {
        close(fd);
        return false;
    }
    if (time(NULL) - status.st_mtime > REFRESH_SECONDS)
        futimens(fd, NULL);

    br_bytes entry;
    if (br_read_and_close(arena, fd, name, BR_CACHE_MAX_BYTES, &entry) != BR_OK ||
        entry.size <= 2 * (size_t)DIGEST || memcmp(entry.data, &digest, DIGEST) != 0)
        return false;
    br_digest checksum = br_sha256(entry.data, entry.size - DIGEST);
    if (memcmp(entry.data + entry.size - DIGEST, &checksum, DIGEST) != 0)
        return false;
    *code = (br_bytes){entry.data + DIGEST, entry.size - 2 * (size_t)DIGEST};
    return true;
}

typedef struct cached_file {
    const char *name;
    int64_t size;
    struct timespec used;
    bool is_temporary;
} cached_file;

typedef struct listing {
    DIR *folder;
    BR_LIST(cached_file) files;
    br_cache_summary total;
} listing;

static br_status list_files(br_arena *arena, void *data) {
    listing *list = data;
    for (const struct dirent *item; (item = readdir(list->folder));) {
        const char *name = item->d_name;
        if (strspn(name, "0123456789abcdef") != NAME_LENGTH)
            continue;
        bool is_temporary =
            strncmp(name + NAME_LENGTH, temporary_mark, strlen(temporary_mark)) == 0;
        struct stat status;
        if ((name[NAME_LENGTH] && !is_temporary) ||
            fstatat(dirfd(list->folder), name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
            S_ISDIR(status.st_mode))
            continue;
        BR_PUSH(arena, &list->files,
                (cached_file){br_arena_string(arena, name, strlen(name)), status.st_size,
                              status.st_mtim, is_temporary});
        list->total.entries += !is_temporary;
        list->total.bytes += status.st_size;
    }
    return BR_OK;
}

/* Takes over `fd`. The caller closes list->folder if this succeeds. */
static bool open_listing(br_arena *arena, int fd, listing *list) {
    *list = (listing){.folder = fd < 0 ? NULL : fdopendir(fd)};
    if (list->folder)
        br_arena_run(arena, list_files, list);
    else if (fd >= 0)
        close(fd);
    return list->folder != NULL;
}

static int by_last_use(const void *a, const void *b) {
    struct timespec x = ((const cached_file *)a)->used, y = ((const cached_file *)b)->used;
    return x.tv_sec != y.tv_sec ? (x.tv_sec > y.tv_sec) - (x.tv_sec < y.tv_sec)
                                : (int)(x.tv_nsec - y.tv_nsec);
}

static void evict(br_arena *arena, int folder) {
    listing list;
    if (!open_listing(arena, folder, &list))
        return;
    if (list.files.count > 0)
        qsort(list.files.items, list.files.count, sizeof(cached_file), by_last_use);
    for (size_t i = 0; i < list.files.count; i++) {
        const cached_file *file = &list.files.items[i];
        bool is_full =
            list.total.bytes > BR_CACHE_MAX_BYTES || list.total.entries > BR_CACHE_MAX_ENTRIES;
        if (file->is_temporary ? time(NULL) - file->used.tv_sec > ABANDONED_SECONDS : is_full) {
            unlinkat(dirfd(list.folder), file->name, 0);
            list.total.bytes -= file->size;
            list.total.entries -= !file->is_temporary;
        }
    }
    closedir(list.folder);
}

static void make_dirs(br_arena *arena, const char *dir) {
    char *path = br_format(arena, "%s/", dir);
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

/* It is named as a temporary file, so that one which is left behind goes as those do. */
static const char *lock_name(br_arena *arena, const char *entry) {
    return br_format(arena, "%s%slock", entry, temporary_mark);
}

void br_cache_store(br_arena *arena, const char *dir, br_bytes key, br_bytes code) {
    if (!dir)
        return;
    br_digest digest = br_sha256(key.data, key.size);
    br_text entry = {.arena = arena};
    br_text_append(&entry, (const char *)&digest, DIGEST);
    br_text_append(&entry, code.data, code.size);
    br_digest checksum = br_sha256(entry.data, entry.length);
    br_text_append(&entry, (const char *)&checksum, DIGEST);

    static atomic_uint serial;
    char name[NAME_LENGTH + 1];
    name_entry(&digest, name);
    const char *temporary =
        br_format(arena, "%s%s%ld-%u", name, temporary_mark, (long)getpid(), serial++);
    make_dirs(arena, dir);
    int folder = open_private_dir(dir);
    if (folder < 0)
        return;
    int fd = openat(folder, temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (fd >= 0) {
        bool written = br_write_all(fd, entry.data, entry.length);
        if (close(fd) != 0 || !written || renameat(folder, temporary, folder, name) != 0)
            unlinkat(folder, temporary, 0);
    }
    unlinkat(folder, lock_name(arena, name), 0);
    evict(arena, folder);
}

static int await_lock(int fd) {
    for (int i = 0; fd >= 0 && i < LOCK_TRIES; i++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        nanosleep(&(struct timespec){.tv_nsec = LOCK_PAUSE_NANOSECONDS}, NULL);
    }
    return fd;
}

int br_cache_lock(br_arena *arena, const char *dir) {
    if (dir)
        make_dirs(arena, dir);
    return await_lock(open_private_dir(dir));
}

int br_cache_lock_entry(br_arena *arena, const char *dir, br_bytes key) {
    if (dir)
        make_dirs(arena, dir);
    int folder = open_private_dir(dir);
    if (folder < 0)
        return -1;
    br_digest digest = br_sha256(key.data, key.size);
    char name[NAME_LENGTH + 1];
    name_entry(&digest, name);
    int fd = openat(folder, lock_name(arena, name), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC,
                    S_IRUSR | S_IWUSR);
    close(folder);
    return await_lock(fd);
}

/* Closing is not enough if a fork has copied the descriptor. */
void br_cache_unlock(int lock) {
    if (lock < 0)
        return;
    flock(lock, LOCK_UN);
    close(lock);
}

static const char *find_problem(br_arena *arena, const char *dir) {
    if (!dir)
        return "there is no folder for it; set HOME or BROOK_CACHE_DIR";
    struct stat status;
    if (stat(dir, &status) == 0) {
        if (!S_ISDIR(status.st_mode))
            return "it is not a folder";
        if (!is_private(&status))
            return status.st_uid != geteuid()
                       ? "the folder belongs to another user"
                       : "other users can write to the folder; use chmod 700 on it";
        return access(dir, W_OK | X_OK)
                   ? br_format(arena, "the folder is not writable: %s", strerror(errno))
                   : NULL;
    }
    char *parent = br_format(arena, "%s", dir);
    for (char *slash; errno == ENOENT && (slash = strrchr(parent, '/'));) {
        *slash = '\0';
        if (access(*parent ? parent : "/", W_OK | X_OK) == 0)
            return NULL;
    }
    return br_format(arena, "the folder cannot be created: %s", strerror(errno));
}

br_cache_summary br_cache_summarise(br_arena *arena, const char *dir) {
    listing list;
    if (open_listing(arena, dir ? open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1, &list))
        closedir(list.folder);
    list.total.problem = find_problem(arena, dir);
    return list.total;
}

br_status br_cache_clear(br_arena *arena, const char *dir, br_cache_summary *removed) {
    *removed = (br_cache_summary){0};
    if (!dir)
        return BR_OK;
    listing list;
    if (!open_listing(arena, open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC), &list))
        return errno == ENOENT
                   ? BR_OK
                   : BR_FAIL(BR_ERROR_FILE, "cannot open '%s': %s", dir, strerror(errno));
    br_status status = BR_OK;
    for (size_t i = 0; i < list.files.count; i++) {
        const cached_file *file = &list.files.items[i];
        if (unlinkat(dirfd(list.folder), file->name, 0) == 0) {
            removed->entries += !file->is_temporary;
            removed->bytes += file->size;
        } else if (errno != ENOENT) {
            status = BR_FAIL(BR_ERROR_FILE, "cannot remove '%s/%s': %s", dir, file->name,
                             strerror(errno));
        }
    }
    closedir(list.folder);
    return status;
}
