// The calls that draw. Each runs with the shadow of its program, and is described first if the frame is being captured.
#include "attach.h"

/// Runs `call` so. `description` sends a message for each draw that it makes.
#define WATCH(call, description) \
    do { \
        GLuint own = bind_shadow(); \
        if (isCapturing && context && !context->isSkipping) { \
            lock(); \
            Visit visit = enter(); \
            description; \
            leave(visit); \
            call; \
            finish_call(); \
            unlock(); \
        } else { \
            call; \
        } \
        if (own) REAL(glUseProgram)(own); \
    } while (false)

#define DRAW(name, parameters, arguments, description) \
    HOOK void name parameters { WATCH(REAL(name) arguments, description); }

/// A call that GL refuses draws nothing.
static void finish_call(void) {
    bool hasFailed = keep_errors();
    Visit visit = enter();
    Message message;
    begin(&message, hasFailed ? "refused" : "drawn");
    send_message(&message);
    if (!hasFailed) send_written_buffers(get(GL_CURRENT_PROGRAM));
    leave(visit);
}

static void describe(Draw draw) {
    if (draw.count <= 0 || draw.instances <= 0) return;
    Message message;
    begin(&message, "draw");
    put(&message, "\"mode\":%u,\"first\":%d,\"count\":%d,\"instances\":%d,", draw.mode, draw.first, draw.count, draw.instances);
    put(&message, "\"base_vertex\":%d,\"base_instance\":%u,\"draw_id\":%u,", draw.baseVertex, draw.baseInstance, draw.drawID);
    put_state(&message, &plan.drawState, -1);
    put_targets(&message, 0);
    GLuint program = put_program(&message);
    if (program) put_vertices(&message, program, &draw);
    send_message(&message);
}

static void describe_arrays(GLenum mode, GLint first, GLsizei count, GLsizei instances, GLuint baseInstance) {
    describe((Draw){mode, first, count, instances, .baseInstance = baseInstance});
}

static void describe_elements(GLenum mode, GLsizei count, GLenum type, const void *indices, GLsizei instances,
    GLint baseVertex, GLuint baseInstance) {
    describe((Draw){mode, 0, count, instances, type, indices, baseVertex, baseInstance, 0});
}

/// From the buffer at this binding, or else from the program's memory.
static void read_command(GLenum binding, const void *address, size_t length, void *command) {
    GLuint buffer = get(binding);
    if (buffer) read_buffer(buffer, (size_t)address, length, command);
    else if (address && !context->isES) memcpy(command, address, length);
}

static void describe_indirect(GLenum mode, GLenum type, const void *commands, GLsizei count, GLsizei stride) {
    size_t length = (type ? 5 : 4) * sizeof(GLuint);
    size_t indexBytes = type == GL_UNSIGNED_INT ? 4 : type == GL_UNSIGNED_SHORT ? 2 : 1;
    for (GLsizei i = 0; i < count; i++) {
        GLuint words[5] = {0};
        read_command(GL_DRAW_INDIRECT_BUFFER_BINDING, (const char *)commands + i * (stride ? stride : length), length, words);
        if (type) describe((Draw){mode, 0, words[0], words[1], type, (void *)(words[2] * indexBytes), words[3], words[4], i});
        else describe((Draw){mode, words[2], words[0], words[1], .baseInstance = words[3], .drawID = i});
    }
}

static GLsizei stored_count(GLintptr offset, GLsizei most) {
    GLsizei count = 0;
    read_buffer(get(GL_PARAMETER_BUFFER_BINDING), offset, sizeof count, &count);
    return MIN(count, most);
}

static void describe_dispatch(const GLuint groups[3]) {
    Message message;
    begin(&message, "dispatch");
    put(&message, "\"groups\":");
    put_words(&message, groups, 3);
    put_program(&message);
    send_message(&message);
}

static void describe_indirect_dispatch(GLintptr offset) {
    GLuint groups[3] = {0};
    read_buffer(get(GL_DISPATCH_INDIRECT_BUFFER_BINDING), offset, sizeof groups, groups);
    describe_dispatch(groups);
}

