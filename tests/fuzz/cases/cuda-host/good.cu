__global__ void fill(int *x, int n) { x[threadIdx.x] = n; }
int main() { int *x = new int[4]; dim3 grid(1, 2); cudaMalloc(&x, 16); fill<<<grid, 4>>>(x, static_cast<int>(2.5)); }
