/* Search by scoring every panel, for data that no tree can prune.
 *
 * Work is cut into squares of four panels by four, which stay in the cache. In a graph each square
 * is scored once, and feeds the shortlists of its rows and of its columns; those near the diagonal
 * come first, since near rows set tight limits early. A lock guards each panel's shortlists. */
#include "cpu/search/shortlist.h"

#include <omp.h>

enum { BAND = 4 };

typedef struct {
    const fb_search *search;
    size_t query_panels;
    char *lists;
    size_t list_bytes;
    int32_t *limits; /* read without the lock: a stale limit is only looser */
    omp_lock_t *locks;
} sweep_state;

typedef struct {
    fb_hits hits;
    fb_probes probes[BAND];
    _Alignas(64) int32_t column_limits[FB_PANEL];
    uint64_t active[BAND];
    fb_neighbor *scratch;
} workspace;

static fb_shortlist *list_of(const sweep_state *sweep, size_t query)
{
    return (fb_shortlist *)(void *)(sweep->lists + query * sweep->list_bytes);
}

static void read_limits(const sweep_state *sweep, size_t panel, int32_t *limits)
{
    for (size_t lane = 0; lane < FB_PANEL; lane++)
        limits[lane] = __atomic_load_n(&sweep->limits[panel * FB_PANEL + lane], __ATOMIC_RELAXED);
}

static int32_t offer(const sweep_state *sweep, size_t query, const int32_t *scores,
                     const uint32_t *rows, uint64_t lanes, fb_neighbor *scratch)
{
    const int32_t limit = fb_shortlist_offer(sweep->search, list_of(sweep, query),
                                             sweep->limits[query], scores, rows, lanes, scratch);
    __atomic_store_n(&sweep->limits[query], limit, __ATOMIC_RELAXED);
    return limit;
}

static void offer_to_queries(const sweep_state *sweep, workspace *work, size_t query_panel,
                             size_t panel, uint64_t found)
{
    const fb_search *search = sweep->search;
    const bool diagonal = search->question == FB_GRAPH && query_panel == panel;
    omp_set_lock(&sweep->locks[query_panel]);
    for (; found; found &= found - 1) {
        const int lane = __builtin_ctzll(found);
        const uint64_t lanes = work->hits.for_query[lane] & ~((uint64_t)diagonal << lane);
        if (lanes)
            work->probes[query_panel % BAND].limits[lane] =
                offer(sweep, query_panel * FB_PANEL + (size_t)lane, work->hits.scores[lane],
                      search->index->coded.rows + panel * FB_PANEL, lanes, work->scratch);
    }
    omp_unset_lock(&sweep->locks[query_panel]);
}

static void offer_to_columns(const sweep_state *sweep, workspace *work, size_t query_panel,
                             size_t panel, uint64_t found)
{
    uint64_t senders[FB_PANEL], wanting = 0;
    for (; found; found &= found - 1) {
        const int lane = __builtin_ctzll(found);
        for (uint64_t columns = work->hits.for_column[lane]; columns; columns &= columns - 1) {
            const int column = __builtin_ctzll(columns);
            senders[column] = (wanting >> column & 1 ? senders[column] : 0) | (uint64_t)1 << lane;
            wanting |= (uint64_t)1 << column;
        }
    }
    if (!wanting)
        return;
    omp_set_lock(&sweep->locks[panel]);
    for (; wanting; wanting &= wanting - 1) {
        const int column = __builtin_ctzll(wanting);
        int32_t scores[FB_PANEL];
        for (uint64_t lanes = senders[column]; lanes; lanes &= lanes - 1)
            scores[__builtin_ctzll(lanes)] = work->hits.scores[__builtin_ctzll(lanes)][column];
        work->column_limits[column] = offer(sweep, panel * FB_PANEL + (size_t)column, scores,
                                            sweep->search->queries.rows + query_panel * FB_PANEL,
                                            senders[column], work->scratch);
    }
    omp_unset_lock(&sweep->locks[panel]);
}

static void score_tile(const sweep_state *sweep, workspace *work, size_t query_panel, size_t panel)
{
    const fb_search *search = sweep->search;
    const fb_grid *grid = &search->index->coding.grid;
    fb_row_panel columns = fb_search_panel(search, panel);
    if (search->question == FB_GRAPH && query_panel != panel)
        columns.limits = work->column_limits;
    const uint64_t found = search->index->kernels->tile[grid->format](
        &work->probes[query_panel % BAND], work->active[query_panel % BAND], &columns, grid->words,
        &work->hits);
    if (found)
        offer_to_queries(sweep, work, query_panel, panel, found);
    if (found && columns.limits)
        offer_to_columns(sweep, work, query_panel, panel, found);
}

