/* vector_functions.h: CUDA programs include this name. All that Brook has is in cuda_runtime.h. */
#include "cuda_runtime.h"
