// intrinsics.cu: CUDA's fast math and bit functions, against the host's library and plain loops.
#include <math.h>
#include <stdio.h>

enum { COUNT = 64, REALS = 12, WHOLES = 10 };

__global__ void evaluate(float (*reals)[REALS], int (*wholes)[WHOLES]) {
    int i = threadIdx.x;
    float x = 0.05f * (i + 1), *r = reals[i], sine, cosine;
    sincosf(x, &sine, &cosine);
    *r++ = __sinf(x);
    *r++ = __cosf(x);
    *r++ = __expf(x);
    *r++ = __logf(x);
    *r++ = __powf(x, 1.5f);
    *r++ = __fdividef(1, x);
    *r++ = __saturatef(x - 1);
    *r++ = __fmaf_rn(x, x, __fadd_rn(x, __fmul_rn(x, 2)));
    *r++ = sine * cosine;
    *r++ = erff(x) + tanhf(x);
    *r++ = sqrt(x) + floorf(x);
    *r++ = __int2float_rn(i);

    unsigned bits = 2654435761u * (i + 1) >> i % 16;
    int *w = wholes[i];
    w[0] = __popc(bits);
    w[1] = __clz(bits);
    w[2] = __ffs(bits);
    w[3] = __brev(bits);
    w[4] = __umulhi(bits, 1000);
    w[5] = __mul24(i, -i);
    w[6] = __popcll(bits * 0x100000001ULL);
    w[7] = __float2int_rn(i * 0.5f);
    w[8] = __float2int_rd(i * -0.25f);
    w[9] = abs(i - 9);
}

int main() {
    float reals[COUNT][REALS], (*d_reals)[REALS];
    int wholes[COUNT][WHOLES], (*d_wholes)[WHOLES], wrong = 0;
    cudaMalloc(&d_reals, sizeof reals);
    cudaMalloc(&d_wholes, sizeof wholes);
    evaluate<<<1, COUNT>>>(d_reals, d_wholes);
    cudaMemcpy(reals, d_reals, sizeof reals, cudaMemcpyDeviceToHost);
    cudaMemcpy(wholes, d_wholes, sizeof wholes, cudaMemcpyDeviceToHost);

    for (int i = 0; i < COUNT; i++) {
        double x = 0.05f * (i + 1);
        double r[REALS] = {sin(x),
                           cos(x),
                           exp(x),
                           log(x),
                           pow(x, 1.5),
                           1 / x,
                           fmin(fmax(x - 1, 0), 1),
                           x * x + 3 * x,
                           sin(2 * x) / 2,
                           erf(x) + tanh(x),
                           sqrt(x) + floor(x),
                           (double)i};
        for (int k = 0; k < REALS; k++)
            wrong += !(fabs(reals[i][k] - r[k]) < 1e-4);

        unsigned bits = 2654435761u * (i + 1) >> i % 16, reversed = 0;
        int ones = 0, highest = -1, lowest = 0;
        for (int b = 0; b < 32; b++)
            if (bits >> b & 1) {
                lowest = ones++ ? lowest : b + 1;
                highest = b;
                reversed |= 0x80000000u >> b;
            }
        int w[WHOLES] = {ones,
                         31 - highest,
                         lowest,
                         (int)reversed,
                         (int)(bits * 1000ULL >> 32),
                         -i * i,
                         2 * ones,
                         (int)rint(i * 0.5),
                         (int)floor(i * -0.25),
                         abs(i - 9)};
        for (int k = 0; k < WHOLES; k++)
            wrong += wholes[i][k] != w[k];
    }
    for (int k = 0; k < REALS; k++)
        printf("%.3f%c", reals[24][k], k < REALS - 1 ? ' ' : '\n');
    for (int k = 0; k < WHOLES; k++)
        printf("%d%c", wholes[25][k], k < WHOLES - 1 ? ' ' : '\n');
    printf("%d wrong\n", wrong);
    cudaFree(d_reals);
    cudaFree(d_wholes);
    return wrong != 0;
}
