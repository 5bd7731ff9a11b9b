// atomics.cu: each atomic function, in a use whose result does not depend on the threads' order.
#include <stdio.h>

#define THREADS 300

struct Cells {
    int sum, difference, least, greatest, exchanged, displaced, winners, owner;
    unsigned up, down, all, any, parity;
    unsigned long long wide;
    float quarters, peak;
    double halves;
};

// There is no atomicMax for float, so compare and swap until nobody has come between.
__device__ void atomicMaxFloat(float *address, float value) {
    int *bits = (int *)address, seen = 0, assumed;
    do {
        assumed = seen;
        seen = atomicCAS(bits, assumed, __float_as_int(fmaxf(value, __int_as_float(assumed))));
    } while (seen != assumed);
}

__global__ void contend(struct Cells *c) {
    int id = blockIdx.x * blockDim.x + threadIdx.x;
    atomicAdd(&c->sum, id);
    atomicSub(&c->difference, 2);
    atomicMin(&c->least, 100 - id);
    atomicMax(&c->greatest, id % 77);
    atomicAdd(&c->displaced, atomicExch(&c->exchanged, id));
    if (atomicCAS(&c->owner, 0, id + 1) == 0)
        atomicAdd(&c->winners, 1);
    __threadfence_block();
    atomicInc(&c->up, 16);
    atomicDec(&c->down, 136);
    atomicAnd(&c->all, ~(1u << id % 20));
    atomicOr(&c->any, 1u << id % 12);
    atomicXor(&c->parity, id + 1);
    __threadfence_system();
    atomicAdd(&c->wide, 1ULL << 33);
    atomicAdd(&c->quarters, 0.25f);
    atomicAdd(&c->halves, 0.5);
    atomicMaxFloat(&c->peak, id % 50 * 1.5f);
}

int wrong = 0;

void show(const char *name, double got, double expected) {
    printf("%-16s %.0f\n", name, got);
    wrong += got != expected;
}

int main() {
    Cells c = {0}, *d_c;
    c.all = ~0u;
    cudaMalloc(&d_c, sizeof(Cells));
    cudaMemcpy(d_c, &c, sizeof(Cells), cudaMemcpyHostToDevice);
    contend<<<3, THREADS / 3>>>(d_c);
    cudaMemcpy(&c, d_c, sizeof(Cells), cudaMemcpyDeviceToHost);
    cudaFree(d_c);

    show("add", c.sum, THREADS * (THREADS - 1) / 2);
    show("sub", c.difference, -2 * THREADS);
    show("min", c.least, 101 - THREADS);
    show("max", c.greatest, 76);
    show("exchange", c.exchanged + c.displaced, THREADS * (THREADS - 1) / 2);
    show("compare and swap", c.winners, 1);
    show("inc", c.up, THREADS % 17);
    show("dec", c.down, 137 - THREADS % 137);
    show("and", c.all, 0xfff00000);
    show("or", c.any, 0xfff);
    show("xor", c.parity, THREADS);
    show("add, 64 bits", c.wide, THREADS * 8589934592.0);
    show("add, float", c.quarters, THREADS / 4);
    show("add, double", c.halves, THREADS / 2);
    show("max, float", 2 * c.peak, 147);
    return wrong != 0;
}
