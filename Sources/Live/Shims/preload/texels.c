// Reads the texels of one level of an image, and leaves the program's state as it was.
#include "attach.h"

static const GLenum packing[] = {
    GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS, GL_PACK_IMAGE_HEIGHT,
    GL_PACK_SKIP_IMAGES, GL_PACK_SWAP_BYTES, GL_PACK_INVERT_MESA,
};

/// The program's state that reading depends on.
typedef struct { GLint packing[COUNT(packing)], buffer, framebuffer; bool convertsSRGB; } Reading;

static Reading begin_reading(void) {
    Reading saved = {.buffer = get(GL_PIXEL_PACK_BUFFER_BINDING), .framebuffer = get(GL_READ_FRAMEBUFFER_BINDING)};
    for (size_t i = 0; i < COUNT(packing); i++) {
        saved.packing[i] = get(packing[i]);
        REAL(glPixelStorei)(packing[i], packing[i] == GL_PACK_ALIGNMENT);
    }
    saved.convertsSRGB = !context->isES && REAL(glIsEnabled)(GL_FRAMEBUFFER_SRGB);
    if (saved.convertsSRGB) REAL(glDisable)(GL_FRAMEBUFFER_SRGB);
    REAL(glBindBuffer)(GL_PIXEL_PACK_BUFFER, 0);
    REAL(glMemoryBarrier)(GL_TEXTURE_UPDATE_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT);
    has_failed();
    return saved;
}

static void end_reading(Reading saved) {
    for (size_t i = 0; i < COUNT(packing); i++) REAL(glPixelStorei)(packing[i], saved.packing[i]);
    if (saved.convertsSRGB) REAL(glEnable)(GL_FRAMEBUFFER_SRGB);
    REAL(glBindBuffer)(GL_PIXEL_PACK_BUFFER, saved.buffer);
    REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, saved.framebuffer);
}

/// ES has no other way to read a texture, and nothing has one for a renderbuffer.
static void read_through_framebuffer(const Level *level, GLenum face, GLint layer, void *texels) {
    GLenum point = level->transfer.format == GL_DEPTH_COMPONENT ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0;
    GLuint framebuffer = 0;
    REAL(glGenFramebuffers)(1, &framebuffer);
    REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, framebuffer);
    if (face == GL_RENDERBUFFER) REAL(glFramebufferRenderbuffer)(GL_READ_FRAMEBUFFER, point, face, level->name);
    else if (face == GL_TEXTURE_2D || face != level->target) REAL(glFramebufferTexture2D)(GL_READ_FRAMEBUFFER, point, face, level->name, level->level);
    else REAL(glFramebufferTextureLayer)(GL_READ_FRAMEBUFFER, point, level->name, level->level, layer);
    REAL(glReadPixels)(0, 0, level->width, level->height, level->transfer.format, level->transfer.type, texels);
    REAL(glDeleteFramebuffers)(1, &framebuffer);
}

/// On some drivers glReadPixels gives a window's first samples, where the user sees their means. Returns whether the
/// driver would resolve them.
static bool read_resolved(Level level, void *texels) {
    GLint drawn = get(GL_DRAW_FRAMEBUFFER_BINDING), bound = get(GL_RENDERBUFFER_BINDING);
    bool isScissored = REAL(glIsEnabled)(GL_SCISSOR_TEST);
    GLuint framebuffer = 0;
    REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, 0);
    bool isResolved = get(GL_SAMPLES) > 1 && level.transfer.format == GL_RGBA;
    if (isResolved) {
        REAL(glGenFramebuffers)(1, &framebuffer);
        REAL(glGenRenderbuffers)(1, &level.name);
        REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, framebuffer);
        REAL(glBindRenderbuffer)(GL_RENDERBUFFER, level.name);
        REAL(glRenderbufferStorage)(GL_RENDERBUFFER, GL_RGBA8, level.width, level.height);
        REAL(glFramebufferRenderbuffer)(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, level.name);
        if (isScissored) REAL(glDisable)(GL_SCISSOR_TEST);
        REAL(glBlitFramebuffer)(0, 0, level.width, level.height, 0, 0, level.width, level.height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        if (isScissored) REAL(glEnable)(GL_SCISSOR_TEST);
        read_through_framebuffer(&level, GL_RENDERBUFFER, 0, texels);
        isResolved = !has_failed();
        REAL(glDeleteFramebuffers)(1, &framebuffer);
        REAL(glDeleteRenderbuffers)(1, &level.name);
        REAL(glBindRenderbuffer)(GL_RENDERBUFFER, bound);
        REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, 0);
    }
    REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, drawn);
    return isResolved;
}

static void read_window(const Level *level, void *texels) {
    REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, 0);
    GLint buffer = get(GL_READ_BUFFER);
    if (context->isES || get(GL_DOUBLEBUFFER)) REAL(glReadBuffer)(GL_BACK);
    has_failed();
    if (!read_resolved(*level, texels)) {
        REAL(glReadPixels)(0, 0, level->width, level->height, level->transfer.format, level->transfer.type, texels);
    }
    if (get(GL_READ_BUFFER) != buffer) REAL(glReadBuffer)(buffer);
}

static void read_level(const Level *level, char *texels, size_t layerBytes) {
    if (!level->target) return read_window(level, texels);
    bool isCube = level->target == GL_TEXTURE_CUBE_MAP;
    for (GLint layer = 0; layer < level->layers; layer++) {
        GLenum face = isCube ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + layer : level->target;
        char *start = texels + layer * layerBytes;
        if (context->isES || face == GL_RENDERBUFFER) read_through_framebuffer(level, face, layer, start);
        else if (isCube || layer == 0) REAL(glGetTexImage)(face, level->level, level->transfer.format, level->transfer.type, start);
    }
}

void put_level(Message *message, const Level *level, bool wantsTexels) {
    put(message, "\"size\":[%d,%d,%d],", level->width, level->height, level->layers);
    size_t layerBytes = (size_t)level->width * level->height * level->transfer.bytes;
    char *texels = wantsTexels ? allocate(layerBytes * level->layers) : NULL;
    if (!texels) return;
    Reading saved = begin_reading();
    read_level(level, texels, layerBytes);
    if (!has_failed()) put(message, "\"bytes\":%u,", send_bytes(texels, layerBytes * level->layers));
    end_reading(saved);
    free(texels);
}
