#include "test.h"

#include "base/error.h"
#include "brook/brook.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_TESTS = 512 };

static struct {
    const char *name;
    void (*run)(void);
} tests[MAX_TESTS];
static int test_count;
static const char *current = "", *why_skipped;

void test_register(const char *name, void (*run)(void)) {
    if (test_count == MAX_TESTS)
        FAIL("too many tests in one program");
    tests[test_count].name = name;
    tests[test_count++].run = run;
}

/* _Exit, because what the test still holds is no leak. */
static _Noreturn void finish(int status, const char *format, va_list args) {
    vprintf(format, args);
    printf("\n");
    fflush(NULL);
    _Exit(status);
}

void test_fail(const char *file, int line, const char *format, ...) {
    printf("%s:%d: FAILED in %s: ", file, line, current);
    va_list args;
    va_start(args, format);
    finish(1, format, args);
}

void test_skip(const char *format, ...) {
    printf("SKIPPED: ");
    va_list args;
    va_start(args, format);
    finish(TEST_SKIPPED, format, args);
}

void test_note_skip(const char *why) {
    why_skipped = why;
}

static br_status run_body(br_arena *arena, void *body) {
    (*(void (**)(br_arena *))body)(arena);
    return BR_OK;
}

void test_with_arena(void (*body)(br_arena *)) {
    CHECK_OK(br_with_arena(run_body, &body));
}

static struct {
    FILE *file;
    int descriptor, saved;
} capture;

void test_begin_capture(int descriptor) {
    fflush(NULL);
    capture.file = tmpfile();
    capture.descriptor = descriptor;
    capture.saved = dup(descriptor);
    CHECK(capture.file && capture.saved >= 0 && dup2(fileno(capture.file), descriptor) >= 0);
}

const char *test_end_capture(void) {
    static char text[4096];
    fflush(NULL);
    dup2(capture.saved, capture.descriptor);
    close(capture.saved);
    ssize_t length = pread(fileno(capture.file), text, sizeof text - 1, 0);
    fclose(capture.file);
    CHECK(length >= 0);
    text[length] = '\0';
    return text;
}

void test_check_status(const char *file, int line, const char *call, br_status got,
                       br_status expected, const char *message_part) {
    const char *message = got == BR_OK ? "" : br_error_message();
    if (got != expected)
        test_fail(file, line, "%s gave status %d, not %d\n%s", call, got, expected, message);
    if (message_part && !strstr(message, message_part))
        test_fail(file, line, "'%s' is missing from the message:\n%s", message_part, message);
}

int main(int argc, char **argv) {
    int ran = 0, passed = 0;
    for (int i = 0; i < test_count; i++) {
        bool leaves_out = argc == 1 || strcmp(argv[1], "--except") == 0, is_named = false;
        for (int a = 1; a < argc; a++)
            is_named |= strcmp(argv[a], tests[i].name) == 0;
        if (is_named == leaves_out)
            continue;
        current = tests[i].name;
        why_skipped = NULL;
        tests[i].run();
        if (why_skipped)
            printf("skipped %s: %s\n", current, why_skipped);
        else
            printf("ok %s\n", current);
        fflush(stdout);
        ran++;
        passed += !why_skipped;
    }
    if (ran == 0)
        FAIL("no test ran");
    return passed > 0 ? 0 : TEST_SKIPPED;
}

bool test_flushes_subnormals(br_context *context) {
    if (strncmp(br_context_device(context), "gl", 2) != 0)
        return false;
    static const char source[] = "kernel void add(float a, float b, out float r<>) { r = a + b; }";
    br_module *module;
    br_kernel *add;
    br_stream *stream;
    float sum;
    CHECK_OK(br_module_load(&(br_module_desc){.source = source}, &module));
    CHECK_OK(br_module_kernel(module, "add", &add));
    CHECK_OK(br_stream_create(context, &(br_stream_desc){.shape = {1}}, &stream));
    br_arg args[] = {br_arg_real(0x1p-149), br_arg_real(0x1p-148), br_arg_stream(stream)};
    CHECK_OK(br_call(add, args, 3));
    CHECK_OK(br_stream_download(stream, &sum, sizeof sum));
    br_stream_release(stream);
    br_module_release(module);
    return sum == 0;
}
