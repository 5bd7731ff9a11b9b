/* passes.cu: a radix sort for a portable GPU. It follows keys.cu, and passes.c gives its sizes.
 *
 * A pass is two launches, in which a block takes the same `share` of the keys. The first counts
 * their digits, into a row of `table` for the block and one for its GROUP of blocks. The second
 * adds up the rows that come before, and moves the keys a tile at a time. Each thread also stands
 * for a digit.
 *
 * A store of less than a word is an atomic on such a GPU, so words are put together where they can
 * be. */

enum { THREADS = DIGITS, TILE = THREADS * ROWS, TEAMS = THREADS / 32 };
enum { VALUE_WORDS = sizeof(Value) / 4, KEYS_IN_WORD = sizeof(Key) < 4 ? 4 / sizeof(Key) : 1 };

__global__ void count_digits(const Key *__restrict__ keys, unsigned *table, Count count,
                             Count share, int pass, unsigned first_group) {
    __shared__ unsigned bins[DIGITS];
    unsigned digit = threadIdx.x;
    bins[digit] = 0;
    __syncthreads();
    Count start = blockIdx.x * share;
    unsigned size = min(count - start, share);
    for (unsigned i = threadIdx.x; i < size; i += THREADS)
        atomicAdd(&bins[digit_of(keys[start + i], pass)], 1);
    __syncthreads();
    table[blockIdx.x * DIGITS + digit] = bins[digit];
    if (bins[digit] > 0)
        atomicAdd(&table[(first_group + blockIdx.x / GROUP) * DIGITS + digit], bins[digit]);
}

/* Ordering a tile by one digit. A team of 32 threads takes consecutive rows of 32 keys, as a warp
 * would, but its members talk through shared memory and barriers. */

struct Stage {
    Count bases[DIGITS]; /* what turns a place in the tile into one in the output */
    Count sums[DIGITS + 16];
    unsigned places[TEAMS * DIGITS]; /* first how many keys a team has, then where its next goes */
    unsigned peers[TEAMS * DIGITS];  /* a bit for each member that has the digit in this row */
    unsigned order[TILE];            /* for each place: digit << 16 | the key's index in the tile */
};

/* All threads take part. The sums are made in 16 runs of 16. */
__device__ Count sum_of_lower_digits(Stage *stage, Count number) {
    unsigned digit = threadIdx.x;
    stage->sums[digit] = number;
    __syncthreads();
    if (digit < 16) {
        Count sum = 0;
        for (unsigned i = 16 * digit; i < 16 * digit + 16; i++) {
            Count own = stage->sums[i];
            stage->sums[i] = sum;
            sum += own;
        }
        stage->sums[DIGITS + digit] = sum;
    }
    __syncthreads();
    Count sum = stage->sums[digit];
    for (unsigned run = 0; run < digit / 16; run++)
        sum += stage->sums[DIGITS + run];
    return sum;
}

/* Where the block's first key with the thread's digit goes. */
__device__ Count first_target(Stage *stage, const unsigned *table, unsigned first_group,
                              unsigned groups) {
    unsigned digit = threadIdx.x, own_group = blockIdx.x / GROUP;
    Count total = 0, before = 0;
    for (unsigned group = 0; group < groups; group++) {
        if (group == own_group)
            before = total;
        total += table[(first_group + group) * DIGITS + digit];
    }
    for (unsigned block = own_group * GROUP; block < blockIdx.x; block++)
        before += table[block * DIGITS + digit];
    return sum_of_lower_digits(stage, total) + before;
}

struct Tile {
    Count start;
    unsigned size;
    unsigned rows;  /* for each team */
    unsigned first; /* the index of this thread's first key; its next is 32 further */
    int pass;
};

__device__ void count_rows(Stage *stage, const Key *keys, Tile tile) {
    unsigned team = threadIdx.x / 32;
    for (unsigned other = 0; other < TEAMS; other++)
        stage->places[other * DIGITS + threadIdx.x] = 0;
    __syncthreads();
    unsigned end = min(tile.first + 32 * tile.rows, tile.size);
    for (unsigned i = tile.first; i < end; i += 32)
        atomicAdd(&stage->places[team * DIGITS + digit_of(keys[tile.start + i], tile.pass)], 1);
    __syncthreads();
}

/* Turns the counts into places. Returns where the next tile's first key with the digit goes. */
__device__ Count allot_places(Stage *stage, Count target) {
    unsigned digit = threadIdx.x, number = 0;
    for (unsigned team = 0; team < TEAMS; team++)
        number += stage->places[team * DIGITS + digit];
    unsigned place = sum_of_lower_digits(stage, number);
    stage->bases[digit] = target - place;
    for (unsigned team = 0; team < TEAMS; team++) {
        unsigned count = stage->places[team * DIGITS + digit];
        stage->places[team * DIGITS + digit] = place;
        place += count;
    }
    return target + number;
}

