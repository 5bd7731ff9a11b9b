// grid3d.cu: blocks and a grid of three dimensions take the Laplacian of a volume.
#include <stdio.h>

struct Extent {
    int x, y, z;
};

__host__ __device__ inline int offset(Extent e, int x, int y, int z) {
    return (z * e.y + y) * e.x + x;
}

__device__ uint3 position() {
    return make_uint3(blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
                      blockIdx.z * blockDim.z + threadIdx.z);
}

__global__ void fill(long long *volume, Extent e) {
    uint3 p = position();
    if (p.x < e.x && p.y < e.y && p.z < e.z)
        volume[offset(e, p.x, p.y, p.z)] = p.x * p.x + 2 * p.y * p.y + p.z * p.z * p.z;
}

__global__ void laplacian(const long long *volume, short *out, Extent e) {
    uint3 p = position();
    bool inside = p.x > 0 && p.y > 0 && p.z > 0 && p.x < e.x - 1 && p.y < e.y - 1 && p.z < e.z - 1;
    if (!inside)
        return;
    const int strides[3] = {1, e.x, e.x * e.y};
    const long long *here = &volume[offset(e, p.x, p.y, p.z)];
    long long sum = -6 * *here;
    for (int axis = 0; axis < 3; axis++)
        sum += here[strides[axis]] + *(here - strides[axis]);
    out[here - volume] = sum;
}

int main() {
    Extent e = {19, 14, 11};
    int count = e.x * e.y * e.z;
    long long *d_volume;
    short *d_out, *out = (short *)malloc(count * sizeof(short));
    cudaMalloc(&d_volume, count * sizeof(long long));
    cudaMalloc(&d_out, count * sizeof(short));
    cudaMemset(d_out, 0xff, count * sizeof(short));

    const dim3 block(5, 3, 4);
    const dim3 grid((e.x + 4) / 5, (e.y + 2) / 3, (e.z + 3) / 4);
    fill<<<grid, block>>>(d_volume, e);
    laplacian<<<grid, block>>>(d_volume, d_out, e);
    cudaMemcpy(out, d_out, count * sizeof(short), cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int z = 0; z < e.z; z++)
        for (int y = 0; y < e.y; y++)
            for (int x = 0; x < e.x; x++) {
                bool border = x % (e.x - 1) == 0 || y % (e.y - 1) == 0 || z % (e.z - 1) == 0;
                wrong += out[offset(e, x, y, z)] != (border ? -1 : 6 + 6 * z);
            }
    printf("grid (%d, %d, %d): at (3, 4, 5) %d, %d wrong\n", grid.x, grid.y, grid.z,
           out[offset(e, 3, 4, 5)], wrong);
    cudaFree(d_volume);
    cudaFree(d_out);
    free(out);
    return wrong != 0;
}
