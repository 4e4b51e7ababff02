#include <GL/glew.h>
#include <stdbool.h>
#include <stddef.h>

const char *cgl_start(void) {
    glewExperimental = GL_TRUE;
    GLenum status = glewInit();
    // Under EGL there is no GLX display. GLEW has loaded all of GL by the time it notices.
    if (status != GLEW_OK && status != GLEW_ERROR_NO_GLX_DISPLAY) return (const char *)glewGetErrorString(status);
    // GLEW's probing may leave an error behind in a core context.
    glGetError();
    return NULL;
}

bool cgl_supports(const char *name) { return glewIsSupported(name); }