/* The last of the peers clears their bits. XORs commute, so the next row need not wait. */
__device__ void order_rows(Stage *stage, const Key *keys, Tile tile) {
    unsigned team = threadIdx.x / 32, own = 1u << threadIdx.x % 32;
    for (unsigned row = 0; row < tile.rows; row++) {
        unsigned i = tile.first + 32 * row, digit = 0, peers = 0, place = 0;
        if (i < tile.size) {
            digit = digit_of(keys[tile.start + i], tile.pass);
            atomicXor(&stage->peers[team * DIGITS + digit], own);
        }
        __syncthreads();
        if (i < tile.size) {
            peers = stage->peers[team * DIGITS + digit];
            place = stage->places[team * DIGITS + digit] + __popc(peers & (own - 1));
            stage->order[place] = digit << 16 | i;
        }
        __syncthreads();
        if (peers >> threadIdx.x % 32 == 1) {
            stage->places[team * DIGITS + digit] = place + 1;
            atomicXor(&stage->peers[team * DIGITS + digit], peers);
        }
    }
}

/* Storing a tile. Neighbouring threads store neighbouring keys of a digit. */

__device__ Count index_at(const Stage *stage, Tile tile, unsigned place) {
    return tile.start + (stage->order[place] & 0xffff);
}

/* Whether these places exist, and go side by side. `first` may have wrapped below 0. */
__device__ bool fills_word(const Stage *stage, Tile tile, unsigned first) {
    return first < tile.size && first + KEYS_IN_WORD <= tile.size &&
           stage->order[first] >> 16 == stage->order[first + KEYS_IN_WORD - 1] >> 16;
}

__device__ void store_key(const Stage *stage, const Key *keys_in, Key *keys_out, Tile tile,
                          unsigned place, Count to, bool is_aligned) {
    unsigned part = to % KEYS_IN_WORD;
    if (KEYS_IN_WORD == 1 || !is_aligned || !fills_word(stage, tile, place - part)) {
        keys_out[to] = keys_in[index_at(stage, tile, place)];
    } else if (part == 0) {
        unsigned word = 0;
        for (unsigned i = 0; i < KEYS_IN_WORD; i++)
            word |= (unsigned)keys_in[index_at(stage, tile, place + i)] << 32 / KEYS_IN_WORD * i;
        ((unsigned *)keys_out)[to / KEYS_IN_WORD] = word;
    }
}

/* Values are moved as words, so that they need no 64-bit integers. */
__device__ void store_value(const unsigned *values_in, unsigned *values_out, Count from, Count to,
                            bool has_values_in) {
    values_out[to * VALUE_WORDS] = has_values_in ? values_in[from * VALUE_WORDS] : (unsigned)from;
    if (VALUE_WORDS == 2)
        values_out[2 * to + 1] =
            has_values_in ? values_in[2 * from + 1] : (unsigned)(from >> 16 >> 16);
}

/* Keys and values are read out of order within a tile. __restrict__ lets those reads be cached. */
__global__ void move_keys(const Key *__restrict__ keys_in, Key *__restrict__ keys_out,
                          const unsigned *__restrict__ values_in, unsigned *__restrict__ values_out,
                          const unsigned *__restrict__ table, Count count, Count share, int pass,
                          unsigned first_group, unsigned groups, int has_values_in,
                          int is_aligned) {
    __shared__ Stage stage;
    for (unsigned team = 0; team < TEAMS; team++)
        stage.peers[team * DIGITS + threadIdx.x] = 0;
    Count target = first_target(&stage, table, first_group, groups);
    Count start = blockIdx.x * share, end = min(count, start + share);
    for (; start < end; start += TILE) {
        unsigned size = min(end - start, (Count)TILE), rows = (size + THREADS - 1) / THREADS;
        Tile tile = {start, size, rows, threadIdx.x / 32 * 32 * rows + threadIdx.x % 32, pass};
        count_rows(&stage, keys_in, tile);
        target = allot_places(&stage, target);
        order_rows(&stage, keys_in, tile);
        for (unsigned place = threadIdx.x; place < size; place += THREADS) {
            Count to = stage.bases[stage.order[place] >> 16] + place;
            store_key(&stage, keys_in, keys_out, tile, place, to, is_aligned);
            if (HAS_VALUES)
                store_value(values_in, values_out, index_at(&stage, tile, place), to,
                            has_values_in);
        }
        __syncthreads();
    }
}

/* Values that were not carried: `order` is their sorted indices. A thread fills four bytes. */

__device__ Count source_of(const Count *order, Count byte, unsigned size) {
    return order[byte / size] * size + byte % size;
}

__global__ void fetch_values(const unsigned char *from, unsigned char *to, const Count *order,
                             Count bytes, unsigned size, int has_words, int is_aligned) {
    Count step = (Count)gridDim.x * THREADS * 4;
    for (Count at = ((Count)blockIdx.x * THREADS + threadIdx.x) * 4; at < bytes; at += step) {
        if (has_words) {
            ((unsigned *)to)[at / 4] = ((const unsigned *)from)[source_of(order, at, size) / 4];
        } else if (is_aligned && at + 4 <= bytes) {
            unsigned word = 0;
            for (unsigned i = 0; i < 4; i++)
                word |= (unsigned)from[source_of(order, at + i, size)] << 8 * i;
            ((unsigned *)to)[at / 4] = word;
        } else {
            for (Count byte = at; byte < min(at + 4, bytes); byte++)
                to[byte] = from[source_of(order, byte, size)];
        }
    }
}
