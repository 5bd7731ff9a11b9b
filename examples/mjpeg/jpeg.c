/* jpeg.c: the serial part of JPEG: its markers and Huffman codes, with the example tables of
 * ITU-T T.81, annex K. */
#include "jpeg.h"

#include "program.h"

#include <stdlib.h>
#include <string.h>

enum {
    SOF = 0xffc0,
    DHT = 0xffc4,
    SOI = 0xffd8,
    EOI = 0xffd9,
    SOS = 0xffda,
    DQT = 0xffdb,
    JFIF = 0xffe0
};
enum { END_OF_BLOCK = 0x00, SIXTEEN_ZEROS = 0xf0 };

/* clang-format off */
static const uint8_t usual_steps[2][8][8] = {
    {{16, 11, 10, 16, 24, 40, 51, 61},     {12, 12, 14, 19, 26, 58, 60, 55},
     {14, 13, 16, 24, 40, 57, 69, 56},     {14, 17, 22, 29, 51, 87, 80, 62},
     {18, 22, 37, 56, 68, 109, 103, 77},   {24, 35, 55, 64, 81, 104, 113, 92},
     {49, 64, 78, 87, 103, 121, 120, 101}, {72, 92, 95, 98, 112, 100, 103, 99}},
    {{17, 18, 24, 47, 99, 99, 99, 99},     {18, 21, 26, 66, 99, 99, 99, 99},
     {24, 26, 56, 99, 99, 99, 99, 99},     {47, 66, 99, 99, 99, 99, 99, 99},
     {99, 99, 99, 99, 99, 99, 99, 99},     {99, 99, 99, 99, 99, 99, 99, 99},
     {99, 99, 99, 99, 99, 99, 99, 99},     {99, 99, 99, 99, 99, 99, 99, 99}}};

