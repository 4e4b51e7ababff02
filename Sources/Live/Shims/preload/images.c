// Textures, renderbuffers and windows. Each is sent when the captured frame first uses it, and again after an upload.
#include "attach.h"

#include <search.h>

enum { MOST_LEVELS = 16, MOST_TARGETS = 8, CUBE_FACES = 6 };

static Transfer transfer_for(GLenum format) {
    const unsigned *row = row_of(&plan.formats, format);
    return row ? (Transfer){row[1], row[2], row[3]} : (Transfer){GL_RGBA, GL_UNSIGNED_BYTE, 4};
}

// Which have been sent

typedef struct { char text[64]; } Name;
static void *sentNames;

static int compare_names(const void *a, const void *b) { return strcmp(a, b); }

static Name name_of(GLenum kind, GLuint number) {
    Name name;
    snprintf(name.text, sizeof name.text, "%s-%u-%u", kind == GL_TEXTURE ? "texture" : "renderbuffer", number, context->group);
    return name;
}

/// Writes the name. Returns whether its image has yet to be sent.
static bool put_name(Message *message, Name name) {
    put(message, "\"%s\",", name.text);
    return !tfind(name.text, &sentNames, compare_names) && tsearch(strdup(name.text), &sentNames, compare_names);
}

void note_change(GLenum kind, GLuint number) {
    Name name = name_of(kind, number);
    char **found = tfind(name.text, &sentNames, compare_names);
    char *stored = found ? *found : NULL;
    tdelete(name.text, &sentNames, compare_names);
    free(stored);
}

// Sending

static void begin_image(Message *message, Name name, GLenum target, GLenum format, GLint samples) {
    begin(message, "image");
    put(message, "\"image\":\"%s\",\"target\":%u,\"format\":%u,\"samples\":%d,\"levels\":[", name.text, target, format, samples);
}

static void send_flat_image(Name name, GLenum format, GLint samples, Level level, bool wantsTexels) {
    Message message;
    begin_image(&message, name, level.target, format, samples);
    level.transfer = transfer_for(format);
    put(&message, "{");
    put_level(&message, &level, wantsTexels);
    put(&message, "}]");
    send_message(&message);
}

// Textures

GLuint texture_bound_to(GLenum target) {
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z) target = GL_TEXTURE_CUBE_MAP;
    for (int index = 0; index < plan.types.count; index++) {
        if (plan.types.rows[index][TYPE_TARGET] == target) return get(plan.types.rows[index][TYPE_BINDING]);
    }
    return 0;
}

/// A texture can be bound only to its own target. Returns that, or 0, and in `before` what was bound to it.
static GLenum bind_texture(GLenum target, GLuint texture, GLuint *before) {
    for (int index = 0; index < plan.types.count; index++) {
        GLenum tried = plan.types.rows[index][TYPE_TARGET];
        if (!tried || (target && tried != target)) continue;
        *before = texture_bound_to(tried);
        has_failed();
        REAL(glBindTexture)(tried, texture);
        if (!has_failed()) return tried;
    }
    return 0;
}

static GLint level_parameter(GLenum target, GLint level, GLenum name) {
    GLint value = 0;
    REAL(glGetTexLevelParameteriv)(target == GL_TEXTURE_CUBE_MAP ? GL_TEXTURE_CUBE_MAP_POSITIVE_X : target, level, name, &value);
    return value;
}

/// `overwrittenLayers` of its first level are about to be cleared.
static void send_texture(Name name, GLenum target, GLuint texture, GLint overwrittenLayers) {
    GLuint before = 0;
    target = bind_texture(target, texture, &before);
    GLint first = 0;
    if (!level_parameter(target, 0, GL_TEXTURE_WIDTH)) REAL(glGetTexParameteriv)(target, GL_TEXTURE_BASE_LEVEL, &first);
    GLenum format = level_parameter(target, first, GL_TEXTURE_INTERNAL_FORMAT);
    GLint samples = level_parameter(target, first, GL_TEXTURE_SAMPLES);
    bool hasOneLevel = !level_parameter(target, first + 1, GL_TEXTURE_WIDTH);
    Message message;
    begin_image(&message, name, target, format, samples);
    for (GLint number = first; number < MOST_LEVELS && target != GL_TEXTURE_BUFFER; number++) {
        Level level = {target, texture, number, level_parameter(target, number, GL_TEXTURE_WIDTH),
            level_parameter(target, number, GL_TEXTURE_HEIGHT),
            target == GL_TEXTURE_CUBE_MAP ? CUBE_FACES : level_parameter(target, number, GL_TEXTURE_DEPTH), transfer_for(format)};
        if (!level.width) break;
        put(&message, "{");
        put_level(&message, &level, !samples && !(hasOneLevel && overwrittenLayers >= level.layers));
        put(&message, "},");
    }
    put(&message, "],\"first_level\":%d", first);
    send_message(&message);
    if (target) REAL(glBindTexture)(target, before);
}

void put_texture(Message *message, GLenum target, GLuint texture) {
    Name name = name_of(GL_TEXTURE, texture);
    // Each target has a texture 0 of its own.
    if (!texture) snprintf(name.text, sizeof name.text, "default-%u-%u", target, context->group);
    if (put_name(message, name)) send_texture(name, target, texture, 0);
}

// Attachments

