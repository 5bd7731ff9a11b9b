#include "expect.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int failures, real_stderr;
static FILE *captured;

static void end_with(int status) {
    fflush(stdout);
    _exit(status);
}

void start_checks(void) {
    int count;
    cudaError_t error = cudaGetDeviceCount(&count);
    if (error != cudaSuccess) {
        printf("SKIPPED: %s\n", cudaGetErrorString(error));
        end_with(77);
    }
}

void finish_checks(void) {
    printf("%d checks failed\n", failures);
    end_with(failures > 0);
}

bool device_is(const char *name) {
    const char *device = getenv("BROOK_DEVICE");
    return strcmp(device ? device : "cuda", name) == 0;
}

void expect(const char *file, int line, const char *text, bool holds) {
    if (!holds)
        printf("%s:%d: %s does not hold\n", file, line, text);
    failures += !holds;
}

void expect_code(const char *file, int line, const char *text, cudaError_t got,
                 cudaError_t expected) {
    if (got != expected)
        printf("%s:%d: %s gives %s, not %s\n", file, line, text, cudaGetErrorName(got),
               cudaGetErrorName(expected));
    failures += got != expected;
}

void begin_capture(void) {
    captured = tmpfile();
    real_stderr = dup(STDERR_FILENO);
    if (!captured || real_stderr < 0 || dup2(fileno(captured), STDERR_FILENO) < 0) {
        perror("cannot capture standard error");
        end_with(1);
    }
}

void end_capture(const char *file, int line, const char *part) {
    char text[4096];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    rewind(captured);
    text[fread(text, 1, sizeof text - 1, captured)] = '\0';
    fclose(captured);
    if (!device_is("check"))
        part = "";
    if (*part ? strstr(text, part) && strstr(text, "error: ") : !*text)
        return;
    printf("%s:%d: expected the report \"%s\", but got \"%s\"\n", file, line, part, text);
    failures++;
}
