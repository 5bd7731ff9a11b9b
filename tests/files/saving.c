/* Saving: whatever goes wrong, the old file stays whole and nothing else is left. */
#include "plan/backing.h"
#include "samples.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/fsuid.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const float one_two[] = {1, 2};

TEST(zeros_views_and_empty_streams) {
    FRESH_CONTEXT();
    path file = scratch("it's a \"file\" größe");
    CHECK_OK(SAVE(zeros(3), file));
    CHECK_FILE(file, (float[3]){0}, 12);
    CHECK_OK(SAVE(window(COUNTING(3, 3), 1, 1, 3, 3), file));
    CHECK_FILE(file, ((float[]){4, 5, 7, 8}), 16);
    CHECK_OK(SAVE(zeros(0), file));
    CHECK_FILE(file, "", 0);
}

TEST(padding_is_saved_as_zeros) {
    FRESH_CONTEXT();
    char element[24];
    memset(element, 'x', sizeof element);
    path file = scratch("padded");
    CHECK_OK(SAVE(new_stream(SHAPED("Padded", 1), element), file));
    CHECK_FILE(file, "xxxxxxxxxxxxx\0\0\0xxxxxxxx", 24);
}

TEST(a_full_disk_or_a_failed_stream_leaves_the_file_whole) {
    FRESH_CONTEXT();
    path folder = new_folder("full"), file = raw_file("full/kept.npy", "old", 3);
    br_stream *x = affine(2, 1, COUNTING(1000)), *overflown = zeros(1);
    uint64_t limit = set_limit(RLIMIT_FSIZE, 4000);
    CHECK_ERROR(SAVE(x, file), BR_ERROR_FILE, "kept.npy': there is no room for its 4128 bytes");
    set_limit(RLIMIT_FSIZE, limit);
    CHECK_ERROR(SAVE(zeros(1L << 48), file), BR_ERROR_FILE, "No space left");
    CHECK_ERROR(br_stream_save(x, "/dev/full", NULL), BR_ERROR_FILE, "'/dev/full': No space left");
    CALL("repeat", S(FLOATS(1)), S(FLOATS(3)), S(overflown), S(zeros(1)));
    CHECK_ERROR(SAVE(overflown, file), BR_ERROR_LIMIT, "in the call of 'repeat'");
    CHECK_FILE(file, "old", 3);
    CHECK_EQUAL(count_entries(folder.text), 1);
    CHECK_LINE(x, 2, 1);
}

static br_store *begin_saving(const path *file, const char *temporary, bool is_shared) {
    br_backing backing = {file->text, .type = br_ir_builtin_layout("float"), .rank = 1,
                          .shape = {{2, 1, 1, 1}}, .is_shared = is_shared};
    br_store *store;
    CHECK_OK(temporary ? br_backing_join(&backing, &backing.shape, temporary, &store)
                       : br_backing_create(&backing, &backing.shape, &store));
    return store;
}

static br_status write_element(br_store *store, int index) {
    return store->kind->write(store, &(br_box){{index}, {{1, 1, 1, 1}}}, &one_two[index]);
}

static void die_while_saving(void) {
    path file = scratch("killed/kept");
    CHECK_OK(write_element(begin_saving(&file, NULL, false), 0));
    raise(SIGKILL);
}

TEST(a_kill_leaves_the_file_whole) {
    FRESH_CONTEXT();
    path folder = new_folder("killed"), file = raw_file("killed/kept", "old", 3);
    CHECK_EQUAL(wait_for_child(start_child(die_while_saving)), 128 + SIGKILL);
    CHECK_FILE(file, "old", 3);
    int nameless = open(folder.text, O_TMPFILE | O_RDWR, 0600);
    CHECK_EQUAL(count_entries(folder.text), nameless >= 0 ? 1 : 2);
    if (nameless >= 0)
        close(nameless);
}

