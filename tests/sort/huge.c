/* huge.c: more keys than 31 bits can count. It takes 6 GB, and half a minute of a CPU. */
#include "oracle.h"

TEST(counts_may_pass_two_to_the_31) {
    enum { VALUES = 251 };
    const int64_t each = ((int64_t)1 << 31) / VALUES + 1000, count = each * VALUES;
    FRESH_CONTEXT();
    uint8_t *keys = host_memory(count, 1);
    for (int64_t i = 0; i < count; i++)
        keys[i] = (uint8_t)(VALUES - 1 - i % VALUES);
    br_stream *stream = wrap_host(SHAPED("uchar", count), keys);
    CHECK_OK(br_stream_sort(stream, NULL));
    br_status status = br_stream_sync(stream);
    if (status == BR_ERROR_MEMORY)
        test_skip("%s", br_last_error());
    CHECK_OK(status);
    for (int value = 0; value < VALUES; value++)
        for (int64_t i = value * each; i < (value + 1) * each; i++)
            if (keys[i] != value)
                FAIL("key %lld is %d, not %d", (long long)i, keys[i], value);
}
