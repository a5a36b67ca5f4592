/* One pass of some queries over one part of the index, by a sweep or by a descent. */
#ifndef FB_CPU_SEARCH_SEARCH_H
#define FB_CPU_SEARCH_SEARCH_H

#include "cpu/index/limits.h"
#include "cpu/index/marks.h"

typedef enum { FB_NEAREST, FB_GRAPH, FB_OUTSIDE, FB_CHEAPEST } fb_question;

/* Lets the caller's thread report progress, and all threads stop. */
typedef struct {
    fb_context *context;
    fb_error *error;
    const char *step;
    double from, span; /* the share of the call that is done before this pass, and by it */
    double next_poll;
    bool cancelled;
} fb_watch;

/* What a call asks. Each query has a place, which is its row of `matrix` unless `rows` names that.
 */
typedef struct {
    const fb_cpu_index *index;
    fb_question question;
    size_t k;
    fb_share share;
    fb_matrix matrix;
    const uint32_t *rows;
    fb_neighbor *answers; /* k for each place */

    const fb_cpu_costs *costs;           /* or NULL */
    const fb_cpu_components *components; /* or NULL */
    const uint32_t *barred;              /* with those: a component for each row of the matrix */
    uint32_t *bounds; /* FB_OUTSIDE: float bits by component, lowered as edges are found */

    fb_threads threads;
    fb_watch *watch;
} fb_call_search;

typedef struct {
    uint32_t entry; /* among the coded queries */
    uint32_t home;  /* the leaf that it lies in */
    uint32_t place;
} fb_placed_query;

typedef struct {
    fb_call_search call;
    const fb_cpu_part *part;
    const fb_coding *coding; /* the part's, or FB_FLOAT32 for the queries that are blind to that */
    fb_coded coded;
    const fb_placed_query *queries; /* NULL in the part's own graph, whose queries are its slots */
    size_t count;
    bool resumes;     /* the answers hold what other parts gave */
    fb_arena scratch; /* for the pass to allocate from, and free */
} fb_search;

static inline fb_placed_query fb_search_query(const fb_search *search, size_t i)
{
    return search->queries
               ? search->queries[i]
               : (fb_placed_query){(uint32_t)i, (uint32_t)(i / FB_PANEL), search->coded.rows[i]};
}

static inline uint32_t fb_search_row(const fb_call_search *call, uint32_t place)
{
    return call->rows ? call->rows[place] : place;
}

static inline void fb_probes_limit(fb_probes *probes, size_t lane, fb_limits limits)
{
    probes->limits[lane] = limits.score;
    probes->axis_limits[lane] = limits.axes;
    probes->ceilings[lane] = (int32_t)fb_float_bits(limits.distance);
}

/* The baseline x86-64 has no instruction that counts bits. */
static inline bool fb_more_lanes_than(uint64_t lanes, size_t count)
{
    lanes -= lanes >> 1 & 0x5555555555555555U;
    lanes = (lanes & 0x3333333333333333U) + (lanes >> 2 & 0x3333333333333333U);
    return ((lanes + (lanes >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56 > count;
}

/* Fills in all but the limits for the queries from `first` on, and returns those that exist. */
uint64_t fb_search_probes(const fb_search *search, size_t first, fb_probes *probes);

fb_row_panel fb_search_panel(const fb_search *search, size_t panel);

/* Those of `active` that neither the costs nor the components under a node rule out. */
uint64_t fb_search_admit(const fb_search *search, const fb_probes *probes, uint64_t active,
                         size_t node);

/* As a kernel's tile, but through the leading axes if there are any. */
uint64_t fb_search_tile(const fb_search *search, const fb_probes *probes, uint64_t active,
                        const fb_row_panel *panel, size_t number, fb_hits *hits);

/* For each piece of a loop, `done` of `total` being before it. False once the call is cancelled. */
bool fb_watch_goes_on(fb_watch *watch, int thread, size_t done, size_t total);

#endif
