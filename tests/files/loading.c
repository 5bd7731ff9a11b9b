/* Loading: shapes, kinds of stream and file, and what later happens to the file. */
#include "brook/array.h"
#include "samples.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

static path two_by_three(const char *name) {
    return npy_file(name, "{'descr': '<f4', 'fortran_order': True, 'shape': (2, 3), }",
                    (float[]){0, 3, 1, 4, 2, 5}, 24);
}

TEST(a_stream_without_elements_takes_the_shape) {
    FRESH_CONTEXT();
    br_stream *grid = zeros(0), *row = zeros(0);
    CHECK_OK(LOAD(grid, two_by_three("grid.npy")));
    CHECK(br_stream_rank(grid) == 2 && br_stream_extent(grid, 0) == 2);
    CHECK_STREAM(affine(2, 1, grid), 1, 3, 5, 7, 9, 11);
    CHECK_OK(LOAD(row, ramp_file("row", 4)));
    CHECK(br_stream_rank(row) == 1);
    CHECK_STREAM(row, 0, 1, 2, 3);
}

TEST(a_refused_load_leaves_the_stream_as_it_was) {
    FRESH_CONTEXT();
    br_stream *x = labelled("x", SHAPED("float", 3, 2));
    CALL("fill", R(7), S(x));
    CHECK_ERROR(LOAD(x, two_by_three("grid.npy")), BR_ERROR_SHAPE,
                "grid.npy' into stream 'x', which is float<3, 2>: it has the shape (2, 3)");
    CHECK_ERROR(LOAD(x, ramp_file("short", 5)), BR_ERROR_SHAPE, "a raw file of 20 bytes, not 24");
    CHECK_ERROR(LOAD(x, ramp_file("long", 12)), BR_ERROR_SHAPE, "a raw file of 48 bytes, not 24");
    CHECK_ERROR(LOAD(zeros(0), raw_file("odd", "12345", 5)), BR_ERROR_SHAPE,
                "5 bytes, which is not a multiple of the 4 bytes of 'float'");
    CHECK_ERROR(LOAD(x, scratch("missing")), BR_ERROR_FILE, "missing' into stream 'x': No such");
    CHECK_ERROR(LOAD(x, scratch(".")), BR_ERROR_FILE, "it is a folder");
    CHECK_ERROR(LOAD(x, ramp_file("six.npz", 6)), BR_ERROR_FILE, "an archive");
    CHECK_ERROR(LOAD(x, ramp_file("SIX.NPY", 6)), BR_ERROR_FILE, "not a .npy file");
    CHECK_ERROR(br_stream_load(x, NULL, NULL), BR_ERROR_ARGUMENT, "path is NULL");
    CHECK_ERROR(br_stream_load(x, "", NULL), BR_ERROR_ARGUMENT, "path is empty");
    CHECK_ERROR(br_stream_load(NULL, "a", NULL), BR_ERROR_ARGUMENT, "'stream' is NULL");
    CHECK_ERROR(br_stream_load(x, "a", &(br_file_desc){.format = 3}), BR_ERROR_ARGUMENT, "format");
    CHECK_ERROR(br_stream_load(x, "a", &(br_file_desc){.byte_order = 3}), BR_ERROR_ARGUMENT,
                "byte order");
    CHECK_ERROR(br_stream_load(x, "a", &(br_file_desc){.offset = -1}), BR_ERROR_ARGUMENT, "offset");
    CHECK_ERROR(br_stream_load(x, ramp_file("six", 6).text, &(br_file_desc){.offset = 25}),
                BR_ERROR_FILE, "it has 24 bytes, and the offset is 25");
    CHECK_STREAM(x, 7, 7, 7, 7, 7, 7);
}

