/* sort.c: all threads split the rows into buckets of neighbouring keys, and then each sorts whole
 * buckets in its cache. A sample sets the buckets' bounds, so skewed keys fill them evenly too, and
 * a bucket that is still large is split again. Every step is stable, so the result is the same for
 * any number of threads.
 *
 * The first split of floating keys puts the zeros and the NaNs in buckets of their own, and parts
 * the signs. From then on all keys are in the order of their bits, or in its reverse. */
#include "device/cpu/sort.h"

#include "base/error.h"
#include "base/hash.h"
#include "device/cpu/sort_piece.h"

#include <stdlib.h>

enum {
    BUCKET_ROWS = 4096, /* the aim, while that takes no more than MOST_AIMED buckets */
    MOST_AIMED = 2048,
    KEY_CLASSES = 4,                            /* negative, zero, positive and NaN */
    MAX_BUCKETS = 2 * MOST_AIMED + KEY_CLASSES, /* any two neighbours exceed the aim */
    GAP = 16, /* keeps the cursors of two chunks on different cache lines */
    SAMPLES_PER_BUCKET = 16,
    CELL_BITS_PER_BUCKET = 7,
    MAX_CELL_BITS = 16,
    CHUNK_ROWS = 16384,    /* the least that is worth a thread */
    PIECE_BYTES = 1 << 20, /* the most that one thread sorts without splitting it */
};

typedef struct sorter {
    br_threads *threads;
    int thread_count;
    int64_t piece_rows;
    /* For the split in progress: */
    uint16_t *cells;
    br_key_range *ranges; /* of each chunk */
    int64_t *cursors;     /* for each chunk and bucket */
} sorter;

typedef struct split {
    const sorter *sorter;
    br_piece_of_sort piece;
    br_splitters by;
    int chunks, aimed, buckets;
    int zeros; /* their bucket, if the splitters have classes */
    int64_t starts[MAX_BUCKETS + 1];
} split;

static int chunks_for(int threads, int64_t count) {
    return (int)br_min(threads, br_ceil_div(count, CHUNK_ROWS));
}

static int buckets_for(int64_t count) {
    return (int)br_min(br_max(count / BUCKET_ROWS, 1), MOST_AIMED);
}

static int cell_bits_for(int buckets) {
    return (int)br_min(br_bit_length((uint64_t)buckets - 1) + CELL_BITS_PER_BUCKET, MAX_CELL_BITS);
}

static br_piece_of_sort chunk_of(const split *s, int64_t chunk) {
    int64_t count = s->piece.rows.count, first = count * chunk / s->chunks;
    return br_part_of_piece(&s->piece, first, count * (chunk + 1) / s->chunks - first);
}

static int64_t *cursors_of(const split *s, int64_t chunk) {
    return s->sorter->cursors + chunk * (s->buckets + GAP);
}

typedef void step(const split *s, int64_t index);

typedef struct steps {
    const split *split;
    step *run;
} steps;

static void run_steps(void *data, int64_t first, int64_t end, int worker) {
    (void)worker;
    const steps *job = data;
    for (int64_t index = first; index < end; index++)
        job->run(job->split, index);
}

static void in_parallel(const split *s, int count, step *run) {
    br_threads_run(s->sorter->threads, count, s->chunks > 1 ? 1 : count, run_steps,
                   &(steps){s, run});
}

/* Choosing splitters */

static void measure_chunk(const split *s, int64_t chunk) {
    br_rows rows = chunk_of(s, chunk).rows;
    br_measure_keys(&rows, &s->sorter->ranges[chunk]);
}

/* False if all keys are equal. */
static bool spread_cells_over_range(split *s) {
    in_parallel(s, s->chunks, measure_chunk);
    br_key_range all = s->sorter->ranges[0];
    for (int chunk = 1; chunk < s->chunks; chunk++)
        br_widen_range(&all, s->sorter->ranges[chunk]);
    int top = br_bit_length(all.high - all.low), width = (int)br_min(cell_bits_for(s->aimed), top);
    s->by.digit = (br_digit){all.low, top - width, width};
    return top > 0;
}

