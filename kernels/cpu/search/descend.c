/* Up to 64 near queries go down together. Each scores its own leaf first, for a tight limit; then
 * each node's box sends on only the queries that could still have a hit inside. */
#include "cpu/search/descend.h"

#include "cpu/search/candidates.h"

/* For many blind queries: each leaf's rows as a panel of floats, made by the first who needs it. */
typedef struct {
    int32_t *panels;
    uint8_t *states;
} float_panels;

enum { UNMADE, BEING_MADE, MADE, LEAST_SHARING_GROUPS = 4 };

typedef struct {
    fb_hits hits;
    fb_probes probes;
    uint32_t homes[FB_PANEL];
    fb_placed_query queries[FB_PANEL];
    const fb_search *search;
    const fb_candidate_keeper *keeper;
    size_t count;
    uint32_t first_home, last_home;
    bool float_boxes; /* or else the part's corners */
    int32_t *points;  /* the queries as a panel, in the form of the boxes */
    int32_t *first;   /* the first of them alone, if the boxes are corners */
    int32_t *floats;  /* for blind queries, a leaf's rows as a panel */
    float_panels shared;
    char *lists;
    size_t list_bytes;
    fb_neighbor *scratch;
} group;

static fb_contenders *list_of(const group *work, size_t lane)
{
    return (fb_contenders *)(void *)(work->lists + lane * work->list_bytes);
}

static bool is_blind(const fb_search *search)
{
    return search->coding != &search->part->coding;
}

/* Those of `active` whose own leaf this is. */
static uint64_t at_home(const group *work, uint64_t active, uint32_t leaf)
{
    if (leaf < work->first_home || leaf > work->last_home)
        return 0;
    return active & work->search->call.index->kernels.equal(work->homes, leaf);
}

static const int32_t *float_panel(const group *work, uint32_t leaf)
{
    const fb_cpu_part *part = work->search->part;
    const size_t features = part->coding.grid.features;
    uint8_t state = UNMADE;
    const bool first = work->shared.states &&
                       __atomic_compare_exchange_n(&work->shared.states[leaf], &state, BEING_MADE,
                                                   false, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE);
    int32_t *panel =
        first || state == MADE ? work->shared.panels + leaf * features * FB_PANEL : work->floats;
    if (state == MADE)
        return panel;
    const int32_t *rows[FB_PANEL];
    size_t count = 0;
    for (; count < FB_PANEL && part->present[leaf] >> count & 1; count++)
        rows[count] = (const void *)fb_coded_row(&part->coded, (size_t)leaf * FB_PANEL + count);
    fb_make_panel(FB_FLOAT32, 0, rows, count, FB_PANEL, features, panel);
    if (first)
        __atomic_store_n(&work->shared.states[leaf], MADE, __ATOMIC_RELEASE);
    return panel;
}

static void score_leaf(group *work, uint32_t leaf, uint64_t active)
{
    const fb_search *search = work->search;
    fb_row_panel panel = fb_search_panel(search, leaf);
    if (is_blind(search))
        panel.words = float_panel(work, leaf);
    const bool own = !search->queries && leaf == work->first_home;
    for (uint64_t found = fb_search_tile(search, &work->probes, active, &panel, leaf, &work->hits);
         found; found &= found - 1) {
        const size_t lane = (size_t)__builtin_ctzll(found);
        fb_contenders *list = list_of(work, lane);
        work->keeper->offer(search, list, work->hits.scores[lane], leaf,
                            work->hits.for_query[lane] & ~((uint64_t)own << lane), work->scratch);
        fb_probes_limit(&work->probes, lane, list->limits);
    }
}

/* From very far away all rows are equally near, and only their numbers tell nodes apart. */
static const int32_t *limits_without_lost_ties(const group *work, size_t at, int32_t *limits)
{
    const fb_search *search = work->search;
    const fb_cpu_costs *costs = search->call.costs;
    const int32_t cost = costs ? costs->by_node[search->part->first_node + at] : 0;
    memcpy(limits, work->probes.limits, sizeof work->probes.limits);
    for (size_t lane = 0; lane < work->count; lane++)
        limits[lane] -= work->keeper->wins_ties(search, list_of(work, lane), cost,
                                                search->part->lowest_rows[at]);
    return limits;
}

