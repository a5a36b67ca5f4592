/* The scheme is that of kernels/cuda/rsfk/explore.cu: a pass reads a snapshot of the links, some of
 * which are reverse edges, and follows only paths with a link that the last snapshot lacked. */
#include "cpu/rsfk/explore.h"

#include "core/memory.h"
#include "core/random.h"
#include "cpu/rsfk/codes.h"
#include "cpu/rsfk/lists.h"
#include "cpu/rsfk/visit.h"

#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#define NEW_LINK (UINT32_C(1) << 31)
#define NO_LINK FB_NO_ROW
#define NO_CLAIM UINT64_MAX

/* A row that has dropped out of the cache of seen rows is merely compared again. */
enum { SEEN_BITS = 12, MOST_CANDIDATES = FB_RSFK_LINKS * FB_RSFK_LINKS };

/* Per row, the keys of the nearest rows that list it without being listed back. */
typedef _Atomic uint64_t claim;

typedef struct {
    const fb_rsfk_search *search, *graph;
    const fb_rsfk_codes *owner_codes;
    claim *claims; /* scratch space for a graph, and NULL for queries */
} exploration;

/* Long lists are sampled evenly, so that their far ends are explored too. */
static fb_neighbor linked_entry(const fb_rsfk_search *search, size_t owner, size_t link)
{
    return fb_rsfk_list(search, owner)[link * search->length / FB_RSFK_LINKS];
}

static void claim_reverse_links(const fb_rsfk_search *search, uint32_t owner, claim *claims)
{
    for (size_t link = 0; link < FB_RSFK_LINKS; link++) {
        const fb_neighbor entry = linked_entry(search, owner, link);
        const uint64_t back = fb_neighbor_key((fb_neighbor){owner, entry.distance});
        if (entry.row == FB_NO_ROW ||
            back <= fb_neighbor_key(fb_rsfk_list(search, entry.row)[search->length - 1]))
            continue;
        const size_t place = fb_mix((uint64_t)entry.row << 32 | owner) % FB_RSFK_REVERSE_LINKS;
        claim *slot = &claims[(size_t)entry.row * FB_RSFK_REVERSE_LINKS + place];
        uint64_t held = *slot;
        while (back < held && !atomic_compare_exchange_weak(slot, &held, back)) {
        }
    }
}

static void update_links(const fb_rsfk_search *search, size_t owner, const claim *claims)
{
    uint32_t *links = search->links + owner * FB_RSFK_LINKS, before[FB_RSFK_LINKS];
    for (size_t i = 0; i < FB_RSFK_LINKS; i++)
        before[i] = links[i] & ~NEW_LINK;
    for (size_t i = 0; i < FB_RSFK_LINKS; i++) {
        const size_t from_end = FB_RSFK_LINKS - 1 - i;
        const uint64_t reverse = claims && from_end < FB_RSFK_REVERSE_LINKS
                                     ? claims[owner * FB_RSFK_REVERSE_LINKS + from_end]
                                     : NO_CLAIM;
        const uint32_t row =
            reverse == NO_CLAIM ? linked_entry(search, owner, i).row : (uint32_t)reverse;
        unsigned is_old = 0;
        for (size_t j = 0; j < FB_RSFK_LINKS; j++)
            is_old |= before[j] == row;
        links[i] = is_old ? row : row | NEW_LINK;
    }
}

static void clear_claims(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    for (size_t i = first * FB_RSFK_REVERSE_LINKS; i < end * FB_RSFK_REVERSE_LINKS; i++)
        atomic_init(&((exploration *)state)->claims[i], NO_CLAIM);
}

static void make_claims(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const exploration *work = state;
    for (size_t i = first; i < end; i++)
        claim_reverse_links(work->search, work->search->order[i], work->claims);
}

static void renew_links(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const exploration *work = state;
    for (size_t owner = first; owner < end; owner++)
        update_links(work->search, owner, work->claims);
}

static void take_snapshot(exploration *work)
{
    enum { GRAIN = 512 };
    const fb_threads threads = work->search->forest->threads;
    const size_t count = work->search->owners.rows;
    if (work->claims) {
        fb_parallel_for(threads, count, GRAIN, clear_claims, work);
        fb_parallel_for(threads, count, GRAIN, make_claims, work);
    }
    fb_parallel_for(threads, count, GRAIN, renew_links, work);
}

/* Whether this is the first meeting with the row. */
static bool meet(uint32_t *seen, uint32_t row)
{
    uint32_t *slot = &seen[row * UINT32_C(0x9e3779b1) >> (32 - SEEN_BITS)];
    const bool first = *slot != row;
    *slot = row;
    return first;
}

static float worst_distance(const fb_rsfk_search *search, uint32_t owner)
{
    return fb_rsfk_list(search, owner)[search->length - 1].distance;
}

/* Sets a lower bound on each candidate's distance. Coding moves the root of a distance by at most
 * the two residuals; where that would blur the list's radius, the rows themselves are read. */
