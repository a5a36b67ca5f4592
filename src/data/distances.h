/* What reading has to know of metrics. */
#ifndef FB_DATA_DISTANCES_H
#define FB_DATA_DISTANCES_H

#include "data/options.h"

/* The file is a matrix of precomputed distances, so no column is a label unless `label` names one.
 * Refuses the settings that would treat its rows and columns differently. */
static inline fb_status fb_data_expect_distances(fb_data_options *options, fb_error *error)
{
    const char *unfit = options->scale != FB_SCALE_NONE ? "scale"
                        : options->generate             ? "generate"
                        : options->noise > 0            ? "noise"
                        : options->stride > 1           ? "stride"
                        : options->rows                 ? "rows"
                                                        : NULL;
    if (unfit)
        return FB_FAIL(error, FB_INVALID,
                       "%s does not apply to a matrix of precomputed distances; leave it out",
                       unfit);
    return *options->label || *options->labels ? FB_OK
                                               : fb_data_set(options, "label", "none", error);
}

#endif
