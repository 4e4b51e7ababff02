// OpenGL and EGL for Swift. GLEW's function macros do not import, so Swift calls the core prototypes
// and GLEW stays behind the two functions below.
#pragma once
#define GL_GLEXT_PROTOTYPES
#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glcorearb.h>
#include <stdbool.h>

/// Starts GLEW on the current context. Returns NULL, or why it failed.
const char *cgl_start(void);

/// Whether the context that `cgl_start` last saw has this version or extension.
bool cgl_supports(const char *name);
