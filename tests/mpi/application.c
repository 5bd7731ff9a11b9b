/* application.c: the C API in an application that has MPI's start, its end and messages of its own.
 * Every case runs on all ranks, of which there must be at least two. */
#include "mpi/link.h"

#include "api/handles.h"
#include "base/threads.h"
#include "fixture.h"
#include "ranks.h"

#include <pthread.h>
#include <stdlib.h>

static int rank, ranks;

static void finalise(void) {
    int is_finalised;
    MPI_Finalized(&is_finalised);
    if (!is_finalised)
        MPI_Finalize();
}

static void start(void) {
    if (ranks > 0)
        return;
    int level;
    test_overlook_leaks(true);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    test_overlook_leaks(false);
    atexit(finalise);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    CHECK(ranks > 1);
}

static void open_on_all_ranks(void) {
    start();
    FRESH_CONTEXT();
    CHECK_EQUAL(br_context_process_rank(context), rank);
    CHECK_EQUAL(br_context_process_count(context), ranks);
}

/* For the fixture's functions, which then work on `other`. */
static void replace_context(br_context *other) {
    br_context_destroy(context);
    context = other;
}

TEST(the_applications_messages_stay_its_own) {
    open_on_all_ranks();
    int got = -1, has_come;
    MPI_Request request;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    check_context_works();
    MPI_Test(&request, &has_come, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Send(&rank, 1, MPI_INT, (rank + 1) % ranks, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(!has_come);
    CHECK_EQUAL(got, (rank + ranks - 1) % ranks);
}

TEST(parts_of_a_communicator_work_apart_and_in_its_order) {
    open_on_all_ranks();
    MPI_Comm half;
    int place, count;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
    MPI_Comm_rank(half, &place);
    MPI_Comm_size(half, &count);
    br_context *apart;
    CHECK_OK(br_mpi_context_create(half, NULL, &apart));
    MPI_Comm_free(&half);
    replace_context(apart);
    CHECK_EQUAL(br_context_process_rank(context), place);
    CHECK_EQUAL(br_context_process_count(context), count);
    int64_t length = 100 + rank % 2;
    CHECK_EQUAL(sum(counting(SHAPED("float", length))), length * (length - 1) / 2.0);
}

static void check_parts(br_stream *stream, int64_t slice) {
    int64_t first = br_stream_local_first(stream), count = br_stream_local_count(stream);
    int64_t all = br_stream_count(stream), before = 0, total;
    MPI_Exscan(&count, &before, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(&count, &total, 1, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
    CHECK_EQUAL(first, rank > 0 ? before : 0);
    CHECK_EQUAL(total, all);
    CHECK(count % slice == 0 && count <= all / ranks + slice);

    int64_t bytes = count * (int64_t)sizeof(float);
    CHECK_OK(br_stream_upload_local(stream, count ? ramp(all) + first : NULL, bytes));
    check_line(__FILE__, __LINE__, stream, 1, 0);
    float *part = host_memory(count, sizeof(float));
    CHECK_OK(br_stream_download_local(affine(2, 1, stream), part, bytes));
    for (int64_t i = 0; i < count; i++)
        CHECK_EQUAL(part[i], 2 * (first + i) + 1);
}

TEST(the_parts_follow_each_other_and_make_up_the_whole) {
    open_on_all_ranks();
    check_parts(zeros(1000), 1);
    check_parts(zeros(1), 1);
    check_parts(zeros(0), 1);
    check_parts(new_stream(SHAPED("float", 2, 50), NULL), 50);
    check_parts(new_stream(SHAPED("float", 1, 7, 5), NULL), 5);
    check_parts(span(zeros(1000), 10, 110), 1);
    CHECK_ERROR(br_stream_upload_local(zeros(1000), ramp(1000), 4000), BR_ERROR_SHAPE, "part");
    check_context_works();
}

TEST(a_rank_holds_its_share_and_a_map_sends_nothing) {
    enum { COUNT = 3 << 18 };
    open_on_all_ranks();
    br_stream *x = counting(SHAPED("float", COUNT)), *y = affine(2, 1, x);
    CHECK_OK(br_stream_sync(y));
    CHECK_EQUAL(stats().sent_bytes, 0);
    check_line(__FILE__, __LINE__, y, 2, 1);
    CHECK_EQUAL(stats().sent_bytes, br_stream_local_count(y) * 4 * (ranks - 1));
    CHECK(sum(y) > 0);
    CHECK(stats().peak_bytes <= 1.1 * 2 * COUNT * sizeof(float) / ranks);
}

enum { FOLDED = 70001 };

/* The scan, and then the sum. */
static void fold_inexactly(float *results) {
    br_stream *x = affine(0.1F, -1234.5F, counting(SHAPED("float", FOLDED))), *y = zeros(FOLDED);
    CHECK_OK(br_stream_scan(y, x, &(br_op_desc){.builtin = BR_OP_ADD}));
    CHECK_OK(br_stream_download(y, results, FOLDED * sizeof(float)));
    results[FOLDED] = sum(x);
}

TEST(float_folds_give_the_same_bits_on_every_rank_and_run) {
    static float first[FOLDED + 1], again[FOLDED + 1];
    open_on_all_ranks();
    fold_inexactly(first);
    double exact = 0.1F * (FOLDED * (FOLDED - 1.0) / 2) - 1234.5 * FOLDED;
    for (int i = FOLDED - 1; i <= FOLDED; i++)
        CHECK(first[i] > exact * (1 - 1e-5) && first[i] < exact * (1 + 1e-5));
    MPI_Bcast(first, FOLDED + 1, MPI_FLOAT, 0, MPI_COMM_WORLD);
    open_context((br_context_desc){.threads = 1 + rank});
    fold_inexactly(again);
    for (int i = 0; i <= FOLDED; i++)
        CHECK_EQUAL(again[i], first[i]);
}

TEST(the_ranks_share_out_the_cpus_unless_told) {
    open_on_all_ranks();
    CHECK_EQUAL(context->settings.share.place, rank);
    if (!getenv("BROOK_THREADS"))
        CHECK_EQUAL(context->settings.threads, br_max(1, br_usable_cpus() / ranks));
    open_context((br_context_desc){.threads = 3});
    CHECK_EQUAL(context->settings.threads, 3);
}

TEST(a_context_is_created_on_all_ranks_or_on_none) {
    open_on_all_ranks();
    br_context *made;
    br_context_desc desc = {.device = rank == 1 ? "abacus" : NULL};
    CHECK_ERROR(br_mpi_context_create(MPI_COMM_WORLD, &desc, &made), BR_ERROR_ARGUMENT,
                "rank 1: unknown device 'abacus'");
    CHECK(!made);
    desc = (br_context_desc){.fuse = rank == 1 ? BR_OFF : BR_ON};
    CHECK_ERROR(br_mpi_context_create(MPI_COMM_WORLD, &desc, &made), BR_ERROR_ARGUMENT,
                "BROOK_FUSE");
    CHECK_ERROR(br_mpi_context_create(MPI_COMM_NULL, NULL, &made), BR_ERROR_ARGUMENT,
                "MPI_COMM_NULL");
    CHECK_ERROR(br_mpi_context_create(MPI_COMM_WORLD, NULL, NULL), BR_ERROR_ARGUMENT, "NULL");
    check_context_works();
}

static char byte_at(int64_t place) {
    return (char)(place % 251);
}

/* Rank 0 has `size` bytes, rank 1 none, and any other a few. They are gathered, and sent again. */
static void check_long_messages(int64_t size, int64_t most_bytes) {
    start();
    br_link *link = br_link_open(MPI_COMM_WORLD);
    link->most_bytes = br_min(link->most_bytes, most_bytes);
    br_peers peers = br_link_peers(link);
    int64_t *starts = host_memory(ranks + 1, sizeof(int64_t));
    for (int r = 0; r < ranks; r++)
        starts[r + 1] = starts[r] + (r == 0 ? size : r == 1 ? 0 : 10);
    char *data = host_memory(starts[ranks], 1);
    for (int64_t i = starts[rank]; i < starts[rank + 1]; i++)
        data[i] = byte_at(i);
    peers.all_gather(link, data, starts);
    for (int64_t i = 0; i < starts[ranks]; i++)
        CHECK(data[i] == byte_at(i));

    br_message messages[] = {{!rank, data, size - 5}, {!rank, data + size - 5, 5}};
    if (rank == 1)
        memset(data, 0, (size_t)size);
    if (rank < 2)
        peers.exchange(link, messages, rank == 0 ? 2 : 0, messages, rank == 0 ? 0 : 2);
    for (int64_t i = 0; i < size; i++)
        CHECK(data[i] == byte_at(i));
    br_link_close(link);
}

TEST(long_messages_go_in_pieces) {
    open_on_all_ranks();
    if (getenv("TEST_FULL_SIZES"))
        check_long_messages(((int64_t)1 << 31) + 1000, INT64_MAX);
    check_long_messages(1000, 7);
}

static br_stream *spread_stream;

/* Unless CUDA, which a fork ends too, objects first. */
static void find_the_ranks_gone(void) {
    br_status status = br_stream_download(spread_stream, ramp(100), 400);
    bool is_cudas = strstr(br_last_error(), "CUDA cannot be used after a fork");
    CHECK_ERROR(status, BR_ERROR_UNAVAILABLE, is_cudas ? "CUDA" : "can no longer be reached");
    CHECK_OK(br_stream_release(spread_stream));
    replace_context(NULL);
}

TEST(the_child_of_a_fork_leaves_the_job_alone) {
    open_on_all_ranks();
    spread_stream = counting(SHAPED("float", 100));
    CHECK_EQUAL(wait_for_child(start_child(find_the_ranks_gone)), 0);
    CHECK_EQUAL(sum(spread_stream), 4950);
}

static void *use_context(void *unused) {
    check_context_works();
    return unused;
}

/* programs.sh runs it alone, since it ends the job. */
TEST(a_second_thread_needs_more_than_funnelling) {
    open_on_all_ranks();
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, use_context, NULL) == 0);
    pthread_join(thread, NULL);
    FAIL("the job went on");
}

TEST(a_context_may_outlive_mpi) {
    open_on_all_ranks();
    spread_stream = counting(SHAPED("float", 100));
    test_check_leaks();
    MPI_Finalize();
    find_the_ranks_gone();
    br_context *late;
    CHECK_ERROR(br_mpi_context_create(MPI_COMM_WORLD, NULL, &late), BR_ERROR_UNAVAILABLE,
                "finalised");
}