static void bound_distances(const fb_rsfk_search *search, const fb_rsfk_codes *owner_codes,
                            uint32_t owner, const uint32_t *candidates, size_t count, float *bounds)
{
    enum { LEAST_RADIUS = 12 }; /* in residuals */
    const fb_rsfk_forest *forest = search->forest;
    const float share = fmaxf(1 - fb_rsfk_rounding(forest->rows.features), 0);
    const float residual = owner_codes->residuals[owner], step = 1 / forest->grid.scale;
    if (!(LEAST_RADIUS * residual * step < sqrtf(worst_distance(search, owner)))) {
        forest->kernels->to_rows(fb_row(search->owners, owner), forest->rows, candidates, count,
                                 bounds);
        for (size_t i = 0; i < count; i++)
            bounds[i] *= share;
        return;
    }
    forest->kernels->to_codes(fb_rsfk_code(owner_codes, owner), &forest->codes, candidates, count,
                              bounds);
    for (size_t i = 0; i < count; i++) {
        const float steps =
            sqrtf(bounds[i]) * share - residual - forest->codes.residuals[candidates[i]];
        bounds[i] = steps > 0 ? (steps * step) * (steps * step) : 0;
    }
}

/* Scores exactly, a panel's worth at a time, the candidates that their bounds do not exclude. */
static void offer_candidates(const fb_rsfk_search *search, uint32_t owner,
                             const uint32_t *candidates, const float *bounds, size_t count)
{
    for (size_t next = 0; next < count;) {
        const float worst = worst_distance(search, owner);
        uint32_t rows[FB_RSFK_PANEL];
        size_t taken = 0;
        for (; next < count && taken < FB_RSFK_PANEL; next++) {
            rows[taken] = candidates[next];
            taken += bounds[next] <= worst;
        }
        if (taken == 0)
            return;
        float distances[FB_RSFK_PANEL];
        search->forest->kernels->to_rows_exactly(fb_row(search->owners, owner),
                                                 search->forest->rows, rows, taken, distances);
        fb_rsfk_offer(search, owner, rows, distances, taken);
    }
}

/* The same for a long list, which takes them all in one pass. */
static void merge_candidates(const fb_rsfk_search *search, uint32_t owner, uint32_t *candidates,
                             const float *bounds, size_t count)
{
    const float worst = worst_distance(search, owner);
    const uint32_t self = search->is_graph ? owner : FB_NO_ROW;
    size_t taken = 0;
    for (size_t i = 0; i < count; i++) {
        candidates[taken] = candidates[i];
        taken += bounds[i] <= worst && candidates[i] != self;
    }
    fb_neighbor entries[MOST_CANDIDATES], spare[MOST_CANDIDATES];
    fb_rsfk_measure(search, owner, candidates, taken, entries);
    fb_rsfk_merge(fb_rsfk_list(search, owner), search->length, entries, taken, spare);
}

static void follow_links(const fb_rsfk_search *search, const fb_rsfk_codes *owner_codes,
                         const uint32_t *graph_links, uint32_t owner)
{
    uint32_t seen[1 << SEEN_BITS], candidates[MOST_CANDIDATES];
    memset(seen, 0xff, sizeof seen);
    for (size_t i = 0; i < search->length; i++)
        meet(seen, fb_rsfk_list(search, owner)[i].row);
    if (search->is_graph)
        meet(seen, owner);
    size_t count = 0;
    for (size_t i = 0; i < FB_RSFK_LINKS; i++) {
        const uint32_t via = search->links[(size_t)owner * FB_RSFK_LINKS + i];
        /* A query has tried every path that starts with an old link: the graph does not change. */
        if (via == NO_LINK || !(search->is_graph || via & NEW_LINK))
            continue;
        const uint32_t *onward = graph_links + (size_t)(via & ~NEW_LINK) * FB_RSFK_LINKS;
        for (size_t j = 0; j < FB_RSFK_LINKS; j++) {
            candidates[count] = onward[j] & ~NEW_LINK;
            if (onward[j] != NO_LINK && (via | onward[j]) & NEW_LINK)
                count += meet(seen, candidates[count]);
        }
    }
    float bounds[MOST_CANDIDATES];
    bound_distances(search, owner_codes, owner, candidates, count, bounds);
    if (search->forest->gathers)
        merge_candidates(search, owner, candidates, bounds, count);
    else
        offer_candidates(search, owner, candidates, bounds, count);
}

static void explore_owners(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const exploration *work = state;
    for (size_t i = first; i < end; i++)
        follow_links(work->search, work->owner_codes, work->graph->links, work->search->order[i]);
}

static bool run_passes(exploration work)
{
    const fb_rsfk_search *search = work.search;
    const size_t count = search->owners.rows;
    memset(search->links, 0xff, count * FB_RSFK_LINKS * sizeof *search->links);
    for (size_t pass = 0; pass < search->forest->options.explore; pass++) {
        take_snapshot(&work);
        if (!fb_rsfk_visit_owners(search, "exploring", explore_owners, &work))
            return false;
    }
    /* Queries follow the links of the finished graph. */
    if (search->is_graph)
        take_snapshot(&work);
    return true;
}

bool fb_rsfk_explore(fb_rsfk_search *search, const fb_rsfk_search *graph)
{
    const size_t count = search->owners.rows;
    search->links = fb_alloc(count, FB_RSFK_LINKS * sizeof *search->links);
    claim *claims =
        search->is_graph ? fb_alloc(count, FB_RSFK_REVERSE_LINKS * sizeof *claims) : NULL;
    fb_rsfk_codes query_codes = {0};
    const bool ready =
        search->links &&
        (search->is_graph ? claims != NULL
                          : fb_rsfk_encode(search->forest, search->owners, &query_codes));
    const bool done =
        ready &&
        run_passes((exploration){search, graph,
                                 search->is_graph ? &search->forest->codes : &query_codes, claims});
    fb_rsfk_free_codes(&query_codes);
    free(claims);
    return done;
}
