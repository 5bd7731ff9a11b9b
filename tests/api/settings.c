/* settings.c: a context's options, from its descriptor and from the environment. */
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static br_status try_desc(br_context_desc desc) {
    br_context *made = NULL;
    br_status status = br_context_create(&desc, &made);
    CHECK((status == BR_OK) == (made != NULL));
    br_context_destroy(made);
    return status;
}

TEST(bad_options_are_refused_by_name) {
    CHECK_ERROR(try_desc((br_context_desc){.device = "tpu"}), BR_ERROR_ARGUMENT, "tpu");
    CHECK_ERROR(try_desc((br_context_desc){.device = "cuda:x"}), BR_ERROR_ARGUMENT, "cuda:x");
    CHECK_ERROR(try_desc((br_context_desc){.threads = -1}), BR_ERROR_ARGUMENT, "threads");
    CHECK_ERROR(try_desc((br_context_desc){.memory_limit = -1}), BR_ERROR_ARGUMENT, "memory");
    CHECK_ERROR(try_desc((br_context_desc){.fuse = (br_switch)3}), BR_ERROR_ARGUMENT, "fuse");
    CHECK_ERROR(try_desc((br_context_desc){.debug = "turbo=1"}), BR_ERROR_ARGUMENT, "turbo");
    CHECK_ERROR(try_desc((br_context_desc){.reserved[3] = 1}), BR_ERROR_ARGUMENT, "reserved");
}

TEST(bad_variables_are_refused_by_name) {
    static const char *const cases[][2] = {
        {"BROOK_THREADS", "many"}, {"BROOK_THREADS", "-2"},
        {"BROOK_THREADS", "2x"},   {"BROOK_THREADS", "99999999999999999999"},
        {"BROOK_MEMORY", "12Q"},   {"BROOK_MEMORY", "99999999999G"},
        {"BROOK_FUSE", "maybe"},   {"BROOK_DEBUG", "pieces=x"},
    };
    for (size_t i = 0; i < BR_COUNTOF(cases); i++) {
        setenv(cases[i][0], cases[i][1], 1);
        CHECK_ERROR(try_desc((br_context_desc){.device = "check"}), BR_ERROR_ARGUMENT, cases[i][0]);
        CHECK_CONTAINS(br_last_error(), cases[i][1]);
        unsetenv(cases[i][0]);
    }
}

TEST(a_missing_device_is_an_error_and_never_a_fallback) {
    CHECK_ERROR(try_desc((br_context_desc){.device = "cuda:99"}), BR_ERROR_UNAVAILABLE, "cuda");
}

TEST(auto_starts_on_the_cpu) {
    open_context((br_context_desc){.device = "auto"});
    check_context_works();
    CHECK(device_is("cpu"));
}

TEST(the_descriptor_wins_over_the_environment) {
    setenv("BROOK_DEVICE", "check", 1);
    setenv("BROOK_MEMORY", "64K", 1);
    FRESH_CONTEXT();
    CHECK(device_is("check"));
    CHECK_ERROR(br_stream_sort(COUNTING(20000), NULL), BR_ERROR_MEMORY, "limit");
    open_context((br_context_desc){.device = "cpu", .memory_limit = 1 << 20});
    CHECK(device_is("cpu"));
    CHECK_OK(br_stream_sort(COUNTING(20000), NULL));
    unsetenv("BROOK_MEMORY");
    unsetenv("BROOK_DEVICE");
}

TEST(there_is_one_shared_context) {
    br_context *first, *second;
    setenv("BROOK_DEVICE", "check", 1);
    CHECK_OK(br_context_shared(&first));
    unsetenv("BROOK_DEVICE");
    CHECK_OK(br_context_shared(&second));
    CHECK(first == second && strcmp(br_context_device(second), "check") == 0);
}

/* Runs one call that divides by zero, and returns what was printed on stderr. */
static const char *noise_of(br_context_desc desc) {
    test_begin_capture(STDERR_FILENO);
    open_context(desc);
    br_module *own;
    br_kernel *kernel;
    br_module_desc source = {"kernel void ratio(out int y<>) {\n y = 6 / (2 - instance().x);\n}",
                             .path = "ratio.br"};
    CHECK_OK(br_module_load(&source, &own));
    CHECK_OK(br_module_kernel(own, "ratio", &kernel));
    br_stream *y = new_stream(SHAPED("int", 3), NULL);
    CHECK_OK(br_call(kernel, (br_arg[]){S(y)}, 1));
    CHECK(memcmp(elements(y), (int[]){3, 6, 0}, 3 * sizeof(int)) == 0);
    br_module_release(own);
    open_context((br_context_desc){.device = "check"});
    return test_end_capture();
}

TEST(the_library_prints_only_when_asked) {
    CHECK(*noise_of((br_context_desc){.device = "cpu"}) == '\0');
    CHECK(*noise_of((br_context_desc){.device = "check", .debug = "schedule=gpu"}) == '\0');
    CHECK_CONTAINS(noise_of((br_context_desc){.device = "cpu", .stats = BR_ON}),
                   "brook: device=cpu calls=1 launches=1 compiles=");
    CHECK_CONTAINS(noise_of((br_context_desc){.device = "check"}),
                   "ratio.br:2: warning: integer division by zero gives 0, in kernel 'ratio' at "
                   "element [2]\n");
}
