/* cache.c: the disk cache, as programs meet it: shared, damaged, stale, full or out of reach. */
#include "device/cache.h"
#include "fixture.h"
#include "scratch.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NAME_LENGTH = 64 };

static path folder;

/* Does what a new run of one small program would, and returns its number of compiles. */
static int64_t run_program(void) {
    open_context((br_context_desc){.cache_dir = folder.text});
    check_context_works();
    return stats().compiles;
}

typedef struct contents {
    int64_t entries, bytes;
    path first, last;
} contents;

static contents look_inside(void) {
    contents found = {0};
    glob_t names = {0};
    path pattern = path_in(&folder, "*");
    glob(pattern.text, 0, NULL, &names);
    for (size_t i = 0; i < names.gl_pathc; i++) {
        const char *name = strrchr(names.gl_pathv[i], '/') + 1;
        if (strlen(name) != NAME_LENGTH || strspn(name, "0123456789abcdef") != NAME_LENGTH)
            continue;
        found.last = path_in(&folder, name);
        if (found.entries++ == 0)
            found.first = found.last;
        struct stat info;
        CHECK(stat(found.last.text, &info) == 0);
        found.bytes += info.st_size;
    }
    globfree(&names);
    return found;
}

/* Starts a cache, and returns its one entry. */
static path warm_cache(const char *name) {
    folder = scratch(name);
    CHECK_EQUAL(run_program(), 1);
    contents found = look_inside();
    CHECK_EQUAL(found.entries, 1);
    return found.first;
}

TEST(a_second_run_compiles_nothing_and_the_files_are_private) {
    mode_t mask = umask(0);
    path entry = warm_cache("new parent/it's \"private\"");
    umask(mask);
    CHECK_EQUAL(run_program(), 0);
    CHECK_EQUAL(mode_of(&folder) & 077, 0);
    CHECK_EQUAL(mode_of(&entry) & 077, 0);
}

static void run_in_child(void) {
    run_program();
}

TEST(sixteen_processes_share_a_cold_cache_while_one_is_killed) {
    folder = scratch("shared");
    CHECK(mkdir(folder.text, 0700) == 0);
    int watch = inotify_init1(IN_CLOEXEC), children[16];
    inotify_add_watch(watch, folder.text, IN_CREATE);
    for (int i = 0; i < 16; i++)
        children[i] = start_child(run_in_child);
    /* The first to start is the likeliest to be writing when the first file appears. */
    poll(&(struct pollfd){.fd = watch, .events = POLLIN}, 1, 5000);
    kill(children[0], SIGKILL);
    close(watch);
    int status = wait_for_child(children[0]);
    CHECK(status == 0 || status == 128 + SIGKILL);
    for (int i = 1; i < 16; i++)
        CHECK_EQUAL(wait_for_child(children[i]), 0);
    CHECK_EQUAL(look_inside().entries, 1);
    CHECK_EQUAL(run_program(), 0);
}

static void check_entry_is_replaced(void) {
    CHECK_EQUAL(run_program(), 1);
    CHECK_EQUAL(run_program(), 0);
}

static void flip_byte(const path *file, off_t at) {
    int fd = open(file->text, O_RDWR);
    char byte;
    CHECK(fd >= 0 && pread(fd, &byte, 1, at) == 1);
    byte ^= 1;
    CHECK(pwrite(fd, &byte, 1, at) == 1);
    close(fd);
}

TEST(a_damaged_entry_is_replaced) {
    path entry = warm_cache("damaged");
    off_t size = look_inside().bytes, lengths[] = {0, size / 2, size - 1, size + 1};
    for (size_t i = 0; i < BR_COUNTOF(lengths); i++) {
        CHECK(truncate(entry.text, lengths[i]) == 0);
        check_entry_is_replaced();
    }
    off_t places[] = {0, size / 2, size - 1};
    for (size_t i = 0; i < BR_COUNTOF(places); i++) {
        flip_byte(&entry, places[i]);
        check_entry_is_replaced();
    }
}

TEST(an_entry_under_anothers_name_is_not_run) {
    path entry = warm_cache("renamed");
    CHECK_EQUAL(sum(FLOATS(1, 2)), 3);
    contents found = look_inside();
    CHECK_EQUAL(found.entries, 2);
    const path *other = strcmp(found.first.text, entry.text) == 0 ? &found.last : &found.first;
    CHECK(rename(other->text, entry.text) == 0);
    check_entry_is_replaced();
}

