/* How well one set of weights orders documents. No method's fitness goes through here, so it also
 * serves to check them. */
#ifndef FB_RANK_QUALITY_H
#define FB_RANK_QUALITY_H

#include "rank/queries.h"

/* Of the strict order, in double. */
typedef struct {
    double ndcg;      /* the mean over all queries; one with no relevant document counts as 0 */
    double positions; /* the share of places that hold a document of the label expected there */
} fb_rank_quality;

/* The gain is 2^label - 1, so NDCG is NaN unless every label is from 0 to this. */
enum { FB_HIGHEST_GRADE = 1000 };

fb_status fb_queries_judge(const fb_queries *queries, const float *weights, size_t cutoff,
                           fb_rank_quality *quality, fb_error *error);

#endif
