// Reads JPEG through libjpeg, which reports errors by longjmp. TurboJPEG cannot tell one warning from another.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct jpeg_reader jpeg_reader;

typedef struct {
    int width, height;
    /// Whether the pixels are CMYK instead of RGBA, and whether 255 then means no ink, as in Adobe's files.
    bool is_cmyk, is_inverted;
    /// These belong to the reader, and are null if the file has none.
    const uint8_t *exif, *profile;
    unsigned exif_size, profile_size;
} jpeg_header;

/// Null if there is no memory.
jpeg_reader *jpeg_reader_new(void);
void jpeg_reader_free(jpeg_reader *reader);

// These return null, or why they failed. `file` must outlive the reader.
const char *jpeg_reader_header(jpeg_reader *reader, const void *file, size_t size, jpeg_header *header);
/// Four bytes a pixel, with rows from the bottom.
const char *jpeg_reader_pixels(jpeg_reader *reader, uint8_t *pixels);
