/* JPEG, through libjpeg. A photograph is turned as its Exif orientation says. */
#include "haar/image/image.h"

#include <jpeglib.h>
#include <setjmp.h>
#include <string.h>

enum { EXIF_MARKER = JPEG_APP0 + 1, QUALITY = 95 };

typedef struct {
    struct jpeg_error_mgr manager;
    jmp_buf exit;
    char message[JMSG_LENGTH_MAX];
} trap;

static void give_up(j_common_ptr jpeg)
{
    trap *caught = (trap *)jpeg->err;
    caught->manager.format_message(jpeg, caught->message);
    longjmp(caught->exit, 1);
}

/* libjpeg only warns of a truncated or damaged file, and makes up the missing pixels. */
static void stop_at_warning(j_common_ptr jpeg, int level)
{
    if (level < 0)
        give_up(jpeg);
}

static struct jpeg_error_mgr *set_trap(trap *caught)
{
    jpeg_std_error(&caught->manager);
    caught->manager.error_exit = give_up;
    caught->manager.emit_message = stop_at_warning;
    return &caught->manager;
}

/* A number of Exif's TIFF structure, or 0 beyond its end. */
static size_t tiff_number(const uint8_t *tiff, size_t length, size_t at, size_t bytes)
{
    size_t number = 0;
    for (size_t i = 0; at + bytes <= length && i < bytes; i++)
        number = number << 8 | tiff[at + (*tiff == 'M' ? i : bytes - 1 - i)];
    return number;
}

/* From 1 (upright) to 8. */
static size_t orientation_of(jpeg_saved_marker_ptr marker)
{
    enum { HEADER = 6, ENTRY = 12, VALUE = 8, ORIENTATION_TAG = 0x112 };
    for (; marker; marker = marker->next) {
        if (marker->data_length <= HEADER || memcmp(marker->data, "Exif\0", HEADER) != 0)
            continue;
        const uint8_t *tiff = marker->data + HEADER;
        const size_t length = marker->data_length - HEADER, list = tiff_number(tiff, length, 4, 4);
        for (size_t i = 0; i < tiff_number(tiff, length, list, 2); i++) {
            const size_t entry = list + 2 + i * ENTRY;
            const size_t value = tiff_number(tiff, length, entry + VALUE, 2);
            if (tiff_number(tiff, length, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
                return value;
        }
    }
    return 1;
}

static void place_row(fb_image *image, size_t orientation, size_t row, const uint8_t *pixels)
{
    const bool turned = orientation > 4, flip_x = orientation & 2;
    const bool flip_y = orientation == 3 || orientation == 4 || orientation > 6;
    for (size_t i = 0; i < (turned ? image->height : image->width); i++) {
        size_t x = turned ? row : i, y = turned ? i : row;
        x = flip_x ? image->width - 1 - x : x;
        y = flip_y ? image->height - 1 - y : y;
        memcpy(image->pixels + (y * image->width + x) * image->channels,
               pixels + i * image->channels, image->channels);
    }
}

static fb_status read_pixels(j_decompress_ptr jpeg, const uint8_t *bytes, size_t length,
                             fb_image *image, fb_error *error)
{
    trap *caught = (trap *)jpeg->err;
    if (setjmp(caught->exit))
        return FB_FAIL(error, FB_INVALID, "cannot read this JPEG image: %s", caught->message);
    jpeg_create_decompress(jpeg);
    jpeg_mem_src(jpeg, bytes, length);
    jpeg_save_markers(jpeg, EXIF_MARKER, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    if (jpeg->num_components != 1 && jpeg->num_components != 3)
        return FB_FAIL(error, FB_INVALID, "CMYK images are not supported; save it as RGB or grey");
    const size_t orientation = orientation_of(jpeg->marker_list);
    const size_t width = jpeg->image_width, height = jpeg->image_height;
    FB_TRY(fb_image_allocate(image, orientation > 4 ? height : width,
                             orientation > 4 ? width : height, (size_t)jpeg->num_components,
                             error));
    jpeg_start_decompress(jpeg);
    JSAMPARRAY row = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                             (JDIMENSION)(width * image->channels), 1);
    for (size_t y = 0; y < height; y++) {
        jpeg_read_scanlines(jpeg, row, 1);
        place_row(image, orientation, y, *row);
    }
    jpeg_finish_decompress(jpeg);
    return FB_OK;
}

static fb_status decode(const uint8_t *bytes, size_t length, fb_image *image, fb_error *error)
{
    trap caught;
    struct jpeg_decompress_struct jpeg = {.err = set_trap(&caught)};
    const fb_status status = read_pixels(&jpeg, bytes, length, image, error);
    jpeg_destroy_decompress(&jpeg);
    return status;
}

static fb_status write_pixels(j_compress_ptr jpeg, const fb_image *image, FILE *stream,
                              fb_error *error)
{
    trap *caught = (trap *)jpeg->err;
    if (setjmp(caught->exit))
        return FB_FAIL(error, FB_IO, "%s", caught->message);
    jpeg_create_compress(jpeg);
    jpeg_stdio_dest(jpeg, stream);
    jpeg->image_width = (JDIMENSION)image->width;
    jpeg->image_height = (JDIMENSION)image->height;
    jpeg->input_components = (int)image->channels;
    jpeg->in_color_space = image->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, QUALITY, TRUE);
    jpeg_start_compress(jpeg, TRUE);
    for (size_t y = 0; y < image->height; y++)
        jpeg_write_scanlines(jpeg, &(JSAMPROW){image->pixels + y * image->width * image->channels},
                             1);
    jpeg_finish_compress(jpeg);
    return FB_OK;
}

static fb_status encode(const fb_image *image, FILE *stream, fb_error *error)
{
    trap caught;
    struct jpeg_compress_struct jpeg = {.err = set_trap(&caught)};
    const fb_status status = write_pixels(&jpeg, image, stream, error);
    jpeg_destroy_compress(&jpeg);
    return status;
}

const fb_image_codec fb_codec_jpeg = {decode, encode};