DRAW(glDrawArrays, (GLenum mode, GLint first, GLsizei count), (mode, first, count),
    describe_arrays(mode, first, count, 1, 0))
DRAW(glDrawArraysInstanced, (GLenum mode, GLint first, GLsizei count, GLsizei instances), (mode, first, count, instances),
    describe_arrays(mode, first, count, instances, 0))
DRAW(glDrawArraysInstancedBaseInstance, (GLenum mode, GLint first, GLsizei count, GLsizei instances, GLuint base),
    (mode, first, count, instances, base), describe_arrays(mode, first, count, instances, base))
DRAW(glMultiDrawArrays, (GLenum mode, const GLint *firsts, const GLsizei *counts, GLsizei draws), (mode, firsts, counts, draws),
    for (GLsizei i = 0; i < draws; i++) describe((Draw){mode, firsts[i], counts[i], 1, .drawID = i}))

#define INDICES GLsizei count, GLenum type, const void *indices

DRAW(glDrawElements, (GLenum mode, INDICES), (mode, count, type, indices),
    describe_elements(mode, count, type, indices, 1, 0, 0))
DRAW(glDrawElementsBaseVertex, (GLenum mode, INDICES, GLint vertex), (mode, count, type, indices, vertex),
    describe_elements(mode, count, type, indices, 1, vertex, 0))
DRAW(glDrawRangeElements, (GLenum mode, GLuint start, GLuint end, INDICES), (mode, start, end, count, type, indices),
    describe_elements(mode, count, type, indices, 1, 0, 0))
DRAW(glDrawRangeElementsBaseVertex, (GLenum mode, GLuint start, GLuint end, INDICES, GLint vertex),
    (mode, start, end, count, type, indices, vertex), describe_elements(mode, count, type, indices, 1, vertex, 0))
DRAW(glDrawElementsInstanced, (GLenum mode, INDICES, GLsizei instances), (mode, count, type, indices, instances),
    describe_elements(mode, count, type, indices, instances, 0, 0))
DRAW(glDrawElementsInstancedBaseVertex, (GLenum mode, INDICES, GLsizei instances, GLint vertex),
    (mode, count, type, indices, instances, vertex), describe_elements(mode, count, type, indices, instances, vertex, 0))
DRAW(glDrawElementsInstancedBaseInstance, (GLenum mode, INDICES, GLsizei instances, GLuint base),
    (mode, count, type, indices, instances, base), describe_elements(mode, count, type, indices, instances, 0, base))
DRAW(glDrawElementsInstancedBaseVertexBaseInstance, (GLenum mode, INDICES, GLsizei instances, GLint vertex, GLuint base),
    (mode, count, type, indices, instances, vertex, base), describe_elements(mode, count, type, indices, instances, vertex, base))
DRAW(glMultiDrawElements, (GLenum mode, const GLsizei *counts, GLenum type, const void *const *indices, GLsizei draws),
    (mode, counts, type, indices, draws),
    for (GLsizei i = 0; i < draws; i++) describe((Draw){mode, 0, counts[i], 1, type, indices[i], .drawID = i}))
DRAW(glMultiDrawElementsBaseVertex,
    (GLenum mode, const GLsizei *counts, GLenum type, const void *const *indices, GLsizei draws, const GLint *vertices),
    (mode, counts, type, indices, draws, vertices),
    for (GLsizei i = 0; i < draws; i++) describe((Draw){mode, 0, counts[i], 1, type, indices[i], vertices[i], 0, i}))

DRAW(glDrawArraysIndirect, (GLenum mode, const void *command), (mode, command), describe_indirect(mode, 0, command, 1, 0))
DRAW(glDrawElementsIndirect, (GLenum mode, GLenum type, const void *command), (mode, type, command),
    describe_indirect(mode, type, command, 1, 0))
DRAW(glMultiDrawArraysIndirect, (GLenum mode, const void *commands, GLsizei draws, GLsizei stride),
    (mode, commands, draws, stride), describe_indirect(mode, 0, commands, draws, stride))
