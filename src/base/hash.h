/* hash.h: SHA-256 to name and check stored code, and a quick hash for tables. */
#ifndef BR_BASE_HASH_H
#define BR_BASE_HASH_H

#include "base/util.h"

typedef struct br_digest {
    uint8_t bytes[32];
} br_digest;

br_digest br_sha256(const void *data, size_t size);

/* Continues `hash`, which may start at 0. Tables must still compare their keys. */
uint64_t br_hash_bytes(uint64_t hash, const void *data, size_t size);

static inline uint64_t br_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ (hash >> 32);
}

#endif
