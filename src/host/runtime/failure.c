/* failure.c: ends a .br program with one message, also when several threads fail at once. */
#include "host/runtime/runtime.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Only the first thread gets past this. A failure in one of its exit handlers ends at once. */
static void begin_failure(void) {
    static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER;
    static _Thread_local bool is_failing;
    if (is_failing)
        _exit(1);
    is_failing = true;
    pthread_mutex_lock(&first);
    fflush(stdout);
}

void br_host_fail(br_host_at site, const char *format, ...) {
    begin_failure();
    fprintf(stderr, "%s:%d: error: ", site->br_file, site->br_line);
    va_list args;
    va_start(args, format);
    vfprintf(stderr, format, args);
    va_end(args);
    fputc('\n', stderr);
    exit(1);
}

/* The length of the "file:line: " that a message about a call starts with, or 0. */
static size_t location_length(const char *message) {
    for (size_t at = 0; message[at] && message[at] != '\n'; at++) {
        size_t digits = message[at] == ':' ? strspn(message + at + 1, "0123456789") : 0;
        if (digits > 0 && strncmp(message + at + 1 + digits, ": ", 2) == 0)
            return at + digits + 3;
    }
    return 0;
}

void br_host_require(br_host_at site, br_status status) {
    if (status == BR_OK)
        return;
    const char *message = br_last_error();
    size_t length = status == BR_ERROR_SOURCE ? 0 : location_length(message);
    if (length == 0)
        br_host_fail(site, "%s", message);
    begin_failure();
    /* The reports of `check` come worded in full. */
    bool is_worded = strncmp(message + length, "error: ", strlen("error: ")) == 0;
    fprintf(stderr, "%.*s%s%s\n", (int)length, message,
            is_worded ? "" : "error: ", message + length);
    exit(1);
}
