/* sweeps.cu: a radix sort that reads and writes each key once for each of its bytes, after Adinets
 * and Merrill's Onesweep. It follows keys.cu, and sweeps.c explains its sizes.
 *
 * A block takes a tile. A warp takes ROWS consecutive rows of 32 keys in it, and keeps them in
 * registers. The first 256 threads also stand for a digit each. */

enum { PASSES = sizeof(Key), WARPS = THREADS / 32, TILE = THREADS * ROWS };
const unsigned ALL = 0xffffffff;

struct Stage {
    Count bases[DIGITS]; /* what turns a place in the tile into one in the output */
    Count sums[DIGITS / 32];
    unsigned places[WARPS][DIGITS]; /* first how many keys a warp has, then where its next goes */
    Key keys[TILE];
    Value values[HAS_VALUES ? TILE : 1];
    unsigned ticket;
};

extern __shared__ Count memory[];

/* It fills the last tile, and is last in every pass. */
const Key LAST_KEY = IS_REAL || IS_SIGNED ? SIGN - 1 : ~(Word)0;

/* Counting every pass's digits beforehand */

enum { COUNT_ROWS = 16 };

/* Neighbouring lanes count in different copies of a bin, which lie in different banks. */
__device__ void count_key(unsigned *bins, Word key) {
#pragma unroll
    for (int pass = 0; pass < PASSES; pass++)
        atomicAdd(&bins[(pass * DIGITS + digit_of(key, pass)) * COPIES + threadIdx.x % COPIES], 1);
}

/* Each block takes `share` keys. `totals` starts as zeros. */
__global__ void __launch_bounds__(COUNT_THREADS)
    count_digits(const Key *keys, Count count, Count share, Count *totals) {
    unsigned *bins = (unsigned *)memory;
    for (int i = threadIdx.x; i < PASSES * DIGITS * COPIES; i += COUNT_THREADS)
        bins[i] = 0;
    __syncthreads();

    Count at = blockIdx.x * share + threadIdx.x, end = min(count, (blockIdx.x + 1) * share);
    for (; at + (COUNT_ROWS - 1) * COUNT_THREADS < end; at += COUNT_ROWS * COUNT_THREADS) {
        Word loaded[COUNT_ROWS];
#pragma unroll
        for (int row = 0; row < COUNT_ROWS; row++)
            loaded[row] = (keys + at)[row * COUNT_THREADS];
#pragma unroll
        for (int row = 0; row < COUNT_ROWS; row++)
            count_key(bins, loaded[row]);
    }
    for (; at < end; at += COUNT_THREADS)
        count_key(bins, keys[at]);
    __syncthreads();

    for (int bin = threadIdx.x; bin < PASSES * DIGITS; bin += COUNT_THREADS) {
        Count sum = 0;
        for (int i = 0; i < COPIES; i++)
            sum += bins[bin * COPIES + (bin + i) % COPIES];
        if (sum > 0)
            atomicAdd(&totals[bin], sum);
    }
}

/* Ordering a tile by one digit */

struct Rows {
    Word keys[ROWS];
    Value values[ROWS];
};

/* Where this thread's first key lies in the tile. Its next is 32 further. */
__device__ int first_place() {
    return threadIdx.x / 32 * 32 * ROWS + threadIdx.x % 32;
}

__device__ void load_keys(Rows *own, const Key *keys, int size) {
    int first = first_place();
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        own->keys[row] =
            size == TILE || size - first > 32 * row ? (keys + first)[32 * row] : LAST_KEY;
}

/* With no `values`, each key's is its index. */
__device__ void load_values(Rows *own, const Value *values, Count start, int size) {
    int first = first_place();
#pragma unroll
    for (int row = 0; row < ROWS && HAS_VALUES; row++) {
        own->values[row] = start + first + 32 * row;
        if (values && size - first > 32 * row)
            own->values[row] = (values + start + first)[32 * row];
    }
}

/* `ones` is ALL, which the compiler must not know. Here it stops the digits from being kept in
 * registers until they are needed again, where there is no room for them. */