static void put_renderbuffer(Message *message, GLuint renderbuffer, bool isOverwritten) {
    static const GLenum questions[] = {
        GL_RENDERBUFFER_WIDTH, GL_RENDERBUFFER_HEIGHT, GL_RENDERBUFFER_INTERNAL_FORMAT, GL_RENDERBUFFER_SAMPLES};
    Name name = name_of(GL_RENDERBUFFER, renderbuffer);
    if (!put_name(message, name)) return;
    GLint before = get(GL_RENDERBUFFER_BINDING), answers[COUNT(questions)] = {0};
    REAL(glBindRenderbuffer)(GL_RENDERBUFFER, renderbuffer);
    for (size_t i = 0; i < COUNT(questions); i++) REAL(glGetRenderbufferParameteriv)(GL_RENDERBUFFER, questions[i], &answers[i]);
    REAL(glBindRenderbuffer)(GL_RENDERBUFFER, before);
    Level level = {GL_RENDERBUFFER, renderbuffer, 0, answers[0], answers[1], 1, {0}};
    send_flat_image(name, answers[2], answers[3], level, !isOverwritten && !answers[3]);
}

static GLint attachment_parameter(GLenum framebuffer, GLenum attachment, GLenum name) {
    GLint value = 0;
    REAL(glGetFramebufferAttachmentParameteriv)(framebuffer, attachment, name, &value);
    return value;
}

static Name name_of_window(bool isDepth) {
    Name name;
    snprintf(name.text, sizeof name.text, "window-%lx%s", (unsigned long)context->surface, isDepth ? "-depth" : "");
    return name;
}

static Level window_level(void) {
    measure_surface();
    return (Level){.width = context->surfaceWidth, .height = context->surfaceHeight, .layers = 1, .transfer = transfer_for(GL_RGBA8)};
}

static void put_window(Message *message, bool isDepth, bool isOverwritten) {
    Name name = name_of_window(isDepth);
    if (!put_name(message, name)) return;
    GLint before = get(GL_DRAW_FRAMEBUFFER_BINDING);
    REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, 0);
    GLenum colour = context->isES ? GL_BACK : get(GL_DOUBLEBUFFER) ? GL_BACK_LEFT : GL_FRONT_LEFT;
    bool hasAlpha = attachment_parameter(GL_DRAW_FRAMEBUFFER, colour, GL_FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE);
    bool isSRGB = attachment_parameter(GL_DRAW_FRAMEBUFFER, colour, GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING) == GL_SRGB;
    GLint samples = get(GL_SAMPLES);
    REAL(glBindFramebuffer)(GL_DRAW_FRAMEBUFFER, before);
    GLenum format = isSRGB ? (hasAlpha ? GL_SRGB8_ALPHA8 : GL_SRGB8) : hasAlpha ? GL_RGBA8 : GL_RGB8;
    send_flat_image(name, isDepth ? GL_DEPTH24_STENCIL8 : format, samples, window_level(), !isOverwritten);
}

void put_window_pixels(Message *message) {
    Level level = window_level();
    put(message, "\"image\":\"%s\",", name_of_window(false).text);
    put_level(message, &level, true);
}

/// Writes the members of an attachment's object, and returns whether there are any.
static bool put_attached(Message *message, GLenum framebuffer, GLenum attachment, bool isOverwritten) {
    if (attachment == GL_NONE) return false;
    if (!get(framebuffer == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING : GL_DRAW_FRAMEBUFFER_BINDING)) {
        GLenum part = attachment == GL_DEPTH_ATTACHMENT ? GL_DEPTH : attachment == GL_STENCIL_ATTACHMENT ? GL_STENCIL : GL_NONE;
        if (!context->surface || (part && !attachment_parameter(framebuffer, part, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE))) return false;
        put(message, "\"image\":");
        put_window(message, part, isOverwritten);
        return true;
    }
    GLenum kind = attachment_parameter(framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE);
    if (kind == GL_NONE) return false;
    GLuint object = attachment_parameter(framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME);
    put(message, "\"image\":");
    if (kind == GL_RENDERBUFFER) {
        put_renderbuffer(message, object, isOverwritten);
        return true;
    }
    bool isLayered = attachment_parameter(framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_LAYERED);
    GLint face = attachment_parameter(framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE);
    GLint layer = attachment_parameter(framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER);
    Name name = name_of(GL_TEXTURE, object);
    if (put_name(message, name)) send_texture(name, 0, object, !isOverwritten ? 0 : isLayered ? INT32_MAX : 1);
    put(message, "\"level\":%d,", attachment_parameter(framebuffer, attachment, GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL));
    put(message, "\"layer\":%d,\"layered\":%d,", face ? face - GL_TEXTURE_CUBE_MAP_POSITIVE_X : layer, isLayered);
    return true;
}

void put_attachment(Message *message, GLenum framebuffer, GLenum attachment, bool isOverwritten) {
    put(message, "{");
    put_attached(message, framebuffer, attachment, isOverwritten);
    put(message, "},");
}

void put_targets(Message *message, GLbitfield overwritten) {
    put(message, "\"es\":%d,\"targets\":[", context->isES);
    for (int index = 0; index < MOST_TARGETS; index++) {
        put(message, "{");
        if (put_attached(message, GL_DRAW_FRAMEBUFFER, get(GL_DRAW_BUFFER0 + index), overwritten & GL_COLOR_BUFFER_BIT)) {
            put_state(message, &plan.targetState, index);
        }
        put(message, "},");
    }
    put(message, "],\"depth\":");
    put_attachment(message, GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, overwritten & GL_DEPTH_BUFFER_BIT);
    put(message, "\"stencil\":");
    put_attachment(message, GL_DRAW_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, true);
}
