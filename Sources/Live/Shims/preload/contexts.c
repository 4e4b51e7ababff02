// Contexts, the ends of frames, and the care that keeps our calls from the program's notice.
#include "attach.h"

#include <errno.h>

enum { GLX_WIDTH = 0x801D, GLX_HEIGHT, EGL_HEIGHT = 0x3056, EGL_WIDTH };
/// Another window takes over the count of frames when it has shown this many to the first one's none.
enum { FRAMES_TO_TAKE_OVER = 3 };

THREAD_LOCAL Context *context;
static Context *contexts;

// Errors

bool keep_errors(void) {
    bool hasAny = false;
    GLenum error;
    // A lost context may report that for ever.
    for (size_t i = 0; i < COUNT(context->errors) && (error = REAL(glGetError)()) != GL_NO_ERROR; i++) {
        // As in the drivers, only the first error is kept until the program has asked for it.
        if (context->errorCount == 0 || (hasAny && context->errorCount < (int)COUNT(context->errors))) {
            context->errors[context->errorCount++] = error;
        }
        hasAny = true;
    }
    return hasAny;
}

HOOK GLenum glGetError(void) {
    if (!context || context->errorCount == 0) return REAL(glGetError)();
    keep_errors();
    GLenum first = context->errors[0];
    memmove(context->errors, context->errors + 1, --context->errorCount * sizeof first);
    return first;
}

bool has_failed(void) {
    size_t count = 0;
    while (count < COUNT(context->errors) && REAL(glGetError)() != GL_NO_ERROR) count++;
    return count > 0;
}

Visit enter(void) {
    static locale_t plain;
    Visit visit = {.error = errno};
    lock();
    if (!plain) plain = newlocale(LC_ALL_MASK, "C", NULL);
    visit.locale = uselocale(plain);
    keep_errors();
    visit.hadDebugOutput = REAL(glIsEnabled)(GL_DEBUG_OUTPUT);
    if (visit.hadDebugOutput) REAL(glDisable)(GL_DEBUG_OUTPUT);
    has_failed();
    return visit;
}

void leave(Visit visit) {
    has_failed();
    if (visit.hadDebugOutput) REAL(glEnable)(GL_DEBUG_OUTPUT);
    uselocale(visit.locale);
    unlock();
    errno = visit.error;
}

GLint get(GLenum name) {
    GLint values[4] = {0};
    REAL(glGetIntegerv)(name, values);
    return values[0];
}

GLint get_at(GLenum name, GLuint index) {
    GLint values[4] = {0};
    REAL(glGetIntegeri_v)(name, index, values);
    return values[0];
}

// Making contexts

static Context *context_of(void *handle) {
    static unsigned groups;
    Context *found = contexts;
    while (found && found->handle != handle) found = found->next;
    if (found) return found;
    found = calloc(1, sizeof *found);
    *found = (Context){.handle = handle, .group = groups++, .next = contexts};
    return contexts = found;
}

static void *created(void *handle, void *shared) {
    if (!handle) return NULL;
    lock();
    // A driver may give the handle of a destroyed context again.
    for (Context *old = contexts; old; old = old->next) {
        if (old->handle == handle) old->handle = NULL;
    }
    Context *new = context_of(handle);
    if (shared) new->group = context_of(shared)->group;
    unlock();
    return handle;
}

static int made_current(int succeeded, void *display, uintptr_t surface, void *handle, bool isEGL) {
    if (!succeeded) return succeeded;
    int error = errno;
    lock();
    context = handle ? context_of(handle) : NULL;
    if (context) {
        context->display = display;
        context->surface = surface;
        context->isEGL = isEGL;
        context->surfaceWidth = 0;
        connect_once();
    }
    if (context && !context->isKnown) {
        const char *version = (const char *)REAL(glGetString)(GL_VERSION);
        context->isES = version && strncmp(version, "OpenGL ES", 9) == 0;
        context->isKnown = true;
        clock_follows_this_thread();
    }
    unlock();
    errno = error;
    return succeeded;
}

HOOK void *glXCreateContext(void *display, void *visual, void *shared, int isDirect) {
    return created(REAL(glXCreateContext)(display, visual, shared, isDirect), shared);
}

HOOK void *glXCreateNewContext(void *display, void *config, int type, void *shared, int isDirect) {
    return created(REAL(glXCreateNewContext)(display, config, type, shared, isDirect), shared);
}

HOOK void *glXCreateContextAttribsARB(void *display, void *config, void *shared, int isDirect, const int *attributes) {
    return created(REAL(glXCreateContextAttribsARB)(display, config, shared, isDirect, attributes), shared);
}

HOOK void *eglCreateContext(void *display, void *config, void *shared, const int *attributes) {
    return created(REAL(eglCreateContext)(display, config, shared, attributes), shared);
}

