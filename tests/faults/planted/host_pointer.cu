// The struct was copied to the device, but its pointer still leads to the host.

struct Vector {
    float *data;
    int length;
};

__global__ void scale(Vector *v) {
    if (threadIdx.x < v->length)
        v->data[threadIdx.x] = 2; // error: write through a host pointer
}

int main() {
    float data[8] = {0};
    Vector onHost = {data, 8}, *onDevice;
    cudaMalloc(&onDevice, sizeof(Vector));
    cudaMemcpy(onDevice, &onHost, sizeof(Vector), cudaMemcpyHostToDevice);
    scale<<<1, 32>>>(onDevice);
    cudaDeviceSynchronize();
    return 0;
}
