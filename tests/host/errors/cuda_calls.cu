// clang-format off
__global__ void clear(float *values) { *values = 0; }
__device__ int helper(int x) { return x; }
int size = 3;
void fill(int n = size) {}
void grow(float &x) {}

int main() {
    float *values;
    int size = 4;
    clear(values); // error: 'clear' is a __global__ function, and must be launched
    clear<<<1, 1, 0, 0, 0>>>(values); // error: a launch takes 2 to 4 values
    clear<<<1, >>>(values); // error: a launch takes 2 to 4 values
    clear<<<1, 1>>>(); // error: too few arguments
    clear<<<1, 1>>>(&size); // error: is a pointer to 'int', where a pointer to 'float' is needed
    absent<<<1, 1>>>(values); // error: 'absent' cannot be launched
    fill<<<1, 1>>>(1); // error: 'fill' cannot be launched
    helper(1); // error: 'helper' can be called only from kernels
    // note: __host__ __device__
    fill(); // error: a default argument uses 'size', which a local name hides here
    grow(size); // error: a reference to 'float' cannot name 'size'
}
