/* One more search of the model's own index, with each query's winning class barred. */
#include "learners/opf/margins.h"

#include "core/memory.h"
#include "learners/opf/supervised.h"

/* A row's group is its class. If it stands for repeats of another class too, it has an offer for a
 * rival whichever class won, and so is in a group that is never barred. */
static void group_rows(const fb_trained *trained, uint32_t *groups)
{
    const fb_forest *forest = fb_trained_forest(trained);
    const uint32_t *original = trained->index->original;
    for (size_t row = 0; row < forest->rows; row++) {
        groups[row] = (uint32_t)forest->labels[row];
        if (forest->labels[row] != forest->labels[original[row]])
            groups[original[row]] = (uint32_t)trained->classes;
    }
}

static fb_status search_rivals(const fb_trained *trained, fb_matrix queries,
                               const fb_neighbor *winners, float *margins, fb_arena *arena,
                               fb_context *context, fb_error *error)
{
    const fb_index *index = trained->index;
    const fb_forest *forest = fb_trained_forest(trained);
    fb_neighbor *rivals = fb_arena_alloc(arena, queries.rows, sizeof *rivals);
    uint32_t *barred = fb_arena_alloc(arena, queries.rows, sizeof *barred);
    uint32_t *groups = index->original ? fb_arena_alloc(arena, forest->rows, sizeof *groups)
                                       : (uint32_t *)forest->labels;
    if (arena->failed)
        return FB_OUT_OF_MEMORY(error);
    if (index->original)
        group_rows(trained, groups);
    for (size_t q = 0; q < queries.rows; q++)
        barred[q] = (uint32_t)forest->labels[winners[q].row];
    const fb_cheapest_query query = {queries, trained->costs, groups, barred};
    FB_TRY(index->ops->cheapest(index, &query, rivals, context, error));
    for (size_t q = 0; q < queries.rows; q++)
        margins[q] = rivals[q].distance - winners[q].distance;
    return FB_OK;
}

fb_status fb_find_margins(const fb_trained *trained, fb_matrix queries, const fb_neighbor *winners,
                          float *margins, fb_context *context, fb_error *error)
{
    fb_arena arena = {0};
    const fb_status status =
        queries.rows ? search_rivals(trained, queries, winners, margins, &arena, context, error)
                     : FB_OK;
    fb_arena_free(&arena);
    return status;
}