/* DC and AC for luma, then for chroma. The symbols of 16 bits are all the others, in order. */
static const struct code_book {
    uint8_t counts[16], symbols[43];
} books[4] = {
    {{0, 1, 5, 1, 1, 1, 1, 1, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
    {{0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125},
     {0x01, 0x02, 0x03, 0x00, 0x04, 0x11, 0x05, 0x12, 0x21, 0x31, 0x41, 0x06, 0x13, 0x51, 0x61,
      0x07, 0x22, 0x71, 0x14, 0x32, 0x81, 0x91, 0xa1, 0x08, 0x23, 0x42, 0xb1, 0xc1, 0x15, 0x52,
      0xd1, 0xf0, 0x24, 0x33, 0x62, 0x72, 0x82}},
    {{0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}},
    {{0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119},
     {0x00, 0x01, 0x02, 0x03, 0x11, 0x04, 0x05, 0x21, 0x31, 0x06, 0x12, 0x41, 0x51, 0x07, 0x61,
      0x71, 0x13, 0x22, 0x32, 0x81, 0x08, 0x14, 0x42, 0x91, 0xa1, 0xb1, 0xc1, 0x09, 0x23, 0x33,
      0x52, 0xf0, 0x15, 0x62, 0x72, 0xd1, 0x0a, 0x16, 0x24, 0x34, 0xe1, 0x25, 0xf1}}};
/* clang-format on */

typedef struct code {
    uint16_t bits, length;
} code;

typedef struct writer {
    FILE *file;
    uint64_t pending;
    int pending_count;
    int rows[64], columns[64]; /* in zigzag order */
    code codes[4][256];
    int last_dc[3];
} writer;

void choose_steps(settings *s, int quality) {
    int percent = quality < 50 ? 5000 / quality : 200 - 2 * quality;
    for (int i = 0; i < 128; i++) {
        int step = (usual_steps[i / 64][i / 8 % 8][i % 8] * percent + 50) / 100;
        s->steps[i / 64][i / 8 % 8][i % 8] = step < 1 ? 1 : step > 255 ? 255 : step;
    }
}

spectrum allocate_spectrum(const video *v, int component) {
    spectrum s = {(v->planes[1].width + 7) / 8 * (component ? 1 : v->across),
                  (v->planes[1].height + 7) / 8 * (component ? 1 : v->down)};
    s.blocks = allocate((size_t)s.columns * s.rows, sizeof *s.blocks);
    return s;
}

static void put_byte(const writer *w, long byte) {
    putc_unlocked((int)(byte & 0xff), w->file);
}

static void put_word(const writer *w, long word) {
    put_byte(w, word >> 8);
    put_byte(w, word);
}

static void put_segment(const writer *w, int marker, const uint8_t *bytes, int count) {
    put_word(w, marker);
    put_word(w, count + 2);
    fwrite(bytes, 1, count, w->file);
}

static void put_bits(writer *w, unsigned bits, int count) {
    w->pending = w->pending << count | (bits & ((1u << count) - 1));
    for (w->pending_count += count; w->pending_count >= 8;) {
        w->pending_count -= 8;
        uint8_t byte = (uint8_t)(w->pending >> w->pending_count);
        put_byte(w, byte);
        if (byte == 0xff) /* It would start a marker. */
            put_byte(w, 0);
    }
}

static void put_number(writer *w, const code *codes, int zeros, int value) {
    int size = value ? 32 - __builtin_clz(abs(value)) : 0;
    code c = codes[zeros << 4 | size];
    put_bits(w, c.bits, c.length);
    put_bits(w, value - (value < 0), size);
}

static void put_block(writer *w, int component, const coded_block *block) {
    const code *dc = w->codes[component ? 2 : 0], *ac = w->codes[component ? 3 : 1];
    put_number(w, dc, 0, block->of[0][0] - w->last_dc[component]);
    w->last_dc[component] = block->of[0][0];
    int zeros = 0;
    for (int i = 1; i < 64; i++) {
        int value = block->of[w->rows[i]][w->columns[i]];
        if (value == 0) {
            zeros++;
            continue;
        }
        for (; zeros >= 16; zeros -= 16)
            put_bits(w, ac[SIXTEEN_ZEROS].bits, ac[SIXTEEN_ZEROS].length);
        put_number(w, ac, zeros, value);
        zeros = 0;
    }
    if (zeros)
        put_bits(w, ac[END_OF_BLOCK].bits, ac[END_OF_BLOCK].length);
}

static void put_code_book(writer *w, int index) {
    const struct code_book *book = &books[index];
    uint8_t bytes[1 + 16 + 162] = {index % 2 << 4 | index / 2};
    code *codes = w->codes[index];
    int count = 0, bits = 0, other = 0;
    memcpy(bytes + 1, book->counts, 16);
    for (int length = 1; length <= 16; length++, bits *= 2)
        for (int i = 0; i < book->counts[length - 1]; i++) {
            while (length == 16 && (codes[other].length || other % 16 == 0 || other % 16 > 10))
                other++;
            int symbol = length == 16 ? other : book->symbols[count];
            codes[symbol] = (code){bits++, length};
            bytes[17 + count++] = symbol;
        }
    put_segment(w, DHT, bytes, 17 + count);
}

static void put_headers(writer *w, const video *v, const settings *s) {
    long wide = v->aspect[0], high = v->aspect[1];
    while (wide > 0x7fff || high > 0x7fff)
        wide = (wide + 1) / 2, high = (high + 1) / 2;
    put_word(w, SOI);
    uint8_t jfif[14] = {'J', 'F', 'I', 'F', 0, 1, 2, 0, wide >> 8, wide, high >> 8, high};
    put_segment(w, JFIF, jfif, sizeof jfif);
    for (int table = 0; table < 2; table++) {
        uint8_t steps[65] = {table};
        for (int i = 0; i < 64; i++)
            steps[1 + i] = s->steps[table][w->rows[i]][w->columns[i]];
        put_segment(w, DQT, steps, sizeof steps);
    }
    /* Bits, sizes, and three components: each has a number, its sampling and its table of steps. */
    int y = v->height, x = v->width, sampling = v->across << 4 | v->down;
    uint8_t frame[] = {8, y >> 8, y, x >> 8, x, 3, 1, sampling, 0, 2, 0x11, 1, 3, 0x11, 1};
    put_segment(w, SOF, frame, sizeof frame);
    for (int book = 0; book < 4; book++)
        put_code_book(w, book);
    uint8_t scan[] = {3, 1, 0x00, 2, 0x11, 3, 0x11, 0, 63, 0};
    put_segment(w, SOS, scan, sizeof scan);
}

static void trace_zigzag(writer *w) {
    for (int diagonal = 0, i = 0; diagonal < 15; diagonal++)
        for (int step = 0; step <= diagonal; step++) {
            int row = diagonal % 2 ? step : diagonal - step, column = diagonal - row;
            if (row < 8 && column < 8)
                w->rows[i] = row, w->columns[i++] = column;
        }
}

void write_jpeg(FILE *file, const video *v, const settings *s, const spectrum spectra[3]) {
    writer w = {file};
    trace_zigzag(&w);
    put_headers(&w, v, s);
    for (long y = 0; y < spectra[1].rows; y++)
        for (long x = 0; x < spectra[1].columns; x++)
            for (int component = 0; component < 3; component++) {
                long across = component ? 1 : v->across, down = component ? 1 : v->down;
                long pitch = spectra[component].columns;
                const coded_block *unit = spectra[component].blocks + y * down * pitch + x * across;
                for (long i = 0; i < across * down; i++)
                    put_block(&w, component, unit + i / across * pitch + i % across);
            }
    put_bits(&w, 0xff, -w.pending_count & 7);
    put_word(&w, EOI);
}
