// Reloading. Linking a program again would move its uniforms, so an edit is linked as a second program, its shadow. The
// shadow is bound around each draw, and gets the first one's values by name.
#include "attach.h"

/// How one uniform of a shadow gets its value: from a location of the program, or else from a spare.
typedef struct {
    GLint from, to;
    const unsigned *type;
    const Spare *spare;
    void *setter;
    char *name;
} Feed;

struct Shadow {
    GLuint name;
    Feed *feeds;
    int feedCount;
    /// The program's newest spare when the feeds were made.
    const Spare *spares;
};

// Values

static void set_value(void *setter, bool isMatrix, GLint location, GLsizei count, GLboolean isTransposed, const void *value) {
    if (isMatrix) return ((void (*)(GLint, GLsizei, GLboolean, const void *))setter)(location, count, isTransposed, value);
    ((void (*)(GLint, GLsizei, const void *))setter)(location, count, value);
}

static void *setter_for(const unsigned *type) {
    char name[32];
    unsigned rows = type[TYPE_ROWS], columns = type[TYPE_COLUMNS], scalar = type[TYPE_SCALAR];
    const char *letters = scalar == 'f' ? "f" : scalar == 'd' ? "d" : scalar == 'u' ? "ui" : "i";
    if (columns == 1) snprintf(name, sizeof name, "glUniform%u%sv", rows, letters);
    else if (columns == rows) snprintf(name, sizeof name, "glUniformMatrix%u%sv", rows, letters);
    else snprintf(name, sizeof name, "glUniformMatrix%ux%u%sv", columns, rows, letters);
    return find_real(name);
}

static void add_feed(Shadow *shadow, Feed feed) {
    shadow->feeds = realloc(shadow->feeds, (shadow->feedCount + 1) * sizeof feed);
    shadow->feeds[shadow->feedCount++] = feed;
}

static void feed_from_uniform(const Uniform *uniform, void *state) {
    Shadow *shadow = state;
    char name[NAME_LENGTH + 16];
    snprintf(name, sizeof name, uniform->isArray ? "%s[%d]" : "%s", uniform->name, uniform->element);
    GLint to = REAL(glGetUniformLocation)(shadow->name, name);
    if (to < 0 || !uniform->type) return;
    add_feed(shadow, (Feed){uniform->location, to, uniform->type, .setter = setter_for(uniform->type), .name = strdup(name)});
}

/// For the spares that the program has asked for since this was last done.
static void feed_from_spares(Program *program) {
    Shadow *shadow = program->shadow;
    for (const Spare *spare = program->spares; spare != shadow->spares; spare = spare->next) {
        GLint to = REAL(glGetUniformLocation)(shadow->name, spare->name);
        if (to >= 0) add_feed(shadow, (Feed){.to = to, .spare = spare, .name = strdup(spare->name)});
    }
    shadow->spares = program->spares;
}

/// Returns whether the program has given a value. If it has not, the edit's own initialiser stands.
static bool copy_value(const Program *program, Feed *feed) {
    const Spare *spare = feed->spare;
    if (spare) {
        if (!spare->setter) return false;
        if (!feed->setter) feed->setter = find_real(spare->setter);
        set_value(feed->setter, strstr(spare->setter, "Matrix"), feed->to, spare->count, spare->isTransposed, spare->value);
        return true;
    }
    if (feed->from < WATCHED_LOCATIONS && !(program->setLocations[feed->from / 8] >> feed->from % 8 & 1)) return false;
    char value[MOST_VALUE_BYTES];
    read_uniform(program->name, feed->from, feed->type, value);
    set_value(feed->setter, feed->type[TYPE_COLUMNS] > 1, feed->to, 1, false, value);
    return true;
}

