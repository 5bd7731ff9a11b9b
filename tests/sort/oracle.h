/* oracle.h: making keys, sorting them on the device, and comparing every byte with qsort's. */
#ifndef ORACLE_H
#define ORACLE_H

#include "fixture.h"

typedef enum key_kind { UNSIGNED, SIGNED, REAL, TRUTH } key_kind;

typedef struct key_type {
    const char *name;
    int size;
    key_kind kind;
} key_type;

enum { KEY_TYPES = 12 };
extern const key_type key_types[KEY_TYPES];

typedef enum pattern {
    ANY_BITS,
    AWKWARD, /* half are extremes, zeros, infinities, subnormals and NaNs, of both signs */
    UNIFORM, /* floating keys between -1 and 1, and others between -1000 and 1000 */
    SKEWED,  /* each number of leading zeros is as likely */
    CLUSTERED,
    FEW_VALUED,
    CONSTANT,
    ASCENDING,
    DESCENDING,
    PATTERNS
} pattern;

/* `values` is the name of a type, or NULL. */
void check_sort(const char *keys, const char *values, pattern kind, int64_t count);

#endif
