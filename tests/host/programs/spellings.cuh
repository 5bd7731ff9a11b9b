// What the two .cu files of one program share.
#pragma once

#include "expect.h"

const int OFFSET = 1000;

__global__ void offset(int *value, int by = OFFSET);
int ticket_elsewhere();

inline int next_ticket() {
    static int ticket;
    return ++ticket;
}

__host__ __device__ __forceinline__ int sum_of(int a, int b) {
    return a + b;
}
