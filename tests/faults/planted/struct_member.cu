// A copy may carry a member that has no value, but this one is then used.

struct Body {
    float position, speed;
};

__global__ void place(Body *bodies) {
    bodies[threadIdx.x].position = threadIdx.x;
}

__global__ void advance(const Body *bodies, float *out) {
    Body body = bodies[threadIdx.x];               // error: read of unwritten global memory
    out[threadIdx.x] = body.position + body.speed; // note: block 0, thread 0 uses it here
}

int main() {
    Body *bodies;
    cudaMalloc(&bodies, 32 * sizeof(Body));
    float *out;
    cudaMalloc(&out, 32 * sizeof(float));
    place<<<1, 32>>>(bodies);
    advance<<<1, 32>>>(bodies, out);
    cudaDeviceSynchronize();
    return 0;
}
