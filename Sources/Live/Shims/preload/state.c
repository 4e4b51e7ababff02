// What a draw depends on, apart from its vertices: fixed-function state, uniforms, textures and blocks.
#include "attach.h"

#include <math.h>

/// The columns of a row that asks for some state.
enum { STATE_NAME, STATE_COUNT, STATE_IS_FLOAT };
enum { MOST_COMPONENTS = 16 };

typedef void (*GetIntegers)(GLuint, GLenum, GLint *);
typedef void (*GetFloats)(GLuint, GLenum, GLfloat *);

/// Leaves out what this context does not have.
static void put_values(Message *message, const Table *names, GLuint object, GetIntegers getIntegers, GetFloats getFloats) {
    has_failed();
    for (int index = 0; index < names->count; index++) {
        const unsigned *row = names->rows[index];
        GLint integers[MOST_COMPONENTS] = {0};
        GLfloat floats[MOST_COMPONENTS] = {0};
        if (row[STATE_IS_FLOAT]) getFloats(object, row[STATE_NAME], floats); else getIntegers(object, row[STATE_NAME], integers);
        if (has_failed()) continue;
        put(message, "\"%u\":[", row[STATE_NAME]);
        for (unsigned i = 0; i < row[STATE_COUNT]; i++) {
            if (row[STATE_IS_FLOAT]) put(message, "%.9g,", isfinite(floats[i]) ? floats[i] : 0);
            else put(message, "%d,", integers[i]);
        }
        put(message, "],");
    }
}

static void get_integers(GLuint unused, GLenum name, GLint *values) { REAL(glGetIntegerv)(name, values); }
static void get_floats(GLuint unused, GLenum name, GLfloat *values) { REAL(glGetFloatv)(name, values); }

/// Where targets cannot differ, each has the state of them all.
static void get_for_target(GLuint target, GLenum name, GLint *values) {
    if (name == GL_BLEND) *values = REAL(glIsEnabledi)(name, target); else REAL(glGetIntegeri_v)(name, target, values);
    if (has_failed()) REAL(glGetIntegerv)(name, values);
}

void put_state(Message *message, const Table *names, int target) {
    put(message, "\"state\":{");
    put_values(message, names, target, target < 0 ? get_integers : get_for_target, get_floats);
    put(message, "},");
}

// Uniforms

static void put_sampler(Message *message, const unsigned *type, GLint unit) {
    GLenum target = type[TYPE_TARGET];
    GLint activeUnit = get(GL_ACTIVE_TEXTURE);
    REAL(glActiveTexture)(GL_TEXTURE0 + unit);
    GLuint sampler = get(GL_SAMPLER_BINDING);
    put(message, "\"image\":");
    put_texture(message, target, get(type[TYPE_BINDING]));
    put(message, "\"state\":{");
    put_values(message, &plan.textureState, target, REAL(glGetTexParameteriv), REAL(glGetTexParameterfv));
    if (sampler) put_values(message, &plan.samplerState, sampler, REAL(glGetSamplerParameteriv), REAL(glGetSamplerParameterfv));
    else put_values(message, &plan.samplerState, target, REAL(glGetTexParameteriv), REAL(glGetTexParameterfv));
    put(message, "},");
    REAL(glActiveTexture)(activeUnit);
}

static void put_storage_image(Message *message, GLint unit) {
    put(message, "\"stored\":1,\"level\":%d,", get_at(GL_IMAGE_BINDING_LEVEL, unit));
    put(message, "\"layered\":%d,\"image\":", get_at(GL_IMAGE_BINDING_LAYERED, unit));
    put_texture(message, 0, get_at(GL_IMAGE_BINDING_NAME, unit));
}

typedef struct { Message *message; GLuint program; } Listing;

static void put_uniform(const Uniform *uniform, void *state) {
    Listing *listing = state;
    Message *message = listing->message;
    const unsigned *type = uniform->type;
    put(message, "{\"name\":\"%s\",", uniform->name);
    if (uniform->isArray) put(message, "\"element\":%d,", uniform->element);
    if (type && uniform->location >= 0) {
        GLint value[MOST_VALUE_BYTES / sizeof(GLint)] = {0};
        size_t length = read_uniform(listing->program, uniform->location, type, value);
        put(message, "\"type\":%u,\"words\":", type[0]);
        put_words(message, value, length / sizeof *value);
        if (type[TYPE_SCALAR] == 'm') put_storage_image(message, *value);
        else if (type[TYPE_TARGET]) put_sampler(message, type, *value);
    }
    put(message, "},");
}

// Blocks

