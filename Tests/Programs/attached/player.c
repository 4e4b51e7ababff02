// Draws paint.frag on the left half, after a prefix of its own, and a shader from a string on the right. It prints the
// colours of both whenever they change, and anything amiss in its GL state. Its exit status is the variable STATUS.
#include "host.h"

static const char *const right =
    "in vec2 uv; out vec4 colour;\n"
    "void main() {\n"
    "    float level = 0.2;\n"
    "    colour = vec4(level, level, sqrt(uv.y - 0.25), 1.0);\n"
    "}\n";

static int messages;
static void count_message(GLenum source, GLenum type, GLuint id, GLenum severity, GLsizei length, const char *text, const void *data) {
    if (type == GL_DEBUG_TYPE_ERROR) messages++;
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    start();
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(count_message, NULL);
    GLuint embedded = program_of(COVER, right), paint = program_of(COVER, text_of("paint.frag"));
    // Set once, so a reload has to carry them over. The shader does not use the second, and does not declare the third.
    glUniform3f(glGetUniformLocation(paint, "tint"), 1, 0.6, 0.2);
    glUniform1f(glGetUniformLocation(paint, "unused"), 0.4);
    glUniform2fv(glGetUniformLocation(paint, "undeclared"), 2, (float[]){0, 0, 0.8, 0.2});
    GLint time = glGetUniformLocation(paint, "time");
    GLuint packBuffer = buffer_of(GL_PIXEL_PACK_BUFFER, NULL, 64);
    unsigned char before[8] = {0};
    double begun = seconds();
    int frames = 0;
    do {
        glClear(GL_COLOR_BUFFER_BIT);
        // An error that is left for after the draws and the swap.
        glEnable(0x1234);
        glViewport(WIDTH / 2, 0, WIDTH / 2, HEIGHT);
        glUseProgram(embedded);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        glViewport(0, 0, WIDTH / 2, HEIGHT);
        glUseProgram(paint);
        glUniform1f(time, seconds() - begun);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        unsigned char now[8];
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        glPixelStorei(GL_PACK_SKIP_PIXELS, 0);
        glReadPixels(WIDTH / 2 - 1, HEIGHT - 1, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, now);
        if (memcmp(now, before, 8)) printf("%d %d %d, %d\n", now[0], now[1], now[2], now[4]);
        memcpy(before, now, 8);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, packBuffer);
        glPixelStorei(GL_PACK_SKIP_PIXELS, 3);
        for (double until = seconds() + variable("WAIT_MS", 0) / 1000.0; seconds() < until;) {}
        int goesOn = show();
        GLint program, buffer, skip;
        glGetIntegerv(GL_CURRENT_PROGRAM, &program);
        glGetIntegerv(GL_PIXEL_PACK_BUFFER_BINDING, &buffer);
        glGetIntegerv(GL_PACK_SKIP_PIXELS, &skip);
        if (program != (GLint)paint || buffer != (GLint)packBuffer || skip != 3 || !glIsEnabled(GL_DEBUG_OUTPUT)) puts("harm: state");
        if (glGetError() != GL_INVALID_ENUM || glGetError() != GL_NO_ERROR) puts("harm: errors");
        if (messages != ++frames) puts("harm: messages");
        if (!goesOn) break;
    } while (access("stop", F_OK) != 0);
    puts("done");
    return variable("STATUS", 0);
}
