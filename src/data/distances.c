#include "data/distances.h"

#include <string.h>

fb_status fb_data_expect_distances(fb_data_options *options, fb_error *error)
{
    const char *unfit = options->scale != FB_SCALE_NONE         ? "scale"
                        : options->generate                     ? "generate"
                        : options->noise > 0                    ? "noise"
                        : options->stride > 1                   ? "stride"
                        : options->rows                         ? "rows"
                        : *options->categorical                 ? "categorical"
                        : *options->drop_classes                ? "drop_classes"
                        : options->missing != FB_MISSING_REFUSE ? "missing"
                                                                : NULL;
    if (unfit)
        return FB_FAIL(error, FB_INVALID,
                       "%s does not apply to a matrix of precomputed distances; leave it out",
                       unfit);
    options->distances = true;
    return FB_OK;
}

const char *fb_metric_for_distance(const char *distance)
{
    return strcmp(distance, "angular") == 0 || strcmp(distance, "cosine") == 0 ? "cosine" : NULL;
}