TEST(two_writers_share_a_temporary) {
    FRESH_CONTEXT();
    path folder = new_folder("shared"), file = raw_file("shared/kept", "old", 3);
    br_store *failing = begin_saving(&file, NULL, true);
    uint64_t limit = set_limit(RLIMIT_FSIZE, 6);
    CHECK_ERROR(write_element(failing, 1), BR_ERROR_FILE, "kept': File too large");
    set_limit(RLIMIT_FSIZE, limit);
    br_store_drop(failing);
    br_store *first = begin_saving(&file, NULL, true);
    br_store *second = begin_saving(&file, br_backing_temporary_path(first), true);
    CHECK_OK(write_element(second, 1));
    CHECK_OK(write_element(first, 0));
    CHECK_OK(br_backing_sync(second));
    br_store_drop(second);
    CHECK_FILE(file, "old", 3);
    CHECK_OK(br_backing_commit(first));
    br_store_drop(first);
    CHECK_FILE(file, one_two, 8);
    CHECK_EQUAL(count_entries(folder.text), 1);
}

TEST(symbolic_links_stay_and_their_files_change) {
    FRESH_CONTEXT();
    new_folder("real");
    path link = scratch("link"), far = scratch("real/link"), file = scratch("real/file");
    CHECK(symlink("real/link", link.text) == 0 && symlink("file", far.text) == 0);
    CHECK_OK(SAVE(FLOATS(7), link));
    CHECK_OK(SAVE(FLOATS(1, 2), link));
    CHECK_FILE(file, one_two, 8);
    CHECK(unlink(far.text) == 0 && symlink(link.text, far.text) == 0);
    CHECK_ERROR(SAVE(FLOATS(7), link), BR_ERROR_FILE, "symbolic links");
}

TEST(permissions_are_kept_and_obeyed) {
    FRESH_CONTEXT();
    path folder = new_folder("modes"), file = path_in(&folder, "file");
    br_stream *x = FLOATS(1, 2), *other = FLOATS(7);
    mode_t mask = umask(027);
    CHECK_OK(SAVE(x, file));
    CHECK_EQUAL(mode_of(&file), 0640);
    umask(mask);
    CHECK(chmod(file.text, 0606) == 0);
    CHECK_OK(SAVE(x, file));
    CHECK_EQUAL(mode_of(&file), 0606);

    uid_t user = (uid_t)setfsuid(65534); /* root may write anything; others stay who they are */
    setfsuid(user);
    for (int locks_folder = 0; locks_folder < 2; locks_folder++) {
        CHECK(chmod(file.text, locks_folder ? 0666 : 0444) == 0 &&
              chmod(folder.text, locks_folder ? 0555 : 0777) == 0 &&
              chmod(scratch(".").text, 0755) == 0);
        setfsuid(65534);
        br_status status = SAVE(other, file);
        setfsuid(user);
        CHECK_ERROR(status, BR_ERROR_FILE, "Permission denied");
    }
    CHECK(chmod(folder.text, 0755) == 0);
    CHECK_FILE(file, one_two, 8);
}

TEST(paths_that_cannot_be_saved) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2);
    CHECK_ERROR(SAVE(x, new_folder("folder")), BR_ERROR_FILE, "folder': it is a folder");
    CHECK_ERROR(SAVE(x, scratch("folder/")), BR_ERROR_FILE, "it is a folder");
    CHECK_ERROR(SAVE(x, scratch("missing/x")), BR_ERROR_FILE, "missing': No such file");
    CHECK_ERROR(SAVE(x, scratch("x.npz")), BR_ERROR_FILE, "an archive");
    CHECK_ERROR(br_stream_save(x, scratch("x").text, &(br_file_desc){.offset = 4}),
                BR_ERROR_ARGUMENT, "at an offset");
    char name[NAME_MAX + 2] = "";
    memset(name, 'n', NAME_MAX);
    CHECK_OK(SAVE(x, scratch(name)));
    name[NAME_MAX] = 'n';
    CHECK_ERROR(SAVE(x, scratch(name)), BR_ERROR_FILE, "name too long");
}

