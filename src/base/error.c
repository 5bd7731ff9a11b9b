#include "base/error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Short messages need no allocation, so "out of memory" can always be said. */
enum { SHORT_MESSAGE = 512 };
static _Thread_local char short_message[SHORT_MESSAGE];

static pthread_key_t long_message;
static bool have_key;
static pthread_once_t key_once = PTHREAD_ONCE_INIT;

static void create_key(void) {
    have_key = pthread_key_create(&long_message, free) == 0;
}

static char *current_long_message(void) {
    pthread_once(&key_once, create_key);
    return have_key ? pthread_getspecific(long_message) : NULL;
}

void br_set_error(const char *format, ...) {
    char *old = current_long_message();
    char start[SHORT_MESSAGE];
    va_list args;
    va_start(args, format);
    int length = vsnprintf(start, sizeof start, format, args);
    va_end(args);

    char *whole = have_key && length >= SHORT_MESSAGE ? malloc((size_t)length + 1) : NULL;
    if (whole) {
        va_start(args, format);
        vsnprintf(whole, (size_t)length + 1, format, args);
        va_end(args);
    }
    memcpy(short_message, start, sizeof start);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the key keeps it */
    free(have_key && pthread_setspecific(long_message, whole) != 0 ? whole : old);
}

const char *br_error_message(void) {
    const char *whole = current_long_message();
    return whole ? whole : short_message;
}
