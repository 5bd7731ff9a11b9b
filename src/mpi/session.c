/* session.c: starting MPI for an application that has not, and ending it or the whole job. */
#include "mpi/link.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { GRACE_SECONDS = 1, GRACE_NAP_MICROSECONDS = 2000 };

static pid_t starter;
static MPI_Comm fellows = MPI_COMM_NULL;

const br_job_support *br_mpi_core(void) {
    return br_private_job_support(BR_VERSION);
}

static bool is_finalised(void) {
    int answer;
    MPI_Finalized(&answer);
    return answer;
}

void br_mpi_end_job(int status, const char *format, ...) {
    char message[4096];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    fflush(NULL);
    dprintf(STDERR_FILENO, "brook: %s\n", message); /* the program may have replaced stderr */
    if (!is_finalised())
        MPI_Abort(MPI_COMM_WORLD, status);
    _exit(status);
}

void *br_mpi_allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        br_mpi_end_job(1, "error: out of host memory");
    return memory;
}

void br_mpi_await_at_failure(MPI_Comm everyone) {
    fellows = everyone;
}

/* When all ranks refuse the same input, the first must not cut off the one that says why. */
static bool do_all_fail(void) {
    if (fellows == MPI_COMM_NULL)
        return false;
    MPI_Request request;
    MPI_Ibarrier(fellows, &request);
    int have_all_come = 0;
    for (double end = MPI_Wtime() + GRACE_SECONDS; MPI_Wtime() < end;) {
        MPI_Test(&request, &have_all_come, MPI_STATUS_IGNORE);
        if (have_all_come)
            break;
        usleep(GRACE_NAP_MICROSECONDS);
    }
    return have_all_come;
}

static void finish(int status, void *unused) {
    (void)unused;
    if (getpid() != starter || is_finalised())
        return;
    fflush(NULL); /* another rank may yet end this one */
    status &= 0xFF;
    if (status != 0 && !do_all_fail()) {
        int rank;
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        br_mpi_end_job(status, "rank %d exited with status %d, which ends the job", rank, status);
    }
    MPI_Finalize();
}

static void initialise(void) {
    int is_initialised, level;
    MPI_Initialized(&is_initialised);
    if (is_initialised)
        return;
    /* Without a launcher, Open MPI would start a daemon in case the program spawns processes. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", false);
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    starter = getpid();
    on_exit(finish, NULL);
}

br_status br_mpi_start(void) {
    const br_job_support *core = br_mpi_core();
    if (!core) {
        fprintf(stderr, "brook: error: libbrook_mpi is of release %s, but libbrook of %s\n",
                BR_VERSION, br_version());
        return BR_ERROR_UNAVAILABLE;
    }
    if (is_finalised()) {
        core->set_error("MPI has been finalised, and cannot start again");
        return BR_ERROR_UNAVAILABLE;
    }
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialise);
    return BR_OK;
}
