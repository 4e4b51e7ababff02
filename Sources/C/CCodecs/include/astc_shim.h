// Decodes ASTC with astcenc, whose header is C++.
#pragma once
#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    size_t width, height, layers;
    size_t block_width, block_height;
    /// In bytes: the blocks of one layer, and the distance from one layer to the next.
    size_t layer_size, layer_stride;
    bool is_srgb;
} astc_layout;

/// Fills `rgba` with four bytes a texel, in the order of the blocks. Returns null, or why it failed.
///
/// An invalid or HDR block is magenta, as the LDR profile requires.
const char *astc_decode(const void *blocks, astc_layout layout, void *rgba);

#ifdef __cplusplus
}
#endif
