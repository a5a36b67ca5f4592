/* PNG, through libpng. As in OpenCV, gamma and transparency are passed over, and 16-bit samples
 * keep their high byte. */
#include "haar/image/image.h"

#include <png.h>
#include <string.h>

typedef struct {
    const uint8_t *at;
    size_t left;
} source;

static void take_bytes(png_structp png, png_bytep to, size_t length)
{
    source *input = png_get_io_ptr(png);
    if (length > input->left)
        png_error(png, "the file is truncated");
    memcpy(to, input->at, length);
    input->at += length;
    input->left -= length;
}

static void give_up(png_structp png, png_const_charp message)
{
    fb_error_set(png_get_error_ptr(png), FB_INVALID, "cannot read this PNG image: %s", message);
    png_longjmp(png, 1);
}

/* libpng warns only of what leaves the pixels whole, such as a bad colour profile. */
static void pass_over(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static fb_status read_pixels(png_structp png, png_infop info, fb_image *image, fb_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return FB_INVALID;
    png_read_info(png, info);
    png_set_expand(png);
    png_set_strip_16(png);
    png_set_strip_alpha(png);
    const int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    FB_TRY(fb_image_allocate(image, png_get_image_width(png, info), png_get_image_height(png, info),
                             png_get_channels(png, info), error));
    for (int pass = 0; pass < passes; pass++) {
        for (size_t y = 0; y < image->height; y++)
            png_read_row(png, image->pixels + y * image->width * image->channels, NULL);
    }
    png_read_end(png, NULL);
    return FB_OK;
}

static fb_status decode(const uint8_t *bytes, size_t length, fb_image *image, fb_error *error)
{
    source input = {bytes, length};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, give_up, pass_over);
    png_infop info = png_create_info_struct(png);
    png_set_read_fn(png, &input, take_bytes);
    const fb_status status = info ? read_pixels(png, info, image, error) : FB_OUT_OF_MEMORY(error);
    png_destroy_read_struct(&png, &info, NULL);
    return status;
}

static fb_status encode(const fb_image *image, FILE *stream, fb_error *error)
{
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = image->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB};
    if (png_image_write_to_stdio(&png, stream, 0, image->pixels, 0, NULL))
        return FB_OK;
    return FB_FAIL(error, FB_IO, "%s", png.message);
}

const fb_image_codec fb_codec_png = {decode, encode};