static void count_samples(const split *s) {
    const br_rows *rows = &s->piece.rows;
    memset(s->by.buckets, 0, (((size_t)1 << s->by.digit.width) + 2) * sizeof(uint16_t));
    for (int i = 0; i < s->aimed * SAMPLES_PER_BUCKET; i++) {
        int64_t index = (int64_t)(br_hash_word(1, (uint64_t)i) % (uint64_t)rows->count);
        s->by.buckets[br_cell_of(&s->by, s->by.has_classes, br_key_at(rows, index))]++;
    }
}

/* Deals `count` cells out to new buckets. Each cell's number of samples gives way to its bucket. */
static void fill_buckets(split *s, int64_t first, int64_t count, int direction) {
    int bucket = s->buckets, samples = 0;
    for (int64_t i = 0; i < count; i++) {
        uint16_t *cell = &s->by.buckets[first + i * direction];
        if (samples > 0 && *cell > 0 && samples + *cell > SAMPLES_PER_BUCKET) {
            bucket++;
            samples = 0;
        }
        samples += *cell;
        *cell = (uint16_t)bucket;
    }
    s->buckets = bucket + 1;
}

static void choose_buckets(split *s) {
    int64_t cells = (int64_t)1 << s->by.digit.width;
    count_samples(s);
    if (s->by.has_classes) {
        fill_buckets(s, cells - 1, cells / 2, -1);
        s->zeros = s->buckets;
        fill_buckets(s, cells, 1, 1);
        fill_buckets(s, 0, cells / 2, 1);
        fill_buckets(s, cells + 1, 1, 1);
    } else { /* the lowest and the highest key part here, so splitting ends whatever the sample */
        fill_buckets(s, 0, cells / 2, 1);
        fill_buckets(s, cells / 2, cells / 2, 1);
    }
}

/* Splitting */

static void count_chunk(const split *s, int64_t chunk) {
    br_rows rows = chunk_of(s, chunk).rows;
    memset(cursors_of(s, chunk), 0, (size_t)s->buckets * sizeof(int64_t));
    br_count_buckets(&rows, &s->by, cursors_of(s, chunk));
}

static void place_buckets(split *s) {
    int64_t place = 0;
    for (int bucket = 0; bucket < s->buckets; bucket++) {
        s->starts[bucket] = place;
        for (int chunk = 0; chunk < s->chunks; chunk++) {
            int64_t *cursor = &cursors_of(s, chunk)[bucket], count = *cursor;
            *cursor = place;
            place += count;
        }
    }
    s->starts[s->buckets] = place;
}

static void move_chunk(const split *s, int64_t chunk) {
    br_rows from = chunk_of(s, chunk).rows, to = br_free_rows(&s->piece);
    br_move_to_buckets(&from, &to, &s->by, cursors_of(s, chunk));
}

static void bring_chunk_home(const split *s, int64_t chunk) {
    br_piece_of_sort piece = chunk_of(s, chunk);
    br_bring_home(&piece);
}

/* Sorting the buckets */

static br_piece_of_sort bucket_of(const split *s, int64_t bucket) {
    int64_t first = s->starts[bucket];
    br_piece_of_sort piece = br_part_of_piece(&s->piece, first, s->starts[bucket + 1] - first);
    if (bucket < s->zeros)
        piece.rows.flip = piece.home.flip = piece.spare.flip = s->by.magnitude;
    return piece;
}

static bool holds_one_class(const split *s, int64_t bucket) {
    return s->by.has_classes && (bucket == s->zeros || bucket == s->buckets - 1);
}

static void sort_bucket_if_small(const split *s, int64_t bucket) {
    br_piece_of_sort piece = bucket_of(s, bucket);
    if (piece.rows.count > s->sorter->piece_rows)
        return;
    if (holds_one_class(s, bucket))
        br_bring_home(&piece);
    else
        br_sort_piece(piece);
}

