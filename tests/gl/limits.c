/* limits.c: where a driver ends, there is another way or an error that names the cause. */
#include "scratch.h"
#include "support.h"

static br_status launch(const char *name, br_grid_desc grid, br_stream *stream) {
    return br_call_grid(context, kernel_named(name), &grid, ARGS(S(stream)));
}

static void check_numbered(br_grid_desc grid) {
    int64_t count = (int64_t)grid.blocks[0] * grid.blocks[1] * grid.blocks[2];
    br_stream *numbers = new_stream(SHAPED("uint", count), NULL);
    CHECK_OK(launch("number_blocks", grid, numbers));
    const uint32_t *got = elements(numbers);
    for (int64_t i = 0; i < count; i++)
        CHECK_EQUAL(got[i], i + 1);
}

TEST(a_grid_may_have_more_blocks_than_a_dispatch) {
    FRESH_CONTEXT();
    check_numbered((br_grid_desc){.blocks = {70000, 2, 1}});
    memcpy(features()->most_groups, (int[]){3, 2, 4}, sizeof features()->most_groups);
    check_numbered((br_grid_desc){.blocks = {7, 5, 9}});
    br_stream *x = COUNTING(100000), *ones = affine(0, 1, x);
    CHECK_LINE(affine(2, 1, x), 2, 1);
    CHECK_EQUAL(sum(ones), 100000);
}

TEST(gathers_that_need_too_many_storage_blocks_are_refused) {
    open_context((br_context_desc){.debug = "storage=4096"});
    br_stream *at = INTS(0, 1), *y = new_stream(SHAPED("uint4", 2), NULL);
    br_stream *table = new_stream(SHAPED("uint4", 4096 / 16 * BR_GL_MOST_BLOCKS), NULL);
    br_status status = TRY_CALL("look_up", S(at), S(table), S(y));
    CHECK_ERROR(status == BR_OK ? br_stream_sync(y) : status, BR_ERROR_LIMIT, "storage block");
    br_stream *words = new_stream(SHAPED("uint", 1024 * (BR_GL_MOST_BLOCKS + 1)), NULL);
    CHECK_ERROR(launch("number_blocks", (br_grid_desc){0}, words), BR_ERROR_LIMIT, "storage block");
    check_context_works();
}

TEST(a_missing_extension_is_named) {
    FRESH_CONTEXT();
    features()->has_int64 = false;
    br_stream *y = new_stream(SHAPED("long", 1), NULL);
    CALL("widen", S(INTS(100000)), S(y));
    CHECK_ERROR(br_stream_sync(y), BR_ERROR_LIMIT, "GL_ARB_gpu_shader_int64");
    check_context_works();
    CHECK_EQUAL(sum(FLOATS(1, 2, 3)), 6);
}

TEST(blocks_get_the_shared_memory_and_threads_that_there_are) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2, 3);
    br_grid_desc grid = {.threads = {3}, .shared_bytes = features()->shared_bytes};
    CHECK_OK(launch("mirror", grid, x));
    grid.shared_bytes++;
    CHECK_ERROR(launch("mirror", grid, x), BR_ERROR_LIMIT, "shared memory");
    features()->most_threads = 2;
    grid.shared_bytes = 12;
    CHECK_ERROR(launch("mirror", grid, x), BR_ERROR_LIMIT, "3 threads");
    CHECK_STREAM(x, 3, 2, 1);
}

static br_stream *churned(int rounds, uint32_t *expected) {
    br_stream *y = new_stream(SHAPED("uint", 1), NULL);
    CALL("churn", br_arg_int(rounds), S(y), S(y));
    *expected = 0;
    for (int i = 0; i < rounds; i++)
        *expected = *expected * 1664525U + 1013904223U;
    return y;
}

TEST(a_long_loop_is_right_or_its_output_fails) {
    FRESH_CONTEXT();
    uint32_t expected;
    br_stream *y = churned(1000000, &expected);
    if (features()->ends_long_loops) {
        CHECK_ERROR(br_stream_sync(y), BR_ERROR_LIMIT, "65535 loop iterations");
        CHECK_ERROR(br_stream_status(y), BR_ERROR_LIMIT, "limits.c");
    } else {
        CHECK_HOLDS(y, uint32_t, expected);
    }
    y = churned(60000, &expected);
    CHECK_HOLDS(y, uint32_t, expected);
}

TEST(constants_may_be_more_than_uniforms_hold) {
    FRESH_CONTEXT();
    int table[256];
    for (int i = 0; i < 256; i++)
        table[i] = i;
    br_stream *y = INTS(0), *z = INTS(0);
    CALL("total_of", br_arg_data(table, sizeof table), S(y));
    CHECK_OK(br_stream_sync(y));
    table[255] = 0;
    CALL("total_of", br_arg_data(table, sizeof table), S(z));
    CHECK_HOLDS(z, int, 254 * 255 / 2);
    CHECK_HOLDS(y, int, 255 * 256 / 2);
    CHECK(((br_gl_gpu *)device()->state)->word_bytes > 0);
}

static br_status link_task(void *source) {
    unsigned name;
    return br_gl_link(source, &name);
}

TEST(a_compilers_refusal_quotes_the_line) {
    FRESH_CONTEXT();
    char source[] = "#version 430\nlayout(local_size_x = 1) in;\nvoid main() { nowhere = 1; }\n";
    CHECK_ERROR(br_gl_thread_run(((br_gl_gpu *)device()->state)->thread, link_task, source),
                BR_ERROR_COMPILER, "3 | void main() { nowhere = 1; }");
    check_context_works();
}

static int64_t compiles_with(const path *cache) {
    open_context((br_context_desc){.cache_dir = cache->text});
    CHECK_EQUAL(2 * sum(affine(0, 1, zeros(100000))), 200000);
    return stats().compiles;
}

static void spoil_binary(unsigned program, unsigned format, const void *binary, int length) {
    (void)program, (void)format, (void)binary, (void)length;
}

TEST(binaries_come_from_the_disk_cache_unless_the_driver_turns_them_down) {
    path cache = scratch("cache");
    CHECK_EQUAL(compiles_with(&cache), 1);
    int64_t again = compiles_with(&cache);
    CHECK_EQUAL(again, !features()->has_binaries);
    br_gl_api real = br_gl;
    br_gl.load_binary = spoil_binary;
    CHECK_EQUAL(compiles_with(&cache), 1);
    br_gl = real;
}

static unsigned report_reset(void) {
    return 0x8253; /* GL_GUILTY_CONTEXT_RESET */
}

TEST(a_lost_context_is_an_error_for_good) {
    FRESH_CONTEXT();
    br_stream *x = FLOATS(1, 2, 3);
    float got[3];
    br_gl_api real = br_gl;
    br_gl.reset_status = report_reset;
    features()->reports_resets = true;
    CHECK_ERROR(br_stream_sync(affine(2, 0, x)), BR_ERROR_DEVICE, "context was lost");
    br_gl = real;
    CHECK_ERROR(br_stream_download(x, got, sizeof got), BR_ERROR_DEVICE, "context was lost");
    FRESH_CONTEXT();
    check_context_works();
}
