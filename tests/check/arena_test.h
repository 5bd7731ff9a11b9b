/* arena_test.h: a test whose body has an `arena` to build IR in. */
#ifndef ARENA_TEST_H
#define ARENA_TEST_H

#include "base/arena.h"
#include "test.h"

#define ARENA_TEST(name)                                                                           \
    static void name##_body(br_arena *arena);                                                      \
    static br_status name##_work(br_arena *arena, void *unused) {                                  \
        (void)unused;                                                                              \
        name##_body(arena);                                                                        \
        return BR_OK;                                                                              \
    }                                                                                              \
    TEST(name) {                                                                                   \
        CHECK_OK(br_with_arena(name##_work, NULL));                                                \
    }                                                                                              \
    static void name##_body(br_arena *arena)

#endif