typedef struct { GLenum binding, start, size; } Bindings;
static const Bindings uniformBindings = {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE};
static const Bindings storageBindings = {
    GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START, GL_SHADER_STORAGE_BUFFER_SIZE};
static const Bindings counterBindings = {
    GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START, GL_ATOMIC_COUNTER_BUFFER_SIZE};

static size_t size_of_buffer(GLuint buffer) {
    GLint bound = get(GL_COPY_READ_BUFFER_BINDING);
    GLint64 size = 0;
    REAL(glBindBuffer)(GL_COPY_READ_BUFFER, buffer);
    REAL(glGetBufferParameteri64v)(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    REAL(glBindBuffer)(GL_COPY_READ_BUFFER, bound);
    return size;
}

/// With a `length` of 0, the block takes all that is bound.
static void put_block(Message *message, const char *name, Bindings bindings, GLuint index, size_t length) {
    GLuint buffer = get_at(bindings.binding, index);
    size_t start = get_at(bindings.start, index);
    if (!length) length = get_at(bindings.size, index);
    if (!length) length = MAX(size_of_buffer(buffer), start) - start;
    void *bytes = allocate(length);
    if (!bytes) return;
    read_buffer(buffer, start, length, bytes);
    put(message, "{\"name\":\"%s\",\"buffer\":\"buffer-%u-%u\",\"offset\":%zu,", name, buffer, context->group, start);
    put(message, "\"bytes\":%u},", send_bytes_once(bytes, length));
    free(bytes);
}

static void put_uniform_blocks(Message *message, GLuint program) {
    GLint count = 0;
    REAL(glGetProgramiv)(program, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    for (GLint block = 0; block < count; block++) {
        char name[NAME_LENGTH] = "";
        GLint binding = 0, length = 0;
        REAL(glGetActiveUniformBlockName)(program, block, sizeof name, NULL, name);
        REAL(glGetActiveUniformBlockiv)(program, block, GL_UNIFORM_BLOCK_BINDING, &binding);
        REAL(glGetActiveUniformBlockiv)(program, block, GL_UNIFORM_BLOCK_DATA_SIZE, &length);
        put_block(message, name, uniformBindings, binding, length);
    }
}

static GLint property(GLuint program, GLenum interface, GLint index, GLenum name) {
    GLint value = 0;
    REAL(glGetProgramResourceiv)(program, interface, index, 1, &name, 1, NULL, &value);
    return value;
}

/// Storage blocks, and atomic counters, whose buffer is listed under the name of each.
static int put_writable_blocks(Message *message, GLuint program) {
    char name[NAME_LENGTH] = "";
    GLint blocks = 0, counterBuffers = 0, uniforms = 0;
    REAL(glGetProgramInterfaceiv)(program, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &blocks);
    for (GLint block = 0; block < blocks; block++) {
        REAL(glGetProgramResourceName)(program, GL_SHADER_STORAGE_BLOCK, block, sizeof name, NULL, name);
        put_block(message, name, storageBindings, property(program, GL_SHADER_STORAGE_BLOCK, block, GL_BUFFER_BINDING), 0);
    }
    REAL(glGetProgramInterfaceiv)(program, GL_ATOMIC_COUNTER_BUFFER, GL_ACTIVE_RESOURCES, &counterBuffers);
    if (counterBuffers) REAL(glGetProgramiv)(program, GL_ACTIVE_UNIFORMS, &uniforms);
    for (GLint uniform = 0; uniform < uniforms; uniform++) {
        GLint buffer = property(program, GL_UNIFORM, uniform, GL_ATOMIC_COUNTER_BUFFER_INDEX);
        if (buffer < 0) continue;
        REAL(glGetProgramResourceName)(program, GL_UNIFORM, uniform, sizeof name, NULL, name);
        name[strcspn(name, "[")] = 0;
        put_block(message, name, counterBindings, property(program, GL_ATOMIC_COUNTER_BUFFER, buffer, GL_BUFFER_BINDING), 0);
    }
    return blocks + counterBuffers;
}

void send_written_buffers(GLuint program) {
    if (!program) return;
    Message message;
    begin(&message, "written");
    put(&message, "\"storage\":[");
    put_writable_blocks(&message, program);
    put(&message, "]");
    send_message(&message);
}

GLuint put_program(Message *message) {
    GLuint program = get(GL_CURRENT_PROGRAM);
    if (!program) return 0;
    put(message, "\"program\":%u,\"uniforms\":[", context->program ? context->program->id : 0);
    each_uniform(program, put_uniform, &(Listing){message, program});
    put(message, "],\"blocks\":[");
    put_uniform_blocks(message, program);
    put(message, "],\"storage\":[");
    put_writable_blocks(message, program);
    put(message, "],");
    return program;
}
