#include "jpeg_shim.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <jpeglib.h>
// It needs jpeglib.h first.
#include <jerror.h>

/// Each scan of a progressive file is a pass over the whole picture. TurboJPEG has the same limit.
enum { most_scans = 500 };

struct jpeg_reader {
    struct jpeg_decompress_struct decoder;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    char reason[JMSG_LENGTH_MAX];
    JOCTET *profile;
    /// Whether the file may end here with no end marker, because lost pixels would raise another warning.
    bool may_end;
};

static void fail(j_common_ptr decoder) {
    jpeg_reader *reader = decoder->client_data;
    decoder->err->format_message(decoder, reader->reason);
    longjmp(reader->escape, 1);
}

/// After any warning but these, libjpeg would make up pixels.
static void judge_message(j_common_ptr decoder, int level) {
    jpeg_reader *reader = decoder->client_data;
    bool is_warning = level < 0;
    if (!is_warning) return;
    switch (decoder->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_BOGUS_ICC:
    case JWRN_EXTRANEOUS_DATA:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL: return;
    case JWRN_JPEG_EOF:
        if (reader->may_end) return;
    }
    fail(decoder);
}

static void limit_scans(j_common_ptr decoder) {
    jpeg_reader *reader = decoder->client_data;
    if (reader->decoder.input_scan_number <= most_scans) return;
    snprintf(reader->reason, sizeof reader->reason, "it has more than %d scans", most_scans);
    longjmp(reader->escape, 1);
}

jpeg_reader *jpeg_reader_new(void) { return calloc(1, sizeof(jpeg_reader)); }

void jpeg_reader_free(jpeg_reader *reader) {
    jpeg_destroy_decompress(&reader->decoder);
    free(reader->profile);
    free(reader);
}

const char *jpeg_reader_header(jpeg_reader *reader, const void *file, size_t size, jpeg_header *header) {
    j_decompress_ptr decoder = &reader->decoder;
    decoder->client_data = reader;
    decoder->err = jpeg_std_error(&reader->errors);
    reader->errors.error_exit = fail;
    reader->errors.emit_message = judge_message;
    if (setjmp(reader->escape)) return reader->reason;

    jpeg_create_decompress(decoder);
    reader->progress.progress_monitor = limit_scans;
    decoder->progress = &reader->progress;
    jpeg_mem_src(decoder, file, size);
    jpeg_save_markers(decoder, JPEG_APP0 + 1, 0xFFFF);
    jpeg_save_markers(decoder, JPEG_APP0 + 2, 0xFFFF);
    jpeg_read_header(decoder, TRUE);

    *header = (jpeg_header){
        .width = decoder->image_width,
        .height = decoder->image_height,
        .is_cmyk = decoder->out_color_space == JCS_CMYK,
        .is_inverted = decoder->saw_Adobe_marker,
    };
    if (!header->is_cmyk) decoder->out_color_space = JCS_EXT_RGBA;
    if (jpeg_read_icc_profile(decoder, &reader->profile, &header->profile_size)) header->profile = reader->profile;
    for (jpeg_saved_marker_ptr marker = decoder->marker_list; marker && !header->exif; marker = marker->next) {
        if (marker->marker != JPEG_APP0 + 1 || marker->data_length < 6 || memcmp(marker->data, "Exif", 4)) continue;
        header->exif = marker->data + 6;
        header->exif_size = marker->data_length - 6;
    }
    return NULL;
}

const char *jpeg_reader_pixels(jpeg_reader *reader, uint8_t *pixels) {
    j_decompress_ptr decoder = &reader->decoder;
    if (setjmp(reader->escape)) return reader->reason;

    reader->may_end = !jpeg_has_multiple_scans(decoder) && !decoder->arith_code;
    jpeg_start_decompress(decoder);
    while (decoder->output_scanline < decoder->output_height) {
        size_t y = decoder->output_height - 1 - decoder->output_scanline;
        JSAMPROW row = pixels + 4 * y * decoder->output_width;
        jpeg_read_scanlines(decoder, &row, 1);
    }
    // Bytes left over and no end marker: the file was cut and then filled up, and the filling was decoded.
    if (decoder->src->bytes_in_buffer > 2) reader->may_end = false;
    // What follows the end marker is not read.
    jpeg_finish_decompress(decoder);
    return NULL;
}
