// Frames for captures. The first argument names one.
#include "host.h"

#include <math.h>
#include <pthread.h>

static const char *const PLACED = "in vec2 position; out vec2 uv; void main() { uv = position * 0.5 + 0.5; gl_Position = vec4(position, 0, 1); }";
static const char *const SHADED = "in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, 0.5, 0.6); }";
static const char *const COPIED = "uniform sampler2D image; in vec2 uv; out vec4 colour; void main() { colour = texture(image, uv); }";
static const float TRIANGLES[] = {-0.9, -0.8, -0.1, -0.7, -0.6, 0.8, 0.1, -0.9, 0.9, -0.3, 0.4, 0.7};

static void clear(void) {
    glClearColor(0.1, 0.2, 0.3, 0);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
}

static void cover(void) { glDrawArrays(GL_TRIANGLES, 0, 3); }

static void feed(const void *start) {
    glEnableVertexAttribArray(0);
    glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, 0, start);
}

/// A NaN from nan.frag goes through a blur and a tone map.
static void bloom(void) {
    GLuint programs[] = {program_of(COVER, text_of("nan.frag")), program_of(COVER, text_of("blur.frag"))};
    GLuint textures[] = {texture_of(GL_RGBA16F, WIDTH, HEIGHT, 1), texture_of(GL_RGBA16F, WIDTH, HEIGHT, 1)};
    GLuint framebuffers[] = {framebuffer_of(textures[0]), framebuffer_of(textures[1]), 0};
    do {
        for (int pass = 0; pass < 3; pass++) {
            glBindFramebuffer(GL_FRAMEBUFFER, framebuffers[pass]);
            glBindTexture(GL_TEXTURE_2D, pass ? textures[pass - 1] : 0);
            glUseProgram(programs[pass > 0]);
            clear();
            cover();
        }
    } while (show());
}

/// Each frame fades what the frames before have left, in a texture that is never cleared.
static void trail(void) {
    GLuint shaded = program_of(PLACED, SHADED), copied = program_of(COVER, COPIED);
    GLuint framebuffer = framebuffer_of(texture_of(variable("FORMAT", GL_RGBA8), WIDTH, HEIGHT, 1));
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    clear();
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    for (int frame = 0; frame == 0 || show(); frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glEnable(GL_BLEND);
        glViewport(5 * frame, 0, WIDTH / 2, HEIGHT);
        glUseProgram(shaded);
        glDrawArrays(GL_TRIANGLES, 3 * (frame & 1), 3);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glDisable(GL_BLEND);
        glViewport(0, 0, WIDTH, HEIGHT);
        glUseProgram(copied);
        cover();
    }
}

/// A texture that is uploaded to between two draws, with mipmaps, a scissored clear, a stencil, a blit and a copy.
static void state(void) {
    GLuint shaded = program_of(PLACED, SHADED), copied = program_of(PLACED, COPIED);
    GLuint target = texture_of(GL_RGB8, 64, 64, 7), framebuffer = framebuffer_of(target), copy = texture_of(GL_RGB8, 16, 16, 1);
    GLuint small = texture_of(GL_RGBA8, 2, 1, 1);
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    do {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glViewport(0, 0, 64, 64);
        clear();
        glUseProgram(copied);
        glBindTexture(GL_TEXTURE_2D, small);
        for (int half = 0; half < 2; half++) {
            glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, (unsigned[]){0xFF2040F0 >> half, 0xFFF08010 << 8 * half});
            glDrawArrays(GL_TRIANGLES, 3 * half, 3);
        }
        glBindTexture(GL_TEXTURE_2D, copy);
        glCopyTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, 16, 16);
        glBindTexture(GL_TEXTURE_2D, target);
        glGenerateMipmap(GL_TEXTURE_2D);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
        glViewport(0, 0, WIDTH, HEIGHT);
        clear();
        glBlitFramebuffer(0, 0, 32, 32, WIDTH, 0, WIDTH - 32, 32, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        glEnable(GL_SCISSOR_TEST);
        glScissor(10, 20, 50, 30);
        glClearColor(0.9, 0.9, 0.2, 1);
        glClearStencil(1);
        glClear(GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
        glClearStencil(0);
        glDisable(GL_SCISSOR_TEST);
        glEnable(GL_STENCIL_TEST);
        glStencilFunc(GL_EQUAL, 1, 255);
        glUseProgram(shaded);
        glDrawArrays(GL_TRIANGLES, 0, 6);
        glDisable(GL_STENCIL_TEST);
        glUseProgram(copied);
        glViewport(0, 0, 20, 20);
        glDrawArrays(GL_TRIANGLES, 0, 6);
        glBindTexture(GL_TEXTURE_2D, copy);
        glViewport(60, 34, 30, 30);
        glDrawArrays(GL_TRIANGLES, 0, 6);
        // GL refuses this, so it must not be replayed.
        glDrawArrays(0x1234, 0, 6);
    } while (show());
}

