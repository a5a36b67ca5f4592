/* How alike two partitions of the same rows are. Both measures are 1 for equal partitions. */
#ifndef FB_STUDIES_CLUSTERING_LIKENESS_H
#define FB_STUDIES_CLUSTERING_LIKENESS_H

#include "core/error.h"

typedef struct {
    double adjusted_rand;      /* Hubert and Arabie, 1985 */
    double mutual_information; /* over the arithmetic mean of the two entropies */
} fb_likeness;

/* As scikit-learn's adjusted_rand_score and normalized_mutual_info_score, for which noise is one
 * more part. */
fb_status fb_compare_partitions(const int32_t *a, const int32_t *b, size_t rows,
                                fb_likeness *likeness, fb_error *error);

#endif
