#include <cuda_device_runtime_api.h>
#include <driver_functions.h>

#include "spellings.cuh"

__device__ int launches; // not the other file's

__global__ void offset(int *value, int by) {
    *value = sum_of(*value, by) + launches;
}

int ticket_elsewhere() {
    return sum_of(next_ticket(), 0);
}