#ifndef ES
/// Vertices that are written through a persistent map between draws, and some in the program's own memory. Both have
/// other data around them.
static void mapped(void) {
    program_of(PLACED, SHADED);
    GLuint buffer;
    glCreateBuffers(1, &buffer);
    GLbitfield flags = GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    glNamedBufferStorage(buffer, 4096, NULL, flags);
    char *memory = glMapNamedBufferRange(buffer, 0, 4096, flags);
    struct { float x, y; char secret[8]; } own[3] = {{-0.3, 0, "PASSWORD"}, {0.3, 0.1, "PASSWORD"}, {0, 0.9, "PASSWORD"}};
    for (int i = 0; i < 4096; i += 8) memcpy(memory + i, "PASSWORD", 8);
    do {
        clear();
        glBindBuffer(GL_ARRAY_BUFFER, buffer);
        feed(0);
        for (int half = 0; half < 2; half++) {
            glFinish();
            memcpy(memory + 800, TRIANGLES + 6 * half, 24);
            glDrawArrays(GL_TRIANGLES, 100, 3);
        }
        glBindBuffer(GL_ARRAY_BUFFER, 0);
        glVertexAttribPointer(0, 2, GL_FLOAT, GL_FALSE, sizeof *own, own);
        glDrawElements(GL_TRIANGLES, 3, GL_UNSIGNED_BYTE, (unsigned char[]){2, 0, 1});
    } while (show());
}

static void multi(void) {
    program_of(
        "#extension GL_ARB_shader_draw_parameters : require\n"
        "in vec2 position; layout(location = 1) in float lift; out vec2 uv; layout(std140, binding = 2) uniform Look { vec4 tints[2]; };"
        "void main() { uv = tints[gl_DrawIDARB].xy + 0.01 * gl_VertexID; gl_Position = vec4(0.5 * position + vec2(0, lift), 0, 1); }",
        SHADED);
    glBindBufferBase(GL_UNIFORM_BUFFER, 2, buffer_of(GL_UNIFORM_BUFFER, (float[]){1, 0, 0, 0, 0, 0.8, 0, 0}, 32));
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    buffer_of(GL_ARRAY_BUFFER, (float[]){0, -0.5, 0.5}, 12);
    glEnableVertexAttribArray(1);
    glVertexAttribPointer(1, 1, GL_FLOAT, GL_FALSE, 0, 0);
    glVertexAttribDivisor(1, 1);
    buffer_of(GL_ELEMENT_ARRAY_BUFFER, (unsigned short[]){9, 9, 9, 0, 1, 2}, 12);
    buffer_of(GL_DRAW_INDIRECT_BUFFER, (unsigned[]){3, 2, 3, 3, 1, 3, 1, 3, 0, 2}, 40);
    do {
        clear();
        glMultiDrawArrays(GL_TRIANGLES, (GLint[]){0, 3}, (GLsizei[]){3, 3}, 2);
        glMultiDrawElementsIndirect(GL_TRIANGLES, GL_UNSIGNED_SHORT, 0, 2, 0);
    } while (show());
}

