#include "job.h"

#include "api/handles.h"
#include "plan/ranks/ranks.h"
#include "test.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ENDED = 42, SECONDS_UNTIL_HUNG = 120 };

typedef struct letter {
    struct letter *next;
    int64_t size;
    char data[];
} letter;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t posted = PTHREAD_COND_INITIALIZER;
static letter *mailboxes[MOST_RANKS][MOST_RANKS];
static const char *expected_end;

typedef struct member {
    const job *job;
    int rank;
    br_context *context;
    pthread_t thread;
} member;

static void post(int from, const br_message *message) {
    letter *sent = malloc(sizeof *sent + (size_t)message->size), **link;
    CHECK(sent && message->size > 0);
    *sent = (letter){NULL, message->size};
    memcpy(sent->data, message->data, (size_t)message->size);
    for (link = &mailboxes[from][message->rank]; *link;)
        link = &(*link)->next;
    *link = sent;
    pthread_cond_broadcast(&posted);
}

static void collect(int to, const br_message *message) {
    letter **first = &mailboxes[message->rank][to];
    while (!*first)
        pthread_cond_wait(&posted, &lock);
    letter *got = *first;
    CHECK_EQUAL(got->size, message->size);
    memcpy(message->data, got->data, (size_t)got->size);
    *first = got->next;
    free(got);
}

static void exchange(void *state, const br_message *sends, int send_count,
                     const br_message *receives, int receive_count) {
    const member *self = state;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < send_count; i++)
        post(self->rank, &sends[i]);
    for (int i = 0; i < receive_count; i++)
        collect(self->rank, &receives[i]);
    pthread_mutex_unlock(&lock);
}

static br_message part_of(char *data, const int64_t *starts, int owner, int other) {
    return (br_message){other, data + starts[owner], starts[owner + 1] - starts[owner]};
}

static void all_gather(void *state, void *data, const int64_t *starts) {
    const member *self = state;
    br_message sends[MOST_RANKS], receives[MOST_RANKS];
    int send_count = 0, receive_count = 0;
    for (int rank = 0; rank < self->job->count; rank++) {
        if (rank == self->rank)
            continue;
        sends[send_count] = part_of(data, starts, self->rank, rank);
        send_count += sends[send_count].size > 0;
        receives[receive_count] = part_of(data, starts, rank, rank);
        receive_count += receives[receive_count].size > 0;
    }
    exchange(state, sends, send_count, receives, receive_count);
}

static void end_job(void *state, const char *message) {
    (void)state;
    if (!expected_end)
        FAIL("the job ended: %s", message);
    CHECK_CONTAINS(message, expected_end);
    _exit(ENDED);
}

static void *run_rank(void *data) {
    member *self = data;
    br_peers peers = {self->rank, self->job->count, self, exchange, all_gather, end_job};
    if (self->job->refusal) {
        CHECK_ERROR(br_ranks_join(&self->context->graph, &peers), BR_ERROR_ARGUMENT,
                    self->job->refusal);
    } else {
        CHECK_OK(br_ranks_join(&self->context->graph, &peers));
        self->job->work(self->context, self->rank);
    }
    br_context_destroy(self->context);
    return NULL;
}

void run_job(const job *j) {
    member members[MOST_RANKS];
    for (int rank = 0; rank < j->count; rank++) {
        members[rank] = (member){j, rank};
        br_status status = br_context_create(&j->descs[rank], &members[rank].context);
        if (status == BR_ERROR_UNAVAILABLE)
            test_skip("%s", br_last_error());
        CHECK_OK(status);
    }
    alarm(SECONDS_UNTIL_HUNG);
    for (member *m = members; m < members + j->count; m++)
        CHECK(pthread_create(&m->thread, NULL, run_rank, m) == 0);
    for (member *m = members; m < members + j->count; m++)
        pthread_join(m->thread, NULL);
    alarm(0);
}

void check_job_ends(const job *j, const char *part) {
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        expected_end = part;
        run_job(j);
        _exit(0);
    }
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    CHECK_EQUAL(WEXITSTATUS(status), ENDED);
}
