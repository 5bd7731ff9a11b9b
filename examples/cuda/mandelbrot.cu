// mandelbrot.cu: a loop that each thread leaves at its own time, in fixed point so that every
// device draws the same picture.
#include <stdio.h>

#define WIDTH 60
#define HEIGHT 17
#define ONE 4096

struct Complex {
    int re, im;
};

__host__ __device__ static void squareAndAdd(Complex *z, const Complex *c) {
    int re = (z->re * z->re - z->im * z->im) / ONE + c->re;
    z->im = 2 * z->re * z->im / ONE + c->im;
    z->re = re;
}

__host__ __device__ char shade(int x, int y, int limit = 40) {
    Complex c = {x * 3 * ONE / WIDTH - 9 * ONE / 4, (y - HEIGHT / 2) * ONE / 7}, z = c;
    int steps;
    for (steps = 0; steps < limit; steps++) {
        if (z.re * z.re + z.im * z.im > 4 * ONE * ONE)
            break;
        squareAndAdd(&z, &c);
    }
    switch (steps / 3) {
    case 0: return '.';
    case 1: return ':';
    case 2:
    case 3: return '+';
    default: return steps == limit ? '#' : '*';
    }
}

__device__ char picture[HEIGHT][WIDTH];

__global__ void draw(void) {
    picture[blockIdx.y][threadIdx.x] = shade(threadIdx.x, blockIdx.y);
}

int main(void) {
    char rows[HEIGHT][WIDTH];
    dim3 grid = {1, HEIGHT, 1};
    draw<<<grid, WIDTH>>>();
    cudaMemcpyFromSymbol(rows, picture, sizeof rows);

    int wrong = 0;
    for (int y = 0; y < HEIGHT; y++) {
        printf("%.*s\n", WIDTH, rows[y]);
        for (int x = 0; x < WIDTH; x++)
            wrong += rows[y][x] != shade(x, y);
    }
    printf("%d wrong\n", wrong);
    return wrong != 0;
}
