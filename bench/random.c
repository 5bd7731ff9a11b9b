/* random.c: fills a part of the shared input file with floats in [1, 10), and from FLOATS on with
 * words of random bits. The driver runs one process for each part, since first touching the pages
 * costs more than the numbers do. */
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static uint32_t random_word(uint64_t seed, uint64_t index) {
    uint64_t bits = seed + index * 0x9e3779b97f4a7c15U; /* SplitMix64 */
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return (uint32_t)(bits >> 32);
}

int main(int argc, char **argv) {
    if (argc != 6) {
        fprintf(stderr, "usage: %s FILE SEED FLOATS FIRST END\n", argv[0]);
        return 2;
    }
    uint64_t seed = strtoull(argv[2], NULL, 10), floats = strtoull(argv[3], NULL, 10);
    uint64_t first = strtoull(argv[4], NULL, 10), end = strtoull(argv[5], NULL, 10);
    int fd = open(argv[1], O_RDWR);
    float *values = mmap(NULL, end * sizeof(float), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (values == MAP_FAILED) {
        perror(argv[1]);
        return 1;
    }
    for (uint64_t i = first; i < end; i++) {
        uint32_t word = random_word(seed, i);
        if (i < floats)
            values[i] = 1 + 9 * 0x1p-24F * (float)(int32_t)(word >> 8);
        else
            memcpy(&values[i], &word, sizeof word);
    }
    return 0;
}
