#include "ranks.h"

#include "base/error.h"

#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static br_switch on_ranks;

bool test_is_on_ranks(void) {
    return on_ranks == BR_DEFAULT ? getenv("TEST_RANKS") != NULL : on_ranks == BR_ON;
}

void test_set_on_ranks(bool is_on_ranks) {
    on_ranks = is_on_ranks ? BR_ON : BR_OFF;
}

void test_overlook_leaks(bool overlooks) {
#ifdef __SANITIZE_ADDRESS__
    (overlooks ? __lsan_disable : __lsan_enable)();
#else
    (void)overlooks;
#endif
}

void test_check_leaks(void) {
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
}

#ifdef HAVE_MPI
#include "brook/mpi.h"

static br_status create_on_ranks(const br_context_desc *desc, br_context **context) {
    static bool has_started;
    if (has_started)
        return br_mpi_context_create(MPI_COMM_WORLD, desc, context);
    has_started = true;
    test_overlook_leaks(true);
    br_status status = br_mpi_context_create(MPI_COMM_WORLD, desc, context);
    test_overlook_leaks(false);
    atexit(test_check_leaks); /* which then runs before the handler that ends MPI */
    return status;
}
#else
static br_status create_on_ranks(const br_context_desc *desc, br_context **context) {
    (void)desc, (void)context;
    return BR_FAIL(BR_ERROR_UNAVAILABLE, "Brook was built without MPI");
}
#endif

br_status test_create_context(const br_context_desc *desc, br_context **context) {
    return (test_is_on_ranks() ? create_on_ranks : br_context_create)(desc, context);
}