static uint64_t reach(const group *work, size_t at, uint64_t active)
{
    const fb_cpu_part *part = work->search->part;
    const fb_cpu_kernels *kernels = &work->search->call.index->kernels;
    if (!work->float_boxes) {
        const int32_t *low = part->corners + 2 * part->corner_words * at;
        const int32_t *high = low + part->corner_words;
        const int32_t *limits = part->axes.stages ? work->probes.axis_limits : work->probes.limits;
        if (active == 1)
            return kernels->box_score(work->first, low, high, part->corner_words) <= limits[0];
        return kernels->reach[FB_INT16](work->points, limits, active, low, high,
                                        part->corner_words);
    }
    const size_t features = part->coding.grid.features;
    const int32_t *low = (const void *)(part->boxes + 2 * features * at);
    int32_t limits[FB_PANEL];
    return kernels->reach[FB_FLOAT32](
        work->points,
        is_blind(work->search) ? limits_without_lost_ties(work, at, limits) : work->probes.ceilings,
        active, low, low + features, features);
}

static bool goes_left(const group *work, const fb_kd_node *node, size_t lane)
{
    const fb_search *search = work->search;
    const uint32_t entry = work->queries[lane].entry;
    if (!search->part->axes.stages)
        return fb_coded_row(&search->coded, entry)[node->feature] < node->cut;
    if (!search->coded.axis_words)
        return work->homes[lane] < search->part->tree.nodes[node->right].leaf;
    return -0.5F * (float)((const int16_t *)work->probes.axis_words[lane])[node->feature] <
           node->cut;
}

/* The node's leaves end before `end`. */
static void visit(group *work, size_t at, uint32_t end, uint64_t active)
{
    const fb_search *search = work->search;
    const fb_kd_node *nodes = search->part->tree.nodes, *node = &nodes[at];
    if (search->call.costs || search->call.components)
        active = fb_search_admit(search, &work->probes, active, at);
    if (!node->right)
        active &= ~at_home(work, active, node->leaf);
    const bool holds_all = node->leaf <= work->first_home && work->last_home < end;
    if (active && (!holds_all || search->resumes || is_blind(search)))
        active = reach(work, at, active);
    if (!active)
        return;
    if (!node->right) {
        score_leaf(work, node->leaf, active);
    } else if (goes_left(work, node, (size_t)__builtin_ctzll(active))) {
        visit(work, at + 1, nodes[node->right].leaf, active);
        visit(work, node->right, end, active);
    } else {
        visit(work, node->right, end, active);
        visit(work, at + 1, nodes[node->right].leaf, active);
    }
}

/* A shifted query is off the grid of the corners. */
static void lay_out_points(group *work)
{
    const fb_search *search = work->search;
    const fb_cpu_part *part = search->part;
    work->float_boxes = !part->corners || is_blind(search);
    for (size_t lane = 0; lane < work->count && !work->float_boxes && !part->axes.stages; lane++)
        work->float_boxes = work->probes.shifts[lane] != 0;
    if (!work->float_boxes) {
        fb_make_panel(FB_INT16, 0, part->axes.stages ? work->probes.axis_words : work->probes.words,
                      work->count, FB_PANEL, part->corner_words, work->points);
        for (size_t w = 0; w < part->corner_words; w++)
            work->first[w] = work->points[w * FB_PANEL];
        return;
    }
    const int32_t *rows[FB_PANEL];
    for (size_t lane = 0; lane < work->count; lane++)
        rows[lane] = (const void *)fb_coded_row(&search->coded, work->queries[lane].entry);
    fb_make_panel(FB_FLOAT32, 0, rows, work->count, FB_PANEL, part->coding.grid.features,
                  work->points);
}

