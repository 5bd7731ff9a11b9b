/* huge.c: more elements than 32 bits can count. */
#include "fixture.h"

#include <sys/mman.h>

TEST(the_last_of_four_billion_bytes_is_reached) {
    FRESH_CONTEXT();
    const int64_t count = (INT64_C(1) << 32) + 5;
    /* Pages that are only read all share one page of zeros. */
    uint8_t *bytes = mmap(NULL, (size_t)count, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(bytes != MAP_FAILED);
    madvise(bytes, (size_t)count, MADV_HUGEPAGE);
    bytes[count - 1] = 1;

    br_stream *x = wrap_host(SHAPED("uchar", count), bytes);
    br_stream *weights = new_stream(SHAPED("long2", count), NULL);
    int64_t totals[2];
    CALL("weigh_bytes", S(x), S(weights));
    CALL("sum_long2", S(weights), INTO(totals));
    CHECK_OK(br_stream_release(weights));
    CHECK_EQUAL(totals[0], 1);
    CHECK_EQUAL(totals[1], count - 1);

    br_stream *ending = new_stream(SHAPED("int", 4), NULL);
    CALL("pick_byte", br_arg_int(count - 3), S(x), S(ending));
    CHECK(memcmp(elements(ending), (int[]){0, 0, 1, 1}, 4 * sizeof(int)) == 0);
    CHECK_OK(br_stream_release(x));
    munmap(bytes, (size_t)count);
}
