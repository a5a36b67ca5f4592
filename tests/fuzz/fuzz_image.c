/* Any file is refused with a message, or gives an image in grey or colour. */
#include "fuzz.h"
#include "haar/image/image.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_error error = {0};
    fb_image image;
    if (fb_image_read(fuzz_file(data, size), &image, &error) == FB_OK)
        fuzz_require(image.width && image.height && (image.channels == 1 || image.channels == 3));
    else
        fuzz_require(error.status == FB_INVALID && *error.message);
    fb_image_free(&image);
    return 0;
}
