#include "scratch.h"

#include "base/file.h"
#include "test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static path root;

static int remove_one(const char *name, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    return remove(name);
}

static void remove_root(void) {
    nftw(root.text, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

path path_in(const path *folder, const char *name) {
    path joined;
    CHECK(snprintf(joined.text, sizeof joined.text, "%s/%s", folder->text, name) < PATH_MAX);
    return joined;
}

path scratch(const char *name) {
    if (!*root.text) {
        char relative[] = "scratch-XXXXXX";
        CHECK(mkdtemp(relative) && realpath(relative, root.text));
        atexit(remove_root);
    }
    return path_in(&root, name);
}

path write_scratch(const char *name, const char *contents) {
    path file = scratch(name);
    CHECK_OK(br_write_file(file.text, contents, strlen(contents)));
    CHECK(chmod(file.text, 0700) == 0);
    return file;
}

unsigned mode_of(const path *file) {
    struct stat info;
    CHECK(stat(file->text, &info) == 0);
    return info.st_mode & 0777;
}