static void search_group(group *work, size_t first)
{
    const fb_search *search = work->search;
    const uint64_t active = fb_search_probes(search, first, &work->probes);
    work->count = FB_PANEL - (size_t)__builtin_clzll(active);
    work->first_home = UINT32_MAX;
    work->last_home = 0;
    for (size_t lane = 0; lane < work->count; lane++) {
        const fb_placed_query query = work->queries[lane] = fb_search_query(search, first + lane);
        __builtin_prefetch(search->call.answers + query.place * search->call.k, 1);
        __builtin_prefetch(work->probes.words[lane]);
        fb_candidates_start(search, list_of(work, lane), query);
        fb_probes_limit(&work->probes, lane, list_of(work, lane)->limits);
        work->homes[lane] = query.home;
        work->first_home = query.home < work->first_home ? query.home : work->first_home;
        work->last_home = query.home > work->last_home ? query.home : work->last_home;
    }
    lay_out_points(work);
    for (uint64_t waiting = active; waiting;) {
        const uint32_t leaf = work->homes[__builtin_ctzll(waiting)];
        const uint64_t home = at_home(work, waiting, leaf);
        const uint64_t admitted =
            fb_search_admit(search, &work->probes, home, search->part->tree.leaves[leaf]);
        if (admitted)
            score_leaf(work, leaf, admitted);
        waiting &= ~home;
    }
    visit(work, 0, (uint32_t)search->part->tree.leaf_count, active);
    for (size_t lane = 0; lane < work->count; lane++)
        work->keeper->finish(search, list_of(work, lane), work->scratch);
}

static void search_groups(void *state, size_t first, size_t end, int thread)
{
    group *work = (group *)state + thread;
    const fb_call_search *call = &work->search->call;
    for (size_t i = first; i < end; i++) {
        if (i % call->share.count == call->share.index &&
            fb_watch_goes_on(call->watch, thread, i * FB_PANEL, work->search->count))
            search_group(work, i * FB_PANEL);
    }
}

bool fb_descend(fb_search *search)
{
    const size_t count = fb_divide_up(search->count, FB_PANEL);
    const size_t threads = fb_min_size((size_t)search->call.threads.count, count);
    /* Neighbouring groups read the same leaves, so a thread takes several in a row. */
    const size_t grain = fb_min_size(1 + count / (64 * (size_t)search->call.threads.count), 16);
    const size_t features = search->coding->grid.features;
    const bool on_axes = search->coded.axis_words;
    fb_arena *arena = &search->scratch;
    float_panels shared = {0};
    if (is_blind(search) && count >= LEAST_SHARING_GROUPS)
        shared = (float_panels){
            fb_arena_alloc(arena, search->part->coded.count, features * sizeof(int32_t)),
            fb_arena_zero(arena, search->part->tree.leaf_count, sizeof(uint8_t))};
    group *groups = fb_arena_alloc(arena, threads, sizeof *groups);
    for (group *work = groups; groups && work < groups + threads; work++) {
        memset(&work->probes, 0, offsetof(fb_probes, words));
        memset(work->homes, 0, sizeof work->homes);
        work->search = search;
        work->shared = shared;
        work->keeper = fb_keeper_for(search);
        work->list_bytes = fb_candidates_bytes(search);
        work->points = fb_arena_alloc(arena, on_axes ? search->part->corner_words : features,
                                      sizeof(int32_t[FB_PANEL]));
        work->first =
            fb_arena_alloc(arena, search->part->corner_words + FB_WIDEST_VECTOR, sizeof(int32_t));
        work->floats =
            fb_arena_alloc(arena, is_blind(search) ? features : 0, sizeof(int32_t[FB_PANEL]));
        work->lists = fb_arena_alloc(arena, fb_min_size(search->count, FB_PANEL), work->list_bytes);
        work->scratch = fb_arena_alloc(arena, fb_candidates_scratch(search), sizeof(fb_neighbor));
    }
    if (arena->failed)
        return false;
    fb_parallel_for(search->call.threads, count, grain, search_groups, groups);
    return true;
}
