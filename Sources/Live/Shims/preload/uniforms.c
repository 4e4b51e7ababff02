// Uniforms. One that a shader does not use has no location, so its value would be lost to an edit that uses it. While
// reloading, such a uniform gets a spare location, and its values are kept here.
#include "attach.h"

/// Above the locations that drivers give, and at first within a 16-bit integer.
enum { FIRST_SPARE = 24576 };

static Spare *spares[1 << 16];

void each_uniform(GLuint program, void (*visit)(const Uniform *, void *), void *state) {
    GLint count = 0;
    REAL(glGetProgramiv)(program, GL_ACTIVE_UNIFORMS, &count);
    for (GLint index = 0; index < count; index++) {
        char name[NAME_LENGTH] = "", element[NAME_LENGTH + 16];
        GLsizei length = 0;
        GLint size = 0;
        GLenum type = 0;
        REAL(glGetActiveUniform)(program, index, sizeof name, &length, &size, &type, name);
        Uniform uniform = {.name = name, .type = row_of(&plan.types, type)};
        uniform.isArray = length > 3 && strcmp(name + length - 3, "[0]") == 0;
        if (uniform.isArray) name[length - 3] = 0;
        for (; uniform.element < size; uniform.element++) {
            snprintf(element, sizeof element, uniform.isArray ? "%s[%d]" : "%s", name, uniform.element);
            uniform.location = REAL(glGetUniformLocation)(program, element);
            if (uniform.location < 0 && strncmp(name, "gl_", 3) != 0) break;
            visit(&uniform, state);
        }
    }
}

size_t read_uniform(GLuint program, GLint location, const unsigned *type, void *value) {
    switch (type[TYPE_SCALAR]) {
    case 'f': REAL(glGetUniformfv)(program, location, value); break;
    case 'd': REAL(glGetUniformdv)(program, location, value); break;
    case 'u': REAL(glGetUniformuiv)(program, location, value); break;
    default: REAL(glGetUniformiv)(program, location, value);
    }
    return type[TYPE_ROWS] * type[TYPE_COLUMNS] * (type[TYPE_SCALAR] == 'd' ? 8 : 4);
}

// Spare locations

static GLint spare_location(Program *program, const char *name) {
    static size_t next;
    for (Spare *spare = program->spares; spare; spare = spare->next) {
        if (strcmp(spare->name, name) == 0) return spare->location;
    }
    for (size_t tried = 0; spares[next]; next = (next + 1) % COUNT(spares)) {
        if (++tried > COUNT(spares)) return -1;
    }
    Spare *spare = calloc(1, sizeof *spare);
    *spare = (Spare){.name = strdup(name), .location = FIRST_SPARE + next, .next = program->spares};
    program->spares = spares[next] = spare;
    return spare->location;
}

void forget_spares(Program *program) {
    for (Spare *spare; (spare = program->spares); free(spare)) {
        program->spares = spare->next;
        spares[spare->location - FIRST_SPARE] = NULL;
        free(spare->name);
        free(spare->value);
    }
}

HOOK GLint glGetUniformLocation(GLuint name, const char *uniform) {
    GLint location = REAL(glGetUniformLocation)(name, uniform);
    if (location >= 0 || !isReloading || !uniform || strncmp(uniform, "gl_", 3) == 0) return location;
    lock();
    Program *program = program_named(name, false);
    if (program && program->id) location = spare_location(program, uniform);
    unlock();
    return location;
}

/// Returns the location to give GL.
static GLint note_value(Program *program, GLint location, const char *setter, GLsizei count, GLboolean isTransposed,
    const void *value, size_t length) {
    if (!program || location < 0 || count <= 0) return location;
    program->hasNewValues = true;
    for (GLint set = location; set < WATCHED_LOCATIONS && set - location < count; set++) {
        program->setLocations[set / 8] |= 1 << set % 8;
    }
    if (location < FIRST_SPARE || location - FIRST_SPARE >= (GLint)COUNT(spares)) return location;
    lock();
    Spare *spare = spares[location - FIRST_SPARE];
    if (spare && value) {
        if (spare->length != count * length) spare->value = realloc(spare->value, spare->length = count * length);
        memcpy(spare->value, value, spare->length);
        spare->setter = setter;
        spare->count = count;
        spare->isTransposed = isTransposed;
    }
    unlock();
    return spare ? -1 : location;
}

#define LIST(...) __VA_ARGS__

/// The hooks for glUniformSUFFIX and glProgramUniformSUFFIX. `noted` are the last arguments of `note_value`.
#define SETTERS(suffix, parameters, arguments, ...) \
    HOOK void glUniform##suffix(GLint location, LIST parameters) { \
        if (isReloading && context) location = note_value(context->program, location, __VA_ARGS__); \
        REAL(glUniform##suffix)(location, LIST arguments); \
    } \
    HOOK void glProgramUniform##suffix(GLuint program, GLint location, LIST parameters) { \
        if (isReloading) location = note_value(program_named(program, false), location, __VA_ARGS__); \
        REAL(glProgramUniform##suffix)(program, location, LIST arguments); \
    }

#define VECTOR(size, letter, Type, parameters, arguments) \
    SETTERS(size##letter, parameters, arguments, \
        "glUniform" #size #letter "v", 1, false, (Type[]){LIST arguments}, size * sizeof(Type)) \
    SETTERS(size##letter##v, (GLsizei count, const Type *value), (count, value), \
        "glUniform" #size #letter "v", count, false, value, size * sizeof(Type))

#define VECTORS(letter, Type) \
    VECTOR(1, letter, Type, (Type x), (x)) \
    VECTOR(2, letter, Type, (Type x, Type y), (x, y)) \
    VECTOR(3, letter, Type, (Type x, Type y, Type z), (x, y, z)) \
    VECTOR(4, letter, Type, (Type x, Type y, Type z, Type w), (x, y, z, w))

#define MATRIX(suffix, Type, size) \
    SETTERS(Matrix##suffix, (GLsizei count, GLboolean isTransposed, const Type *value), (count, isTransposed, value), \
        "glUniformMatrix" #suffix, count, isTransposed, value, size * sizeof(Type))

#define MATRICES(shape, size) MATRIX(shape##fv, GLfloat, size) MATRIX(shape##dv, GLdouble, size)

VECTORS(f, GLfloat)
VECTORS(d, GLdouble)
VECTORS(i, GLint)
VECTORS(ui, GLuint)
MATRICES(2, 4)
MATRICES(3, 9)
MATRICES(4, 16)
MATRICES(2x3, 6)
MATRICES(3x2, 6)
MATRICES(2x4, 8)
MATRICES(4x2, 8)
MATRICES(3x4, 12)
MATRICES(4x3, 12)
