/* The functions that mock_cuda.c leaves out give CUDA_ERROR_NOT_SUPPORTED. */
#include "device/cuda/api.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

#define AS_REFUSAL(member, symbol, ...)                                                            \
    int symbol(__VA_ARGS__);                                                                       \
    __attribute__((weak)) int symbol(__VA_ARGS__) {                                                \
        return 801;                                                                                \
    }
BR_CUDA_FUNCTIONS(AS_REFUSAL) /* NOLINT(misc-unused-parameters,readability-non-const-parameter) */
