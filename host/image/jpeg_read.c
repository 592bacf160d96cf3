/* JPEG, through libjpeg-turbo. */
#include "image/decode.h"

#include <jpeglib.h>
#include <setjmp.h>

#include <jerror.h> /* after jpeglib.h */

enum {
    /* Each costs a pass over the picture, and may take only a few bytes. Encoders write ten. */
    MOST_SCANS = 100,
    /* Smoothing the blocks of a row reads two rows of units above it. */
    UNITS_IN_USE = 4
};

typedef struct jpeg_reader {
    struct jpeg_decompress_struct decoder; /* first, so that callbacks can find the rest */
    struct jpeg_error_mgr errors;
    jmp_buf failed;
    bool ran_out;
    jvirt_barray_ptr *coefficients; /* of each component, in a file of several scans */
    struct {
        char *start, *end; /* a run of rows that have been used */
        JDIMENSION next_row;
    } spent[MAX_COMPONENTS];
} jpeg_reader;

static void fail(j_common_ptr decoder) {
    longjmp(((jpeg_reader *)decoder)->failed, 1);
}

/* Viewers show a file with lesser faults, and one that lacks only its last marker. */
static void heed_warning(j_common_ptr decoder, int level) {
    (void)level;
    jpeg_reader *reader = (jpeg_reader *)decoder;
    int code = reader->errors.msg_code;
    reader->ran_out |= code == JWRN_JPEG_EOF;
    if (reader->ran_out && (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC ||
                            reader->decoder.buffered_image || reader->decoder.arith_code))
        fail(decoder);
}

static photic_status explain_failure(jpeg_reader *reader, photic_error *error) {
    if (reader->errors.msg_code == JERR_OUT_OF_MEMORY)
        return FAIL_MEMORY(error);
    if (reader->ran_out)
        return FAIL_INPUT(error, ENDS_EARLY);
    char reason[JMSG_LENGTH_MAX];
    reader->errors.format_message((j_common_ptr)&reader->decoder, reason);
    return FAIL_INPUT(error, "cannot decode the picture: %s", reason);
}

static photic_status read_scans(jpeg_reader *reader, photic_error *error) {
    j_decompress_ptr decoder = &reader->decoder;
    while (jpeg_consume_input(decoder) != JPEG_REACHED_EOI)
        if (decoder->input_scan_number > MOST_SCANS)
            return FAIL_INPUT(error, "cannot decode the picture: it has over %d scans", MOST_SCANS);
    reader->coefficients = jpeg_read_coefficients(decoder);
    jpeg_start_output(decoder, decoder->input_scan_number);
    return PHOTIC_OK;
}

/* The coefficients take up to 6 bytes a pixel, which go back to the system as the picture grows. */
static void discard_coefficients(jpeg_reader *reader, int component) {
    j_decompress_ptr decoder = &reader->decoder;
    const jpeg_component_info *info = &decoder->comp_info[component];
    JDIMENSION units = MAX(decoder->output_iMCU_row, UNITS_IN_USE) - UNITS_IN_USE;
    size_t across = (size_t)info->h_samp_factor;
    size_t row_bytes = (info->width_in_blocks + across - 1) / across * across * sizeof(JBLOCK);
    __auto_type spent = &reader->spent[component];
    for (; spent->next_row < units * (JDIMENSION)info->v_samp_factor; spent->next_row++) {
        char *row = (char *)*decoder->mem->access_virt_barray(
            (j_common_ptr)decoder, reader->coefficients[component], spent->next_row, 1, FALSE);
        if (row != spent->end)
            spent->start = row;
        spent->end = row + row_bytes;
        size_t done = 0;
        discard_up_to(spent->start, (size_t)(spent->end - spent->start), &done);
        spent->start += done;
    }
}

/* Adobe's programs, which such files come from, store how much of each ink is absent. */
static void inks_to_rgba(uint8_t *pixels, size_t count) {
    for (uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
        for (int c = 0; c < 3; c++)
            pixel[c] = (uint8_t)((pixel[c] * pixel[3] + UINT8_MAX / 2) / UINT8_MAX);
        pixel[3] = UINT8_MAX;
    }
}

static photic_status read_picture(jpeg_reader *reader, const file_data *file, stored_image *image,
                                  photic_error *error) {
    j_decompress_ptr decoder = &reader->decoder;
    if (setjmp(reader->failed))
        return explain_failure(reader, error);
    jpeg_create_decompress(decoder);
    jpeg_mem_src(decoder, (const unsigned char *)file->bytes, file->size);
    jpeg_read_header(decoder, TRUE);
    image_layout layout = {decoder->image_width, decoder->image_height, DEPTH_BYTES, 0};
    TRY(stored_image_begin(image, layout, error));
    if (!image->pixels)
        return PHOTIC_OK;
    if (decoder->out_color_space != JCS_CMYK)
        decoder->out_color_space = JCS_EXT_RGBA;
    decoder->buffered_image = jpeg_has_multiple_scans(decoder);
    jpeg_start_decompress(decoder);
    if (decoder->buffered_image)
        TRY(read_scans(reader, error));
    JSAMPARRAY line =
        decoder->mem->alloc_sarray((j_common_ptr)decoder, JPOOL_IMAGE, 4 * image->width, 1);
    for (size_t y = 0; y < image->height; y++) {
        jpeg_read_scanlines(decoder, line, 1);
        if (decoder->out_color_space == JCS_CMYK)
            inks_to_rgba(*line, image->width);
        stored_image_put(image, y, 0, image->width, *line);
        for (int i = 0; reader->coefficients && i < decoder->num_components; i++)
            discard_coefficients(reader, i);
    }
    return PHOTIC_OK;
}

photic_status jpeg_decode(const file_data *file, stored_image *image, photic_error *error) {
    jpeg_reader reader = {0};
    reader.decoder.err = jpeg_std_error(&reader.errors);
    reader.errors.error_exit = fail;
    reader.errors.emit_message = heed_warning;
    photic_status status = read_picture(&reader, file, image, error);
    jpeg_destroy_decompress(&reader.decoder);
    return status;
}