TEST(code_that_others_could_have_written_is_not_loaded) {
    path entry = warm_cache("open");
    CHECK(chmod(entry.text, 0666) == 0);
    check_entry_is_replaced();
    if (geteuid() == 0) { /* nobody else can give a file away */
        CHECK(chown(entry.text, 1, 1) == 0);
        check_entry_is_replaced();
    }
    CHECK(chmod(folder.text, 0777) == 0);
    CHECK_EQUAL(run_program(), 1);
}

TEST(a_folder_that_cannot_be_written_stops_nothing) {
    path file = write_scratch("file", "in the way");
    folder = path_in(&file, "cache"); /* which fails for root too */
    CHECK_EQUAL(run_program(), 1);
    folder = scratch("read-only");
    CHECK(mkdir(folder.text, 0500) == 0);
    CHECK_EQUAL(run_program(), 1);
}

static void check_old_entries_go(const char *name, int count, off_t size) {
    folder = scratch(name);
    CHECK(mkdir(folder.text, 0700) == 0);
    for (int i = 0; i <= count; i++) {
        char digits[NAME_LENGTH + 1];
        snprintf(digits, sizeof digits, "%064x", i);
        path file = path_in(&folder, i < count ? digits : "notes.txt");
        int fd = open(file.text, O_WRONLY | O_CREAT, 0600);
        struct timespec long_ago[] = {{.tv_sec = 1000000 - i}, {.tv_sec = 1000000 - i}};
        CHECK(fd >= 0 && ftruncate(fd, size) == 0 && futimens(fd, long_ago) == 0);
        close(fd);
    }
    check_entry_is_replaced();
    contents found = look_inside();
    CHECK(found.entries <= BR_CACHE_MAX_ENTRIES && found.bytes <= BR_CACHE_MAX_BYTES);
    CHECK_CONTAINS(found.first.text,
                   "/0000000000000000000000000000000000000000000000000000000000000000");
    path notes = path_in(&folder, "notes.txt");
    CHECK(access(notes.text, F_OK) == 0);
}

TEST(a_full_cache_drops_its_oldest_entries_and_no_other_files) {
    check_old_entries_go("large", 20, BR_CACHE_MAX_BYTES / 16);
    check_old_entries_go("crowded", BR_CACHE_MAX_ENTRIES + 10, 0);
}

static void check_value_of_module(const char *define, float expected) {
    open_context((br_context_desc){.cache_dir = folder.text});
    path includes = scratch("");
    br_module_desc desc = {
        .source = "#include \"base.h\"\nkernel void f(out float y<>) { y = BASE + EXTRA; }",
        .defines = (const char *[]){define, NULL},
        .include_dirs = (const char *[]){includes.text, NULL}};
    br_module *own;
    br_kernel *kernel;
    br_stream *y = zeros(1);
    CHECK_OK(br_module_load(&desc, &own));
    CHECK_OK(br_module_kernel(own, "f", &kernel));
    CHECK_OK(br_call(kernel, (br_arg[]){S(y)}, 1));
    CHECK_STREAM(y, expected);
    br_module_release(own);
}

TEST(an_edited_header_or_define_gives_the_new_result) {
    folder = scratch("stale");
    write_scratch("base.h", "#define BASE 10\n");
    check_value_of_module("EXTRA=2", 12);
    check_value_of_module("EXTRA", 11);
    write_scratch("base.h", "#define BASE 20\n");
    check_value_of_module("EXTRA", 21);
}

TEST(another_compiler_or_instruction_set_gets_its_own_code) {
    folder = scratch("toolchains");
    path compiler = write_scratch("own-cc", "#!/bin/sh\nexec cc \"$@\"\n");
    br_context_desc desc = {.cache_dir = folder.text, .compiler = compiler.text};
    for (int run = 0; run < 4; run++) {
        if (run == 2)
            write_scratch("own-cc", "#!/bin/sh\nexec cc -O1 \"$@\"\n");
        open_context(desc);
        check_context_works();
        CHECK_EQUAL(stats().compiles, run % 2 == 0);
    }
#ifdef __x86_64__
    desc.debug = "simd=portable";
    open_context(desc);
    check_context_works();
    CHECK_EQUAL(stats().compiles, 1);
#endif
}
