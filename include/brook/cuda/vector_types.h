/* vector_types.h: CUDA's vector types for host code, with CUDA's alignment. */
#ifndef BROOK_CUDA_VECTOR_TYPES_H
#define BROOK_CUDA_VECTOR_TYPES_H

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BR_CUDA_VECTORS(name, T, align2, align4)                                                   \
    typedef struct name##1 {                                                                       \
        T x;                                                                                       \
    }                                                                                              \
    name##1;                                                                                       \
    typedef struct __attribute__((aligned(align2))) name##2 {                                      \
        T x, y;                                                                                    \
    }                                                                                              \
    name##2;                                                                                       \
    typedef struct name##3 {                                                                       \
        T x, y, z;                                                                                 \
    }                                                                                              \
    name##3;                                                                                       \
    typedef struct __attribute__((aligned(align4))) name##4 {                                      \
        T x, y, z, w;                                                                              \
    }                                                                                              \
    name##4;                                                                                       \
    static inline name##1 make_##name##1(T x) {                                                    \
        return (name##1){x};                                                                       \
    }                                                                                              \
    static inline name##2 make_##name##2(T x, T y) {                                               \
        return (name##2){x, y};                                                                    \
    }                                                                                              \
    static inline name##3 make_##name##3(T x, T y, T z) {                                          \
        return (name##3){x, y, z};                                                                 \
    }                                                                                              \
    static inline name##4 make_##name##4(T x, T y, T z, T w) {                                     \
        return (name##4){x, y, z, w};                                                              \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

BR_CUDA_VECTORS(char, signed char, 2, 4)
BR_CUDA_VECTORS(uchar, unsigned char, 2, 4)
BR_CUDA_VECTORS(short, short, 4, 8)
BR_CUDA_VECTORS(ushort, unsigned short, 4, 8)
BR_CUDA_VECTORS(int, int, 8, 16)
BR_CUDA_VECTORS(uint, unsigned, 8, 16)
BR_CUDA_VECTORS(long, long, 16, 16)
BR_CUDA_VECTORS(ulong, unsigned long, 16, 16)
BR_CUDA_VECTORS(longlong, long long, 16, 16)
BR_CUDA_VECTORS(ulonglong, unsigned long long, 16, 16)
BR_CUDA_VECTORS(float, float, 8, 16)
BR_CUDA_VECTORS(double, double, 16, 16)

#undef BR_CUDA_VECTORS

typedef struct dim3 {
    unsigned x, y, z;
} dim3;

#endif
