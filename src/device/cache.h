/* cache.h: compiled kernels on disk, shared by all of a user's processes.
 *
 * Code is loaded from it, so it is used only if its folder and files belong to the user and
 * nobody else can write to them. An entry appears whole or not at all, and is checked against its
 * key and checksum on every load. Any trouble is a miss: the cache never stops a program. */
#ifndef BR_DEVICE_CACHE_H
#define BR_DEVICE_CACHE_H

#include "base/file.h"

/* When the entries pass either limit, the least recently used go. */
enum { BR_CACHE_MAX_BYTES = 256 << 20, BR_CACHE_MAX_ENTRIES = 8192 };

/* `key` is all that decides the compiled code. `dir` may be NULL, for no cache. */
bool br_cache_load(br_arena *arena, const char *dir, br_bytes key, br_bytes *code);
void br_cache_store(br_arena *arena, const char *dir, br_bytes key, br_bytes code);

/* Waits until no other process holds the lock, so that those who would work out the same entry take
 * turns. Loads and stores need none. After any trouble or half a minute, the caller goes on without
 * it. */
int br_cache_lock(br_arena *arena, const char *dir);
/* The same for one entry. */
int br_cache_lock_entry(br_arena *arena, const char *dir, br_bytes key);
void br_cache_unlock(int lock);

typedef struct br_cache_summary {
    int64_t entries, bytes;
    const char *problem; /* why programs cannot use or fill the cache, or NULL */
} br_cache_summary;

/* A folder that does not exist yet is an empty cache, and is not created. */
br_cache_summary br_cache_summarise(br_arena *arena, const char *dir);

/* Removes Brook's own files and no others, and says how much that was. */
br_status br_cache_clear(br_arena *arena, const char *dir, br_cache_summary *removed);

#endif