TEST(open_files_and_pipes_are_written_and_not_replaced) {
    FRESH_CONTEXT();
    path file = raw_file("redirected", "", 0), fifo = scratch("fifo"), by_number;
    br_stream *x = new_stream(SHAPED("char", 2), "bc");
    int fd = open(file.text, O_WRONLY), ends[2];
    snprintf(by_number.text, sizeof by_number.text, "/dev/fd/%d", fd);
    CHECK(write(fd, "a", 1) == 1);
    CHECK_OK(SAVE(x, by_number));
    CHECK(write(fd, "d", 1) == 1 && close(fd) == 0);
    CHECK_FILE(file, "abcd", 4);

    char got[4] = "";
    CHECK(mkfifo(fifo.text, 0600) == 0 && (fd = open(fifo.text, O_RDONLY | O_NONBLOCK)) >= 0);
    CHECK_OK(SAVE(x, fifo));
    CHECK(read(fd, got, 3) == 2 && strcmp(got, "bc") == 0);
    CHECK(read(fd, got, 3) == 0 && close(fd) == 0);

    CHECK(pipe(ends) == 0 && close(ends[0]) == 0);
    snprintf(by_number.text, sizeof by_number.text, "/dev/fd/%d", ends[1]);
    CHECK_ERROR(SAVE(x, by_number), BR_ERROR_FILE, "Broken pipe");
    close(ends[1]);
}

TEST(a_stream_too_large_for_memory_is_computed_into_its_file) {
    FRESH_CONTEXT();
    SKIP_CASE_IF(device_is("check"), "the reference computes each call at once");
    open_context((br_context_desc){.memory_limit = 256 << 10, .debug = "host=300000"});
    path file = ramp_file("flowing", LARGE);
    br_stream *x = zeros(0);
    CHECK_OK(LOAD(x, file));
    CHECK_OK(SAVE(affine(2, 1, x), file));
    CHECK_OK(LOAD(x, file));
    CHECK_LINE(x, 2, 1);

    br_stream *y = affine(1, 1, x), *unsent = affine(1, 2, x);
    CHECK_ERROR(br_stream_save(unsent, "/dev/full", NULL), BR_ERROR_FILE, "No space left");
    CHECK_LINE(unsent, 2, 3);
    CHECK_OK(SAVE(y, file));
    CHECK_LINE(y, 2, 2);
    raw_file("flowing", "", 0);
    CHECK_ERROR(SAVE(y, scratch("other")), BR_ERROR_FILE, "flowing': it was truncated");
    CHECK(stats().peak_bytes <= 256 << 10);
}

TEST(complex_numbers_come_back_with_their_type) {
    FRESH_CONTEXT();
    path file = scratch("complex.npy");
    const float numbers[] = {1, 2, 3, 4, 5, 6};
    br_stream *pairs = new_stream(SHAPED("float2", 3), numbers), *back;
    for (br_byte_order order = BR_HOST_ENDIAN; order <= BR_BIG_ENDIAN; order++) {
        br_file_desc desc = {.byte_order = order, .as_complex = true};
        CHECK_OK(br_stream_save(pairs, file.text, &desc));
        CHECK_OK(br_stream_from_file(br_stream_context(pairs), file.text, NULL, &back));
        CHECK(strcmp(br_stream_type(back), "float2") == 0 && br_stream_rank(back) == 1);
        path raw = scratch("complex");
        CHECK_OK(SAVE(back, raw));
        CHECK_FILE(raw, numbers, sizeof numbers);
    }
    CHECK_OK(SAVE(pairs, file));
    CHECK_OK(br_stream_from_file(br_stream_context(pairs), file.text, NULL, &back));
    CHECK(strcmp(br_stream_type(back), "float") == 0 && br_stream_extent(back, 1) == 2);
    br_file_desc as_complex = {.as_complex = true};
    CHECK_ERROR(br_stream_save(back, file.text, &as_complex), BR_ERROR_TYPE, "not 'float'");
    CHECK_ERROR(br_stream_save(new_stream(SHAPED("int2", 3), numbers), file.text, &as_complex),
                BR_ERROR_TYPE, "complex numbers are 'float2' or 'double2', not 'int2'");
}
