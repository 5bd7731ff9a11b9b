#include "samples.h"

#include "base/file.h"

#include <dirent.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>

path raw_file(const char *name, const void *data, int64_t size) {
    path file = scratch(name);
    CHECK_OK(br_write_file(file.text, data, (size_t)size));
    return file;
}

path npy_file(const char *name, const char *dict, const void *data, int64_t size) {
    path file = scratch(name);
    FILE *out = fopen(file.text, "wb");
    CHECK(out && fprintf(out, "\x93NUMPY\1%c%c%c%-117s\n", 0, 118, 0, dict) == 128);
    CHECK(fwrite(data, 1, (size_t)size, out) == (size_t)size && fclose(out) == 0);
    return file;
}

path ramp_file(const char *name, int64_t count) {
    return raw_file(name, ramp(count), count * 4);
}

void check_file(const char *source, int line, const path *file, const void *expected,
                int64_t size) {
    FILE *in = fopen(file->text, "rb");
    char *found = host_memory(size + 1, 1);
    if (!in || fread(found, 1, (size_t)size + 1, in) != (size_t)size ||
        memcmp(found, expected, (size_t)size) != 0)
        test_fail(source, line, "'%s' does not hold the expected bytes", file->text);
    fclose(in);
}

path new_folder(const char *name) {
    path folder = scratch(name);
    CHECK(mkdir(folder.text, 0777) == 0);
    return folder;
}

int count_entries(const char *folder) {
    DIR *entries = opendir(folder);
    CHECK(entries);
    int count = -2;
    while (readdir(entries))
        count++;
    closedir(entries);
    return count;
}

uint64_t set_limit(int resource, uint64_t limit) {
    struct rlimit old;
    CHECK(getrlimit(resource, &old) == 0);
    CHECK(setrlimit(resource, &(struct rlimit){limit, old.rlim_max}) == 0);
    return old.rlim_cur;
}
