/* The table of image formats. */
#include "haar/image/image.h"

#include "core/file.h"
#include "core/memory.h"

#include <string.h>
#include <strings.h>

enum { LARGEST_FILE = 1 << 30 };

typedef struct {
    const char *extension, *signature, *library;
    size_t channels; /* 0: either */
    const fb_image_codec *codec;
} format;

static const format formats[] = {
    {".png", "\x89PNG", "libpng", 0, &fb_codec_png},
    {".jpg", "\xff\xd8", "libturbojpeg", 0, &fb_codec_jpeg},
    {".jpeg", "\xff\xd8", "libturbojpeg", 0, &fb_codec_jpeg},
    {".pgm", "P5", NULL, 1, &fb_codec_pnm},
    {".pgm", "P2", NULL, 1, &fb_codec_pnm},
    {".ppm", "P6", NULL, 3, &fb_codec_pnm},
    {".ppm", "P3", NULL, 3, &fb_codec_pnm},
};

static fb_status require_codec(const format *wanted, fb_error *error)
{
    if (wanted->codec->decode)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID,
                   "built without %s; install it and build again, or convert the image to PGM",
                   wanted->library);
}

static fb_status decode(const fb_text *file, fb_image *image, fb_error *error)
{
    for (const format *known = formats; known < formats + FB_COUNT(formats); known++) {
        if (strncmp(fb_text_string(file), known->signature, strlen(known->signature)) != 0)
            continue;
        FB_TRY(require_codec(known, error));
        return known->codec->decode((const uint8_t *)file->data, file->length, image, error);
    }
    return FB_FAIL(error, FB_INVALID, "%s no PGM, PPM, PNG or JPEG image",
                   file->length ? "this is" : "the file is empty, and");
}

fb_status fb_image_read(const char *path, fb_image *image, fb_error *error)
{
    *image = (fb_image){0};
    fb_text file = {0};
    fb_status status = fb_file_read(path, LARGEST_FILE, &file, error);
    if (status == FB_OK && (status = decode(&file, image, error)) != FB_OK)
        fb_error_prefix(error, "%s", path);
    fb_text_free(&file);
    return status;
}

static fb_status format_of(const char *path, const format **found, fb_error *error)
{
    const char *extension = strrchr(path, '.');
    for (*found = formats; extension && *found < formats + FB_COUNT(formats); ++*found) {
        if (strcasecmp(extension, (*found)->extension) == 0)
            return require_codec(*found, error);
    }
    return FB_FAIL(error, FB_INVALID, "cannot write %s: end its name in .png, .jpg, .pgm or .ppm",
                   path);
}

fb_status fb_image_check_writable(const char *path, fb_error *error)
{
    const format *wanted;
    return format_of(path, &wanted, error);
}

static fb_status write_as(const format *wanted, const char *path, const fb_image *image,
                          fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    const fb_status status = wanted->codec->encode(image, output.stream, error);
    if (status == FB_OK)
        return fb_output_commit(&output, error);
    fb_output_discard(&output);
    fb_error_prefix(error, "cannot write %s", path);
    return status;
}

fb_status fb_image_write(const char *path, const fb_image *image, fb_error *error)
{
    const format *wanted;
    FB_TRY(format_of(path, &wanted, error));
    fb_image copy = {0};
    fb_status status = fb_image_convert(
        image, wanted->channels ? wanted->channels : image->channels, &copy, error);
    if (status == FB_OK)
        status = write_as(wanted, path, &copy, error);
    fb_image_free(&copy);
    return status;
}