TEST(format_byte_order_and_offset) {
    FRESH_CONTEXT();
    path unnamed = two_by_three("grid.bin"), big = raw_file("big", "abc\1\2\3\4", 7);
    br_stream *grid = zeros(0), *bytes = zeros(0), *shorts = new_stream(SHAPED("short2", 1), NULL);
    CHECK_OK(LOAD(grid, unnamed));
    CHECK_STREAM(grid, 0, 1, 2, 3, 4, 5);
    CHECK_OK(br_stream_load(bytes, unnamed.text, &(br_file_desc){.format = BR_FILE_RAW}));
    CHECK_EQUAL(br_stream_bytes(bytes), 128 + 24);
    CHECK_OK(br_stream_load(shorts, big.text,
                            &(br_file_desc){.byte_order = BR_BIG_ENDIAN, .offset = 3}));
    CHECK_HOLDS(shorts, short, 0x102, 0x304);
    CHECK_OK(br_stream_save(shorts, big.text, &(br_file_desc){.byte_order = BR_BIG_ENDIAN}));
    CHECK_FILE(big, "\1\2\3\4", 4);
    CHECK_OK(br_stream_save(shorts, big.text, &(br_file_desc){BR_FILE_NPY, BR_BIG_ENDIAN}));
    CHECK_OK(LOAD(shorts, big));
    CHECK_HOLDS(shorts, short, 0x102, 0x304);
    CHECK_OK(LOAD(shorts, raw_file("almost", "\x93NUM", 4)));
    CHECK_BYTES(shorts, "\x93NUM", 4);
}

TEST(views_wrapped_memory_and_pending_readers) {
    FRESH_CONTEXT();
    float memory[4] = {9, 9, 9, 9};
    br_stream *x = wrap_host(SHAPED("float", 4), memory), *earlier = affine(2, 1, x);
    CHECK_OK(LOAD(x, ramp_file("four", 4)));
    CHECK_OK(LOAD(span(x, 2, 4), ramp_file("two", 2)));
    CHECK_OK(br_stream_release(x));
    CHECK_ARRAY(memory, 0, 1, 0, 1);
    CHECK_STREAM(earlier, 19, 19, 19, 19);
    CHECK_ERROR(LOAD(span(earlier, 1, 1), scratch("two")), BR_ERROR_SHAPE, "8 bytes, not 0");
}

TEST(writing_the_stream_leaves_the_file_alone) {
    FRESH_CONTEXT();
    path file = ramp_file("ramp", LARGE);
    br_stream *x = zeros(0);
    CHECK_OK(LOAD(x, file));
    CALL("affine", R(2), R(1), S(x), S(x));
    CHECK_LINE(x, 2, 1);
    CHECK_OK(LOAD(x, file));
    CHECK_OK(br_stream_upload(x, host_memory(LARGE, 4), 4 * LARGE));
    CHECK_LINE(x, 0, 0);
    CHECK_OK(LOAD(x, file));
    CHECK_OK(br_stream_upload(span(x, 0, 1), &(float){1e6F}, 4));
    CHECK_OK(br_stream_sort(x, NULL));
    CHECK_STREAM(span(x, LARGE - 2, LARGE), LARGE - 1, 1e6F);
    CHECK_FILE(file, ramp(LARGE), 4 * LARGE);
}

TEST(a_value_outlives_its_files_name) {
    FRESH_CONTEXT();
    path file = ramp_file("ramp", LARGE);
    br_stream *x = zeros(0), *y = zeros(0);
    CHECK_OK(LOAD(x, file));
    CHECK_EQUAL(stats().peak_bytes, 0);
    CHECK_OK(SAVE(affine(2, 1, x), file));
    CHECK_OK(LOAD(y, file));
    CHECK(rename(ramp_file("other", 3).text, file.text) == 0 && unlink(file.text) == 0);
    CHECK_LINE(x, 1, 0);
    CHECK_LINE(y, 2, 1);
}

TEST(a_change_in_place_is_an_error) {
    FRESH_CONTEXT();
    float *data = ramp(LARGE);
    br_stream *x = zeros(LARGE), *small = zeros(0);
    path file = ramp_file("ramp", LARGE), kept = raw_file("kept", "old", 3);
    CHECK_OK(LOAD(x, file));
    int fd = open(file.text, O_WRONLY);
    CHECK(write(fd, "1", 1) == 1 && close(fd) == 0);
    CHECK_ERROR(br_stream_download(x, data, 4 * LARGE), BR_ERROR_FILE, "ramp': it was changed");
    CHECK_OK(LOAD(x, file));
    CHECK(truncate(file.text, 100) == 0);
    CHECK_ERROR(SAVE(affine(2, 1, x), kept), BR_ERROR_FILE, "truncated from 1200000 to 100 bytes");
    CHECK_FILE(kept, "old", 3);
    CHECK_OK(LOAD(small, ramp_file("small", 3)));
    raw_file("small", "", 0);
    CHECK_STREAM(small, 0, 1, 2);
}

