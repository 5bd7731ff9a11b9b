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

// The functions of pieces.h.

export uniform float add_up(uniform int n, const uniform float x[]) { return sum(n, x, x); }

// Only one addition links a vector to the next.
export void scan(uniform int n, const uniform float x[], uniform float before, uniform float r[]) {
    float carry = 0;
    for (uniform int first = 0; first < n; first += programCount) {
        uniform bool whole = first + programCount <= n;
        int i = first + programIndex;
        float total = 0;
        if (whole)
            total = x[i];
        else if (i < n)
            total = x[i];
#pragma unroll
        for (uniform int step = 1; step < programCount; step *= 2) {
            float earlier = shuffle(total, (programIndex - step) & (programCount - 1));
            total += select(programIndex >= step, earlier, 0.0f);
        }
        if (whole)
            r[i] = before + (carry + total);
        else if (i < n)
            r[i] = before + (carry + total);
        carry += broadcast(total, programCount - 1);
    }
}

export uniform int count_above(uniform int n, const uniform float x[], uniform float threshold) {
    int count = 0;
    foreach (i = 0 ... n)
        count += x[i] > threshold ? 1 : 0;
    return reduce_add(count);
}

export void keep_above(uniform int n, const uniform float x[], uniform float threshold,
                       uniform int kept, uniform unsigned int r[]) {
    uniform int written = 0;
    foreach (i = 0 ... n) {
        if (x[i] > threshold)
            written += packed_store_active(&r[written], intbits(x[i]));
    }
}

// Each lane has bins of its own, so no two lanes meet.
export void count_keys(uniform int n, const uniform int keys[], uniform unsigned int bins[]) {
    unsigned int lanes[256];
    for (uniform int bin = 0; bin < 256; bin++)
        lanes[bin] = 0;
    foreach (i = 0 ... n)
        lanes[keys[i]]++;
    for (uniform int bin = 0; bin < 256; bin++)
        bins[bin] = reduce_add(lanes[bin]);
}
