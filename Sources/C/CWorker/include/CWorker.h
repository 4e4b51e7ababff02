// glslang, assimp and Draco, run in a worker process: each can crash or spin on input that a user is free to bring.
#pragma once
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stddef.h>

/// A shader, a model, or a mesh that Draco has compressed.
typedef enum {
    CWORKER_SPIRV,      // GLSL 4.50, compiled for OpenGL
    CWORKER_AS_GLSL,    // any version, only checked
    CWORKER_AS_VULKAN,  // the same, by Vulkan's rules
    CWORKER_MODEL,
    CWORKER_DRACO,
} cworker_job;

typedef enum {
    CWORKER_DONE,      // `bytes` is SPIR-V, or what assimp.c or draco.cpp lays out
    CWORKER_REJECTED,  // `bytes` is the library's message
    CWORKER_CRASHED,
    CWORKER_TIMED_OUT,
    CWORKER_NOT_STARTED,  // no process or socket could be had
} cworker_status;

typedef struct {
    cworker_status status;
    char *bytes;  // the caller frees it
    size_t count;
} cworker_result;

/// Returns a file's bytes, which must last until the next call, or NULL if it cannot be had.
typedef const void *(*cworker_reader)(void *context, const char *path, size_t *count);

enum { CWORKER_ES = 64 };

/// Starts the worker, if it is not running, and returns at once.
void cworker_prepare(void);

/// `text` is the name of a file, or a shader's source after two bytes. The first is the digit of its stage's place in the
/// pipeline, from 0. The second is a tenth of its version, with CWORKER_ES added for GLSL ES.
/// The worker opens no file itself: it asks `read`.
cworker_result cworker_run(cworker_job job, const char *text, unsigned seconds, cworker_reader read, void *context);
