/* blocks.c: the kernels of blocks.br against plain C. */
#include "../language/harness.h"

enum { THREADS = 64 };

#define LAUNCH(name, count, ...)                                                                   \
    call_block(                                                                                    \
        kernels(), name,                                                                           \
        (br_grid_desc){.blocks = {count}, .threads = {THREADS}, .shared_bytes = 2 * THREADS},      \
        (br_arg[]){__VA_ARGS__}, sizeof((br_arg[]){__VA_ARGS__}) / sizeof(br_arg))
#define S(stream) br_arg_stream(stream)

static br_module *kernels(void) {
    static br_module *module;
    return module ? module : (module = load_file(FOLDER "/blocks.br"));
}

static br_stream *ints(void) {
    return STREAM("int", NULL, THREADS);
}

TEST(threads_may_return_before_barriers) {
    enum { COUNT = 41 };
    br_stream *sums = ints(), *counts = ints();
    int got[THREADS], counted[THREADS];
    LAUNCH("dwindle", 1, S(sums), br_arg_int(COUNT));
    LAUNCH("count_the_rest", 1, S(counts), br_arg_int(COUNT));
    download(sums, got);
    download(counts, counted);
    for (int t = 0; t < THREADS; t++) {
        int expected = t;
        for (int round = 0; round <= t; round++)
            expected += 100 * round + COUNT - 1 + round % 2 + round * (1 + round % 3);
        CHECK_EQUAL(got[t], t < COUNT ? expected : 0);
        CHECK_EQUAL(counted[t], t < COUNT ? (COUNT + 2) / 3 : 0);
    }
}

TEST(a_pointer_chooses_among_all_kinds_of_memory) {
    static const int stored[] = {13, 11, 14, 11, 15}, steps[] = {-1, 2, -3, 4};
    br_stream *seen = ints();
    int got[THREADS];
    LAUNCH("choose", 1, S(ints()), S(ints()), S(seen));
    download(seen, got);
    for (int t = 0; t < THREADS; t++) {
        int other = THREADS - 1 - t;
        int linked = other % 5 == (other % 2 ? 0 : 1) ? stored[other % 5] : 0;
        CHECK_EQUAL(got[t], stored[t % 5] * ((const int[]){0, 0, 1, 100, 10000}[t % 5]) +
                                1000000 * linked * steps[other % 4]);
    }
}

TEST(pointers_may_be_to_one_stream) {
    br_stream *a = ints(), *seen = ints();
    for (int same = 0; same < 2; same++) {
        int got[THREADS];
        LAUNCH("overlap", 1, S(a), S(same ? a : ints()), S(seen));
        download(seen, got);
        for (int t = 0; t < THREADS; t++)
            CHECK_EQUAL(got[t], same ? 51 : 0);
    }
}

TEST(atomics_and_narrow_stores_are_built_from_compare_and_swap) {
    enum { BLOCKS = 3, ALL = BLOCKS * THREADS };
    float real[2];
    int whole[2] = {-100, 0};
    unsigned wrapping[2];
    unsigned char bytes[ALL];
    br_stream *streams[] = {STREAM("float", NULL, 2), STREAM("int", whole, 2),
                            STREAM("uint", NULL, 2), STREAM("uchar", NULL, ALL)};
    LAUNCH("atomics", BLOCKS, S(streams[0]), S(streams[1]), S(streams[2]), S(streams[3]));
    download(streams[0], real);
    download(streams[1], whole);
    download(streams[2], wrapping);
    download(streams[3], bytes);
    CHECK(real[0] == 0.25F * ALL && real[1] == 0.25F * THREADS * (THREADS - 1));
    CHECK(whole[0] == THREADS - 1 - 40 && whole[1] == 10 - (THREADS - 1));
    CHECK(wrapping[0] == ALL % 10 && wrapping[1] == 10 - ALL % 10);
    for (int i = 0; i < ALL; i++)
        CHECK_EQUAL(bytes[i], (unsigned char)(i % THREADS - 63));
}

TEST(a_kept_pointer_reaches_only_the_launchs_own_streams) {
    br_grid_desc one = {.threads = {1}};
    br_stream *first = ints();
    int got[THREADS];
    call_block(kernels(), "remember", one, (br_arg[]){S(first)}, 1);
    call_block(kernels(), "recall", one, (br_arg[]){S(first)}, 1);
    download(first, got);
    CHECK(got[0] == 1 && got[1] == 2);

    if (strncmp(br_context_device(context()), "gl", 2) != 0)
        return;
    br_kernel *recall;
    CHECK_OK(br_module_kernel(kernels(), "recall", &recall));
    CHECK_ERROR(br_call_grid(context(), recall, &one, (br_arg[]){S(ints())}, 1), BR_ERROR_DEVICE,
                "pointer");
}
