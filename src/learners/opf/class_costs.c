/* Each class is searched as a model of its own, by the same method. Together the classes hold each
 * row once, so this is one more pass over the pairs. The smallest are not worth an index, and the
 * host measures their rows one by one. */
#include "learners/opf/class_costs.h"

#include "core/memory.h"
#include "metric/distance.h"

#include <math.h>

enum { LEAST_INDEXED_CLASS = 8 };

typedef struct {
    const fb_trained *trained;
    const fb_forest *forest;
    fb_matrix queries;
    float *costs;
    uint32_t *members; /* the rows, class by class */
    size_t *starts;
    float *member_costs;
    fb_neighbor *found;
} class_search;

static void sort_by_class(class_search *search)
{
    const fb_forest *forest = search->forest;
    size_t *next = search->starts + 1;
    for (size_t row = 0; row < forest->rows; row++)
        next[forest->labels[row] + 1]++;
    for (size_t c = 0; c < search->trained->classes; c++)
        next[c + 1] += next[c];
    for (uint32_t row = 0; row < forest->rows; row++) {
        const size_t place = next[forest->labels[row]]++;
        search->members[place] = row;
        search->member_costs[place] = forest->costs[row];
    }
}

/* Some of a precomputed matrix's rows are no matrix of distances. */
static bool is_indexed(const class_search *search, size_t c)
{
    return search->starts[c + 1] - search->starts[c] >= LEAST_INDEXED_CLASS &&
           search->trained->index->metric != FB_PRECOMPUTED;
}

static void measure_small_classes(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const class_search *search = state;
    const fb_trained *trained = search->trained;
    for (size_t q = first; q < end; q++) {
        for (size_t c = 0; c < trained->classes; c++) {
            float least = INFINITY;
            for (size_t i = search->starts[c]; !is_indexed(search, c) && i < search->starts[c + 1];
                 i++) {
                if (search->member_costs[i] >= least)
                    continue;
                const float distance =
                    fb_distance_to(trained->params.metric, trained->rows,
                                   fb_row(search->queries, q), search->members[i]);
                least = fminf(least, fmaxf(distance, search->member_costs[i]));
            }
            search->costs[q * trained->classes + c] = least;
        }
    }
}

static fb_status search_class(const class_search *search, size_t c, fb_trained *part,
                              fb_context *context, fb_error *error)
{
    const fb_trained *whole = search->trained;
    const fb_trained unfitted = {whole->method, .params = whole->params, .rows = whole->rows};
    const size_t start = search->starts[c];
    FB_TRY(fb_trained_select(part, &unfitted, search->members + start,
                             search->starts[c + 1] - start, context, error));
    FB_TRY(fb_trained_index_costs(part, search->member_costs + start, context, error));
    const fb_index *index = part->index;
    const fb_cheapest_query query = {.queries = search->queries, .costs = part->costs};
    FB_TRY(index->ops->cheapest(index, &query, search->found, context, error));
    for (size_t q = 0; q < search->queries.rows; q++)
        search->costs[q * whole->classes + c] = search->found[q].distance;
    return FB_OK;
}

fb_status fb_find_class_costs(const fb_trained *trained, const fb_forest *forest, fb_matrix queries,
                              float *costs, fb_context *context, fb_error *error)
{
    fb_arena arena = {0};
    class_search search = {
        trained,
        forest,
        queries,
        costs,
        .members = fb_arena_alloc(&arena, forest->rows, sizeof(uint32_t)),
        .starts = fb_arena_zero(&arena, trained->classes + 2, sizeof(size_t)),
        .member_costs = fb_arena_alloc(&arena, forest->rows, sizeof(float)),
        .found = fb_arena_alloc(&arena, queries.rows, sizeof(fb_neighbor)),
    };
    fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
    if (status == FB_OK) {
        sort_by_class(&search);
        fb_parallel_for(fb_context_threads(context), queries.rows,
                        fb_grain(trained->classes * queries.features), measure_small_classes,
                        &search);
    }
    for (size_t c = 0; status == FB_OK && c < trained->classes; c++) {
        fb_trained part = {0};
        if (is_indexed(&search, c))
            status = search_class(&search, c, &part, context, error);
        fb_trained_free(&part);
    }
    fb_arena_free(&arena);
    return status;
}
