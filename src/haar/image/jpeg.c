/* JPEG, through TurboJPEG. A photograph is turned as its Exif orientation says. */
#include "haar/image/image.h"

#include <string.h>
#include <turbojpeg.h>

/* Of a truncated or damaged file the decoder only warns, and makes up the missing pixels. */
enum { FLAGS = TJFLAG_ACCURATEDCT | TJFLAG_STOPONWARNING, QUALITY = 95 };

/* A number of Exif's TIFF structure, or 0 beyond its end. */
static size_t tiff_number(const uint8_t *tiff, size_t length, size_t at, size_t bytes)
{
    size_t number = 0;
    for (size_t i = 0; at + bytes <= length && i < bytes; i++)
        number = number << 8 | tiff[at + (*tiff == 'M' ? i : bytes - 1 - i)];
    return number;
}

/* From 1 (upright) to 8; 0 if the structure does not say. */
static size_t tiff_orientation(const uint8_t *tiff, size_t length)
{
    enum { ENTRY = 12, VALUE = 8, ORIENTATION_TAG = 0x112 };
    const size_t list = tiff_number(tiff, length, 4, 4);
    for (size_t i = 0; i < tiff_number(tiff, length, list, 2); i++) {
        const size_t entry = list + 2 + i * ENTRY;
        const size_t value = tiff_number(tiff, length, entry + VALUE, 2);
        if (tiff_number(tiff, length, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
            return value;
    }
    return 0;
}

/* Before the pixels, a segment is one or more bytes of FF, its kind, its size and its contents. */
static size_t orientation_of(const uint8_t *bytes, size_t length)
{
    enum { FILL = 0xff, EXIF = 0xe1, PIXELS = 0xda, TIFF_START = 8 };
    size_t orientation = 0;
    for (size_t at = 2; !orientation && at + 3 <= length && bytes[at] != PIXELS;) {
        const uint8_t kind = bytes[at++], *segment = bytes + at;
        const size_t size = kind == FILL ? 0 : (size_t)segment[0] << 8 | segment[1];
        at += size;
        if (kind == EXIF && size > TIFF_START && at <= length && !memcmp(segment + 2, "Exif\0", 6))
            orientation = tiff_orientation(segment + TIFF_START, size - TIFF_START);
    }
    return orientation ? orientation : 1;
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

static fb_status turn(fb_image *image, size_t orientation, fb_error *error)
{
    if (orientation == 1)
        return FB_OK;
    fb_image stored = *image;
    *image = (fb_image){0};
    const bool turned = orientation > 4;
    const fb_status status =
        fb_image_allocate(image, turned ? stored.height : stored.width,
                          turned ? stored.width : stored.height, stored.channels, error);
    for (size_t y = 0; status == FB_OK && y < stored.height; y++)
        place_row(image, orientation, y, stored.pixels + y * stored.width * stored.channels);
    fb_image_free(&stored);
    return status;
}

static int pixel_format(const fb_image *image)
{
    return image->channels == 1 ? TJPF_GRAY : TJPF_RGB;
}

static fb_status refuse(tjhandle jpeg, fb_error *error)
{
    return FB_FAIL(error, FB_INVALID, "cannot read this JPEG image: %s", tjGetErrorStr2(jpeg));
}

static fb_status read_pixels(tjhandle jpeg, const uint8_t *bytes, size_t length, fb_image *image,
                             fb_error *error)
{
    int width = 0, height = 0, sampling = 0, colours = -1;
    /* The call also fails for a subsampling that it has no name for, and that decodes well. */
    if (tjDecompressHeader3(jpeg, bytes, length, &width, &height, &sampling, &colours) != 0 &&
        sampling >= 0)
        return refuse(jpeg, error);
    if (colours == TJCS_CMYK || colours == TJCS_YCCK)
        return FB_FAIL(error, FB_INVALID, "CMYK images are not supported; save it as RGB or grey");
    FB_TRY(fb_image_allocate(image, (size_t)width, (size_t)height, colours == TJCS_GRAY ? 1 : 3,
                             error));
    if (tjDecompress2(jpeg, bytes, length, image->pixels, width, 0, height, pixel_format(image),
                      FLAGS) != 0)
        return refuse(jpeg, error);
    return turn(image, orientation_of(bytes, length), error);
}

static fb_status decode(const uint8_t *bytes, size_t length, fb_image *image, fb_error *error)
{
    tjhandle jpeg = tjInitDecompress();
    if (!jpeg)
        return FB_OUT_OF_MEMORY(error);
    const fb_status status = read_pixels(jpeg, bytes, length, image, error);
    tjDestroy(jpeg);
    return status;
}

static fb_status encode(const fb_image *image, FILE *stream, fb_error *error)
{
    tjhandle jpeg = tjInitCompress();
    if (!jpeg)
        return FB_OUT_OF_MEMORY(error);
    unsigned char *bytes = NULL;
    unsigned long length = 0;
    fb_status status = FB_OK;
    if (tjCompress2(jpeg, image->pixels, (int)image->width, 0, (int)image->height,
                    pixel_format(image), &bytes, &length,
                    image->channels == 1 ? TJSAMP_GRAY : TJSAMP_420, QUALITY, FLAGS) == 0)
        fwrite(bytes, 1, length, stream);
    else
        status = FB_FAIL(error, FB_IO, "%s", tjGetErrorStr2(jpeg));
    tjFree(bytes);
    tjDestroy(jpeg);
    return status;
}

const fb_image_codec fb_codec_jpeg = {decode, encode};
