// ICU's detection and conversion of text. Its function names are macros with a version in them, which Swift cannot import.
#pragma once
#include <stdint.h>

/// The name of the Unicode encoding that ICU is sure of, or else of Latin-1, which any bytes can be read as.
const char *ctext_detect(const void *bytes, int32_t count);

/// Returns the length of the result, or -1 if it does not fit.
int32_t ctext_convert(const char *to, const char *from, void *result, int32_t capacity, const void *bytes, int32_t count);
