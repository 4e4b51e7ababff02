// glslang, run in a worker process: it can crash or spin on input that a user is free to write.
#pragma once
#include <spirv/unified1/GLSL.std.450.h>
#include <spirv/unified1/spirv.h>
#include <stddef.h>

typedef enum { CGLSLANG_VERTEX, CGLSLANG_FRAGMENT, CGLSLANG_COMPUTE } cglslang_stage;

typedef enum {
    CGLSLANG_COMPILED,   // `bytes` is SPIR-V
    CGLSLANG_REJECTED,   // `bytes` is glslang's log
    CGLSLANG_CRASHED,
    CGLSLANG_TIMED_OUT,
    CGLSLANG_NOT_STARTED,  // no process or socket could be had
} cglslang_status;

typedef struct {
    cglslang_status status;
    char *bytes;  // the caller frees it
    size_t count;
} cglslang_result;

/// Starts the worker, if it is not running, and returns at once.
void cglslang_prepare(void);

cglslang_result cglslang_compile(const char *source, cglslang_stage stage, unsigned seconds);