/// A compute shader moves vertices, which a draw then takes, and stores an image of integers.
static void compute(void) {
    GLuint mover = program_of(NULL,
        "layout(local_size_x = 6) in; layout(binding = 1, std430) buffer Points { vec2 points[]; };"
        "layout(binding = 0, r32ui) uniform uimage2D counts;"
        "void main() { uint i = gl_LocalInvocationIndex; points[i] *= 0.9; imageAtomicAdd(counts, ivec2(0), 100000001u); }");
    GLuint drawer = program_of(PLACED,
        "uniform usampler2D counts; in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, float(texture(counts, uv).r & 63u) / 63.0, 1); }");
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES));
    feed(0);
    GLuint counts = texture_of(GL_R32UI, 1, 1, 1);
    glClearTexImage(counts, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glBindImageTexture(0, counts, 0, GL_FALSE, 0, GL_READ_WRITE, GL_R32UI);
    do {
        glUseProgram(mover);
        glDispatchCompute(1, 1, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        clear();
        glUseProgram(drawer);
        glDrawArrays(GL_TRIANGLES, 0, 6);
    } while (show());
}

/// One draw converts to sRGB, and one does not.
static void srgb(void) {
    GLuint shaded = program_of(PLACED, SHADED), copied = program_of(COVER, COPIED);
    GLuint framebuffer = framebuffer_of(texture_of(GL_SRGB8_ALPHA8, WIDTH, HEIGHT, 1));
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    do {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glEnable(GL_FRAMEBUFFER_SRGB);
        clear();
        glUseProgram(shaded);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glDisable(GL_FRAMEBUFFER_SRGB);
        glDrawArrays(GL_TRIANGLES, 3, 3);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glUseProgram(copied);
        cover();
    } while (show());
}

/// A draw that a query leaves out, a depth range with no depth test, and a texture read from its third level.
static void unusual(void) {
    GLuint depths = program_of(PLACED, "in vec2 uv; out vec4 colour; void main() { colour = vec4(uv, gl_FragCoord.z, 1); }");
    GLuint copied = program_of(COVER, COPIED), query, framebuffer = framebuffer_of(texture_of(GL_RGBA8, 64, 64, 4));
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glGenQueries(1, &query);
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    do {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 0);
        clear();
        glUseProgram(depths);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glGenerateMipmap(GL_TEXTURE_2D);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_BASE_LEVEL, 2);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glUseProgram(copied);
        cover();
        glUseProgram(depths);
        glDepthRange(0.2, 0.4);
        glDrawArrays(GL_TRIANGLES, 3, 3);
        glDepthRange(0, 1);
        glBeginQuery(GL_SAMPLES_PASSED, query);
        glEndQuery(GL_SAMPLES_PASSED);
        glBeginConditionalRender(query, GL_QUERY_WAIT);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glEndConditionalRender();
    } while (show());
}

/// A depth texture of which each frame clears and draws only a half, as an atlas of shadows is.
static void atlas(void) {
    GLuint shaded = program_of(PLACED, SHADED), copied = program_of(COVER, COPIED), framebuffer;
    glCreateFramebuffers(1, &framebuffer);
    glNamedFramebufferTexture(framebuffer, GL_DEPTH_ATTACHMENT, texture_of(GL_DEPTH_COMPONENT24, WIDTH, HEIGHT, 1), 0);
    glNamedFramebufferDrawBuffer(framebuffer, GL_NONE);
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    for (int frame = 0; frame == 0 || show(); frame++) {
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glEnable(GL_SCISSOR_TEST);
        glEnable(GL_DEPTH_TEST);
        glScissor(frame % 2 * WIDTH / 2, 0, WIDTH / 2, HEIGHT);
        glClear(GL_DEPTH_BUFFER_BIT);
        glUseProgram(shaded);
        glDrawArrays(GL_TRIANGLES, 0, 6);
        glDisable(GL_SCISSOR_TEST);
        glDisable(GL_DEPTH_TEST);
        glBindFramebuffer(GL_FRAMEBUFFER, 0);
        glUseProgram(copied);
        cover();
        glUseProgram(shaded);
        glDrawArrays(GL_TRIANGLES, 1, 3);
    }
}

