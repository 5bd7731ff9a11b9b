/* nonce.h: the search for a nonce that brings a block header's hash down to its target. */
#ifndef NONCE_H
#define NONCE_H

#include <stdint.h>

#define NONCES 0x100000000L

typedef struct block_header {
    uint8_t bytes[80];  /* the last four are the nonce */
    uint8_t target[32]; /* a number like the hash, lowest byte first */
} block_header;

typedef struct finding {
    long nonce;        /* the lowest that meets the target, or NONCES */
    uint32_t checksum; /* the sum of each hash's last word, so that all are compared */
} finding;

block_header parse_header(const char *hex);

finding plain_search(const block_header *header, long first, long count);
/* Writes 64 digits and a zero byte, highest first, as Bitcoin shows hashes. */
void plain_hash(const block_header *header, long nonce, char *hex);

#endif
