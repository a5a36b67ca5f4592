/* PGM and PPM, as bytes or as text. Netpbm's own library ends the process on a bad file. */
#include "haar/image/image.h"

#include <ctype.h>

typedef struct {
    const uint8_t *at, *end;
} cursor;

static bool take_number(cursor *text, size_t *number)
{
    for (bool comment = false; text->at < text->end; text->at++) {
        comment = *text->at == '#' || (comment && *text->at != '\n' && *text->at != '\r');
        if (!comment && !isspace(*text->at))
            break;
    }
    const uint8_t *start = text->at;
    for (*number = 0; text->at < text->end && isdigit(*text->at) && *number < UINT32_MAX;)
        *number = *number * 10 + (size_t)(*text->at++ - '0');
    return text->at > start;
}

static bool take_bytes(cursor *data, size_t count, size_t *number)
{
    for (*number = 0; count > 0 && data->at < data->end; count--)
        *number = *number << 8 | *data->at++;
    return count == 0;
}

static fb_status decode(const uint8_t *bytes, size_t length, fb_image *image, fb_error *error)
{
    const bool binary = bytes[1] >= '5', colour = bytes[1] == '3' || bytes[1] == '6';
    cursor input = {bytes + 2, bytes + length};
    size_t width, height, white, sample;
    if (!take_number(&input, &width) || !take_number(&input, &height) ||
        !take_number(&input, &white) || white == 0 || white > UINT16_MAX || input.at == input.end)
        return FB_FAIL(error, FB_INVALID,
                       "the header needs a width, a height and a maximum from 1 to 65535");
    input.at++;
    FB_TRY(fb_image_allocate(image, width, height, colour ? 3 : 1, error));
    for (size_t i = 0; i < width * height * image->channels; i++) {
        if (binary ? !take_bytes(&input, white > UINT8_MAX ? 2 : 1, &sample)
                   : !take_number(&input, &sample))
            return FB_FAIL(error, FB_INVALID, "the pixels end in row %zu of %zu; is it truncated?",
                           i / (width * image->channels) + 1, height);
        if (sample > white)
            return FB_FAIL(error, FB_INVALID, "a pixel is %zu, above the header's maximum of %zu",
                           sample, white);
        image->pixels[i] = (uint8_t)((sample * UINT8_MAX + white / 2) / white);
    }
    return FB_OK;
}

/* The stream keeps any error for the caller. */
static fb_status encode(const fb_image *image, FILE *stream, fb_error *error)
{
    (void)error;
    fprintf(stream, "P%d\n%zu %zu\n255\n", image->channels == 1 ? 5 : 6, image->width,
            image->height);
    fwrite(image->pixels, image->channels, image->width * image->height, stream);
    return FB_OK;
}

const fb_image_codec fb_codec_pnm = {decode, encode};
