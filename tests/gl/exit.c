/* exit.c: a handler that runs after the driver's own, as the destructor of a C++ object may. */
#include "support.h"

#include <stdlib.h>

static br_context *late_context;
static br_stream *late_stream;

static void use_after_exit(void) {
    float got;
    if (late_stream && (br_stream_download(late_stream, &got, sizeof got) == BR_OK ||
                        !strstr(br_last_error(), "the program is exiting")))
        abort();
    br_context_destroy(late_context);
}

TEST(a_late_use_is_an_error_and_a_late_release_is_harmless) {
    atexit(use_after_exit);
    FRESH_CONTEXT();
    check_context_works();
    CHECK_OK(br_context_create(NULL, &late_context));
    CHECK_OK(br_stream_create(late_context, &(br_stream_desc){.shape = {1}}, &late_stream));
    CHECK_OK(br_stream_upload(late_stream, &(float){1}, sizeof(float)));
}
