// Copies with holes, and pointers that stray without being used there.
#include "show.h"

struct Record {
    char tag;
    double weight;
    short spare;
    bool isSpare;
    int key;
};

__global__ void fill(Record *records) {
    Record *own = &records[threadIdx.x];
    own->tag = 'a';
    own->weight = 0.5;
    own->key = threadIdx.x;
}

__device__ int keyOf(Record record) {
    return record.key;
}

__global__ void reverse(Record *records, int *out) {
    __shared__ Record copy[32];
    Record held[2];
    int t = threadIdx.x;
    copy[t] = records[t];
    __syncthreads();
    held[t % 2] = copy[31 - t];
    records[t] = held[t % 2];
    if (t == 1)
        *out = keyOf(records[t]);
}

__device__ void exchange(Record *a, Record *b) {
    Record held = *a;
    *a = *b;
    *b = held;
}

__global__ void swapEnds(Record *records, int *out) {
    __shared__ Record first;
    exchange(records, records + 31);
    first = records[0];
    *out = keyOf(first);
}

__global__ void pointers(int *out, int *oneBased, int *end, int **table) {
    extern __shared__ int pool[];
    int *second = pool + 4, own[2] = {5, 6};
    int *far = out + 1000000;
    oneBased[1] = 1;
    end[-1] = 2;
    table[0] = end;
    second[-1] = 3;
    int *either = oneBased[1] ? own : second;
    far[-1000000] = oneBased[1] + table[0][-1] + pool[3] + either[1];
    *(int *)(((size_t)out + 7) & ~(size_t)3) = 4;
}

__global__ void bytes(char *text) {
    text[blockIdx.x * blockDim.x + threadIdx.x] = 1;
}

int main() {
    int *out, *data = zeros(4);
    Record *records;
    cudaMalloc(&records, 32 * sizeof(Record));
    fill<<<1, 32>>>(records);
    reverse<<<1, 32>>>(records, out = zeros(1));
    show(out, 1); // prints: 30
    swapEnds<<<1, 1>>>(records, out);
    show(out, 1); // prints: 0
    pointers<<<1, 1, 8 * sizeof(int)>>>(out = zeros(2), data - 1, data + 4, (int **)zeros(2));
    show(out, 2); // prints: 12 4
    bytes<<<4, 1>>>((char *)(out = zeros(1)));
    show(out, 1); // prints: 16843009
    return 0;
}
