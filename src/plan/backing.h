/* backing.h: stores that are raw or .npy files. Unless a comment says otherwise, a message speaks
 * of the file as "it" and the caller adds its name; those of the stores' own functions name it. */
#ifndef BR_PLAN_BACKING_H
#define BR_PLAN_BACKING_H

#include "ir/ir.h"
#include "plan/store.h"

typedef enum br_backing_format {
    BR_BACKING_BY_NAME,
    BR_BACKING_NPY,
    BR_BACKING_RAW
} br_backing_format;

/* A file, and the elements that are in it. */
typedef struct br_backing {
    const char *path;
    br_backing_format format;
    bool is_swapped; /* its byte order is not the host's; a .npy header overrides this */
    int64_t offset;  /* bytes to skip when loading */
    const ir_layout *type;
    int rank; /* 0 to 4 */
    br_shape shape;
    bool is_shared;  /* with other processes, which load it too or join in saving it */
    bool as_complex; /* pairs of floats are saved as complex numbers */
    bool is_array;   /* a type that is left open must be a scalar */
} br_backing;

/* As the rank: the file decides, and so the shape too. */
enum { BR_ANY_RANK = -1 };

/* Checks the file against `file`, and fills in what that leaves open: the shape, and a NULL type.
 * The store can only be read. It gives what the file holds now, or else an error. */
br_status br_backing_open(br_backing *file, br_store **store);

/* Saving. The store is a temporary file with room for a value of `shape`, which has as many
 * elements as the file's. It can be read too, for as long as it lives. */
br_status br_backing_create(const br_backing *file, const br_shape *shape, br_store **store);

/* Of a shared store, until its commit. */
const char *br_backing_temporary_path(const br_store *store);

/* Another store in that temporary, for a process that writes a part. */
br_status br_backing_join(const br_backing *file, const br_shape *shape, const char *temporary,
                          br_store **store);

/* Puts this process's writes on the disk. Those that have joined must, before the commit. */
br_status br_backing_sync(br_store *store);

/* By the creator: the temporary takes the place of the file. */
br_status br_backing_commit(br_store *store);

/* Ends the saving, as dropping the store would. Without a commit, the path is as it was. */
void br_backing_end(br_store *store);

/* Call once nobody writes any more. From then on, reading notices if the file changes. */
br_status br_backing_watch(br_store *store);

/* A file without a name, for a box that the host's memory cannot hold. The message is complete. */
br_status br_backing_scratch(const br_box *box, int element_size, br_store **store);

#endif
