/* Up to 64 near queries go down together. Each scores its own leaf first, for a tight limit; then
 * each node's box sends on only the queries that could still have a hit inside. */
#include "cpu/search/descend.h"

#include "cpu/search/shortlist.h"

typedef struct {
    fb_hits hits;
    fb_probes probes;
    const fb_search *search;
    size_t first; /* the group's first query */
    uint32_t first_home, last_home;
    int32_t *points; /* the queries as a panel */
    char *lists;
    size_t list_bytes;
    fb_neighbor *scratch;
} group;

static fb_shortlist *list_of(const group *queries, int lane)
{
    return (fb_shortlist *)(void *)(queries->lists + (size_t)lane * queries->list_bytes);
}

static uint32_t home_of(const group *queries, int lane)
{
    const uint32_t *homes = queries->search->homes;
    return homes ? homes[queries->first + (size_t)lane] : (uint32_t)(queries->first / FB_PANEL);
}

/* Those of `active` whose own leaf this is. */
static uint64_t at_home(const group *queries, uint64_t active, uint32_t leaf)
{
    uint64_t home = 0;
    if (leaf < queries->first_home || leaf > queries->last_home)
        return 0;
    for (; active; active &= active - 1)
        home |= home_of(queries, __builtin_ctzll(active)) == leaf ? active & -active : 0;
    return home;
}

static void score_leaf(group *queries, uint32_t leaf, uint64_t active)
{
    const fb_search *search = queries->search;
    const fb_cpu_index *index = search->index;
    const fb_grid *grid = &index->coding.grid;
    const fb_row_panel panel = fb_search_panel(search, leaf);
    const bool own = search->question == FB_GRAPH && leaf == queries->first_home;
    for (uint64_t found = index->kernels->tile[grid->format](&queries->probes, active, &panel,
                                                             grid->words, &queries->hits);
         found; found &= found - 1) {
        const int lane = __builtin_ctzll(found);
        int32_t *limit = &queries->probes.limits[lane];
        *limit = fb_shortlist_offer(
            search, list_of(queries, lane), *limit, queries->hits.scores[lane],
            index->coded.rows + (size_t)leaf * FB_PANEL,
            queries->hits.for_query[lane] & ~((uint64_t)own << lane), queries->scratch);
    }
}

static void visit(group *queries, size_t at, uint64_t active)
{
    const fb_search *search = queries->search;
    const fb_cpu_index *index = search->index;
    const fb_grid *grid = &index->coding.grid;
    const fb_kd_node *node = &index->tree.nodes[at];
    const int32_t *low = index->corners + 2 * grid->words * at;
    const fb_node_bounds box = {low, low + grid->words,
                                search->costs ? search->costs->least[at] : 0,
                                search->components ? search->node_components[at] : FB_NO_ROW};
    active = index->kernels->reach[grid->format](&queries->probes, queries->points, active, &box,
                                                 grid->words);
    if (!node->right)
        active &= ~at_home(queries, active, node->leaf);
    if (!active)
        return;
    if (!node->right) {
        score_leaf(queries, node->leaf, active);
        return;
    }
    const uint32_t leader = search->queries.rows[queries->first + (size_t)__builtin_ctzll(active)];
    const bool left_first = fb_row(search->queries.matrix, leader)[node->feature] < node->cut;
    visit(queries, left_first ? at + 1 : node->right, active);
    visit(queries, left_first ? node->right : at + 1, active);
}

static float read_bound(const fb_search *search, uint32_t component)
{
    const uint32_t bits = __atomic_load_n(&search->bounds[component], __ATOMIC_RELAXED);
    float bound;
    memcpy(&bound, &bits, sizeof bound);
    return bound;
}

/* The search was complete only up to `bound`, so anything further is reported as a floor. Two
 * threads may overwrite each other's bounds; either is the length of a real edge. */
static void settle_outside(const fb_search *search, uint32_t component, float bound,
                           fb_neighbor *answer)
{
    if (answer->distance > bound)
        *answer = (fb_neighbor){FB_NO_ROW, nextafterf(bound, INFINITY)};
    else if (answer->distance < read_bound(search, component))
        __atomic_store_n(&search->bounds[component], fb_float_bits(answer->distance),
                         __ATOMIC_RELAXED);
}

static void search_group(group *queries)
{
    const fb_search *search = queries->search;
    const fb_coding *coding = &search->index->coding;
    fb_probes *probes = &queries->probes;
    const uint64_t active = fb_search_probes(search, queries->first, probes);
    const int count = __builtin_popcountll(active);
    float bounds[FB_PANEL];
    for (int lane = 0; lane < FB_PANEL; lane++)
        probes->limits[lane] = coding->no_limit;
    for (int lane = 0; lane < count; lane++) {
        const size_t query = queries->first + (size_t)lane;
        fb_shortlist_start(search, list_of(queries, lane), query);
        if (search->question == FB_OUTSIDE) {
            bounds[lane] = read_bound(search, probes->components[lane]);
            probes->limits[lane] = fb_shortlist_limit(search, list_of(queries, lane), bounds[lane]);
        }
    }
    fb_coded_to_panel(&search->queries, coding, queries->first, queries->points);
    queries->first_home = home_of(queries, 0);
    queries->last_home = home_of(queries, count - 1);
    for (uint64_t waiting = active; waiting;) {
        const uint32_t leaf = home_of(queries, __builtin_ctzll(waiting));
        const uint64_t home = at_home(queries, waiting, leaf);
        score_leaf(queries, leaf, home);
        waiting &= ~home;
    }
    visit(queries, 0, active);
    for (int lane = 0; lane < count; lane++) {
        fb_neighbor *answers = fb_shortlist_finish(search, list_of(queries, lane),
                                                   probes->limits[lane], queries->scratch);
        if (search->question == FB_OUTSIDE)
            settle_outside(search, probes->components[lane], bounds[lane], answers);
    }
}

static void search_groups(void *state, size_t first, size_t end, int thread)
{
    group *queries = (group *)state + thread;
    const fb_share share = queries->search->share;
    for (size_t i = first; i < end; i++) {
        queries->first = i * FB_PANEL;
        if (i % share.count == share.index)
            search_group(queries);
    }
}

bool fb_descend(const fb_search *search)
{
    const size_t count = fb_divide_up(search->queries.count, FB_PANEL);
    const size_t threads = fb_min_size((size_t)search->threads.count, count);
    const size_t words = search->index->coding.grid.words, list_bytes = fb_shortlist_bytes(search);
    fb_arena arena = {0};
    group *groups = fb_arena_alloc(&arena, threads, sizeof *groups);
    for (size_t i = 0; groups && i < threads; i++)
        groups[i] = (group){
            .search = search,
            .points = fb_arena_alloc(&arena, words, FB_PANEL * sizeof(int32_t)),
            .lists = fb_arena_alloc(&arena, FB_PANEL, list_bytes),
            .list_bytes = list_bytes,
            .scratch = fb_arena_alloc(&arena, fb_shortlist_scratch(search), sizeof(fb_neighbor))};
    const bool allocated = !arena.failed;
    if (allocated)
        fb_parallel_for(search->threads, count, 1, search_groups, groups);
    fb_arena_free(&arena);
    return allocated;
}
