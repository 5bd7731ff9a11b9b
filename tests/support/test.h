/* test.h: a test program is a set of TEST functions. It runs them all, or those that its
 * arguments name, or those not named after --except. A failed check ends it. */
#ifndef TEST_H
#define TEST_H

#include "base/arena.h"
#include "base/util.h"

#include <string.h>

enum { TEST_SKIPPED = 77 };

void test_register(const char *name, void (*run)(void));
_Noreturn void test_fail(const char *file, int line, const char *format, ...) BR_PRINTF(3, 4);

/* Ends the program as skipped, and says why. */
_Noreturn void test_skip(const char *format, ...) BR_PRINTF(1, 2);

void test_note_skip(const char *why);
void test_with_arena(void (*body)(br_arena *));

/* Collects what is written to a descriptor. The second ends that, and gives the text, which lasts
 * until the next time. */
void test_begin_capture(int descriptor);
const char *test_end_capture(void);

void test_check_status(const char *file, int line, const char *call, br_status got,
                       br_status expected, const char *message_part);

#define TEST(name)                                                                                 \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        test_register(#name, name);                                                                \
    }                                                                                              \
    static void name(void)

/* A test whose body has an `arena`. */
#define TEST_WITH_ARENA(name)                                                                      \
    static void name##_body(br_arena *arena);                                                      \
    TEST(name) {                                                                                   \
        test_with_arena(name##_body);                                                              \
    }                                                                                              \
    static void name##_body(br_arena *arena)

/* Leaves a test that does not suit this configuration, and has it reported as skipped. */
#define SKIP_CASE_IF(condition, why)                                                               \
    do {                                                                                           \
        if (condition) {                                                                           \
            test_note_skip(why);                                                                   \
            return;                                                                                \
        }                                                                                          \
    } while (0)

#define FAIL(...) test_fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s does not hold", #condition))
#define CHECK_OK(call) test_check_status(__FILE__, __LINE__, #call, call, BR_OK, NULL)

/* The call fails with `status`, and its message contains `part`. */
#define CHECK_ERROR(call, status, part)                                                            \
    test_check_status(__FILE__, __LINE__, #call, call, status, part)

/* Integers and floats alike: a long double holds them all. */
#define CHECK_EQUAL(got, expected)                                                                 \
    do {                                                                                           \
        long double got_ = (got), expected_ = (expected);                                          \
        if (got_ != expected_)                                                                     \
            FAIL("%s is %.20Lg, not %.20Lg", #got, got_, expected_);                               \
    } while (0)

#define CHECK_CONTAINS(text, part)                                                                 \
    do {                                                                                           \
        const char *text_ = (text), *part_ = (part);                                               \
        if (!strstr(text_, part_))                                                                 \
            FAIL("'%s' is missing from:\n%s", part_, text_);                                       \
    } while (0)

/* OpenGL lets a GPU's arithmetic take subnormal floats for zero. No other device may. */
bool test_flushes_subnormals(br_context *context);

#endif
