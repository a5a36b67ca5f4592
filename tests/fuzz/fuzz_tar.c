/* Any archive is refused with a message, or gives a member. */
#include "data/io/tar.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_error error = {0};
    if (fb_tar_extract(fuzz_file(data, size), "set/rows.csv", "/dev/null", &error) != FB_OK)
        fuzz_require(error.status == FB_INVALID && *error.message);
    return 0;
}
