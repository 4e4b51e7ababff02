// The calls that change images without a shader: clears, copies and uploads. They matter only to a capture.
#include "attach.h"

/// Calls that name their framebuffers are described with those bound.
typedef struct { Visit visit; GLint read, draw; Message message; } Change;
static const GLint BOUND = -1;

static void begin_change(Change *change, const char *kind, GLint read, GLint draw) {
    change->visit = enter();
    change->read = get(GL_READ_FRAMEBUFFER_BINDING);
    change->draw = get(GL_DRAW_FRAMEBUFFER_BINDING);
    if (read != BOUND) REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, read);
    if (draw != BOUND) REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, draw);
    begin(&change->message, kind);
    put_state(&change->message, &plan.drawState, -1);
}

static void end_change(Change *change) {
    send_message(&change->message);
    REAL(glBindFramebuffer)(GL_READ_FRAMEBUFFER, change->read);
    REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, change->draw);
    leave(change->visit);
}

#define CHANGE(name, parameters, arguments, description) \
    HOOK void name parameters { \
        if (isCapturing && context) description; \
        REAL(name) arguments; \
    }

// Clears

/// Those of the buffers in `mask` that a clear would replace wholly.
static GLbitfield wholly_cleared(GLbitfield mask) {
    GLboolean channels[4] = {0};
    REAL(glGetBooleanv)(GL_COLOR_WRITEMASK, channels);
    if (REAL(glIsEnabled)(GL_SCISSOR_TEST) || REAL(glIsEnabled)(GL_RASTERIZER_DISCARD)) return 0;
    if (!(channels[0] && channels[1] && channels[2] && channels[3])) mask &= ~GL_COLOR_BUFFER_BIT;
    return get(GL_DEPTH_WRITEMASK) ? mask : mask & ~GL_DEPTH_BUFFER_BIT;
}

static void describe_clear(GLbitfield mask) {
    if (context->isSkipping) return;
    Change change;
    begin_change(&change, "clear", BOUND, BOUND);
    put(&change.message, "\"mask\":%u,", mask);
    put_targets(&change.message, wholly_cleared(mask));
    end_change(&change);
}

/// `value` is a colour, a depth, a stencil value, or those two.
static void describe_buffer_clear(GLint framebuffer, GLenum buffer, GLint index, const void *value) {
    if (context->isSkipping) return;
    Change change;
    begin_change(&change, "clear", BOUND, framebuffer);
    put(&change.message, "\"buffer\":%u,\"index\":%d,\"words\":", buffer, index);
    put_words(&change.message, value, buffer == GL_COLOR ? 4 : buffer == GL_DEPTH_STENCIL ? 2 : 1);
    put_targets(&change.message, 0);
    end_change(&change);
}

#define CLEARS(suffix, Type) \
    CHANGE(glClearBuffer##suffix, (GLenum buffer, GLint index, const Type *value), (buffer, index, value), \
        describe_buffer_clear(BOUND, buffer, index, value)) \
    CHANGE(glClearNamedFramebuffer##suffix, (GLuint framebuffer, GLenum buffer, GLint index, const Type *value), \
        (framebuffer, buffer, index, value), describe_buffer_clear(framebuffer, buffer, index, value))

typedef struct { GLfloat depth; GLint stencil; } DepthStencil;

CHANGE(glClear, (GLbitfield mask), (mask), describe_clear(mask))
CLEARS(fv, GLfloat)
CLEARS(iv, GLint)
CLEARS(uiv, GLuint)
CHANGE(glClearBufferfi, (GLenum buffer, GLint index, GLfloat depth, GLint stencil), (buffer, index, depth, stencil),
    describe_buffer_clear(BOUND, buffer, index, &(DepthStencil){depth, stencil}))
CHANGE(glClearNamedFramebufferfi, (GLuint framebuffer, GLenum buffer, GLint index, GLfloat depth, GLint stencil),
    (framebuffer, buffer, index, depth, stencil),
    describe_buffer_clear(framebuffer, buffer, index, &(DepthStencil){depth, stencil}))

// Copies

static void put_source(Message *message, GLbitfield mask) {
    put(message, "\"source\":");
    put_attachment(message, GL_READ_FRAMEBUFFER, mask & GL_COLOR_BUFFER_BIT ? get(GL_READ_BUFFER) : GL_NONE, false);
    put(message, "\"source_depth\":");
    put_attachment(message, GL_READ_FRAMEBUFFER, mask & GL_DEPTH_BUFFER_BIT ? GL_DEPTH_ATTACHMENT : GL_NONE, false);
}

static void describe_blit(GLint read, GLint draw, const GLint corners[8], GLbitfield mask, GLenum filter) {
    Change change;
    begin_change(&change, "blit", read, draw);
    put(&change.message, "\"mask\":%u,\"filter\":%u,\"corners\":", mask, filter);
    put_words(&change.message, corners, 8);
    put_source(&change.message, mask);
    put_targets(&change.message, 0);
    end_change(&change);
}

#define CORNERS GLint a, GLint b, GLint c, GLint d, GLint e, GLint f, GLint g, GLint h

CHANGE(glBlitFramebuffer, (CORNERS, GLbitfield mask, GLenum filter), (a, b, c, d, e, f, g, h, mask, filter),
    describe_blit(BOUND, BOUND, (GLint[]){a, b, c, d, e, f, g, h}, mask, filter))
CHANGE(glBlitNamedFramebuffer, (GLuint read, GLuint draw, CORNERS, GLbitfield mask, GLenum filter),
    (read, draw, a, b, c, d, e, f, g, h, mask, filter),
    describe_blit(read, draw, (GLint[]){a, b, c, d, e, f, g, h}, mask, filter))

