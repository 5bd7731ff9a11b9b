/* compiler.c: the cpu device with a C compiler that is missing or broken. */
#include "fixture.h"
#include "scratch.h"

#include <signal.h>

static void open_with_compiler(const path *compiler) {
    path cache = scratch("cache");
    open_context((br_context_desc){.cache_dir = cache.text, .compiler = compiler->text});
}

TEST(a_missing_compiler_is_named_and_copies_still_work) {
    path absent = scratch("no-such-cc");
    open_with_compiler(&absent);
    br_stream *x = FLOATS(1, 2);
    CHECK_ERROR(br_stream_sync(affine(2, 0, x)), BR_ERROR_COMPILER, "no-such-cc");
    CHECK_CONTAINS(br_last_error(), "BROOK_CC");
    CHECK_STREAM(x, 1, 2);
}

TEST(only_source_with_directives_needs_the_preprocessor) {
    br_module *own;
    br_module_desc desc = {"kernel void f(out int y<>) { y = 1; }", .compiler = "no-such-cc"};
    CHECK_OK(br_module_load(&desc, &own));
    br_module_release(own);
    desc.source = "#define ONE 1\nkernel void f(out int y<>) { y = ONE; }";
    CHECK_ERROR(br_module_load(&desc, &own), BR_ERROR_COMPILER, "no-such-cc");
}

TEST(a_failing_compiler_is_quoted_and_tried_again_later) {
    path compiler = write_scratch("cc", "#!/bin/sh\necho 'the disk is full' >&2\nexit 1\n");
    open_with_compiler(&compiler);
    br_stream *x = FLOATS(1, 2), *y = zeros(2), *wrapped = wrap_host(SHAPED("float", 2), ramp(2));
    CHECK_OK(CALL_AT("job.br", 5, "affine", R(2), R(0), S(x), S(y)));
    CHECK_OK(CALL_AT("job.br", 6, "shift", br_arg_int(1), S(y), S(wrapped)));
    CHECK_ERROR(br_stream_sync(y), BR_ERROR_COMPILER, "the disk is full");
    CHECK_CONTAINS(br_last_error(), "job.br:5: ");
    CHECK_ERROR(br_stream_release(wrapped), BR_ERROR_COMPILER, "job.br:5: ");

    write_scratch("cc", "#!/bin/sh\nexec cc \"$@\"\n");
    CHECK_ERROR(br_stream_sync(y), BR_ERROR_COMPILER, "the disk is full");
    CALL("affine", R(2), R(0), S(x), S(y));
    CHECK_STREAM(y, 2, 4);
}

TEST(a_compiler_that_crashes_or_makes_nothing_is_an_error) {
    const char *scripts[] = {"#!/bin/sh\nkill -KILL $$\n", "#!/bin/sh\nexit 0\n", "not a program"};
    for (size_t i = 0; i < BR_COUNTOF(scripts); i++) {
        path compiler = write_scratch("broken-cc", scripts[i]);
        open_with_compiler(&compiler);
        CHECK_ERROR(br_stream_sync(affine(2, 0, FLOATS(1))), BR_ERROR_COMPILER, "broken-cc");
    }
}

TEST(a_host_that_ignores_its_children_can_compile) {
    path compiler = write_scratch("patient-cc", "#!/bin/sh\nexec cc \"$@\"\n");
    open_with_compiler(&compiler);
    signal(SIGCHLD, SIG_IGN);
    check_context_works();
    signal(SIGCHLD, SIG_DFL);
}
