/* One query's candidates. Their exact distances are put off until the end, or until they overflow.
 * shortlist.c keeps them for the k nearest, and contest.c for the one winner among rows that have
 * costs or components. */
#ifndef FB_CPU_SEARCH_CANDIDATES_H
#define FB_CPU_SEARCH_CANDIDATES_H

#include "cpu/search/search.h"

typedef struct {
    fb_limits limits;
    uint32_t place;
    const fb_row_terms *terms; /* NULL for FB_FLOAT32 */
    uint32_t spare_count;
    uint32_t due;     /* the spare_count at which a long shortlist is next sorted out */
    fb_neighbor best; /* in a contest, the best of the rows that were measured */
    uint64_t keys[];  /* each a score, then a row */
} fb_contenders;

enum { FB_SPARE_KEYS = 39 };

static inline int32_t fb_key_score(uint64_t key)
{
    return (int32_t)(key >> 32);
}

static inline uint64_t fb_make_key(int32_t score, uint32_t row)
{
    return (uint64_t)score << 32 | row;
}

/* Measures the rows of the keys into `entries`. */
static inline void fb_measure_keys(const fb_search *search, const fb_contenders *list,
                                   const uint64_t *keys, size_t count, fb_neighbor *entries)
{
    const fb_call_search *call = &search->call;
    for (size_t i = 0; i < count; i++)
        entries[i].row = (uint32_t)keys[i];
    call->index->kernels.measure(fb_row(call->matrix, fb_search_row(call, list->place)),
                                 call->index->head.rows, entries, count);
}

/* Moves the keys that have a row and score at most `limit` to the front, and counts them. */
static inline size_t fb_keep_within(uint64_t *keys, size_t count, int32_t limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = keys[i];
        keys[kept] = key;
        kept += (fb_key_score(key) <= limit) & ((uint32_t)key != FB_NO_ROW);
    }
    return kept;
}

/* `scratch` is fb_candidates_scratch() neighbours of the thread's own. */
typedef struct {
    size_t (*key_count)(const fb_search *search);

    /* Needs the place, the terms, and no limits. */
    void (*start)(const fb_search *search, fb_contenders *list);

    /* Offers the row in lane i of the panel at scores[i], for each bit i of `lanes`. */
    void (*offer)(const fb_search *search, fb_contenders *list, const int32_t *scores, size_t panel,
                  uint64_t lanes, fb_neighbor *scratch);

    /* In FB_FLOAT32: whether a row of this cost and number, or more, loses a tie at the limit. */
    bool (*wins_ties)(const fb_search *search, const fb_contenders *list, int32_t cost,
                      uint32_t row);

    /* Writes the query's answers. */
    void (*finish)(const fb_search *search, fb_contenders *list, fb_neighbor *scratch);
} fb_candidate_keeper;

extern const fb_candidate_keeper fb_shortlist, fb_contest;

static inline const fb_candidate_keeper *fb_keeper_for(const fb_search *search)
{
    const fb_question question = search->call.question;
    return question == FB_OUTSIDE || question == FB_CHEAPEST ? &fb_contest : &fb_shortlist;
}

/* Lists lie this far apart. */
static inline size_t fb_candidates_bytes(const fb_search *search)
{
    return sizeof(fb_contenders) + fb_keeper_for(search)->key_count(search) * sizeof(uint64_t);
}

static inline size_t fb_candidates_scratch(const fb_search *search)
{
    return fb_divide_up(search->call.k + fb_keeper_for(search)->key_count(search), 512) * 512;
}

static inline void fb_candidates_start(const fb_search *search, fb_contenders *list,
                                       fb_placed_query query)
{
    list->limits = fb_no_limits(search->coding);
    list->place = query.place;
    list->terms = search->coded.terms ? &search->coded.terms[query.entry] : NULL;
    fb_keeper_for(search)->start(search, list);
}

#endif
