/* formulas.h: the Black-Scholes formula of the C and CUDA peers. */
#ifndef BENCH_FORMULAS_H
#define BENCH_FORMULAS_H

#include <math.h>

#ifdef __CUDACC__
#define FORMULA static __device__ inline
#else
#define FORMULA static inline __attribute__((always_inline))
#endif

/* Abramowitz and Stegun's polynomial 26.2.17, since ISPC has no erf. */
FORMULA float normal_cdf(float d) {
    float k = 1 / (1 + 0.2316419f * fabsf(d));
    float series =
        k * (0.31938153f +
             k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

FORMULA float call_price(float rate, float volatility, float years, float spot, float strike) {
    float spread = volatility * sqrtf(years);
    float d = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * years) / spread;
    return spot * normal_cdf(d) - strike * expf(-rate * years) * normal_cdf(d - spread);
}

#endif
