/* plain.c: the search in plain C, on bytes, with SHA-256's constants from their definition. */
#include "nonce.h"

#include "report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static uint32_t initial[8], constants[64];

static uint32_t fraction(double root) {
    return (uint32_t)ldexp(root - floor(root), 32);
}

static void derive_constants(void) {
    for (int number = 2, found = 0; found < 64; number++) {
        int divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (found < 8)
            initial[found] = fraction(sqrt(number));
        constants[found++] = fraction(cbrt(number));
    }
}

static uint32_t ror(uint32_t x, int n) {
    return x >> n | x << (32 - n);
}

static void absorb(uint32_t state[8], const uint8_t block[64]) {
    uint32_t w[64];
    for (int t = 0; t < 16; t++, block += 4)
        w[t] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
#pragma GCC unroll 64
    for (int t = 0; t < 64; t++) {
        if (t >= 16)
            w[t] = (ror(w[t - 2], 17) ^ ror(w[t - 2], 19) ^ w[t - 2] >> 10) + w[t - 7] +
                   (ror(w[t - 15], 7) ^ ror(w[t - 15], 18) ^ w[t - 15] >> 3) + w[t - 16];
        uint32_t t1 =
            h + (ror(e, 6) ^ ror(e, 11) ^ ror(e, 25)) + (g ^ (e & (f ^ g))) + constants[t] + w[t];
        uint32_t t2 = (ror(a, 2) ^ ror(a, 13) ^ ror(a, 22)) + ((a & b) | (c & (a | b)));
        h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void store_digest(const uint32_t state[8], uint8_t *bytes) {
    for (int i = 0; i < 8; i++)
        for (int j = 0; j < 4; j++)
            *bytes++ = (uint8_t)(state[i] >> (24 - 8 * j));
}

/* The first 64 bytes have no nonce in them, so they are hashed once. */
static void begin(const block_header *header, uint32_t midstate[8]) {
    derive_constants();
    memcpy(midstate, initial, sizeof initial);
    absorb(midstate, header->bytes);
}

static uint32_t finish(const block_header *header, const uint32_t midstate[8], long nonce,
                       uint8_t hash[32]) {
    uint8_t tail[64] = {[16] = 0x80, [62] = 640 / 256, [63] = 640 % 256};
    uint8_t again[64] = {[32] = 0x80, [62] = 256 / 256};
    uint32_t state[8];
    memcpy(tail, header->bytes + 64, 12);
    for (int i = 0; i < 4; i++)
        tail[12 + i] = (uint8_t)(nonce >> 8 * i);
    memcpy(state, midstate, sizeof state);
    absorb(state, tail);
    store_digest(state, again);
    memcpy(state, initial, sizeof state);
    absorb(state, again);
    store_digest(state, hash);
    return state[7];
}

finding plain_search(const block_header *header, long first, long count) {
    finding found = {NONCES, 0};
    uint32_t midstate[8];
    begin(header, midstate);
    for (long nonce = first; nonce < first + count; nonce++) {
        uint8_t hash[32];
        found.checksum += finish(header, midstate, nonce, hash);
        int place = 31;
        while (place > 0 && hash[place] == header->target[place])
            place--;
        if (hash[place] <= header->target[place] && nonce < found.nonce)
            found.nonce = nonce;
        if (nonce % 65536 == 0)
            show_progress("plain C", (double)(nonce - first), (double)count);
    }
    return found;
}

void plain_hash(const block_header *header, long nonce, char *hex) {
    uint32_t midstate[8];
    uint8_t hash[32];
    begin(header, midstate);
    finish(header, midstate, nonce, hash);
    for (int i = 31; i >= 0; i--, hex += 2)
        snprintf(hex, 3, "%02x", hash[i]);
}