HOOK int glXMakeCurrent(void *display, uintptr_t surface, void *handle) {
    return made_current(REAL(glXMakeCurrent)(display, surface, handle), display, surface, handle, false);
}

HOOK int glXMakeContextCurrent(void *display, uintptr_t draw, uintptr_t read, void *handle) {
    return made_current(REAL(glXMakeContextCurrent)(display, draw, read, handle), display, draw, handle, false);
}

HOOK int eglMakeCurrent(void *display, uintptr_t draw, uintptr_t read, void *handle) {
    return made_current(REAL(eglMakeCurrent)(display, draw, read, handle), display, draw, handle, true);
}

// Frames

void measure_surface(void) {
    typedef int (*Query)(void *, uintptr_t, int, int *);
    if (context->surfaceWidth > 0 || !context->surface) return;
    Query query = context->isEGL ? REAL_AS(Query, "eglQuerySurface") : REAL_AS(Query, "glXQueryDrawable");
    query(context->display, context->surface, context->isEGL ? EGL_WIDTH : GLX_WIDTH, &context->surfaceWidth);
    query(context->display, context->surface, context->isEGL ? EGL_HEIGHT : GLX_HEIGHT, &context->surfaceHeight);
}

static long frame;
static bool wasLate;

static uintptr_t counted;

/// The frames that count are those of the largest window that is being drawn.
static bool counts_frames(uintptr_t surface) {
    static uintptr_t other;
    static long countedArea, otherArea, othersFrames;
    if (surface != counted && surface != other) {
        measure_surface();
        otherArea = (long)context->surfaceWidth * context->surfaceHeight;
        other = surface;
        othersFrames = 0;
    }
    othersFrames = surface == counted ? 0 : othersFrames + 1;
    if (surface != counted && (!counted || otherArea > countedArea || othersFrames >= FRAMES_TO_TAKE_OVER)) {
        counted = surface;
        countedArea = otherArea;
        other = 0;
    }
    return surface == counted;
}

HOOK void glXDestroyWindow(void *display, uintptr_t surface) {
    if (surface == counted) counted = 0;
    REAL(glXDestroyWindow)(display, surface);
}

HOOK unsigned eglDestroySurface(void *display, uintptr_t surface) {
    if (surface == counted) counted = 0;
    return REAL(eglDestroySurface)(display, surface);
}

/// GLFW clears each new window and swaps its buffers, before the program has had it.
static bool is_blanking(void) {
    if (context->hasBegun) return false;
    context->hasBegun = true;
    GLfloat colour[4] = {0};
    REAL(glGetFloatv)(GL_COLOR_CLEAR_VALUE, colour);
    return !colour[0] && !colour[1] && !colour[2] && !colour[3];
}

/// Returns whether a frame is ending.
static bool will_swap(uintptr_t surface) {
    if (!context || context->surface != surface) return false;
    lock();
    bool isBlank = is_blanking(), counts = counts_frames(surface) && !isBlank;
    if (counts) hold_clock();
    if (counts && (isRecording || isCapturing)) {
        Visit visit = enter();
        const char *renderer = (const char *)REAL(glGetString)(GL_RENDERER);
        Message message;
        begin(&message, "frame");
        put(&message, "\"number\":%ld,\"captured\":%d,\"late\":%d,", frame, isCapturing, wasLate);
        put(&message, "\"renderer\":%u,", send_bytes(renderer, renderer ? strlen(renderer) : 0));
        put_window_pixels(&message);
        send_message(&message);
        leave(visit);
        isCapturing = false;
    }
    unlock();
    return counts;
}

static void did_swap(bool endsFrame) {
    if (!context) return;
    int error = errno;
    lock();
    context->surfaceWidth = 0;
    obey_commands();
    compile_idle_edit();
    if (endsFrame) {
        clock_follows_this_thread();
        wasLate = step_clock();
        isCapturing = is_wanted(++frame);
    }
    unlock();
    errno = error;
}

HOOK void glXSwapBuffers(void *display, uintptr_t surface) {
    bool endsFrame = will_swap(surface);
    REAL(glXSwapBuffers)(display, surface);
    did_swap(endsFrame);
}

#define EGL_SWAP(name, parameters, arguments) \
    HOOK unsigned name parameters { \
        bool endsFrame = will_swap(surface); \
        unsigned result = REAL(name) arguments; \
        did_swap(endsFrame); \
        return result; \
    }

EGL_SWAP(eglSwapBuffers, (void *display, uintptr_t surface), (display, surface))
EGL_SWAP(eglSwapBuffersWithDamageKHR, (void *display, uintptr_t surface, int *boxes, int count), (display, surface, boxes, count))
EGL_SWAP(eglSwapBuffersWithDamageEXT, (void *display, uintptr_t surface, int *boxes, int count), (display, surface, boxes, count))
