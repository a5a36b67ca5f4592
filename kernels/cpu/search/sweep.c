/* Work is cut into squares of four panels by four, which stay in the cache. In a graph each square
 * is scored once, and feeds the shortlists of its rows and of its columns; those near the diagonal
 * come first, since near rows set tight limits early. A lock guards each panel's shortlists. */
#include "cpu/search/sweep.h"

#include "cpu/search/shortlist.h"

enum { BAND = 4 };

typedef struct {
    const fb_search *search;
    size_t query_panels;
    char *lists;
    size_t list_bytes;
    int32_t *limits; /* read without the lock: a stale limit is only looser */
    fb_spinlock *locks;
    fb_neighbor *scratch;
    size_t bands, query_bands, step;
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
    fb_spin_lock(&sweep->locks[query_panel]);
    for (; found; found &= found - 1) {
        const int lane = __builtin_ctzll(found);
        const uint64_t lanes = work->hits.for_query[lane] & ~((uint64_t)diagonal << lane);
        if (lanes)
            work->probes[query_panel % BAND].limits[lane] =
                offer(sweep, query_panel * FB_PANEL + (size_t)lane, work->hits.scores[lane],
                      search->index->coded.rows + panel * FB_PANEL, lanes, work->scratch);
    }
    fb_spin_unlock(&sweep->locks[query_panel]);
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
    fb_spin_lock(&sweep->locks[panel]);
    for (; wanting; wanting &= wanting - 1) {
        const int column = __builtin_ctzll(wanting);
        int32_t scores[FB_PANEL];
        for (uint64_t lanes = senders[column]; lanes; lanes &= lanes - 1)
            scores[__builtin_ctzll(lanes)] = work->hits.scores[__builtin_ctzll(lanes)][column];
        work->column_limits[column] = offer(sweep, panel * FB_PANEL + (size_t)column, scores,
                                            sweep->search->queries.rows + query_panel * FB_PANEL,
                                            senders[column], work->scratch);
    }
    fb_spin_unlock(&sweep->locks[panel]);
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

static fb_neighbor *scratch_of(const sweep_state *sweep, int thread)
{
    return sweep->scratch + fb_shortlist_scratch(sweep->search) * (size_t)thread;
}

static void start_lists(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const sweep_state *sweep = state;
    const fb_search *search = sweep->search;
    for (size_t query = first; query < end; query++) {
        const bool present =
            query < search->queries.count && search->queries.rows[query] != FB_NO_ROW;
        fb_shortlist_start(search, list_of(sweep, query), query);
        sweep->limits[query] = present ? search->index->coding.no_limit : -1;
    }
}

/* Square number `bands * offset + i` joins band i to the one `offset` further on, in a ring. */
static void score_squares(void *state, size_t first, size_t end, int thread)
{
    const sweep_state *sweep = state;
    const fb_search *search = sweep->search;
    workspace work;
    work.scratch = scratch_of(sweep, thread);
    for (size_t square = first; square < end; square++) {
        const size_t query_band = square % sweep->query_bands, offset = square / sweep->query_bands;
        const size_t band =
            search->question == FB_GRAPH ? query_band + offset : offset * sweep->step;
        if (square % search->share.count == search->share.index)
            score_square(sweep, &work, query_band, band % sweep->bands);
    }
}

static void finish_lists(void *state, size_t first, size_t end, int thread)
{
    const sweep_state *sweep = state;
    for (size_t query = first; query < end; query++) {
        if (sweep->search->queries.rows[query] != FB_NO_ROW)
            fb_shortlist_finish(sweep->search, list_of(sweep, query), sweep->limits[query],
                                scratch_of(sweep, thread));
    }
}

bool fb_sweep(const fb_search *search)
{
    const size_t panels = fb_divide_up(search->queries.count, FB_PANEL);
    const size_t list_bytes = fb_shortlist_bytes(search), room = fb_shortlist_scratch(search);
    const size_t bands = fb_divide_up(search->index->panel_count, BAND);
    const fb_threads threads = search->threads;
    fb_arena arena = {0};
    sweep_state sweep = {
        .search = search,
        .query_panels = panels,
        .lists = fb_arena_alloc(&arena, panels * FB_PANEL, list_bytes),
        .list_bytes = list_bytes,
        .limits = fb_arena_alloc(&arena, panels * FB_PANEL, sizeof(int32_t)),
        .locks = fb_arena_zero(&arena, panels, sizeof(fb_spinlock)),
        .scratch = fb_arena_alloc(&arena, room, (size_t)threads.count * sizeof(fb_neighbor)),
        .bands = bands,
        .query_bands = fb_divide_up(panels, BAND),
        .step = scattering_step(bands),
    };
    const size_t squares =
        search->question == FB_GRAPH ? bands * (bands + 1) / 2 : bands * sweep.query_bands;
    const bool allocated = !arena.failed;
    if (allocated) {
        fb_parallel_for(threads, panels * FB_PANEL, 1024, start_lists, &sweep);
        fb_parallel_for(threads, squares, 1, score_squares, &sweep);
        fb_parallel_for(threads, search->queries.count, 16, finish_lists, &sweep);
    }
    fb_arena_free(&arena);
    return allocated;
}
