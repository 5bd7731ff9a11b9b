/* generated.h: what the C that is made from a .cu file calls, besides the cuda* functions. It is
 * not a public interface: `brook` always links a program with its own copy of this library. */
#ifndef BR_CUDART_GENERATED_H
#define BR_CUDART_GENERATED_H

#include "brook/brook.h"
#include "brook/cuda_generated.h"

#endif
