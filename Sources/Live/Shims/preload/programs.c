// The program's GL programs. Their sources go to Twinshade as they are linked, since shaders are often deleted after that.
#include "attach.h"

static Program *buckets[1024];
static int waitingEdits;

#define EACH_PROGRAM(program) \
    for (size_t bucket = 0; bucket < COUNT(buckets); bucket++) \
        for (Program *program = buckets[bucket]; program; program = program->next)

Program *program_named(GLuint name, bool creates) {
    if (!context || !name) return NULL;
    lock();
    Program **bucket = &buckets[name % COUNT(buckets)];
    Program *program = *bucket;
    while (program && (program->name != name || program->group != context->group)) program = program->next;
    if (!program && creates) {
        program = calloc(1, sizeof *program);
        *program = (Program){.group = context->group, .name = name, .next = *bucket};
        *bucket = program;
    }
    unlock();
    return program;
}

void offer_edit(Command *command) {
    unsigned id = atol(command->words[1]);
    EACH_PROGRAM(program) {
        if (program->id != id) continue;
        program->framesWaited = 0;
        waitingEdits = 1;
        free(atomic_exchange(&program->edit, command));
        return;
    }
    free(command);
}

void compile_idle_edit(void) {
    if (!waitingEdits) return;
    Program *idle = NULL;
    waitingEdits = 0;
    EACH_PROGRAM(program) {
        if (!program->edit) continue;
        waitingEdits++;
        if (program->group == context->group && program->framesWaited++ > 0) idle = program;
    }
    if (idle) compile_edit(idle, false);
}

/// For when it is linked again, or deleted.
static void forget_link(Program *program) {
    if (program->id) {
        Message message;
        begin(&message, "deleted");
        put(&message, "\"program\":%u", program->id);
        send_message(&message);
    }
    delete_shadow(program);
    forget_spares(program);
    free(atomic_exchange(&program->edit, NULL));
    memset(program->setLocations, 0, sizeof program->setLocations);
    program->id = 0;
}

static void put_shader(Message *message, GLuint shader) {
    GLint stage = 0, length = 0;
    REAL(glGetShaderiv)(shader, GL_SHADER_TYPE, &stage);
    REAL(glGetShaderiv)(shader, GL_SHADER_SOURCE_LENGTH, &length);
    char *text = calloc(length + 1, 1);
    REAL(glGetShaderSource)(shader, length + 1, &length, text);
    put(message, "{\"stage\":%d,\"text\":%u},", stage, send_bytes(text, length));
    free(text);
}

HOOK void glLinkProgram(GLuint name) {
    static unsigned links;
    REAL(glLinkProgram)(name);
    Program *program = program_named(name, true);
    if (!program) return;
    Visit visit = enter();
    GLuint shaders[64];
    GLsizei count = 0;
    REAL(glGetAttachedShaders)(name, COUNT(shaders), &count, shaders);
    forget_link(program);
    program->id = ++links;
    Message message;
    begin(&message, "program");
    put(&message, "\"program\":%u,\"es\":%d,\"shaders\":[", program->id, context->isES);
    for (GLsizei i = 0; i < count; i++) put_shader(&message, shaders[i]);
    put(&message, "],\"outputs\":{");
    for (Binding *binding = program->bindings; binding; binding = binding->next) {
        if (binding->isOutput) put(&message, "\"%s\":[%u,%u],", binding->name, binding->location, binding->index);
    }
    put(&message, "}");
    send_message(&message);
    leave(visit);
}

HOOK void glProgramBinary(GLuint name, GLenum format, const void *binary, GLsizei length) {
    REAL(glProgramBinary)(name, format, binary, length);
    Program *program = program_named(name, true);
    if (!program) return;
    Visit visit = enter();
    forget_link(program);
    Message message;
    begin(&message, "binary");
    send_message(&message);
    leave(visit);
}

static void delete_program(Program *program) {
    Visit visit = enter();
    forget_link(program);
    for (Binding *binding; (binding = program->bindings); free(binding)) {
        program->bindings = binding->next;
        free(binding->name);
    }
    program->isToBeDeleted = false;
    leave(visit);
    REAL(glDeleteProgram)(program->name);
}

HOOK void glDeleteProgram(GLuint name) {
    Program *program = program_named(name, false);
    if (!program) return REAL(glDeleteProgram)(name);
    // GL keeps a deleted program only while it is bound, and binding its shadow would end that.
    if (program == context->program) program->isToBeDeleted = true; else delete_program(program);
}

HOOK void glUseProgram(GLuint name) {
    REAL(glUseProgram)(name);
    if (!context || (context->program && context->program->name == name)) return;
    Program *before = context->program;
    context->program = program_named(name, false);
    if (before && before->isToBeDeleted) delete_program(before);
}

static void note_binding(GLuint program, const char *name, bool isOutput, GLuint location, GLuint index) {
    Program *owner = name && !strpbrk(name, "\"\\\n") ? program_named(program, true) : NULL;
    if (!owner) return;
    lock();
    Binding **last = &owner->bindings;
    while (*last) last = &(*last)->next;
    *last = calloc(1, sizeof **last);
    **last = (Binding){strdup(name), isOutput, location, index, NULL};
    unlock();
}

HOOK void glBindAttribLocation(GLuint program, GLuint location, const char *name) {
    REAL(glBindAttribLocation)(program, location, name);
    note_binding(program, name, false, location, 0);
}

HOOK void glBindFragDataLocation(GLuint program, GLuint location, const char *name) {
    REAL(glBindFragDataLocation)(program, location, name);
    note_binding(program, name, true, location, 0);
}

HOOK void glBindFragDataLocationIndexed(GLuint program, GLuint location, GLuint index, const char *name) {
    REAL(glBindFragDataLocationIndexed)(program, location, index, name);
    note_binding(program, name, true, location, index);
}

#define BLOCK_BINDING(function) \
    HOOK void function(GLuint name, GLuint block, GLuint binding) { \
        REAL(function)(name, block, binding); \
        Program *program = program_named(name, false); \
        if (program) program->hasNewValues = true; \
    }

BLOCK_BINDING(glUniformBlockBinding)
BLOCK_BINDING(glShaderStorageBlockBinding)