/// Its fixed-function triangle is too small for the replay's count to notice.
static void fixed(void) {
    GLuint program = program_of(COVER, SHADED);
    do {
        glUseProgram(program);
        cover();
        glUseProgram(0);
        glBegin(GL_TRIANGLES);
        for (int i = 0; i < 3; i++) glVertex2f(0.03 * TRIANGLES[2 * i], 0.03 * TRIANGLES[2 * i + 1]);
        glEnd();
    } while (show());
}

/// Twinshade cannot draw the second of its draws.
static void subroutine(void) {
    GLuint shaded = program_of(COVER, SHADED), chosen = program_of(PLACED,
        "subroutine vec4 Paint(); subroutine(Paint) vec4 red() { return vec4(1, 0, 0, 1); } subroutine uniform Paint paint;"
        "out vec4 colour; void main() { colour = paint(); }");
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    do {
        clear();
        glUseProgram(shaded);
        cover();
        glUseProgram(chosen);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    } while (show());
}
#endif

#ifndef WINDOW
static pthread_barrier_t turn;
static GLuint sharedTexture;

/// Draws into a shared texture with a context of its own.
static void *paint(void *unused) {
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, new_context(first));
    program_of(COVER, text_of("paint.frag"));
    framebuffer_of(sharedTexture);
    glViewport(0, 0, WIDTH, HEIGHT);
    for (;;) {
        pthread_barrier_wait(&turn);
        cover();
        glFinish();
        pthread_barrier_wait(&turn);
    }
}

/// A third context shares nothing, and so has other objects under the same numbers.
static void threads(void) {
    EGLContext stranger = new_context(NULL);
    program_of(COVER, COPIED);
    sharedTexture = texture_of(GL_RGBA8, WIDTH, HEIGHT, 1);
    glFinish();
    eglMakeCurrent(display, surface, surface, stranger);
    program_of(PLACED, SHADED);
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    pthread_barrier_init(&turn, NULL, 2);
    pthread_create(&(pthread_t){0}, NULL, paint, NULL);
    do {
        eglMakeCurrent(display, surface, surface, first);
        pthread_barrier_wait(&turn);
        pthread_barrier_wait(&turn);
        glBindTexture(GL_TEXTURE_2D, sharedTexture);
        cover();
        glFinish();
        eglMakeCurrent(display, surface, surface, stranger);
        glDrawArrays(GL_TRIANGLES, 0, 3);
    } while (show());
}
#endif

static void edges(void) {
    program_of(PLACED, SHADED);
    buffer_of(GL_ARRAY_BUFFER, TRIANGLES, sizeof TRIANGLES);
    feed(0);
    do {
        clear();
        glDrawArrays(GL_TRIANGLES, 0, 6);
    } while (show());
}

#define OFFER(name) if (strcmp(arguments[1], #name) == 0) name()

int main(int count, char **arguments) {
    start();
    OFFER(bloom);
    OFFER(trail);
    OFFER(state);
    OFFER(edges);
#ifndef ES
    OFFER(mapped);
    OFFER(multi);
    OFFER(compute);
    OFFER(srgb);
    OFFER(atlas);
    OFFER(unusual);
    OFFER(fixed);
    OFFER(subroutine);
#endif
#ifndef WINDOW
    OFFER(threads);
#endif
    _exit(0);
}
