/* One query's candidates: the k best scores, and the runners-up that the error bound cannot yet
 * exclude. Exact distances are put off until the end, or until the runners-up overflow. */
#ifndef FB_CPU_SEARCH_SHORTLIST_H
#define FB_CPU_SEARCH_SHORTLIST_H

#include "cpu/search/search.h"

/* A key is a score, then a row. */
typedef struct {
    uint32_t query;
    uint32_t spare_count;
    size_t due;      /* the spare_count at which a long list is next sorted out */
    uint64_t keys[]; /* the k best, with their worst first; then runners-up and newcomers */
} fb_shortlist;

/* Shortlists lie this far apart. */
size_t fb_shortlist_bytes(const fb_search *search);

/* Each thread needs this many fb_neighbor as `scratch`. */
size_t fb_shortlist_scratch(const fb_search *search);

void fb_shortlist_start(const fb_search *search, fb_shortlist *list, size_t query);

/* No row as good as an answer at `distance` scores more than this. */
int32_t fb_shortlist_limit(const fb_search *search, const fb_shortlist *list, float distance);

/* Offers rows[i] at scores[i] for each bit i of `lanes`, and returns the lowered limit. */
int32_t fb_shortlist_offer(const fb_search *search, fb_shortlist *list, int32_t limit,
                           const int32_t *scores, const uint32_t *rows, uint64_t lanes,
                           fb_neighbor *scratch);

/* Writes the query's answers, and returns them. */
fb_neighbor *fb_shortlist_finish(const fb_search *search, fb_shortlist *list, int32_t limit,
                                 fb_neighbor *scratch);

#endif
