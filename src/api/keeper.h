/* keeper.h: what keeps memory alive that a stream shares with another library. It belongs to no
 * context, so any thread may let go of it at any time. */
#ifndef BR_API_KEEPER_H
#define BR_API_KEEPER_H

#include <stdatomic.h>

typedef struct br_keeper {
    atomic_int references;
    void (*end)(struct br_keeper *keeper); /* frees the memory and the keeper */
} br_keeper;

static inline void br_keeper_hold(br_keeper *keeper) {
    if (keeper)
        keeper->references++;
}

/* This may run the other library's code, which may call Brook: hold no lock. Accepts NULL. */
static inline void br_keeper_drop(br_keeper *keeper) {
    if (keeper && --keeper->references == 0)
        keeper->end(keeper);
}

#endif
