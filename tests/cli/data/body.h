/* A type that two files of kernels share. */
#ifndef BODY_H
#define BODY_H

#include <brook/vectors.h>
#include <stdint.h>

enum { TAG_COUNT = 2 };
struct label {
    uint8_t tags[TAG_COUNT];
};
typedef struct {
    float3 position;
    struct label label;
    double mass;
} Body;

#endif
