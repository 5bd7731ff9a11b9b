/* chain.c: the GPU sort's look back. `check` runs tiles in order, so in a sort it never has to pass
 * over a tile or wait for one. Here it gets chains in which it must. */
#include "oracle.h"

#include "plan/gpu_sort/sorter.h"

#include <stdio.h>

enum { DIGITS = 256, WINDOW = 4, TILES = 11, ROWS = WINDOW + TILES };

static const char preamble[] =
    "typedef unsigned Key, Word, Value, Count;"
    "enum { IS_REAL = 0, IS_SIGNED = 0, IS_BOOL = 0, HAS_VALUES = 0, THREADS = 256, ROWS = 1,"
    "       BLOCKS = 1, WINDOW = 4, COUNT_THREADS = 256, COPIES = 1, IS_PORTABLE = 0 };";

/* Block 1 is a late tile, two before the one that looks back. */
static const char probe[] =
    "__global__ void probe(Count *chain, int rows, int pass, Count *found) {"
    "    volatile Count *link = chain + rows * DIGITS + threadIdx.x;"
    "    __threadfence(); /* tells check that the volatile accesses are signals */"
    "    if (blockIdx.x == 0)"
    "        found[threadIdx.x] = look_back(link, pass);"
    "    else"
    "        link[-2 * DIGITS] = state_in(pass, COUNTED) + 1;"
    "}";

static uint32_t link_of(int pass, int state, uint32_t number) {
    return (uint32_t)(2 * pass + state) << 30 | number;
}

/* Digit d is placed, at 1000 d, some tiles before the late one. Each tile since has one key. */
static int tiles_since_placed(int digit) {
    return 2 + digit % (TILES - 2);
}

static void check_pass(br_kernel *kernel, int pass) {
    uint32_t chain[ROWS][DIGITS];
    for (int digit = 0; digit < DIGITS; digit++) {
        for (int row = 0; row < ROWS; row++)
            chain[row][digit] = link_of(pass, 1, 1);
        chain[ROWS - 2][digit] = link_of(pass, 0, 777);
        chain[ROWS - 1 - tiles_since_placed(digit)][digit] = link_of(pass, 2, 1000U * digit);
    }
    br_stream *found = new_stream(SHAPED("uint", DIGITS), NULL);
    br_arg args[] = {S(new_stream(SHAPED("uint", ROWS, DIGITS), chain)), br_arg_int(ROWS),
                     br_arg_int(pass), S(found)};
    CHECK_OK(br_call_grid(context, kernel, &(br_grid_desc){.blocks = {2}, .threads = {DIGITS}},
                          args, BR_COUNTOF(args)));
    const uint32_t *got = elements(found);
    for (int digit = 0; digit < DIGITS; digit++)
        CHECK_EQUAL(got[digit], 1000 * digit + tiles_since_placed(digit));
}

TEST(a_look_back_adds_up_counted_tiles_and_waits_for_late_ones) {
    FRESH_CONTEXT();
    size_t size =
        sizeof preamble + strlen(br_sort_keys_text) + strlen(br_sort_sweeps_text) + sizeof probe;
    char *text = host_memory((int64_t)size, 1);
    snprintf(text, size, "%s%s%s%s", preamble, br_sort_keys_text, br_sort_sweeps_text, probe);
    br_module *probed;
    br_kernel *kernel;
    CHECK_OK(br_module_load(&(br_module_desc){.path = "probe.cu", .source = text}, &probed));
    CHECK_OK(br_module_kernel(probed, "probe", &kernel));
    for (int pass = 0; pass < 3; pass++)
        check_pass(kernel, pass);
    br_module_release(probed);
}
