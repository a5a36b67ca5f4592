/* Work is cut into squares of four panels by four, which stay in the cache. In a graph each square
 * is scored once, and feeds the shortlists of its rows and of its columns; those near the diagonal
 * come first, since near rows set tight limits early. A lock guards each panel's shortlists. */
#include "cpu/search/sweep.h"

#include "cpu/search/candidates.h"

enum { BAND = 4 };

/* A panel of queries. Its limits are read without the lock: a stale one is only looser. */
typedef struct {
    _Alignas(64) int32_t scores[FB_PANEL], axes[FB_PANEL], ceilings[FB_PANEL];
    fb_spinlock lock;
} panel_limits;

typedef struct {
    const fb_search *search;
    const fb_candidate_keeper *keeper;
    size_t query_panels, bands, query_bands, squares, tasks, step;
    char *lists;
    size_t list_bytes;
    panel_limits *limits;
    fb_neighbor *scratch;
} sweep_state;

typedef struct {
    fb_hits hits;
    fb_probes probes[BAND];
    panel_limits columns;
    uint64_t active[BAND];
    fb_neighbor *scratch;
} workspace;

static fb_contenders *list_of(const sweep_state *sweep, size_t query)
{
    return (fb_contenders *)(void *)(sweep->lists + query * sweep->list_bytes);
}

static void read_limits(const int32_t *from, int32_t *to)
{
    for (size_t lane = 0; lane < FB_PANEL; lane++)
        to[lane] = __atomic_load_n(&from[lane], __ATOMIC_RELAXED);
}

static void publish(const sweep_state *sweep, size_t query, fb_limits limits)
{
    panel_limits *panel = &sweep->limits[query / FB_PANEL];
    const size_t lane = query % FB_PANEL;
    __atomic_store_n(&panel->scores[lane], limits.score, __ATOMIC_RELAXED);
    __atomic_store_n(&panel->axes[lane], limits.axes, __ATOMIC_RELAXED);
    __atomic_store_n(&panel->ceilings[lane], (int32_t)fb_float_bits(limits.distance),
                     __ATOMIC_RELAXED);
}

static fb_limits offer(const sweep_state *sweep, size_t query, const int32_t *scores, size_t panel,
                       uint64_t lanes, fb_neighbor *scratch)
{
    fb_contenders *list = list_of(sweep, query);
    sweep->keeper->offer(sweep->search, list, scores, panel, lanes, scratch);
    publish(sweep, query, list->limits);
    return list->limits;
}

static void offer_to_queries(const sweep_state *sweep, workspace *work, size_t query_panel,
                             size_t panel, uint64_t found)
{
    const bool diagonal = !sweep->search->queries && query_panel == panel;
    fb_spin_lock(&sweep->limits[query_panel].lock);
    for (; found; found &= found - 1) {
        const size_t lane = (size_t)__builtin_ctzll(found);
        const uint64_t lanes = work->hits.for_query[lane] & ~((uint64_t)diagonal << lane);
        if (lanes)
            fb_probes_limit(&work->probes[query_panel % BAND], lane,
                            offer(sweep, query_panel * FB_PANEL + lane, work->hits.scores[lane],
                                  panel, lanes, work->scratch));
    }
    fb_spin_unlock(&sweep->limits[query_panel].lock);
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
    int32_t scores[FB_PANEL] = {0};
    fb_spin_lock(&sweep->limits[panel].lock);
    for (; wanting; wanting &= wanting - 1) {
        const size_t column = (size_t)__builtin_ctzll(wanting);
        for (uint64_t lanes = senders[column]; lanes; lanes &= lanes - 1)
            scores[__builtin_ctzll(lanes)] = work->hits.scores[__builtin_ctzll(lanes)][column];
        const fb_limits limits = offer(sweep, panel * FB_PANEL + column, scores, query_panel,
                                       senders[column], work->scratch);
        work->columns.scores[column] = limits.score;
        work->columns.axes[column] = limits.axes;
    }
    fb_spin_unlock(&sweep->limits[panel].lock);
}

static void score_tile(const sweep_state *sweep, workspace *work, size_t query_panel, size_t panel)
{
    const fb_search *search = sweep->search;
    const fb_probes *probes = &work->probes[query_panel % BAND];
    const uint64_t active = fb_search_admit(search, probes, work->active[query_panel % BAND],
                                            search->part->tree.leaves[panel]);
    fb_row_panel columns = fb_search_panel(search, panel);
    if (!search->queries && query_panel != panel) {
        columns.limits = work->columns.scores;
        columns.axis_limits = work->columns.axes;
    }
    const uint64_t found =
        active ? fb_search_tile(search, probes, active, &columns, panel, &work->hits) : 0;
    if (found)
        offer_to_queries(sweep, work, query_panel, panel, found);
    if (found && columns.limits)
        offer_to_columns(sweep, work, query_panel, panel, found);
}

