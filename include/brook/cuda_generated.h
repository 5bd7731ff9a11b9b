/* brook/cuda_generated.h: what the C that is made from a .cu file calls, besides the cuda*
 * functions. INTERNAL: `brook` always links a program with its own copy of libbrook_cudart.a. */
#ifndef BROOK_CUDA_GENERATED_H
#define BROOK_CUDA_GENERATED_H

#include <stdbool.h>
#include <stddef.h>

/* One for each translation unit, in static storage. `path` ends in ".cu". */
typedef struct br_cudart_unit {
    const char *path, *source;
    bool fast_math;
    void *loaded; /* the library's */
} br_cudart_unit;

/* Called before main, to say which kernel or variable of the unit a host address stands for: the
 * kernel's stub, as given to cudaFuncSetAttribute, or the variable's shadow, as given to
 * cudaMemcpyToSymbol. They load nothing yet. */
void br_cudart_register_kernel(br_cudart_unit *unit, const char *name, const void *stub);
void br_cudart_register_symbol(br_cudart_unit *unit, const char *name, const void *shadow);

/* Where a __managed__ variable really is, for the host and for kernels. */
void *br_cudart_managed_address(const void *shadow);

/* Where the calling thread's next cuda* call or launch stands, for the reports of `check`. */
void br_cudart_at(const char *file, int line);

/* kernel<<<blocks, threads, shared_bytes, stream>>>(...) becomes br_cudart_configure and then a
 * call of the stub, which passes the address of each argument to br_cudart_launch. Configurations
 * form a stack for each thread, since an argument may itself launch. Errors go to cudaGetLastError.
 */
void br_cudart_configure(const unsigned blocks[3], const unsigned threads[3], size_t shared_bytes,
                         void *stream, const char *file, int line);
void br_cudart_launch(const void *stub, void **arguments);

#endif