static void sort_by_splitting(const sorter *owner, br_piece_of_sort piece, br_splitters by,
                              bool is_in_order) {
    split s = {.sorter = owner, .piece = piece, .by = by};
    s.chunks = chunks_for(owner->thread_count, piece.rows.count);
    s.aimed = buckets_for(piece.rows.count);
    s.by.buckets = owner->cells;
    if (is_in_order || (!by.has_classes && !spread_cells_over_range(&s))) {
        in_parallel(&s, s.chunks, bring_chunk_home);
        return;
    }
    choose_buckets(&s);
    in_parallel(&s, s.chunks, count_chunk);
    place_buckets(&s);
    in_parallel(&s, s.chunks, move_chunk);
    s.piece.rows = br_free_rows(&s.piece);
    in_parallel(&s, s.buckets, sort_bucket_if_small);
    for (int bucket = 0; bucket < s.buckets; bucket++)
        if (s.starts[bucket + 1] - s.starts[bucket] > owner->piece_rows)
            sort_by_splitting(owner, bucket_of(&s, bucket), (br_splitters){0},
                              holds_one_class(&s, bucket));
}

static br_splitters first_splitters(const br_sort_job *job) {
    int bits = 8 * job->keys.size;
    int width = (int)br_min(cell_bits_for(buckets_for(job->count)), bits);
    br_splitters by = {.digit = {0, bits - width, width}, .has_classes = true};
    switch (job->key_type) {
    case IR_F32: by.magnitude = INT32_MAX, by.infinity = 0x7f800000; return by;
    case IR_F64: by.magnitude = INT64_MAX, by.infinity = 0x7ff0000000000000; return by;
    case IR_BOOL: by.magnitude = UINT8_MAX; return by;
    default: return (br_splitters){0};
    }
}

static bool has_avx2(const br_device *device) {
#if defined(__x86_64__)
    return device->target.simd >= BR_SIMD_AVX2 && __builtin_cpu_supports("bmi2");
#else
    (void)device;
    return false;
#endif
}

static br_piece_of_sort all_rows(const br_device *device, const br_sort_job *job) {
    const br_sort_array *keys = &job->keys, *values = &job->values;
    uint64_t sign = ir_is_signed(job->key_type) ? (uint64_t)1 << (8 * keys->size - 1) : 0;
    br_rows rows = {(char *)keys->from, (char *)values->from, job->count,
                    keys->size,         values->size,         sign,
                    has_avx2(device)};
    br_piece_of_sort all = {rows, rows, rows};
    all.home.keys = keys->to;
    all.home.values = values->to;
    all.spare.keys = keys->spare;
    all.spare.values = values->spare;
    return all;
}

br_status br_cpu_sort(br_device *device, br_threads *threads, const br_sort_job *job) {
    br_piece_of_sort all = all_rows(device, job);
    br_splitters by = first_splitters(job);
    sorter owner = {.threads = threads, .thread_count = device->settings->threads};
    owner.piece_rows = br_min(PIECE_BYTES / (job->keys.size + job->values.size),
                              job->count / (2 * owner.thread_count));
    owner.piece_rows = br_max(owner.piece_rows, 2 * CHUNK_ROWS);
    if (!by.has_classes && job->count <= owner.piece_rows) {
        br_sort_piece(all);
        return BR_OK;
    }
    size_t chunks = (size_t)chunks_for(owner.thread_count, job->count);
    int aimed = buckets_for(job->count);
    owner.cells = malloc((((size_t)1 << cell_bits_for(aimed)) + 2) * sizeof(uint16_t));
    owner.ranges = malloc(chunks * sizeof(br_key_range));
    owner.cursors = malloc(chunks * (size_t)(2 * aimed + KEY_CLASSES + GAP) * sizeof(int64_t));
    bool has_tables = owner.cells && owner.ranges && owner.cursors;
    if (has_tables)
        sort_by_splitting(&owner, all, by, false);
    free(owner.cells);
    free(owner.ranges);
    free(owner.cursors);
    return has_tables ? BR_OK : BR_FAIL_MEMORY();
}
