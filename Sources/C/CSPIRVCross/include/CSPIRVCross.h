// SPIRV-Cross brings its own copy of spirv.h, which would clash with glslang's in Swift. So none of it shows here.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct cspirvcross cspirvcross;

/// Parses a module. Any failure, here or later, is reported by `cspirvcross_compile`.
cspirvcross *_Nonnull cspirvcross_open(const uint32_t *_Nonnull words, size_t count);
void cspirvcross_close(cspirvcross *_Nonnull translator);

void cspirvcross_name(cspirvcross *_Nonnull translator, uint32_t id, const char *_Nonnull name);
void cspirvcross_name_member(cspirvcross *_Nonnull translator, uint32_t type, unsigned member, const char *_Nonnull name);
void cspirvcross_decorate(cspirvcross *_Nonnull translator, uint32_t id, uint32_t decoration, uint32_t value);

/// Gives Metal source, or returns false and gives the reason. The text lasts until the translator is closed.
bool cspirvcross_compile(cspirvcross *_Nonnull translator, const char *_Nonnull entry, const char *_Nullable *_Nonnull text);