__device__ void count_rows(Stage *stage, const Rows *own, int pass, unsigned ones) {
    unsigned *counts = stage->places[threadIdx.x / 32];
#pragma unroll
    for (int i = 0; i < DIGITS; i += 32)
        counts[i + threadIdx.x % 32] = 0;
    __syncwarp();
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        atomicAdd(&counts[digit_of(own->keys[row] & (Word)(int)ones, pass)], 1);
}

/* All threads take part; the result is for those that stand for a digit. */
__device__ Count sum_of_lower_digits(Stage *stage, Count number) {
    unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    Count sum = number;
#pragma unroll
    for (int step = 1; step < 32; step *= 2) {
        Count lower = __shfl_up_sync(ALL, sum, step);
        if (lane >= step)
            sum += lower;
    }
    if (lane == 31 && warp < DIGITS / 32)
        stage->sums[warp] = sum;
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < warp % (DIGITS / 32); i++)
        sum += stage->sums[i];
    return sum - number;
}

__device__ unsigned keys_with_own_digit(const Stage *stage) {
    unsigned number = 0;
    if (threadIdx.x < DIGITS)
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            number += stage->places[warp][threadIdx.x];
    return number;
}

/* Turns the counts into places, and returns the first place of the thread's digit. */
__device__ unsigned allot_places(Stage *stage, unsigned number) {
    unsigned first = sum_of_lower_digits(stage, number), place = first;
    if (threadIdx.x < DIGITS)
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++) {
            unsigned count = stage->places[warp][threadIdx.x];
            stage->places[warp][threadIdx.x] = place;
            place += count;
        }
    __syncthreads();
    return first;
}

/* Written so, a bit takes three instructions, and the multiplier does one of them. With ~ in place
 * of the product it takes six, on the integer units, which are the busiest. */
__device__ unsigned lanes_with_digit(unsigned digit, unsigned ones) {
    unsigned lanes = ALL;
#pragma unroll
    for (int bit = 0; bit < 8; bit++) {
        bool is_clear = (digit & 1 << bit) == 0;
        unsigned alike = __ballot_sync(ALL, is_clear);
        if (!is_clear)
            alike = alike * ones + ones;
        lanes &= alike;
    }
    return lanes;
}

__device__ void stage_rows(Stage *stage, const Rows *own, int pass, unsigned ones) {
    unsigned *places = stage->places[threadIdx.x / 32], lane = threadIdx.x % 32;
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        unsigned digit = digit_of(own->keys[row], pass), peers = lanes_with_digit(digit, ones);
        unsigned place = places[digit] + __popc(peers & ~(ALL << lane));
        __syncwarp();
        if ((peers & ALL << 1 << lane) == 0)
            places[digit] = place + 1;
        __syncwarp();
        stage->keys[place] = own->keys[row];
        if (HAS_VALUES)
            stage->values[place] = own->values[row];
    }
}

/* All passes, for keys that fit in one tile. */
__global__ void __launch_bounds__(THREADS)
    sort_tile(const Key *keys_in, Key *keys_out, const Value *values_in, Value *values_out,
              int size, unsigned ones) {
    Stage *stage = (Stage *)memory;
    Rows own;
    load_keys(&own, keys_in, size);
    load_values(&own, values_in, 0, size);
#pragma unroll 1
    for (int pass = 0; pass < PASSES; pass++) {
        count_rows(stage, &own, pass, ones);
        __syncthreads();
        allot_places(stage, keys_with_own_digit(stage));
        stage_rows(stage, &own, pass, ones);
        __syncthreads();
        load_keys(&own, stage->keys, TILE);
        load_values(&own, stage->values, 0, TILE);
    }
    for (int place = threadIdx.x; place < size; place += THREADS) {
        keys_out[place] = stage->keys[place];
        if (HAS_VALUES)
            values_out[place] = stage->values[place];
    }
}

/* The chain of tiles
 *
 * Each tile has a link for each digit: a number, with a state in the top two bits. The states count
 * on from pass to pass, so that the links need clearing only once. */

