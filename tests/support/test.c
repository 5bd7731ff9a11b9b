#include "test.h"

#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_TESTS = 512 };

static struct {
    const char *name;
    void (*run)(void);
} tests[MAX_TESTS];
static int test_count;
static const char *current = "";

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

void test_check_status(const char *file, int line, const char *call, br_status got,
                       br_status expected, const char *message_part) {
    const char *message = got == BR_OK ? "" : br_error_message();
    if (got != expected)
        test_fail(file, line, "%s gave status %d, not %d\n%s", call, got, expected, message);
    if (message_part && !strstr(message, message_part))
        test_fail(file, line, "'%s' is missing from the message:\n%s", message_part, message);
}

int main(int argc, char **argv) {
    int ran = 0;
    for (int i = 0; i < test_count; i++) {
        bool chosen = argc == 1;
        for (int a = 1; a < argc; a++)
            chosen |= strcmp(argv[a], tests[i].name) == 0;
        if (!chosen)
            continue;
        current = tests[i].name;
        tests[i].run();
        printf("ok %s\n", current);
        fflush(stdout);
        ran++;
    }
    if (ran == 0)
        FAIL("no test ran");
    return 0;
}