static void copy_block_bindings(GLuint from, GLuint to) {
    char name[NAME_LENGTH] = "";
    GLint count = 0, binding = 0;
    REAL(glGetProgramiv)(from, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    for (GLint block = 0; block < count; block++) {
        REAL(glGetActiveUniformBlockName)(from, block, sizeof name, NULL, name);
        REAL(glGetActiveUniformBlockiv)(from, block, GL_UNIFORM_BLOCK_BINDING, &binding);
        REAL(glUniformBlockBinding)(to, REAL(glGetUniformBlockIndex)(to, name), binding);
    }
    count = 0;
    if (!context->isES) REAL(glGetProgramInterfaceiv)(from, GL_SHADER_STORAGE_BLOCK, GL_ACTIVE_RESOURCES, &count);
    for (GLint block = 0; block < count; block++) {
        REAL(glGetProgramResourceName)(from, GL_SHADER_STORAGE_BLOCK, block, sizeof name, NULL, name);
        REAL(glGetProgramResourceiv)(from, GL_SHADER_STORAGE_BLOCK, block, 1, &(GLenum){GL_BUFFER_BINDING}, 1, NULL, &binding);
        REAL(glShaderStorageBlockBinding)(to, REAL(glGetProgramResourceIndex)(to, GL_SHADER_STORAGE_BLOCK, name), binding);
    }
}

GLuint bind_shadow(void) {
    if (!context) return 0;
    context->hasBegun = true;
    Program *program = context->program;
    if (!program) return 0;
    if (program->edit) compile_edit(program, true);
    // Its glUseProgram may have failed.
    if (!program->shadow || (GLuint)get(GL_CURRENT_PROGRAM) != program->name) return 0;
    REAL(glUseProgram)(program->shadow->name);
    if (!program->hasNewValues) return program->name;
    Visit visit = enter();
    program->hasNewValues = false;
    feed_from_spares(program);
    for (int i = 0; i < program->shadow->feedCount; i++) copy_value(program, &program->shadow->feeds[i]);
    copy_block_bindings(program->name, program->shadow->name);
    leave(visit);
    return program->name;
}

// Linking

void delete_shadow(Program *program) {
    Shadow *shadow = program->shadow;
    if (!shadow) return;
    program->shadow = NULL;
    REAL(glDeleteProgram)(shadow->name);
    for (int i = 0; i < shadow->feedCount; i++) free(shadow->feeds[i].name);
    free(shadow->feeds);
    free(shadow);
}

static unsigned send_log(GLuint object, void (*getLog)(GLuint, GLsizei, GLsizei *, char *)) {
    static char log[1 << 16];
    GLsizei length = 0;
    getLog(object, sizeof log, &length, log);
    return send_bytes(log, length);
}

/// Writes the driver's log of each shader that does not compile.
static bool attach_shaders(GLuint program, const Command *edit, Message *message) {
    enum { FIRST_STAGE = 3 };
    bool areCompiled = true;
    put(message, "\"logs\":[");
    for (int word = FIRST_STAGE; word + 1 < edit->count; word += 2) {
        GLuint shader = REAL(glCreateShader)(atol(edit->words[word]));
        GLint isCompiled = false;
        REAL(glShaderSource)(shader, 1, (const char **)&edit->words[word + 1], NULL);
        REAL(glCompileShader)(shader);
        REAL(glGetShaderiv)(shader, GL_COMPILE_STATUS, &isCompiled);
        if (!isCompiled) put(message, "[%d,%u],", (word - FIRST_STAGE) / 2, send_log(shader, REAL(glGetShaderInfoLog)));
        areCompiled &= isCompiled;
        REAL(glAttachShader)(program, shader);
        REAL(glDeleteShader)(shader);
    }
    put(message, "],");
    return areCompiled;
}

/// Calls `visit` with the name and location of each attribute.
static void each_attribute(GLuint program, void (*visit)(const char *, GLint, void *), void *state) {
    GLint count = 0;
    REAL(glGetProgramiv)(program, GL_ACTIVE_ATTRIBUTES, &count);
    for (GLint index = 0; index < count; index++) {
        char name[NAME_LENGTH] = "";
        REAL(glGetActiveAttrib)(program, index, sizeof name, NULL, &(GLint){0}, &(GLenum){0}, name);
        GLint location = REAL(glGetAttribLocation)(program, name);
        if (location >= 0) visit(name, location, state);
    }
}

static void bind_attribute(const char *name, GLint location, void *shadow) {
    REAL(glBindAttribLocation)(*(GLuint *)shadow, location, name);
}

static void copy_bindings(const Program *program, GLuint shadow) {
    for (Binding *binding = program->bindings; binding; binding = binding->next) {
        if (binding->isOutput) REAL(glBindFragDataLocationIndexed)(shadow, binding->location, binding->index, binding->name);
        else REAL(glBindAttribLocation)(shadow, binding->location, binding->name);
    }
    each_attribute(program->name, bind_attribute, &shadow);
}

static void put_unfed_attribute(const char *name, GLint location, void *message) {
    GLint isEnabled = false;
    REAL(glGetVertexAttribiv)(location, GL_VERTEX_ATTRIB_ARRAY_ENABLED, &isEnabled);
    if (!isEnabled) put((Message *)message, "\"%s\",", name);
}

static void put_uniform_name(const Uniform *uniform, void *message) {
    if (uniform->element == 0 && uniform->location >= 0 && uniform->type && !uniform->type[TYPE_TARGET]) {
        put((Message *)message, "\"%s\",", uniform->name);
    }
}

/// Those that give no binding of their own.
static void put_new_blocks(Message *message, const Program *program) {
    GLint count = 0, binding = 0;
    REAL(glGetProgramiv)(program->shadow->name, GL_ACTIVE_UNIFORM_BLOCKS, &count);
    for (GLint block = 0; block < count; block++) {
        char name[NAME_LENGTH] = "";
        REAL(glGetActiveUniformBlockName)(program->shadow->name, block, sizeof name, NULL, name);
        REAL(glGetActiveUniformBlockiv)(program->shadow->name, block, GL_UNIFORM_BLOCK_BINDING, &binding);
        if (!binding && REAL(glGetUniformBlockIndex)(program->name, name) == GL_INVALID_INDEX) put(message, "\"%s\",", name);
    }
}

/// What Twinshade needs to say which of the edit's uniforms and attributes get nothing.
static void put_interface(Message *message, Program *program, bool isDrawn) {
    Shadow *shadow = program->shadow;
    put(message, "\"uniforms\":[");
    each_uniform(shadow->name, put_uniform_name, message);
    put(message, "],\"old_uniforms\":[");
    each_uniform(program->name, put_uniform_name, message);
    put(message, "],\"unfed\":[");
    if (isDrawn) each_attribute(shadow->name, put_unfed_attribute, message);
    put(message, "],\"old_unfed\":[");
    if (isDrawn) each_attribute(program->name, put_unfed_attribute, message);
    put(message, "],\"new_blocks\":[");
    put_new_blocks(message, program);
    put(message, "],\"fed\":{");
    GLint bound = isDrawn ? get(GL_CURRENT_PROGRAM) : 0;
    if (isDrawn) REAL(glUseProgram)(shadow->name);
    has_failed();
    for (int i = 0; isDrawn && i < shadow->feedCount; i++) {
        if (copy_value(program, &shadow->feeds[i])) put(message, "\"%s\":%d,", shadow->feeds[i].name, !has_failed());
    }
    if (isDrawn) REAL(glUseProgram)(bound);
    put(message, "},");
}

static bool link_shadow(Program *program, const Command *edit, Message *message) {
    GLuint name = REAL(glCreateProgram)();
    GLint isLinked = false;
    if (attach_shaders(name, edit, message)) {
        copy_bindings(program, name);
        REAL(glLinkProgram)(name);
        REAL(glGetProgramiv)(name, GL_LINK_STATUS, &isLinked);
        if (!isLinked) put(message, "\"link_log\":%u,", send_log(name, REAL(glGetProgramInfoLog)));
    }
    if (!isLinked) {
        REAL(glDeleteProgram)(name);
        return false;
    }
    delete_shadow(program);
    program->shadow = calloc(1, sizeof *program->shadow);
    program->shadow->name = name;
    each_uniform(program->name, feed_from_uniform, program->shadow);
    feed_from_spares(program);
    program->hasNewValues = true;
    return true;
}

/// Null if a shadow can stand in for it.
static const char *obstacle(const Program *program) {
    GLint varyings = 0, isSeparable = false, isLinked = false;
    REAL(glGetProgramiv)(program->name, GL_TRANSFORM_FEEDBACK_VARYINGS, &varyings);
    REAL(glGetProgramiv)(program->name, GL_PROGRAM_SEPARABLE, &isSeparable);
    REAL(glGetProgramiv)(program->name, GL_LINK_STATUS, &isLinked);
    return !isLinked ? "unlinked" : varyings ? "feedback" : isSeparable && program != context->program ? "pipeline" : NULL;
}

void compile_edit(Program *program, bool isDrawn) {
    Visit visit = enter();
    Command *edit = atomic_exchange(&program->edit, NULL);
    if (!edit) return leave(visit);
    Message message;
    begin(&message, "reloaded");
    put(&message, "\"program\":%u,\"revision\":%s,\"drawn\":%d,", program->id, edit->words[2], isDrawn);
    const char *reason = obstacle(program);
    if (reason) put(&message, "\"obstacle\":\"%s\",", reason);
    bool isLinked = !reason && link_shadow(program, edit, &message);
    if (isLinked) put_interface(&message, program, isDrawn);
    put(&message, "\"ok\":%d", isLinked);
    send_message(&message);
    free(edit);
    leave(visit);
}
