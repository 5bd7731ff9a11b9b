/* expect.h: checks for programs that build with Brook's CUDA runtime and with NVIDIA's. A failed
 * one does not end the program, so that one run on a GPU shows every difference. */
#ifndef EXPECT_H
#define EXPECT_H

#include <cuda_runtime.h>

#include <stdbool.h>

/* Skips the program if the device is missing. */
void start_checks(void);

/* Ends it with the status of the checks, whatever `check` thinks of the calls that were refused. */
void finish_checks(void);

bool device_is(const char *name);

void expect(const char *file, int line, const char *text, bool holds);
void expect_code(const char *file, int line, const char *text, cudaError_t got,
                 cudaError_t expected);

/* The second checks that `check` has printed `part` since the first, and other devices nothing. */
void begin_capture(void);
void end_capture(const char *file, int line, const char *part);

#define EXPECT(condition) expect(__FILE__, __LINE__, #condition, condition)
#define GIVES(call, code) expect_code(__FILE__, __LINE__, #call, call, code)
#define OK(call) GIVES(call, cudaSuccess)

/* The call gives `code`, which is then the last error, once. */
#define REFUSED(call, code, part)                                                                  \
    do {                                                                                           \
        begin_capture();                                                                           \
        cudaError_t got_ = call;                                                                   \
        end_capture(__FILE__, __LINE__, part);                                                     \
        expect_code(__FILE__, __LINE__, #call, got_, code);                                        \
        GIVES(cudaGetLastError(), got_);                                                           \
        OK(cudaGetLastError());                                                                    \
    } while (0)

#endif
