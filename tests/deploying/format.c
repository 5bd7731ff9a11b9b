/* format.c: module files. format1.brm was written by Brook 1.0.0 and must never be made again:
 * every release has to open it as it is. It came from
 *
 *     #define SCALE 3
 *     typedef struct { int count; float weight; } Item;
 *     kernel void weigh(Item item<>, out float total<>) { total = SCALE * item.count * item.weight;
 * }
 *
 * with `--module --target=sm_90 --operations=none`. The offsets here are those of
 * docs/deploying.md. */
#include "base/hash.h"
#include "base/little_endian.h"
#include "test.h"

#include <brook/brook.h>
#include <stdio.h>
#include <string.h>

enum { FORMAT_AT = 8, FIRST_PART = 20, PART_HEAD = 44, ROOM = 1 << 15 };

static char file[ROOM];
static size_t size;

/* Returns where the source part ends. */
static size_t read_fixture(void) {
    FILE *in = fopen(FIXTURE_PATH, "rb");
    CHECK(in);
    size = fread(file, 1, sizeof file, in);
    fclose(in);
    return FIRST_PART + PART_HEAD + br_little_endian_at(file + FIRST_PART + 4, 8);
}

static br_status weigh(br_module_desc desc, const char *debug) {
    struct {
        int count;
        float weight;
    } items[] = {{2, 0.5F}, {-1, 4}};
    float totals[2];
    br_context *context;
    br_module *module;
    br_kernel *kernel;
    br_stream *in, *out;
    desc.compiler = "no-preprocessor";
    CHECK_OK(br_module_load(&desc, &module));
    CHECK_OK(br_context_create(&(br_context_desc){.device = "check", .debug = debug}, &context));
    CHECK_OK(br_module_kernel(module, "weigh", &kernel));
    CHECK_OK(br_stream_create(
        context, &(br_stream_desc){.type = "Item", .module = module, .shape = {2}}, &in));
    CHECK_OK(br_stream_create(context, &(br_stream_desc){.shape = {2}}, &out));
    CHECK_OK(br_stream_upload(in, items, sizeof items));
    CHECK_OK(br_call(kernel, (br_arg[]){br_arg_stream(in), br_arg_stream(out)}, 2));
    br_status status = br_stream_download(out, totals, sizeof totals);
    CHECK(status != BR_OK || (totals[0] == 3 && totals[1] == -12));
    br_context_destroy(context);
    br_module_release(module);
    return status;
}

static void check_works(void) {
    CHECK_OK(weigh((br_module_desc){.data = file, .size = size}, ""));
}

static void check_refused(size_t length, const char *reason) {
    br_module *module;
    br_module_desc desc = {.data = file, .size = length, .path = "given.brm"};
    CHECK_ERROR(br_module_load(&desc, &module), BR_ERROR_FILE, reason);
    CHECK_CONTAINS(br_last_error(), "'given.brm'");
}

/* It comes first, since the code that other cases load lasts. */
TEST(code_from_another_release_is_ignored) {
    size_t code = read_fixture(), contents = code + PART_HEAD;
    memcpy(file + contents, "0.9.0", sizeof "0.9.0");
    br_digest checksum = br_sha256(file + contents, size - contents);
    memcpy(file + contents - sizeof checksum, &checksum, sizeof checksum);
    check_works();
    CHECK_ERROR(weigh((br_module_desc){.data = file, .size = size}, "schedule=gpu,compiler=none"),
                BR_ERROR_COMPILER, "code for sm_90 is from Brook 0.9.0");
}

TEST(format_1_opens) {
    read_fixture();
    CHECK(size == 12674);
    CHECK_OK(weigh((br_module_desc){.path = FIXTURE_PATH}, ""));
    check_works();
}

TEST(a_file_that_is_cut_short_is_refused) {
    read_fixture();
    check_refused(0, "is empty");
    for (size_t length = 1; length < size; length++)
        check_refused(length, "is cut short");
}

TEST(damage_is_refused_in_the_source_and_ignored_in_the_code) {
    size_t code = read_fixture();
    for (size_t at = FIRST_PART; at < size; at += at < code + 2 * PART_HEAD ? 1 : 997) {
        file[at] ^= 0x20;
        if (at < code)
            check_refused(size, "the source in the module");
        else
            check_works();
        file[at] ^= 0x20;
    }
}

TEST(other_files_are_told_apart) {
    read_fixture();
    file[FORMAT_AT] = 2;
    check_refused(size, "has format 2");
    file[FORMAT_AT] = 0;
    check_refused(size, "damaged header");
    memmove(file + 4, file + 5, --size - 4);
    check_refused(size, "changes line ends");
    check_refused((size_t)snprintf(file, sizeof file, "kernel void f(out int r<>) { r = 1; }"),
                  "is not a Brook module");
}

TEST(unknown_parts_and_bytes_past_the_end_are_passed_over) {
    size_t code = read_fixture();
    memcpy(file + code, (char[]){'n', 'e', 'w', '!'}, 4);
    size += 100;
    check_works();
}

TEST(options_that_the_file_has_fixed_are_refused) {
    br_module *module;
    br_module_desc descs[] = {{.path = FIXTURE_PATH, .fast_math = true},
                              {.path = FIXTURE_PATH, .std = "brookgpu"},
                              {.path = FIXTURE_PATH, .defines = (const char *[]){"SCALE=4", NULL}},
                              {.source = "", .data = file, .size = 1},
                              {.path = FIXTURE_PATH, .size = 1}};
    for (size_t i = 0; i < BR_COUNTOF(descs); i++)
        CHECK(br_module_load(&descs[i], &module) == BR_ERROR_ARGUMENT);
}
