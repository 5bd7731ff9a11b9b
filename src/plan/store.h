/* store.h: elements that no station's kernels reach: in host memory, or in a file. */
#ifndef BR_PLAN_STORE_H
#define BR_PLAN_STORE_H

#include "base/box.h"

typedef struct br_store br_store;

/* A box is in the positions of the value that the store holds, and is not empty. `data` is its
 * elements, packed, in host memory. Boxes may be written in any order, and read once written. */
typedef struct br_store_kind {
    br_status (*read)(br_store *store, const br_box *box, void *data);
    br_status (*write)(br_store *store, const br_box *box, const void *data);
    void (*destroy)(br_store *store);
} br_store_kind;

/* The first member of each kind's own struct. It starts with one reference, its maker's. */
struct br_store {
    const br_store_kind *kind;
    int references;
    void *memory;    /* if set, the elements lie there, packed, and it needs no read or write */
    bool is_pinned;  /* a GPU can copy from and to that memory while the host goes on */
    bool is_private; /* it is no file of the user's, so its only holding may write over it */
};

/* Accepts NULL. */
static inline void br_store_drop(br_store *store) {
    if (store && --store->references == 0)
        store->kind->destroy(store);
}

#endif
