#include "astc_shim.h"

// Without this, version 4's header declares C++ names that its library does not have.
#define ASTCENC_DYNAMIC_LIBRARY
#include <astcenc.h>

const char *astc_decode(const void *blocks, astc_layout layout, void *rgba) {
    astcenc_profile profile = layout.is_srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR;
    astcenc_config config;
    astcenc_error status = astcenc_config_init(profile, layout.block_width, layout.block_height, 1, ASTCENC_PRE_FASTEST,
                                               ASTCENC_FLG_DECOMPRESS_ONLY, &config);
    if (status != ASTCENC_SUCCESS) return astcenc_get_error_string(status);
    astcenc_context *context;
    status = astcenc_context_alloc(&config, 1, &context);
    if (status != ASTCENC_SUCCESS) return astcenc_get_error_string(status);

    const astcenc_swizzle unchanged = {ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};
    for (size_t layer = 0; layer < layout.layers && status == ASTCENC_SUCCESS; layer++) {
        const uint8_t *source = static_cast<const uint8_t *>(blocks) + layer * layout.layer_stride;
        void *texels = static_cast<uint8_t *>(rgba) + layer * 4 * layout.width * layout.height;
        astcenc_image image = {unsigned(layout.width), unsigned(layout.height), 1, ASTCENC_TYPE_U8, &texels};
        status = astcenc_decompress_image(context, source, layout.layer_size, &image, &unchanged, 0);
        astcenc_decompress_reset(context);
    }
    astcenc_context_free(context);
    return status == ASTCENC_SUCCESS ? nullptr : astcenc_get_error_string(status);
}
