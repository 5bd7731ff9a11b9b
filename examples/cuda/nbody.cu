// nbody.cu: the pull of all bodies on each, a tile of float4 at a time.
#include <math.h>
#include <stdio.h>

#define SOFTENING 0.01f

__device__ float3 addPull(float4 self, float4 other, float3 a) {
    float3 r = {other.x - self.x, other.y - self.y, other.z - self.z};
    float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + SOFTENING);
    float s = other.w * inverse * inverse * inverse;
    a.x += r.x * s;
    a.y += r.y * s;
    a.z += r.z * s;
    return a;
}

__global__ void __launch_bounds__(128, 2) accelerate(void *bodies, float3 *accelerations, int n) {
    extern __shared__ float4 tile[];
    const float4 *all = (const float4 *)bodies;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 self = all[i];
    float3 a = make_float3(0.0f, 0.0f, 0.0f);
    for (int first = 0; first < n; first += blockDim.x) {
        tile[threadIdx.x] = all[first + threadIdx.x];
        __syncthreads();
#pragma unroll 8
        for (int j = 0; j < blockDim.x; j++)
            a = addPull(self, tile[j], a);
        __syncthreads();
    }
    accelerations[i] = a;
}

int main() {
    const int n = 192, threads = 64;
    float4 bodies[n], *d_bodies;
    float3 got[n], *d_got;
    for (int i = 0; i < n; i++)
        bodies[i] = make_float4(cosf(i), sinf(i), 0.02f * i, 1.0f + i % 3);
    cudaMalloc(&d_bodies, sizeof bodies);
    cudaMalloc(&d_got, sizeof got);
    cudaMemcpy(d_bodies, bodies, sizeof bodies, cudaMemcpyHostToDevice);
    accelerate<<<n / threads, threads, threads * sizeof(float4)>>>(d_bodies, d_got, n);
    cudaMemcpy(got, d_got, sizeof got, cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int i = 0; i < n; i++) {
        double3 a = {0, 0, 0};
        for (int j = 0; j < n; j++) {
            double x = bodies[j].x - bodies[i].x, y = bodies[j].y - bodies[i].y;
            double z = bodies[j].z - bodies[i].z;
            double s = bodies[j].w * pow(x * x + y * y + z * z + SOFTENING, -1.5);
            a.x += x * s, a.y += y * s, a.z += z * s;
        }
        wrong += !(fabs(a.x - got[i].x) + fabs(a.y - got[i].y) + fabs(a.z - got[i].z) < 0.01);
    }
    printf("body 0: %.3f %.3f %.3f\n%d wrong\n", got[0].x, got[0].y, got[0].z, wrong);
    cudaFree(d_bodies);
    cudaFree(d_got);
    return wrong != 0;
}
