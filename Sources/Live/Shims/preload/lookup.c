// Programs find GL's functions through the linker, through dlsym or through a GetProcAddress. Each way leads to the hooks.
#include "attach.h"

#include <dlfcn.h>

typedef void *(*Lookup)(void *, const char *);
typedef void *(*GetProcAddress)(const char *);

static const char *const libraries[] = {"libGL.so.1", "libGLX.so.0", "libEGL.so.1", "libOpenGL.so.0", "libGLESv2.so.2"};

static Lookup real_dlsym(void) {
    static _Atomic Lookup found;
    if (!found) found = (Lookup)dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return found;
}

/// Only in a library that the program has loaded. That library then stays loaded, since we keep the address.
static void *find_in(const char *library, const char *name) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    return handle ? real_dlsym()(handle, name) : NULL;
}

void *find_real(const char *name) {
    void *found = real_dlsym()(RTLD_NEXT, name);
    for (size_t i = 0; !found && i < COUNT(libraries); i++) found = find_in(libraries[i], name);
    if (!found && !strstr(name, "GetProcAddress")) {
        bool isEGL = strncmp(name, "egl", 3) == 0 || (strncmp(name, "glX", 3) != 0 && context && context->isEGL);
        GetProcAddress lookup = (GetProcAddress)find_real(isEGL ? "eglGetProcAddress" : "glXGetProcAddressARB");
        if (lookup) found = lookup(name);
    }
    dlerror();
    return found;
}

/// An extension's function has the hook of the core function that it became.
static void *find_hook(const char *name) {
    static void *_Atomic self;
    static const char *const suffixes[] = {"", "ARB", "EXT", "OES", "NV", "ANGLE", "ObjectARB"};
    if (!name || (strncmp(name, "gl", 2) != 0 && strncmp(name, "egl", 3) != 0)) return NULL;
    Dl_info library;
    if (!self && dladdr((void *)find_hook, &library)) self = dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    // Those of EXT_direct_state_access take one more argument than their namesakes.
    bool isOther = strstr(name, "Texture") && strstr(name, "EXT");
    void *hook = NULL;
    for (size_t i = 0; self && !hook && i < (isOther ? 1 : COUNT(suffixes)); i++) {
        char core[NAME_LENGTH];
        int length = (int)strlen(name) - (int)strlen(suffixes[i]);
        if (length <= 0 || strcmp(name + length, suffixes[i]) != 0) continue;
        snprintf(core, sizeof core, "%.*s", length, name);
        hook = real_dlsym()(self, core);
    }
    dlerror();
    return hook;
}

/// A program may bring a GL of its own, such as ANGLE. The hooks would lead it to the system's.
static bool is_the_systems(void *function, const char *name) {
    bool isFound = false;
    for (size_t i = 0; function && !isFound && i < COUNT(libraries); i++) isFound = find_in(libraries[i], name) == function;
    dlerror();
    return isFound;
}

HOOK void *dlsym(void *handle, const char *name) {
    void *hook = handle == RTLD_NEXT ? NULL : find_hook(name);
    if (hook) {
        void *found = real_dlsym()(handle, name);
        if (is_the_systems(found, name)) return hook;
        // The program may be asking whether there is such a function at all.
        if (found == hook) return real_dlsym()(RTLD_NEXT, name) ? hook : NULL;
    }
    // What dlsym finds depends on who calls it.
    __attribute__((musttail)) return real_dlsym()(handle, name);
}

#define GET_PROC_ADDRESS(function) \
    HOOK void *function(const char *name) { \
        void *found = REAL(function)(name); \
        void *hook = found ? find_hook(name) : NULL; \
        return hook ? hook : found; \
    }

GET_PROC_ADDRESS(glXGetProcAddress)
GET_PROC_ADDRESS(glXGetProcAddressARB)
GET_PROC_ADDRESS(eglGetProcAddress)