static void score_square(const sweep_state *sweep, workspace *work, size_t query_band, size_t band)
{
    const fb_search *search = sweep->search;
    const bool graph = search->question == FB_GRAPH, diagonal = graph && query_band == band;
    const size_t first = query_band * BAND, end = fb_min_size(first + BAND, sweep->query_panels);
    for (size_t query_panel = first; query_panel < end; query_panel++) {
        fb_probes *probes = &work->probes[query_panel % BAND];
        work->active[query_panel % BAND] = fb_search_probes(search, query_panel * FB_PANEL, probes);
        read_limits(sweep, query_panel, probes->limits);
        if (diagonal)
            score_tile(sweep, work, query_panel, query_panel);
    }
    for (size_t panel = band * BAND;
         panel < fb_min_size((band + 1) * BAND, search->index->panel_count); panel++) {
        if (graph)
            read_limits(sweep, panel, work->column_limits);
        for (size_t query_panel = first; query_panel < (diagonal ? panel : end); query_panel++)
            score_tile(sweep, work, query_panel, panel);
    }
}

/* A step that visits every band once, far from the last: in tree order, a query would see the
 * rows come closer and closer, and admit them all. */
static size_t scattering_step(size_t bands)
{
    for (size_t step = bands * 5 / 8;; step++) {
        size_t a = step, b = bands;
        while (a) {
            const size_t rest = b % a;
            b = a;
            a = rest;
        }
        if (b == 1)
            return step;
    }
}

static void run(const sweep_state *sweep, fb_neighbor *scratch)
{
    const fb_search *search = sweep->search;
    const bool graph = search->question == FB_GRAPH;
    const size_t bands = fb_divide_up(search->index->panel_count, BAND);
    const size_t query_bands = fb_divide_up(sweep->query_panels, BAND);
    const size_t squares = graph ? bands * (bands + 1) / 2 : bands * query_bands;
    const size_t step = scattering_step(bands), slots = sweep->query_panels * FB_PANEL;
    workspace work;
    work.scratch = scratch;
#pragma omp for schedule(static)
    for (size_t query = 0; query < slots; query++) {
        const bool present =
            query < search->queries.count && search->queries.rows[query] != FB_NO_ROW;
        fb_shortlist_start(search, list_of(sweep, query), query);
        sweep->limits[query] = present ? search->index->coding.no_limit : -1;
    }
    /* Square number `bands * offset + i` joins band i to the one `offset` further on, in a ring. */
#pragma omp for schedule(dynamic)
    for (size_t square = search->share.index; square < squares; square += search->share.count) {
        const size_t query_band = square % query_bands, offset = square / query_bands;
        score_square(sweep, &work, query_band,
                     (graph ? query_band + offset : offset * step) % bands);
    }
#pragma omp for schedule(dynamic, 16)
    for (size_t query = 0; query < search->queries.count; query++) {
        if (search->queries.rows[query] != FB_NO_ROW)
            fb_shortlist_finish(search, list_of(sweep, query), sweep->limits[query], scratch);
    }
}

bool fb_sweep(const fb_search *search)
{
    const size_t panels = fb_divide_up(search->queries.count, FB_PANEL);
    const size_t list_bytes = fb_shortlist_bytes(search), room = fb_shortlist_scratch(search);
    const int threads = search->threads;
    fb_arena arena = {0};
    const sweep_state sweep = {
        .search = search,
        .query_panels = panels,
        .lists = fb_arena_alloc(&arena, panels * FB_PANEL, list_bytes),
        .list_bytes = list_bytes,
        .limits = fb_arena_alloc(&arena, panels * FB_PANEL, sizeof(int32_t)),
        .locks = fb_arena_alloc(&arena, panels, sizeof(omp_lock_t)),
    };
    fb_neighbor *scratch = fb_arena_alloc(&arena, room, (size_t)threads * sizeof *scratch);
    const bool allocated = !arena.failed;
    if (allocated) {
        for (size_t panel = 0; panel < panels; panel++)
            omp_init_lock(&sweep.locks[panel]);
#pragma omp parallel num_threads(threads)
        run(&sweep, scratch + room * (size_t)omp_get_thread_num());
        for (size_t panel = 0; panel < panels; panel++)
            omp_destroy_lock(&sweep.locks[panel]);
    }
    fb_arena_free(&arena);
    return allocated;
}
