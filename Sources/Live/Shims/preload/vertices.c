// A draw's indices and attributes. Only the values that it reads are sent, packed tightly, so it does not matter how or
// when the program wrote them.
#include "attach.h"

/// Some of a stream's values.
typedef struct { int64_t first, count; } Range;

void read_buffer(GLuint buffer, size_t offset, size_t length, void *bytes) {
    if (!buffer) return;
    GLint source = get(GL_COPY_READ_BUFFER_BINDING), destination = get(GL_COPY_WRITE_BUFFER_BINDING);
    GLint64 size = 0;
    REAL(glMemoryBarrier)(GL_BUFFER_UPDATE_BARRIER_BIT);
    REAL(glBindBuffer)(GL_COPY_READ_BUFFER, buffer);
    REAL(glGetBufferParameteri64v)(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    length = offset < (size_t)size ? MIN(length, size - offset) : 0;
    if (length && !context->isES) REAL(glGetBufferSubData)(GL_COPY_READ_BUFFER, offset, length, bytes);
    if (length && context->isES) {
        // ES can only map a buffer, and the program may have this one mapped already.
        GLuint copy = 0;
        REAL(glGenBuffers)(1, &copy);
        REAL(glBindBuffer)(GL_COPY_WRITE_BUFFER, copy);
        REAL(glBufferData)(GL_COPY_WRITE_BUFFER, length, NULL, GL_STREAM_READ);
        REAL(glCopyBufferSubData)(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, offset, 0, length);
        const void *mapped = REAL(glMapBufferRange)(GL_COPY_WRITE_BUFFER, 0, length, GL_MAP_READ_BIT);
        if (mapped) memcpy(bytes, mapped, length); else send_omission("buffers");
        REAL(glDeleteBuffers)(1, &copy);
        REAL(glBindBuffer)(GL_COPY_WRITE_BUFFER, destination);
    }
    REAL(glBindBuffer)(GL_COPY_READ_BUFFER, source);
}

/// With no buffer, `start` is an address in the program's memory. The caller frees the result.
static char *gather(GLuint buffer, size_t start, size_t stride, size_t width, size_t count) {
    size_t span = (count - 1) * stride + width;
    char *packed = allocate(count * width);
    char *copy = buffer && packed ? allocate(span) : NULL;
    if (copy) read_buffer(buffer, start, span, copy);
    const char *source = buffer ? copy : (const char *)start;
    for (size_t i = 0; packed && source && i < count; i++) memcpy(packed + i * width, source + i * stride, width);
    free(copy);
    return packed;
}

static size_t bytes_of(GLenum type) {
    if (type == GL_BYTE || type == GL_UNSIGNED_BYTE) return 1;
    if (type == GL_SHORT || type == GL_UNSIGNED_SHORT || type == GL_HALF_FLOAT) return 2;
    return type == GL_DOUBLE ? 8 : 4;
}

/// Returns the vertices that they lead to.
static Range put_indices(Message *message, const Draw *draw) {
    size_t width = bytes_of(draw->indexType);
    char *indices = gather(get(GL_ELEMENT_ARRAY_BUFFER_BINDING), (size_t)draw->indices, width, width, draw->count);
    if (!indices) return (Range){0, 0};
    int64_t restart = -1, least = INT64_MAX, greatest = -1;
    if (REAL(glIsEnabled)(GL_PRIMITIVE_RESTART)) restart = (GLuint)get(GL_PRIMITIVE_RESTART_INDEX);
    if (REAL(glIsEnabled)(GL_PRIMITIVE_RESTART_FIXED_INDEX)) restart = ((int64_t)1 << 8 * width) - 1;
    for (GLsizei i = 0; i < draw->count; i++) {
        int64_t index = width == 1 ? ((GLubyte *)indices)[i] : width == 2 ? ((GLushort *)indices)[i] : ((GLuint *)indices)[i];
        if (index == restart) continue;
        least = MIN(least, index);
        greatest = MAX(greatest, index);
    }
    put(message, "\"indices\":{\"type\":%u,\"restart\":%lld,", draw->indexType, (long long)restart);
    put(message, "\"bytes\":%u},", send_bytes_once(indices, draw->count * width));
    free(indices);
    int64_t first = MAX(0, least + draw->baseVertex);
    return greatest < 0 ? (Range){0, 0} : (Range){first, greatest + draw->baseVertex + 1 - first};
}

static GLint attribute(GLuint location, GLenum name) {
    GLint value = 0;
    REAL(glGetVertexAttribiv)(location, name, &value);
    return value;
}

static void put_constant(Message *message, GLuint location, const unsigned *type) {
    GLint words[4] = {0};
    if (type[TYPE_SCALAR] == 'i' || type[TYPE_SCALAR] == 'u') REAL(glGetVertexAttribIiv)(location, GL_CURRENT_VERTEX_ATTRIB, words);
    else REAL(glGetVertexAttribfv)(location, GL_CURRENT_VERTEX_ATTRIB, (GLfloat *)words);
    put(message, "\"words\":");
    put_words(message, words, COUNT(words));
}

static void put_stream(Message *message, GLuint location, Range vertices, const Draw *draw) {
    GLint size = attribute(location, GL_VERTEX_ATTRIB_ARRAY_SIZE), type = attribute(location, GL_VERTEX_ATTRIB_ARRAY_TYPE);
    GLuint buffer = attribute(location, GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING);
    GLuint divisor = attribute(location, GL_VERTEX_ATTRIB_ARRAY_DIVISOR);
    bool isOneWord = size == GL_BGRA || type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV
        || type == GL_UNSIGNED_INT_10F_11F_11F_REV;
    size_t width = isOneWord ? 4 : size * bytes_of(type), stride = attribute(location, GL_VERTEX_ATTRIB_ARRAY_STRIDE);
    char *start = NULL;
    REAL(glGetVertexAttribPointerv)(location, GL_VERTEX_ATTRIB_ARRAY_POINTER, (void **)&start);
    if (!stride) stride = width;
    has_failed();
    GLint binding = attribute(location, GL_VERTEX_ATTRIB_BINDING);
    // Since GL 4.3 an attribute's format and its place in a buffer can be given apart.
    if (buffer && !has_failed()) {
        GLint64 offset = 0;
        REAL(glGetInteger64i_v)(GL_VERTEX_BINDING_OFFSET, binding, &offset);
        start = (char *)(offset + attribute(location, GL_VERTEX_ATTRIB_RELATIVE_OFFSET));
        stride = get_at(GL_VERTEX_BINDING_STRIDE, binding);
    }
    Range range = divisor ? (Range){draw->baseInstance, (draw->instances - 1) / divisor + 1} : vertices;
    char *values = range.count > 0 && (buffer || start) ? gather(buffer, (size_t)start + range.first * stride, stride, width, range.count) : NULL;
    if (!values) return;
    put(message, "\"size\":%d,\"type\":%d,\"divisor\":%u,\"first\":%lld,", size, type, divisor, (long long)range.first);
    put(message, "\"normalized\":%d,", attribute(location, GL_VERTEX_ATTRIB_ARRAY_NORMALIZED));
    put(message, "\"bytes\":%u,\"width\":%zu,", send_bytes_once(values, range.count * width), width);
    if (buffer) put(message, "\"buffer\":\"buffer-%u-%u\",\"offset\":%zu,\"stride\":%zu,", buffer, context->group, (size_t)start, stride);
    free(values);
}

void put_vertices(Message *message, GLuint program, const Draw *draw) {
    Range vertices = draw->indexType ? put_indices(message, draw) : (Range){draw->first, draw->count};
    GLint count = 0;
    REAL(glGetProgramiv)(program, GL_ACTIVE_ATTRIBUTES, &count);
    put(message, "\"least_vertex\":%lld,\"attributes\":[", (long long)vertices.first);
    for (GLint index = 0; index < count; index++) {
        char name[NAME_LENGTH] = "";
        GLint size = 0;
        GLenum kind = 0;
        REAL(glGetActiveAttrib)(program, index, sizeof name, NULL, &size, &kind, name);
        GLint location = REAL(glGetAttribLocation)(program, name);
        const unsigned *type = row_of(&plan.types, kind);
        put(message, "{\"name\":\"%s\",\"type\":%u,\"columns\":[", name, kind);
        for (unsigned column = 0; type && location >= 0 && column < type[TYPE_COLUMNS] * size; column++) {
            put(message, "{");
            if (attribute(location + column, GL_VERTEX_ATTRIB_ARRAY_ENABLED)) put_stream(message, location + column, vertices, draw);
            else put_constant(message, location + column, type);
            put(message, "},");
        }
        put(message, "]},");
    }
    put(message, "],");
}