TEST(many_files_do_not_use_up_the_descriptors) {
    FRESH_CONTEXT();
    path file = ramp_file("ramp", LARGE);
    int before = count_entries("/proc/self/fd"), most = 2 * before + 8;
    br_stream **streams = host_memory(most, sizeof *streams);
    uint64_t limit = set_limit(RLIMIT_NOFILE, (uint64_t)most);
    for (int i = 0; i < most; i++)
        CHECK_OK(LOAD(streams[i] = zeros(0), file));
    set_limit(RLIMIT_NOFILE, limit);
    CHECK_LINE(streams[most - 1], 1, 0);
    for (int i = 0; i < most; i++)
        CHECK_OK(br_stream_release(streams[i]));
    CHECK_EQUAL(count_entries("/proc/self/fd"), before);
}

TEST(a_pipe_gives_one_stream_after_another) {
    FRESH_CONTEXT();
    int ends[2];
    path in, out;
    CHECK(pipe(ends) == 0);
    snprintf(in.text, sizeof in.text, "/dev/fd/%d", ends[0]);
    snprintf(out.text, sizeof out.text, "/dev/fd/%d", ends[1]);
    CHECK_OK(br_stream_save(COUNTING(2, 2), out.text, &(br_file_desc){.format = BR_FILE_NPY}));
    CHECK_OK(SAVE(FLOATS(8), out));
    CHECK_OK(SAVE(FLOATS(5, 6, 7), out));
    close(ends[1]);
    br_stream *grid = zeros(0), *one = zeros(1), *rest = zeros(0);
    CHECK_OK(LOAD(grid, in));
    CHECK_OK(LOAD(one, in));
    CHECK_OK(LOAD(rest, in));
    CHECK_ERROR(LOAD(one, in), BR_ERROR_SHAPE, "a raw file of 0 bytes, not 4");
    close(ends[0]);
    CHECK_STREAM(grid, 0, 1, 2, 3);
    CHECK_STREAM(one, 8);
    CHECK_STREAM(rest, 5, 6, 7);
    CHECK_ERROR(br_stream_load(zeros(0), "/dev/zero", NULL), BR_ERROR_FILE, "may never end");
    CHECK_OK(br_stream_load(rest, "/dev/zero", NULL));
    CHECK_STREAM(rest, 0, 0, 0);
}

TEST(arrays_keep_their_own_axes) {
    FRESH_CONTEXT();
    path file = two_by_three("grid.npy");
    br_scope_begin();
    br_array *turned = br_array_reshape(br_array_load(context, file.text), 2, (int64_t[]){3, 2});
    CHECK_OK(br_array_save(turned, file.text));
    br_array *back = br_array_load(context, file.text);
    CHECK(br_array_rank(back) == 2 && br_array_extent(back, 0) == 3);
    CHECK_STREAM(br_array_stream(back), 0, 1, 2, 3, 4, 5);
    CHECK_STREAM(br_array_stream(turned), 0, 1, 2, 3, 4, 5);
    CHECK_ERROR(br_array_save(br_array_load(context, "missing"), file.text), BR_ERROR_FILE,
                "br_array_load: cannot load 'missing': No such file");
    CHECK_ERROR(br_array_save(br_array_int(1), file.text), BR_ERROR_ARGUMENT, "has a scalar");
    br_scope_end(NULL);
}

TEST(a_new_stream_needs_a_file_that_states_a_built_in_type) {
    FRESH_CONTEXT();
    br_stream *made = zeros(1);
    br_context *owner = br_stream_context(made);
    path raw = ramp_file("untyped", 4);
    path fields =
        npy_file("fields.npy",
                 "{'descr': [('a', '<f4'), ('b', '<f4')], 'fortran_order': False, 'shape': ()}",
                 (float[2]){0}, 8);
    CHECK_ERROR(br_stream_from_file(owner, raw.text, NULL, &made), BR_ERROR_FILE, "not a .npy");
    CHECK(made == NULL);
    CHECK_ERROR(br_stream_from_file(owner, raw.text, &(br_file_desc){BR_FILE_RAW}, &made),
                BR_ERROR_ARGUMENT, "a raw file does not state its type");
    CHECK_ERROR(br_stream_from_file(owner, fields.text, NULL, &made), BR_ERROR_TYPE,
                "make a stream of such elements");
    CHECK_ERROR(br_stream_from_file(NULL, raw.text, NULL, &made), BR_ERROR_ARGUMENT, "NULL");
}
