/* brook/vectors.h: Brook's type names and vector constructors, for C and C++ files.
 * A vector is a struct of x, y, z and w, aligned as its scalar: float3 is 12 bytes.
 * A .br file has all of this without the header, which is empty there. */
#if !defined(BROOK_VECTORS_H) && !defined(__BROOK__)
#define BROOK_VECTORS_H

#include <stdbool.h>

/* glibc declares three of these too, in the same way. */
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

/* Macros whose names end in an underscore are internal. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#ifdef __cplusplus
#define BR_VECTORS_(name, T)                                                                       \
    typedef struct br_##name##2 {                                                                  \
        T x, y;                                                                                    \
        br_##name##2() = default;                                                                  \
        constexpr br_##name##2(T x_, T y_) : x(x_), y(y_) {}                                       \
    } name##2;                                                                                     \
    typedef struct br_##name##3 {                                                                  \
        T x, y, z;                                                                                 \
        br_##name##3() = default;                                                                  \
        constexpr br_##name##3(T x_, T y_, T z_) : x(x_), y(y_), z(z_) {}                          \
    } name##3;                                                                                     \
    typedef struct br_##name##4 {                                                                  \
        T x, y, z, w;                                                                              \
        br_##name##4() = default;                                                                  \
        constexpr br_##name##4(T x_, T y_, T z_, T w_) : x(x_), y(y_), z(z_), w(w_) {}             \
    } name##4
#else
#define BR_VECTORS_(name, T)                                                                       \
    typedef struct br_##name##2 { T x, y; } name##2;                                               \
    typedef struct br_##name##3 { T x, y, z; } name##3;                                            \
    typedef struct br_##name##4 { T x, y, z, w; } name##4
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

BR_VECTORS_(bool, bool);
BR_VECTORS_(char, signed char);
BR_VECTORS_(uchar, unsigned char);
BR_VECTORS_(short, short);
BR_VECTORS_(ushort, unsigned short);
BR_VECTORS_(int, int);
BR_VECTORS_(uint, unsigned int);
BR_VECTORS_(long, long);
BR_VECTORS_(ulong, unsigned long);
BR_VECTORS_(float, float);
BR_VECTORS_(double, double);

/* Brook's fixed, fixed2 and so on. They have the prefix since C++ has a `fixed` of its own. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define BR_FIXED_(name, T)                                                                         \
    typedef struct name { T x; } name;                                                             \
    typedef struct name##2 { T x, y; } name##2;                                                    \
    typedef struct name##3 { T x, y, z; } name##3;                                                 \
    typedef struct name##4 { T x, y, z, w; } name##4
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */
BR_FIXED_(br_fixed, unsigned char);
BR_FIXED_(br_shortfixed, unsigned short);

#ifndef __cplusplus
/* With one argument the name is left alone, for declarations such as `float2 (*f)(void)`. */
#define BR_FIFTH_(a, b, c, d, fifth, ...) fifth
#define BR_LITERAL_(type, ...) ((type){__VA_ARGS__})
#define BR_DECLARATOR_(type, ...) type(__VA_ARGS__)
#define BR_MAKE_(type, ...)                                                                        \
    BR_FIFTH_(__VA_ARGS__, BR_LITERAL_, BR_LITERAL_, BR_LITERAL_, BR_DECLARATOR_, )                \
    (type, __VA_ARGS__)

#define bool2(...) BR_MAKE_(bool2, __VA_ARGS__)
#define bool3(...) BR_MAKE_(bool3, __VA_ARGS__)
#define bool4(...) BR_MAKE_(bool4, __VA_ARGS__)
#define char2(...) BR_MAKE_(char2, __VA_ARGS__)
#define char3(...) BR_MAKE_(char3, __VA_ARGS__)
#define char4(...) BR_MAKE_(char4, __VA_ARGS__)
#define uchar2(...) BR_MAKE_(uchar2, __VA_ARGS__)
#define uchar3(...) BR_MAKE_(uchar3, __VA_ARGS__)
#define uchar4(...) BR_MAKE_(uchar4, __VA_ARGS__)
#define short2(...) BR_MAKE_(short2, __VA_ARGS__)
#define short3(...) BR_MAKE_(short3, __VA_ARGS__)
#define short4(...) BR_MAKE_(short4, __VA_ARGS__)
#define ushort2(...) BR_MAKE_(ushort2, __VA_ARGS__)
#define ushort3(...) BR_MAKE_(ushort3, __VA_ARGS__)
#define ushort4(...) BR_MAKE_(ushort4, __VA_ARGS__)
#define int2(...) BR_MAKE_(int2, __VA_ARGS__)
#define int3(...) BR_MAKE_(int3, __VA_ARGS__)
#define int4(...) BR_MAKE_(int4, __VA_ARGS__)
#define uint2(...) BR_MAKE_(uint2, __VA_ARGS__)
#define uint3(...) BR_MAKE_(uint3, __VA_ARGS__)
#define uint4(...) BR_MAKE_(uint4, __VA_ARGS__)
#define long2(...) BR_MAKE_(long2, __VA_ARGS__)
#define long3(...) BR_MAKE_(long3, __VA_ARGS__)
#define long4(...) BR_MAKE_(long4, __VA_ARGS__)
#define ulong2(...) BR_MAKE_(ulong2, __VA_ARGS__)
#define ulong3(...) BR_MAKE_(ulong3, __VA_ARGS__)
#define ulong4(...) BR_MAKE_(ulong4, __VA_ARGS__)
#define float2(...) BR_MAKE_(float2, __VA_ARGS__)
#define float3(...) BR_MAKE_(float3, __VA_ARGS__)
#define float4(...) BR_MAKE_(float4, __VA_ARGS__)
#define double2(...) BR_MAKE_(double2, __VA_ARGS__)
#define double3(...) BR_MAKE_(double3, __VA_ARGS__)
#define double4(...) BR_MAKE_(double4, __VA_ARGS__)
#endif

#endif
