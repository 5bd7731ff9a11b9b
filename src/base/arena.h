/* arena.h: memory that is released all at once.
 * Allocation never returns NULL: when memory runs out it unwinds to br_arena_run. So code that
 * allocates from an arena must not hold anything else (a file, malloc's memory) while it does. */
#ifndef BR_BASE_ARENA_H
#define BR_BASE_ARENA_H

#include "base/util.h"

#include <setjmp.h>

/* Starts as {0}. */
typedef struct br_arena {
    struct br_arena_block *blocks;
    char *next, *end;
    jmp_buf *on_exhaustion;
} br_arena;

/* Returns the status of work(arena, data), or BR_ERROR_MEMORY if an allocation in it failed.
 * Every allocation must happen inside such a call. Calls may nest. */
br_status br_arena_run(br_arena *arena, br_status (*work)(br_arena *, void *), void *data);

/* The same in an arena that lasts for this call. */
br_status br_with_arena(br_status (*work)(br_arena *, void *), void *data);

void br_arena_release(br_arena *arena);

/* Zeroed memory for `count` items of `size` bytes. */
void *br_arena_alloc(br_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define BR_NEW(arena, type, count) ((type *)br_arena_alloc(arena, (size_t)(count), sizeof(type)))

/* A terminated copy of `length` bytes. */
char *br_arena_string(br_arena *arena, const char *text, size_t length);

/* A growing array that starts as {0}. Pushing may move the items. */
#define BR_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items; /* NOLINT(bugprone-macro-parentheses) */                                      \
        size_t count, capacity;                                                                    \
    }

#define BR_PUSH(arena, list, ...)                                                                  \
    do {                                                                                           \
        if ((list)->count == (list)->capacity)                                                     \
            (list)->items =                                                                        \
                br_arena_grow(arena, (list)->items, &(list)->capacity, sizeof *(list)->items);     \
        (list)->items[(list)->count] = (__VA_ARGS__);                                              \
        (list)->count++;                                                                           \
    } while (0)

/* Copies a full array into one of twice the capacity. */
void *br_arena_grow(br_arena *arena, const void *items, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#endif
