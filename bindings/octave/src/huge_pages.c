/* huge_pages.c: has a large array of Octave's take huge pages.
 *
 * Octave fills each new array before a MEX function sees it, and in small pages that takes longer
 * than most kernels. But malloc maps a large block where it last unmapped one of that size, so
 * another thread can advise the system about that place while Octave starts filling it. Advice
 * changes no contents: if the guess is wrong, only the gain is lost. */
#include "package.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

enum { HUGE_PAGE = 2 << 20, ALWAYS_MAPPED = 32 << 20, ATTEMPTS = 20, PAUSE_NANOSECONDS = 200000 };

typedef struct region {
    char *start;
    size_t size;
} region;

static void *advise(void *data) {
    region *place = data;
    for (int i = 0; i < ATTEMPTS; i++) {
        madvise(place->start, place->size, MADV_HUGEPAGE);
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NANOSECONDS}, NULL);
    }
    free(place);
    return NULL;
}

void expect_allocation(size_t size) {
    if (size < ALWAYS_MAPPED)
        return;
    region *place = malloc(sizeof *place);
    char *probe = malloc(size);
    if (place && probe) {
        *place = (region){probe + -(uintptr_t)probe % HUGE_PAGE, size - HUGE_PAGE};
        pthread_t thread; /* It starts while the probe is held, so its stack lies elsewhere. */
        if (pthread_create(&thread, NULL, advise, place) == 0) {
            pthread_detach(thread);
            place = NULL;
        }
    }
    free(probe);
    free(place);
}
