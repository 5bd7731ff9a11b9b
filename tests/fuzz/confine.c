/* confine.c: keeps fuzzed text inside the process. The linker's --wrap sends the library's calls
 * here, so no program is started, and no file that the text names is read. */
#include "fuzz.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const char *fuzz_prelude;
br_bytes fuzz_source, fuzz_cache_entry;

void fuzz_finding(const char *what) {
    fprintf(stderr, "FINDING: %s\n", what);
    abort();
}

const char *fuzz_file(br_bytes input) {
    static int fd = -1;
    static char path[32];
    if (fd < 0)
        fd = memfd_create("input", MFD_CLOEXEC);
    if (ftruncate(fd, 0) != 0 || pwrite(fd, input.data, input.size, 0) != (ssize_t)input.size)
        fuzz_finding("the input cannot be written to a file");
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return path;
}

/* Each is known to the linker by another name. */
br_status pretend_to_preprocess(br_command *, br_bytes,
                                br_process_result *) __asm__("__wrap_br_command_run");
br_status name_no_compiler(br_arena *, const char *,
                           br_command *) __asm__("__wrap_br_compiler_command");
br_status read_only_source(br_arena *, const char *, size_t,
                           br_bytes *) __asm__("__wrap_br_read_file");
int find_source(const char *, struct stat *) __asm__("__wrap_stat");
int real_stat(const char *, struct stat *) __asm__("__real_stat");
bool load_given_entry(br_arena *, const char *, br_bytes,
                      br_bytes *) __asm__("__wrap_br_cache_load");
void *fenced_alloc(br_arena *, size_t, size_t) __asm__("__wrap_br_arena_alloc");
void *real_alloc(br_arena *, size_t, size_t) __asm__("__real_br_arena_alloc");

br_status name_no_compiler(br_arena *arena, const char *chosen, br_command *command) {
    (void)chosen;
    *command = (br_command){.arena = arena};
    br_command_add(command, "none");
    return BR_OK;
}

/* Keeps line markers and pragmas, as the real one does, and drops the other directives. */
br_status pretend_to_preprocess(br_command *command, br_bytes input, br_process_result *result) {
    if (!fuzz_prelude)
        fuzz_finding("the input would have started a program");
    br_text out = {.arena = command->arena};
    br_text_add(&out, fuzz_prelude);
    for (const char *line = input.data; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        if (strncmp(line, "#line ", 6) == 0)
            br_text_printf(&out, "# %.*s", (int)length - 6, line + 6);
        else if (*line != '#' || line[1] == ' ' || strncmp(line, "#pragma", 7) == 0)
            br_text_append(&out, line, length);
        br_text_add(&out, "\n");
        line += length;
    }
    *result = (br_process_result){.output = {out.data, out.length}, .errors = {"", 0}};
    return BR_OK;
}

static bool is_source(const char *path) {
    return fuzz_source.data && strcmp(path, FUZZ_CUDA_PATH) == 0;
}

int find_source(const char *path, struct stat *status) {
    *status = (struct stat){.st_mode = S_IFREG};
    return is_source(path) ? 0 : real_stat(path, status);
}

br_status read_only_source(br_arena *arena, const char *path, size_t limit, br_bytes *contents) {
    (void)arena, (void)limit;
    if (!is_source(path))
        return BR_FAIL(BR_ERROR_FILE, "'%s' is out of a fuzzer's reach", path);
    *contents = fuzz_source;
    return BR_OK;
}

bool load_given_entry(br_arena *arena, const char *dir, br_bytes key, br_bytes *code) {
    (void)arena, (void)dir, (void)key;
    *code = fuzz_cache_entry;
    return code->data != NULL;
}

/* Null unless the program has AddressSanitizer. */
void poison(const volatile void *, size_t) __asm__("__asan_poison_memory_region")
    __attribute__((weak));

/* To the sanitizer an arena is one object, so each part of it gets a fence behind it. */
void *fenced_alloc(br_arena *arena, size_t count, size_t size) {
    enum { FENCE = 32 };
    size_t bytes;
    if (!poison || __builtin_mul_overflow(count, size, &bytes) || bytes > INT32_MAX)
        return real_alloc(arena, count, size);
    char *memory = real_alloc(arena, bytes + FENCE, 1);
    poison(memory + bytes, FENCE);
    return memory;
}
