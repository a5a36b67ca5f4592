/* One search for a query's nearest rows gives its winner and its rival, the cheapest row of another
 * class, if both cost less than the last of those rows is away: every other row costs more. Queries
 * deep inside a class have no rival so near. They get a search for the winner, and one with its
 * class barred. The first queries show which way suits the rest. */
#include "learners/opf/margins.h"

#include "core/memory.h"
#include "learners/opf/supervised.h"

enum { LIST = 8, TRIAL = 128 };

typedef struct {
    const fb_trained *trained;
    const fb_forest *forest;
    const uint32_t *groups;
    fb_matrix queries;
    fb_neighbor *winners;
    float *margins;
    uint32_t *open; /* the queries that no list has settled */
    size_t open_count;
    fb_arena arena;
    fb_context *context;
    fb_error *error;
} margin_search;

/* A row's group is its class. If it stands for repeats of another class too, it has an offer for a
 * rival whichever class won, and so is in a group that is never barred. */
static const uint32_t *group_rows(const fb_trained *trained, fb_arena *arena)
{
    const fb_forest *forest = fb_trained_forest(trained);
    const uint32_t *original = trained->index->original;
    if (!original)
        return (const uint32_t *)forest->labels;
    uint32_t *groups = fb_arena_alloc(arena, forest->rows, sizeof *groups);
    for (size_t row = 0; groups && row < forest->rows; row++) {
        groups[row] = (uint32_t)forest->labels[row];
        if (forest->labels[row] != forest->labels[original[row]])
            groups[original[row]] = (uint32_t)trained->classes;
    }
    return groups;
}

static fb_neighbor cheapest_listed(const margin_search *search, const fb_neighbor *list,
                                   uint32_t barred)
{
    const float *costs = search->forest->costs;
    fb_neighbor best = fb_no_neighbor();
    uint64_t best_key = UINT64_MAX;
    for (size_t i = 0; i < LIST && list[i].row != FB_NO_ROW; i++) {
        const uint32_t row = list[i].row;
        const float value = fb_reachability(list[i].distance, costs[row], 0);
        const uint64_t key = fb_neighbor_key((fb_neighbor){row, costs[row]});
        if (search->groups[row] != barred &&
            (value < best.distance || (value == best.distance && key < best_key))) {
            best = (fb_neighbor){row, value};
            best_key = key;
        }
    }
    return best;
}

static bool settle(const margin_search *search, size_t q, const fb_neighbor *list)
{
    const float beyond = list[LIST - 1].distance;
    const fb_neighbor winner = cheapest_listed(search, list, UINT32_MAX);
    const uint32_t won = (uint32_t)search->forest->labels[winner.row];
    const float rival = cheapest_listed(search, list, won).distance;
    search->winners[q] = winner;
    search->margins[q] = rival - winner.distance;
    return winner.distance < beyond && rival <= beyond;
}

static fb_matrix some_queries(const margin_search *search, size_t first, size_t count)
{
    return (fb_matrix){fb_row(search->queries, first), count, search->queries.features};
}

static fb_status search_lists(margin_search *search, size_t first, size_t count)
{
    const fb_index *index = search->trained->index;
    fb_neighbor *lists = fb_arena_alloc(&search->arena, count, LIST * sizeof *lists);
    if (!lists)
        return FB_OUT_OF_MEMORY(search->error);
    FB_TRY(index->ops->nearest(index, some_queries(search, first, count), LIST, lists,
                               search->context, search->error));
    for (size_t i = 0; i < count; i++) {
        if (!settle(search, first + i, lists + i * LIST))
            search->open[search->open_count++] = (uint32_t)(first + i);
    }
    return FB_OK;
}

/* Answers `queries`, whose numbers are `open`. */
static fb_status search_twice(margin_search *search, fb_matrix queries)
{
    const fb_index *index = search->trained->index;
    fb_neighbor *found = fb_arena_alloc(&search->arena, queries.rows, sizeof *found);
    uint32_t *barred = fb_arena_alloc(&search->arena, queries.rows, sizeof *barred);
    if (search->arena.failed)
        return FB_OUT_OF_MEMORY(search->error);
    fb_cheapest_query query = {.queries = queries, .costs = search->trained->costs};
    FB_TRY(index->ops->cheapest(index, &query, found, search->context, search->error));
    for (size_t i = 0; i < queries.rows; i++) {
        search->winners[search->open[i]] = found[i];
        barred[i] = (uint32_t)search->forest->labels[found[i].row];
    }
    query.groups = search->groups;
    query.barred = barred;
    FB_TRY(index->ops->cheapest(index, &query, found, search->context, search->error));
    for (size_t i = 0; i < queries.rows; i++) {
        const uint32_t q = search->open[i];
        search->margins[q] = found[i].distance - search->winners[q].distance;
    }
    return FB_OK;
}

static fb_status find_margins(margin_search *search)
{
    const size_t count = search->queries.rows, features = search->queries.features;
    const size_t tried = fb_min_size(count, TRIAL);
    FB_TRY(search_lists(search, 0, tried));
    if (3 * search->open_count > tried) {
        for (uint32_t q = 0; q < count; q++)
            search->open[q] = q;
        return search_twice(search, search->queries);
    }
    if (tried < count)
        FB_TRY(search_lists(search, tried, count - tried));
    if (search->open_count == 0)
        return FB_OK;
    float *values = fb_arena_alloc(&search->arena, search->open_count, features * sizeof *values);
    if (!values)
        return FB_OUT_OF_MEMORY(search->error);
    for (size_t i = 0; i < search->open_count; i++)
        memcpy(values + i * features, fb_row(search->queries, search->open[i]),
               features * sizeof *values);
    return search_twice(search, (fb_matrix){values, search->open_count, features});
}

fb_status fb_predict_with_margins(const fb_trained *trained, fb_matrix queries,
                                  fb_neighbor *winners, int32_t *labels, float *margins,
                                  fb_context *context, fb_error *error)
{
    context->threads = trained->params.threads;
    FB_TRY(fb_index_check(trained->index, queries, context, error));
    if (queries.rows == 0)
        return FB_OK;
    margin_search search = {trained,
                            fb_trained_forest(trained),
                            .queries = queries,
                            .winners = winners,
                            .margins = margins,
                            .context = context,
                            .error = error};
    search.groups = group_rows(trained, &search.arena);
    search.open = fb_arena_alloc(&search.arena, queries.rows, sizeof *search.open);
    const fb_status status = search.arena.failed ? FB_OUT_OF_MEMORY(error) : find_margins(&search);
    fb_arena_free(&search.arena);
    FB_TRY(status);
    return trained->learner->predictor->decide(trained, winners, queries.rows, labels, context,
                                               error);
}
