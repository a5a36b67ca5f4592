/* Each class is searched as a model of its own, by the same method. Together the classes hold each
 * row once, so this is about one more pass, and it runs on whatever the method runs on. */
#include "learners/opf/margins.h"

#include "core/memory.h"

#include <math.h>
#include <stdlib.h>

static size_t count_members(const fb_forest *forest, int32_t class_number)
{
    size_t count = 0;
    for (size_t row = 0; row < forest->rows; row++)
        count += forest->labels[row] == class_number;
    return count;
}

static fb_status search_class(const fb_trained *whole, int32_t class_number, size_t members,
                              fb_matrix queries, fb_neighbor *found, fb_context *context,
                              fb_error *error)
{
    const size_t features = whole->rows.features;
    fb_forest forest;
    FB_TRY(fb_forest_init(&forest, members, error));
    float *values = fb_alloc(members, features * sizeof *values);
    if (!values) {
        fb_forest_free(&forest);
        return FB_OUT_OF_MEMORY(error);
    }
    for (size_t row = 0, member = 0; member < members; row++) {
        if (whole->forest.labels[row] != class_number)
            continue;
        memcpy(values + member * features, fb_row(whole->rows, row), features * sizeof *values);
        forest.costs[member] = whole->forest.costs[row];
        forest.labels[member++] = class_number;
    }
    fb_trained part;
    fb_trained_adopt(&part, whole->method, &whole->params, (fb_matrix){values, members, features},
                     forest.labels, &forest);
    const fb_status status = fb_trained_search(&part, &queries, found, context, error);
    fb_trained_free(&part);
    free(values);
    return status;
}

fb_status fb_find_margins(const fb_trained *trained, fb_matrix queries, const fb_neighbor *winners,
                          float *margins, fb_context *context, fb_error *error)
{
    const fb_forest *forest = &trained->forest;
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
