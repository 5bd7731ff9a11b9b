/* file_store.h: what the stores of backing.h have in common. Files are read and never mapped, so
 * one that shrinks gives an error and not a signal. */
#ifndef BR_PLAN_BACKING_FILE_STORE_H
#define BR_PLAN_BACKING_FILE_STORE_H

#include "base/replacement.h"
#include "plan/backing.h"
#include "plan/backing/records.h"

#include <sys/stat.h>

typedef struct br_file_store {
    br_store store;
    br_arena arena;
    const char *name;            /* in messages, with its quotes */
    int fd;                      /* or -1 */
    const char *copy;            /* the records, if they were read at once */
    br_replacement *replacement; /* of a file that is being saved */
    int64_t start;               /* of the records in the file */
    br_box box;
    br_records records;
    bool is_fortran; /* the last axis of `box` is the fastest */
    bool is_watched;
    struct stat seen;
} br_file_store;

/* Makes a store and has set_up fill it in, in its arena. After a failure `*store` is NULL. */
typedef br_status br_file_set_up(br_arena *arena, br_file_store *file, void *data);
br_status br_file_store_create(br_file_set_up *set_up, void *data, br_store **store);

/* Whether so many files are open for stores that the program may come to lack descriptors. */
bool br_file_stores_abound(void);

/* The format that the name alone gives, unless one was chosen. */
br_status br_format_by_name(const br_backing *file, br_backing_format *format);

/* `offset` counts from the first record. */
br_status br_read_records(const br_file_store *file, int64_t offset, void *data, int64_t size);

/* Fails if the file is watched and is no longer as it was. */
br_status br_check_unchanged(const br_file_store *file);

/* boxes.c. Writing takes C's order, and makes padding zero. */

br_status br_file_read_box(const br_file_store *file, const br_box *box, char *data);
br_status br_file_write_box(const br_file_store *file, const br_box *box, const char *data);

#endif
