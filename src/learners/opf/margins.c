/* Each class is searched as a model of its own, by the same method. Together the classes hold each
 * row once, so this is about one more pass, and it runs on whatever the method runs on. */
#include "learners/opf/margins.h"

#include "core/memory.h"
#include "learners/opf/supervised.h"

#include <math.h>
#include <stdlib.h>

static size_t count_members(const fb_forest *forest, int32_t class_number)
{
    size_t count = 0;
    for (size_t row = 0; row < forest->rows; row++)
        count += forest->labels[row] == class_number;
    return count;
}

static fb_status search_rows(const fb_trained *whole, fb_matrix rows, const float *costs,
                             fb_matrix queries, fb_neighbor *found, fb_context *context,
                             fb_error *error)
{
    fb_trained part = {whole->method, .params = whole->params, .rows = rows};
    fb_status status = fb_trained_build_index(&part, false, context, error);
    if (status == FB_OK)
        status = part.index->ops->build_costs(part.index, costs, &part.costs, context, error);
    const fb_cheapest_query query = {.queries = queries, .costs = part.costs};
    if (status == FB_OK)
        status = part.index->ops->cheapest(part.index, &query, found, context, error);
    fb_trained_free(&part);
    return status;
}

static fb_status search_class(const fb_trained *whole, int32_t class_number, size_t members,
                              fb_matrix queries, fb_neighbor *found, fb_context *context,
                              fb_error *error)
{
    const fb_forest *forest = fb_trained_forest(whole);
    const size_t features = whole->rows.features;
    float *values = fb_alloc(members, (features + 1) * sizeof *values);
    if (!values)
        return FB_OUT_OF_MEMORY(error);
    float *costs = values + members * features;
    for (size_t row = 0, member = 0; member < members; row++) {
        if (forest->labels[row] != class_number)
            continue;
        memcpy(values + member * features, fb_row(whole->rows, row), features * sizeof *values);
        costs[member++] = forest->costs[row];
    }
    const fb_status status = search_rows(whole, (fb_matrix){values, members, features}, costs,
                                         queries, found, context, error);
    free(values);
    return status;
}

fb_status fb_find_margins(const fb_trained *trained, fb_matrix queries, const fb_neighbor *winners,
                          float *margins, fb_context *context, fb_error *error)
{
    const fb_forest *forest = fb_trained_forest(trained);
    fb_neighbor *found = fb_alloc(queries.rows, sizeof *found);
    if (!found)
        return FB_OUT_OF_MEMORY(error);
    for (size_t q = 0; q < queries.rows; q++)
        margins[q] = INFINITY;

    fb_status status = FB_OK;
    size_t rows_left = forest->rows;
    for (int32_t class_number = 0; status == FB_OK && rows_left > 0; class_number++) {
        const size_t members = count_members(forest, class_number);
        if (members == 0)
            continue;
        rows_left -= members;
        status = search_class(trained, class_number, members, queries, found, context, error);
        for (size_t q = 0; status == FB_OK && q < queries.rows; q++) {
            if (forest->labels[winners[q].row] != class_number)
                margins[q] = fminf(margins[q], found[q].distance - winners[q].distance);
        }
    }
    free(found);
    return status;
}
