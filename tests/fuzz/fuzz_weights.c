/* Any file is refused with a message, or gives finite weights. */
#include "fuzz.h"
#include "rank/weights_file.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_error error = {0};
    fb_rank_weights read;
    const fb_status status = fb_rank_weights_load(fuzz_file(data, size), &read, &error);
    fuzz_require(status == FB_OK || (status == FB_INVALID && *error.message));
    for (size_t f = 0; status == FB_OK && f < read.factors; f++)
        fuzz_require(isfinite(read.weights[f]));
    free(read.weights);
    return 0;
}
