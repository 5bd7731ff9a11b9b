/* main.c: the table of targets. With libFuzzer, FUZZ_TARGET names the one to fuzz. Without it, the
 * program replays files TARGET/NAME, which must be accepted if NAME starts with "good", and
 * otherwise refused. */
#include "fuzz.h"

#include "base/error.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {{"kernels", fuzz_kernels},
               {"cuda-kernels", fuzz_cuda_kernels},
               {"old-kernels", fuzz_old_kernels},
               {"host", fuzz_host},
               {"cuda-host", fuzz_cuda_host},
               {"old-host", fuzz_old_host},
               {"formula", fuzz_formula},
               {"module", fuzz_module},
               {"npy", fuzz_npy},
               {"settings", fuzz_settings},
               {"calibration", fuzz_calibration},
               {"trace", fuzz_trace},
               {"octave", fuzz_octave},
               {"obj", fuzz_obj},
               {"rle", fuzz_rle},
               {"market", fuzz_market},
               {"xyz", fuzz_xyz},
               {"y4m", fuzz_y4m},
               {"block-header", fuzz_block_header}};

typedef struct attempt {
    fuzz_target *run;
    br_bytes input;
} attempt;

static fuzz_target *find_target(const char *name) {
    for (size_t i = 0; name && i < BR_COUNTOF(targets); i++)
        if (strcmp(name, targets[i].name) == 0)
            return targets[i].run;
    fputs("The targets are:\n", stderr);
    for (size_t i = 0; i < BR_COUNTOF(targets); i++)
        fprintf(stderr, "  %s\n", targets[i].name);
    exit(2);
}

static br_status run_target(br_arena *arena, void *data) {
    const attempt *a = data;
    char *copy = BR_NEW(arena, char, a->input.size + 1);
    memcpy(copy, a->input.data, a->input.size);
    fuzz_prelude = NULL;
    fuzz_source = fuzz_cache_entry = (br_bytes){0};
    br_status status = a->run(arena, (br_bytes){copy, a->input.size});
    if (status == BR_ERROR_INTERNAL)
        fuzz_finding(br_error_message());
    return status;
}

#ifdef WITH_LIBFUZZER

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static fuzz_target *chosen;
    if (!chosen)
        chosen = find_target(getenv("FUZZ_TARGET"));
    br_with_arena(run_target, &(attempt){chosen, {(const char *)data, size}});
    return 0;
}

#else

static br_status replay(br_arena *arena, void *data) {
    const char *path = data;
    char *folder = dirname(br_arena_string(arena, path, strlen(path)));
    const char *name = basename(br_arena_string(arena, path, strlen(path)));
    attempt a = {find_target(basename(folder))};
    BR_TRY(br_read_and_close(arena, open(path, O_RDONLY), path, INT32_MAX, &a.input));
    br_set_error("the input is accepted, or refused without a message");
    bool is_accepted = br_with_arena(run_target, &a) == BR_OK;
    return is_accepted == (strncmp(name, "good", 4) == 0) ? BR_OK : BR_ERROR_SOURCE;
}

int main(int argc, char **argv) {
    int failures = 0;
    for (int i = 1; i < argc; i++) {
        puts(argv[i]); /* Said first, so that a crash leaves the name behind. */
        fflush(stdout);
        if (br_with_arena(replay, argv[i]) != BR_OK) {
            printf("FAILED: %s\n", br_error_message());
            failures++;
        }
    }
    printf("%d of %d cases failed\n", failures, argc - 1);
    return failures > 0 || argc < 2;
}

#endif