static void load_band(const sweep_state *sweep, workspace *work, size_t first, size_t end)
{
    for (size_t panel = first; panel < end; panel++) {
        fb_probes *probes = &work->probes[panel % BAND];
        work->active[panel % BAND] = fb_search_probes(sweep->search, panel * FB_PANEL, probes);
        read_limits(sweep->limits[panel].scores, probes->limits);
        read_limits(sweep->limits[panel].axes, probes->axis_limits);
        read_limits(sweep->limits[panel].ceilings, probes->ceilings);
    }
}

static void score_square(const sweep_state *sweep, workspace *work, size_t query_band, size_t band,
                         bool loaded)
{
    const fb_search *search = sweep->search;
    const bool graph = !search->queries, diagonal = graph && query_band == band;
    const size_t first = query_band * BAND, end = fb_min_size(first + BAND, sweep->query_panels);
    if (!loaded)
        load_band(sweep, work, first, end);
    for (size_t panel = first; diagonal && panel < end; panel++)
        score_tile(sweep, work, panel, panel);
    for (size_t panel = band * BAND;
         panel < fb_min_size((band + 1) * BAND, search->part->tree.leaf_count); panel++) {
        if (graph)
            read_limits(sweep->limits[panel].scores, work->columns.scores);
        if (graph && search->coded.axis_words)
            read_limits(sweep->limits[panel].axes, work->columns.axes);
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
    return sweep->scratch + fb_candidates_scratch(sweep->search) * (size_t)thread;
}

static void start_lists(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const sweep_state *sweep = state;
    const fb_search *search = sweep->search;
    for (size_t panel = first; panel < end; panel++)
        sweep->limits[panel].lock = (fb_spinlock){0};
    for (size_t query = first * FB_PANEL; query < end * FB_PANEL; query++) {
        const bool present =
            query < search->count && fb_search_query(search, query).place != FB_NO_ROW;
        if (present)
            fb_candidates_start(search, list_of(sweep, query), fb_search_query(search, query));
        publish(sweep, query, present ? list_of(sweep, query)->limits : (fb_limits){-1, -1, 0});
    }
}

/* The first runs are single squares, so that every list has a limit before much else is scored. */
static size_t run_start(size_t run)
{
    enum { SINGLE = 4, LENGTH = 4 };
    return run < SINGLE ? run : SINGLE + (run - SINGLE) * LENGTH;
}

/* A task is a band of queries against a run of bands, counted from the queries' own in a ring. */
static void score_squares(void *state, size_t first, size_t end, int thread)
{
    const sweep_state *sweep = state;
    const fb_search *search = sweep->search;
    const fb_share share = search->call.share;
    workspace work;
    work.scratch = scratch_of(sweep, thread);
    for (size_t task = first; task < end; task++) {
        if (!fb_watch_goes_on(search->call.watch, thread, task, sweep->tasks))
            return;
        if (task % share.count != share.index)
            continue;
        const size_t query_band = task % sweep->query_bands, run = task / sweep->query_bands;
        const size_t home = fb_search_query(search, query_band * BAND * FB_PANEL).home / BAND;
        for (size_t offset = run_start(run); offset < run_start(run + 1); offset++) {
            if (offset * sweep->query_bands + query_band >= sweep->squares)
                break;
            score_square(sweep, &work, query_band, (home + offset * sweep->step) % sweep->bands,
                         offset > run_start(run));
        }
    }
}

static void finish_lists(void *state, size_t first, size_t end, int thread)
{
    const sweep_state *sweep = state;
    for (size_t query = first; query < end; query++) {
        if (fb_search_query(sweep->search, query).place != FB_NO_ROW)
            sweep->keeper->finish(sweep->search, list_of(sweep, query), scratch_of(sweep, thread));
    }
}

bool fb_sweep(fb_search *search)
{
    const size_t panels = fb_divide_up(search->count, FB_PANEL);
    const size_t bands = fb_divide_up(search->part->tree.leaf_count, BAND);
    const size_t query_bands = fb_divide_up(panels, BAND), list_bytes = fb_candidates_bytes(search);
    const fb_threads threads = search->call.threads;
    fb_arena *arena = &search->scratch;
    sweep_state sweep = {
        .search = search,
        .keeper = fb_keeper_for(search),
        .query_panels = panels,
        .bands = bands,
        .query_bands = query_bands,
        .squares = search->queries ? bands * query_bands : bands * (bands + 1) / 2,
        .step = search->queries ? scattering_step(bands) : 1,
        .lists = fb_arena_alloc(arena, search->count, list_bytes),
        .list_bytes = list_bytes,
        .limits = fb_arena_alloc(arena, panels, sizeof(panel_limits)),
        .scratch = fb_arena_alloc(arena, fb_candidates_scratch(search),
                                  (size_t)threads.count * sizeof(fb_neighbor)),
    };
    if (arena->failed)
        return false;
    while (run_start(sweep.tasks / query_bands) * query_bands < sweep.squares)
        sweep.tasks += query_bands;
    fb_parallel_for(threads, panels, 16, start_lists, &sweep);
    fb_parallel_for(threads, sweep.tasks, 1, score_squares, &sweep);
    fb_parallel_for(threads, search->count, 16, finish_lists, &sweep);
    return true;
}
