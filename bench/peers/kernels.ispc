// kernels.ispc: the workloads in ISPC, fused by hand. Each call does one thread's piece.

export uniform int ispc_version() { return 100 * ISPC_MAJOR_VERSION + ISPC_MINOR_VERSION; }

export void saxpy(uniform int n, const uniform float x[], const uniform float y[],
                  uniform float r[]) {
    foreach (i = 0 ... n)
        r[i] = 2.5f * x[i] + y[i];
}

export void chain(uniform int n, const uniform float x[], const uniform float unused[],
                  uniform float r[]) {
    foreach (i = 0 ... n)
        r[i] = sin(x[i]) * 2 + 1;
}

static inline float normal_cdf(float d) {
    float k = 1 / (1 + 0.2316419f * abs(d));
    float series = k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f +
                   k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * exp(-0.5f * d * d) * series;
    return d > 0 ? 1 - tail : tail;
}

export void black_scholes(uniform int n, const uniform float spot[], const uniform float strike[],
                          uniform float price[]) {
    const uniform float rate = 0.02f, volatility = 0.3f, years = 2.0f;
    uniform float spread = volatility * sqrt(years), discount = exp(-rate * years);
    uniform float drift = (rate + 0.5f * volatility * volatility) * years;
    foreach (i = 0 ... n) {
        float d = (log(spot[i] / strike[i]) + drift) / spread;
        price[i] = spot[i] * normal_cdf(d) - strike[i] * discount * normal_cdf(d - spread);
    }
}

export uniform float sum(uniform int n, const uniform float x[], const uniform float unused[]) {
    float total = 0;
    foreach (i = 0 ... n)
        total += x[i];
    return reduce_add(total);
}

export uniform float distance(uniform int n, const uniform float x[], const uniform float y[]) {
    float total = 0;
    foreach (i = 0 ... n)
        total += (x[i] - y[i]) * (x[i] - y[i]);
    return reduce_add(total);
}

export void mandelbrot_row(uniform int width, uniform float dx, uniform float cy,
                           uniform int limit, uniform float escape[]) {
    foreach (column = 0 ... width) {
        float cx = column * dx - 2;
        float x = cx, y = cy;
        int i = 0;
        for (; i < limit; i++) {
            if (x * x + y * y > 4)
                break;
            // Lanes that have escaped never read x and y again, so they need no blending.
            unmasked {
                float next = x * x - y * y + cx;
                y = 2 * x * y + cy;
                x = next;
            }
        }
        escape[column] = i;
    }
}

// `n` is a multiple of the widest target's 64 lanes.
export void attract(uniform int n, uniform int sources, uniform float piece[],
                    const uniform float bodies[], uniform float pull[]) {
    for (uniform int first = 0; first < n; first += programCount) {
        float px, py, pz, mass, x = 0, y = 0, z = 0;
        aos_to_soa4(&piece[4 * first], &px, &py, &pz, &mass);
        for (uniform int j = 0; j < sources; j++) {
            float dx = bodies[4 * j] - px, dy = bodies[4 * j + 1] - py, dz = bodies[4 * j + 2] - pz;
            float inverse = 1 / sqrt(dx * dx + dy * dy + dz * dz + 0.01f);
            float strength = bodies[4 * j + 3] * inverse * inverse * inverse;
            x += dx * strength;
            y += dy * strength;
            z += dz * strength;
        }
        soa_to_aos3(x, y, z, &pull[3 * first]);
    }
}
