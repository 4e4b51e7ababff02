// The parts of an answer: counts, each a 32-bit word, and blobs, each a count of bytes and then those, padded to a word.
#pragma once
#include <stdint.h>
#include <stdio.h>

static inline void put_count(FILE *out, size_t count) {
    uint32_t word = (uint32_t)count;
    fwrite(&word, 4, 1, out);
}

static inline void put_blob(FILE *out, const void *bytes, size_t count) {
    put_count(out, bytes ? count : 0);
    if (!bytes) return;
    fwrite(bytes, 1, count, out);
    fwrite("\0\0\0", 1, -count % 4, out);
}