enum { WAITING, COUNTED, PLACED }; /* no number; the tile's own keys; where the next tile's go */
const Count STATE = (Count)1 << (8 * sizeof(Count) - 2);

__device__ Count state_in(int pass, int state) {
    return (2 * pass + state) * STATE;
}

/* It reads WINDOW links at once. Those before the first tile's must exist, and are ignored. */
__device__ Count look_back(const volatile Count *link, int pass) {
    for (Count sum = 0;;) {
        Count seen[WINDOW];
#pragma unroll
        for (int i = 0; i < WINDOW; i++)
            seen[i] = link[-(i + 1) * DIGITS];
#pragma unroll
        for (int i = 0; i < WINDOW; i++) {
            Count word = seen[i] - state_in(pass, WAITING);
            if (word < COUNTED * STATE)
                break;
            sum += word;
            if (word >= PLACED * STATE)
                return sum % STATE;
            link -= DIGITS;
        }
    }
}

/* Neighbouring threads store neighbouring keys of a digit. */
__device__ void store_tile(const Stage *stage, Key *keys, Value *values, int pass, int size) {
#pragma unroll
    for (int row = 0; row < ROWS; row++) {
        unsigned place = row * THREADS + threadIdx.x;
        if (size == TILE || place < size) {
            Key key = stage->keys[place];
            Count to = stage->bases[digit_of(key, pass)] + place;
            keys[to] = key;
            if (HAS_VALUES)
                values[to] = stage->values[place];
        }
    }
}

/* One pass. Blocks draw tickets, so a tile waits only for ones that have started. */
__global__ void __launch_bounds__(THREADS, BLOCKS)
    sweep(const Key *keys_in, Key *keys_out, const Value *values_in, Value *values_out, Count count,
          int pass, const Count *totals, unsigned *tickets, Count *chain, unsigned ones) {
    Stage *stage = (Stage *)memory;
    if (threadIdx.x == 0)
        stage->ticket = atomicAdd(&tickets[pass], 1);
    __syncthreads();
    unsigned tile = stage->ticket, digit = threadIdx.x;
    Count start = (Count)tile * TILE;
    int size = min(count - start, (Count)TILE);

    Rows own;
    if (size == TILE)
        load_keys(&own, keys_in + start, TILE);
    else
        load_keys(&own, keys_in + start, size);
    count_rows(stage, &own, pass, ones);
    load_values(&own, values_in, start, size);
    __syncthreads();

    volatile Count *link = chain + (size_t)tile * DIGITS + digit;
    unsigned number = keys_with_own_digit(stage);
    if (digit < DIGITS && tile > 0)
        *link = state_in(pass, COUNTED) + number;
    unsigned first = allot_places(stage, number);
    Count target = 0;
    if (tile == 0)
        target = sum_of_lower_digits(stage, totals[pass * DIGITS + digit % DIGITS]);

    stage_rows(stage, &own, pass, ones);
    if (digit < DIGITS) {
        if (tile > 0)
            target = look_back(link, pass);
        *link = state_in(pass, PLACED) + target + number;
        stage->bases[digit] = target - first;
    }
    __syncthreads();
    if (size == TILE)
        store_tile(stage, keys_out, values_out, pass, TILE);
    else
        store_tile(stage, keys_out, values_out, pass, size);
}

/* Values too large to carry: `order` is their sorted indices. Each has `units` words, or bytes. */
__global__ void fetch_values(const void *from, void *to, const Value *order, size_t count,
                             size_t units, int has_words) {
    size_t step = (size_t)gridDim.x * blockDim.x;
    for (size_t at = (size_t)blockIdx.x * blockDim.x + threadIdx.x; at < count * units;
         at += step) {
        size_t source = order[at / units] * units + at % units;
        if (has_words)
            ((unsigned *)to)[at] = ((const unsigned *)from)[source];
        else
            ((char *)to)[at] = ((const char *)from)[source];
    }
}
