#include "base/arena.h"

#include "base/error.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 64 << 10 };

typedef struct br_arena_block {
    struct br_arena_block *previous;
    max_align_t memory[];
} block;

br_status br_arena_run(br_arena *arena, br_status (*work)(br_arena *, void *), void *data) {
    jmp_buf here;
    jmp_buf *outer = arena->on_exhaustion;
    if (setjmp(here) != 0) {
        arena->on_exhaustion = outer;
        return BR_FAIL_MEMORY();
    }
    arena->on_exhaustion = &here;
    br_status status = work(arena, data);
    arena->on_exhaustion = outer;
    return status;
}

br_status br_with_arena(br_status (*work)(br_arena *, void *), void *data) {
    br_arena arena = {0};
    br_status status = br_arena_run(&arena, work, data);
    br_arena_release(&arena);
    return status;
}

void br_arena_release(br_arena *arena) {
    while (arena->blocks) {
        block *previous = arena->blocks->previous;
        free(arena->blocks);
        arena->blocks = previous;
    }
    arena->next = arena->end = NULL;
}

static char *add_block(br_arena *arena, size_t bytes) {
    block *added = calloc(1, sizeof(block) + bytes);
    if (!added)
        longjmp(*arena->on_exhaustion, 1);
    added->previous = arena->blocks;
    arena->blocks = added;
    return (char *)added->memory;
}

void *br_arena_alloc(br_arena *arena, size_t count, size_t size) {
    assert(arena->on_exhaustion);
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > INT64_MAX / 2)
        longjmp(*arena->on_exhaustion, 1);
    bytes = (size_t)br_round_up(br_max((int64_t)bytes, 1), _Alignof(max_align_t));
    if (bytes > BLOCK_BYTES / 4)
        return add_block(arena, bytes);
    if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
        arena->next = add_block(arena, BLOCK_BYTES);
        arena->end = arena->next + BLOCK_BYTES;
    }
    char *memory = arena->next;
    arena->next += bytes;
    return memory;
}

char *br_arena_string(br_arena *arena, const char *text, size_t length) {
    char *copy = BR_NEW(arena, char, length + 1);
    if (length > 0)
        memcpy(copy, text, length);
    return copy;
}

void *br_arena_grow(br_arena *arena, const void *items, size_t *capacity, size_t size) {
    size_t grown = *capacity ? *capacity * 2 : 8;
    void *moved = br_arena_alloc(arena, grown, size);
    if (items)
        memcpy(moved, items, *capacity * size);
    *capacity = grown;
    return moved;
}