DRAW(glMultiDrawElementsIndirect, (GLenum mode, GLenum type, const void *commands, GLsizei draws, GLsizei stride),
    (mode, type, commands, draws, stride), describe_indirect(mode, type, commands, draws, stride))
DRAW(glMultiDrawArraysIndirectCount, (GLenum mode, const void *commands, GLintptr count, GLsizei most, GLsizei stride),
    (mode, commands, count, most, stride), describe_indirect(mode, 0, commands, stored_count(count, most), stride))
DRAW(glMultiDrawElementsIndirectCount,
    (GLenum mode, GLenum type, const void *commands, GLintptr count, GLsizei most, GLsizei stride),
    (mode, type, commands, count, most, stride), describe_indirect(mode, type, commands, stored_count(count, most), stride))

DRAW(glDispatchCompute, (GLuint x, GLuint y, GLuint z), (x, y, z), describe_dispatch((GLuint[]){x, y, z}))
DRAW(glDispatchComputeIndirect, (GLintptr offset), (offset), describe_indirect_dispatch(offset))

HOOK void glBeginConditionalRender(GLuint query, GLenum mode) {
    if (isCapturing && context) {
        Visit visit = enter();
        // With a buffer bound there, the answer would go into that.
        GLuint buffer = get(GL_QUERY_BUFFER_BINDING), passed = true;
        if (buffer) REAL(glBindBuffer)(GL_QUERY_BUFFER, 0);
        REAL(glGetQueryObjectuiv)(query, GL_QUERY_RESULT, &passed);
        if (buffer) REAL(glBindBuffer)(GL_QUERY_BUFFER, buffer);
        context->isSkipping = (mode >= GL_QUERY_WAIT_INVERTED && mode <= GL_QUERY_BY_REGION_NO_WAIT_INVERTED) == (passed != 0);
        leave(visit);
    }
    REAL(glBeginConditionalRender)(query, mode);
}

HOOK void glEndConditionalRender(void) {
    if (context) context->isSkipping = false;
    REAL(glEndConditionalRender)();
}

// What a capture cannot hold

#define OMITTED(name, parameters, arguments) DRAW(name, parameters, arguments, send_omission(#name))
#define RECTANGLE(name, Type) OMITTED(name, (Type x1, Type y1, Type x2, Type y2), (x1, y1, x2, y2))

OMITTED(glDrawTransformFeedback, (GLenum mode, GLuint id), (mode, id))
OMITTED(glDrawTransformFeedbackInstanced, (GLenum mode, GLuint id, GLsizei instances), (mode, id, instances))
OMITTED(glCallList, (GLuint list), (list))
OMITTED(glCallLists, (GLsizei count, GLenum type, const void *lists), (count, type, lists))
OMITTED(glDrawPixels, (GLsizei width, GLsizei height, GLenum format, GLenum type, const void *pixels),
    (width, height, format, type, pixels))
OMITTED(glCopyPixels, (GLint x, GLint y, GLsizei width, GLsizei height, GLenum type), (x, y, width, height, type))
OMITTED(glBitmap, (GLsizei width, GLsizei height, GLfloat x, GLfloat y, GLfloat moveX, GLfloat moveY, const GLubyte *bits),
    (width, height, x, y, moveX, moveY, bits))
RECTANGLE(glRectf, GLfloat)
RECTANGLE(glRectd, GLdouble)
RECTANGLE(glRecti, GLint)
RECTANGLE(glRects, GLshort)

/// The program to bind again at glEnd.
static THREAD_LOCAL GLuint programOfPrimitive;

HOOK void glBegin(GLenum mode) {
    programOfPrimitive = bind_shadow();
    if (isCapturing) send_omission("glBegin");
    REAL(glBegin)(mode);
}

HOOK void glEnd(void) {
    REAL(glEnd)();
    if (programOfPrimitive) REAL(glUseProgram)(programOfPrimitive);
    programOfPrimitive = 0;
}
