/* formats.c: targets for what Brook reads besides source text. */
#include "fuzz.h"

#include "base/little_endian.h"
#include "brook/array.h"
#include "cli/account.h"
#include "device/precompiled.h"
#include "plan/module_file.h"
#include "plan/stored_module.h"
#include "roofline/model.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_BYTES_READ = 1 << 20 };

/* Gives each part of a module file its checksum, which no fuzzer would find. */
static br_bytes sealed(br_arena *arena, br_bytes input) {
    enum { FIRST_PART = 20, SIZE_AT = 4, CHECKSUM_AT = 12, PART_HEAD = 44 };
    char *file = br_arena_string(arena, input.data, input.size);
    for (size_t at = FIRST_PART; at + PART_HEAD <= input.size;) {
        uint64_t size = br_little_endian_at(file + at + SIZE_AT, sizeof size);
        if (size > input.size - at - PART_HEAD)
            break;
        br_digest checksum = br_sha256(file + at + PART_HEAD, size);
        memcpy(file + at + CHECKSUM_AT, &checksum, sizeof checksum);
        at += PART_HEAD + size;
    }
    return (br_bytes){file, input.size};
}

/* Code is looked for, and never run. The process keeps all that it loads, so only so much is. */
br_status fuzz_module(br_arena *arena, br_bytes input) {
    enum { MOST_PACKS = 500 };
    br_bytes bytes = sealed(arena, input), image;
    br_module_file file;
    br_module *module;
    fuzz_prelude = "";
    BR_TRY(br_module_file_read(arena, "input.brm", bytes, &file));
    if (br_precompiled_packs() < MOST_PACKS) {
        BR_TRY(br_module_load(&(br_module_desc){.data = bytes.data, .size = bytes.size}, &module));
        br_device device = {.target.kind = BR_TARGET_GPU, .target_name = "sm_90"};
        br_precompiled_find(&device, arena, (br_generated){.source = {"", 0}, .math_flags = ""},
                            &image);
    } else {
        BR_TRY(br_module_from_source(&file.source, &module));
    }
    br_module_release(module);
    return BR_OK;
}

static br_status download(br_array *array) {
    static char elements[MOST_BYTES_READ];
    int64_t size = br_array_bytes(array);
    return size > MOST_BYTES_READ ? BR_OK : br_array_download(array, elements, size);
}

/* As an array, which takes the file's type, and as a stream of records. */
br_status fuzz_npy(br_arena *arena, br_bytes input) {
    static br_context *context;
    static br_module *module;
    if (!context) {
        const char *source = "typedef struct { float a[3]; uchar b; double c; } Record;";
        BR_TRY(br_context_create(&(br_context_desc){.device = "check"}, &context));
        BR_TRY(br_module_load(&(br_module_desc){source}, &module));
    }
    const char *path = fuzz_file(input);
    br_array *array = br_array_load(context, path);
    br_status status = download(array);
    br_array_release(array);
    if (status == BR_OK || status == BR_ERROR_INTERNAL)
        return status;

    br_stream *stream;
    BR_TRY(br_stream_create(context, &(br_stream_desc){"Record", module}, &stream));
    status = br_stream_load(stream, path, &(br_file_desc){BR_FILE_NPY});
    int64_t size = br_stream_bytes(stream);
    if (status == BR_OK && size <= MOST_BYTES_READ)
        status = br_stream_download(stream, BR_NEW(arena, char, size), size);
    br_stream_release(stream);
    return status;
}

/* One line for each variable. No device is opened, so the paths are only text. */
br_status fuzz_settings(br_arena *arena, br_bytes input) {
    static const char *const names[] = {
        "BROOK_DEBUG", "BROOK_LIMITS", "BROOK_MEMORY", "BROOK_THREADS", "BROOK_FUSE",
        "BROOK_STATS", "BROOK_DEVICE", "BRT_RUNTIME",  "BRT_ADAPTER",   "BROOK_CACHE_DIR"};
    char *rest = br_arena_string(arena, input.data, input.size);
    char **outer = environ, **given = BR_NEW(arena, char *, BR_COUNTOF(names) + 1);
    for (size_t i = 0; i < BR_COUNTOF(names) && rest; i++)
        given[i] = br_format(arena, "%s=%s", names[i], strsep(&rest, "\n"));
    environ = given;
    br_settings settings = {0};
    br_status limits = br_read_limits(NULL, &settings.limits);
    br_status status = br_settings_resolve(arena, &settings, false, false, NULL);
    environ = outer;
    if (status == BR_OK && (settings.threads < 1 || settings.memory_limit < 0))
        fuzz_finding("a setting outside its range was accepted");
    return status != BR_OK ? status : limits;
}

br_status fuzz_calibration(br_arena *arena, br_bytes input) {
    (void)arena;
    fuzz_cache_entry = input;
    br_calibration found =
        br_calibration_find(&(br_settings){.cache_dir = "none", .threads = 1}, "cpu");
    br_work work = {.bytes = 1e6, .flops = 1e6, .effort.steps = {1e6}, .elements = 1e3};
    if (!(br_predict_launch(&found, &work) >= 0 && br_predict_upload(&found, 1e6) >= 0))
        fuzz_finding("the figures predict a time that is negative or no number");
    return found.is_measured ? BR_OK : BR_ERROR_FILE;
}

br_status fuzz_trace(br_arena *arena, br_bytes input) {
    br_account account;
    FILE *trace = fopen(fuzz_file(input), "r");
    br_cli_read_account(arena, trace, &account);
    fclose(trace);
    return account.launches.count > 0 ? BR_OK : BR_ERROR_FILE;
}
