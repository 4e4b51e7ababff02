// What the test programs share. With -DWINDOW they open a GLFW window through GLX, and otherwise an EGL pbuffer; -DES asks
// for OpenGL ES. The variable FRAMES ends them after so many frames, and SAMPLES asks for multisampling.
#pragma once
#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <GL/glext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#ifdef WINDOW
#include <GLFW/glfw3.h>
#endif

enum { WIDTH = 96, HEIGHT = 64, TOO_FEW_SAMPLES = 72 };

static inline int variable(const char *name, int usual) { return getenv(name) ? atoi(getenv(name)) : usual; }

#ifdef WINDOW
static GLFWwindow *window;

static inline void start(void) {
    glfwInit();
    glfwWindowHint(GLFW_SAMPLES, variable("SAMPLES", 0));
    window = glfwCreateWindow(WIDTH, HEIGHT, "test", NULL, NULL);
    glfwMakeContextCurrent(window);
    GLint samples;
    glGetIntegerv(GL_SAMPLES, &samples);
    if (samples < variable("SAMPLES", 0)) exit(TOO_FEW_SAMPLES);
}

static inline void swap(void) {
    glfwSwapBuffers(window);
    glfwPollEvents();
}
#else
static EGLDisplay display;
static EGLConfig config;
static EGLSurface surface;
static EGLContext first;

static inline EGLContext new_context(EGLContext shared) {
#ifdef ES
    eglBindAPI(EGL_OPENGL_ES_API);
    return eglCreateContext(display, config, shared, (EGLint[]){EGL_CONTEXT_MAJOR_VERSION, 3, EGL_NONE});
#else
    eglBindAPI(EGL_OPENGL_API);
    return eglCreateContext(display, config, shared, NULL);
#endif
}

static inline void start(void) {
    EGLDeviceEXT device;
    EGLint count;
    ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    eglInitialize(display, NULL, NULL);
    EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_ALPHA_SIZE, 8,
        EGL_DEPTH_SIZE, 24, EGL_STENCIL_SIZE, 8, EGL_SAMPLES, variable("SAMPLES", 0), EGL_NONE};
    eglChooseConfig(display, wanted, &config, 1, &count);
    if (!count) exit(TOO_FEW_SAMPLES);
    surface = eglCreatePbufferSurface(display, config, (EGLint[]){EGL_WIDTH, WIDTH, EGL_HEIGHT, HEIGHT, EGL_NONE});
    first = new_context(NULL);
    if (!eglMakeCurrent(display, surface, surface, first)) exit(70);
}

static inline void swap(void) { eglSwapBuffers(display, surface); }
#endif

static inline double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

/// Shows the frame, and says whether there is to be another.
static inline int show(void) {
    static int frames;
    swap();
    usleep(2000);
    return ++frames != variable("FRAMES", 30000);
}

static inline char *text_of(const char *path) {
    char *text = calloc(1 << 16, 1);
    FILE *file = fopen(path, "rb");
    if (!file || !fread(text, 1, (1 << 16) - 1, file)) exit(71);
    fclose(file);
    return text;
}

static inline void attach(GLuint program, GLenum stage, const char *head, const char *body) {
    GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 2, (const char *[]){head, body}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

#ifdef ES
#define HEAD "#version 310 es\nprecision highp float;\n"
#else
#define HEAD "#version 450 compatibility\n"
#endif

static const char *const COVER = "out vec2 uv; void main() { uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 2.0; gl_Position = vec4(uv * 2.0 - 1.0, 0, 1); }";

/// Links it and makes it current. With no vertex shader, `fragment` is a compute shader.
static inline GLuint program_of(const char *vertex, const char *fragment) {
    GLuint program = glCreateProgram();
    GLint isLinked = 0;
    if (vertex) attach(program, GL_VERTEX_SHADER, HEAD, vertex);
    attach(program, vertex ? GL_FRAGMENT_SHADER : GL_COMPUTE_SHADER, HEAD, fragment);
    glBindAttribLocation(program, 0, "position");
    glLinkProgram(program);
    glGetProgramiv(program, GL_LINK_STATUS, &isLinked);
    if (!isLinked) exit(72);
    glUseProgram(program);
    return program;
}

static inline GLuint texture_of(GLenum format, int width, int height, int levels) {
    GLuint texture;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, levels, format, width, height);
    return texture;
}

/// Binds it.
static inline GLuint framebuffer_of(GLuint texture) {
    GLuint framebuffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    return framebuffer;
}

static inline GLuint buffer_of(GLenum target, const void *bytes, size_t length) {
    GLuint buffer;
    glGenBuffers(1, &buffer);
    glBindBuffer(target, buffer);
    glBufferData(target, length, bytes, GL_DYNAMIC_DRAW);
    return buffer;
}
