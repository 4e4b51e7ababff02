#pragma once
#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C"
#endif
/// Writes the answer, or else returns false and writes the reason.
bool cworker_decode_draco(const char *bytes, size_t count, FILE *out);