/// From the framebuffer that is read into the first level of a flat texture.
static void describe_copy(GLuint texture, GLint toX, GLint toY, GLint x, GLint y, GLint width, GLint height) {
    Change change;
    begin_change(&change, "copy", BOUND, BOUND);
    put(&change.message, "\"corners\":");
    put_words(&change.message, (GLint[]){x, y, x + width, y + height, toX, toY, toX + width, toY + height}, 8);
    put_source(&change.message, GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    put(&change.message, "\"image\":");
    put_texture(&change.message, GL_TEXTURE_2D, texture);
    end_change(&change);
}

static void note_upload(GLenum kind, GLuint name, GLenum target) {
    Visit visit = enter();
    note_change(kind, !target ? name : kind == GL_TEXTURE ? texture_bound_to(target) : (GLuint)get(GL_RENDERBUFFER_BINDING));
    leave(visit);
}

static void note_copy(GLenum target, GLint level, GLint toX, GLint toY, GLint x, GLint y, GLint width, GLint height) {
    if (target != GL_TEXTURE_2D || level != 0) return note_upload(GL_TEXTURE, 0, target);
    describe_copy(get(GL_TEXTURE_BINDING_2D), toX, toY, x, y, width, height);
}

CHANGE(glCopyTexSubImage2D, (GLenum target, GLint level, GLint toX, GLint toY, GLint x, GLint y, GLsizei width, GLsizei height),
    (target, level, toX, toY, x, y, width, height), note_copy(target, level, toX, toY, x, y, width, height))

HOOK void glCopyTexImage2D(GLenum target, GLint level, GLenum format, GLint x, GLint y, GLsizei width, GLsizei height, GLint border) {
    REAL(glCopyTexImage2D)(target, level, format, x, y, width, height, border);
    if (!isCapturing || !context) return;
    note_upload(GL_TEXTURE, 0, target);
    note_copy(target, level, 0, 0, x, y, width, height);
}

/// Twinshade makes the levels again if the frame has drawn the texture, and otherwise takes them as they are sent.
static void describe_mipmaps(GLuint texture, GLenum target) {
    Visit visit = enter();
    Message message;
    begin(&message, "mipmaps");
    put(&message, "\"image\":\"texture-%u-%u\"", target ? texture_bound_to(target) : texture, context->group);
    send_message(&message);
    note_upload(GL_TEXTURE, texture, target);
    leave(visit);
}

CHANGE(glGenerateMipmap, (GLenum target), (target), describe_mipmaps(0, target))
CHANGE(glGenerateTextureMipmap, (GLuint texture), (texture), describe_mipmaps(texture, 0))

HOOK void glTextureView(GLuint view, GLenum target, GLuint of, GLenum format, GLuint level, GLuint levels, GLuint layer, GLuint layers) {
    REAL(glTextureView)(view, target, of, format, level, levels, layer, layers);
    if (!context) return;
    Message message;
    begin(&message, "view");
    put(&message, "\"image\":\"texture-%u-%u\"", view, context->group);
    send_message(&message);
}

// Uploads
//
// These take only integers and pointers. On x86-64 and AArch64 each of those has a register or a stack slot to itself, so
// one signature passes them all on.

#define WORDS(T) T a, T b, T c, T d, T e, T f, T g, T h, T i, T j, T k, T l, T m, T n, T o
typedef void (*Upload)(WORDS(intptr_t));

#define UPLOAD(function, kind, name, target) \
    HOOK void hook_##function(WORDS(intptr_t)) __asm__(#function); \
    void hook_##function(WORDS(intptr_t)) { \
        REAL_AS(Upload, #function)(WORDS()); \
        if (isCapturing && context) note_upload(kind, name, target); \
    }
#define TO_BOUND(function) UPLOAD(function, GL_TEXTURE, 0, a)
#define TO_NAMED(function) UPLOAD(function, GL_TEXTURE, a, 0)
#define EACH_SHAPE(HOOKED, stem) HOOKED(stem##1D) HOOKED(stem##2D) HOOKED(stem##3D)

EACH_SHAPE(TO_BOUND, glTexImage)
EACH_SHAPE(TO_BOUND, glTexSubImage)
EACH_SHAPE(TO_BOUND, glTexStorage)
EACH_SHAPE(TO_BOUND, glCompressedTexImage)
EACH_SHAPE(TO_BOUND, glCompressedTexSubImage)
EACH_SHAPE(TO_NAMED, glTextureSubImage)
EACH_SHAPE(TO_NAMED, glTextureStorage)
EACH_SHAPE(TO_NAMED, glCompressedTextureSubImage)
EACH_SHAPE(TO_NAMED, glCopyTextureSubImage)
TO_BOUND(glCopyTexImage1D)
TO_BOUND(glCopyTexSubImage1D)
TO_BOUND(glCopyTexSubImage3D)
TO_BOUND(glTexImage2DMultisample)
TO_BOUND(glTexStorage2DMultisample)
TO_BOUND(glEGLImageTargetTexture2DOES)
TO_NAMED(glClearTexImage)
TO_NAMED(glClearTexSubImage)
UPLOAD(glCopyImageSubData, (GLenum)h == GL_RENDERBUFFER ? GL_RENDERBUFFER : GL_TEXTURE, g, 0)
UPLOAD(glRenderbufferStorage, GL_RENDERBUFFER, 0, a)
UPLOAD(glRenderbufferStorageMultisample, GL_RENDERBUFFER, 0, a)
UPLOAD(glNamedRenderbufferStorage, GL_RENDERBUFFER, a, 0)
UPLOAD(glNamedRenderbufferStorageMultisample, GL_RENDERBUFFER, a, 0)
