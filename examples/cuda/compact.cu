// compact.cu: keeps the primes. A warp votes, and one lane reserves room for all that it keeps.
#include <stdio.h>
#include <stdlib.h>

const unsigned ALL = 0xffffffffu;

__host__ __device__ bool isPrime(int n) {
    for (int d = 2; d * d <= n; d++)
        if (n % d == 0)
            return false;
    return n >= 2;
}

struct Tally {
    int kept, warpsWithAny, warpsWithNone, keptByBlocks, blocksWithAny, fullBlocks;
};

__global__ void keepPrimes(int *out, int n, Tally *tally) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, lane = threadIdx.x % 32;
    bool keep = i < n && isPrime(i);
    unsigned votes = __ballot_sync(ALL, keep);
    if (keep) {
        int leader = __ffs(votes) - 1, first = 0;
        if (lane == leader)
            first = atomicAdd(&tally->kept, __popc(votes));
        first = __shfl_sync(votes, first, leader);
        out[first + __popc(votes & ((1u << lane) - 1))] = i;
    }

    int any = __any_sync(ALL, keep), none = __all_sync(ALL, !keep);
    if (lane == 0) {
        atomicAdd(&tally->warpsWithAny, any != 0);
        atomicAdd(&tally->warpsWithNone, none != 0);
    }
    int count = __syncthreads_count(keep);
    int some = __syncthreads_or(keep), full = __syncthreads_and(i < n);
    if (threadIdx.x == 0) {
        atomicAdd(&tally->keptByBlocks, count);
        atomicAdd(&tally->blocksWithAny, some != 0);
        atomicAdd(&tally->fullBlocks, full != 0);
    }
}

static int ascending(const void *a, const void *b) {
    return *(int *)a - *(int *)b;
}

int main() {
    const int n = 2000;
    int *primes;
    Tally *tally;
    cudaMallocManaged(&primes, n * sizeof(int));
    cudaMallocManaged(&tally, sizeof(Tally));
    cudaMemset(tally, 0, sizeof(Tally));
    keepPrimes<<<17, 128>>>(primes, n, tally);
    cudaDeviceSynchronize();

    // Warps arrive in any order.
    qsort(primes, tally->kept, sizeof(int), ascending);
    int count = 0, wrong = 0;
    for (int i = 0; i < n; i++)
        if (isPrime(i))
            wrong += primes[count++] != i;
    wrong += count != tally->kept || count != tally->keptByBlocks;
    printf("%d primes, the last is %d, %d wrong\n", tally->kept, primes[count - 1], wrong);
    printf("warps: %d with a prime, %d without\n", tally->warpsWithAny, tally->warpsWithNone);
    printf("blocks: %d with a prime, %d full\n", tally->blocksWithAny, tally->fullBlocks);
    cudaFree(primes);
    cudaFree(tally);
    return wrong != 0;
}
