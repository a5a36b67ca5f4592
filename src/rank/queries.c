#include "rank/queries.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "core/random.h"
#include "rank/score.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void fb_queries_free(fb_queries *queries)
{
    free(queries->starts);
    free(queries->values);
    free(queries->labels);
    free(queries->rows);
    *queries = (fb_queries){0};
}

static fb_status allocate(fb_queries *queries, size_t count, size_t documents, size_t factors,
                          fb_error *error)
{
    *queries = (fb_queries){0};
    if (documents > INT32_MAX)
        return FB_FAIL(error, FB_INVALID, "%zu documents pass the limit of %d", documents,
                       INT32_MAX);
    *queries = (fb_queries){count,
                            factors,
                            fb_alloc_zero(count + 1, sizeof(uint32_t)),
                            fb_alloc_zero(documents, factors * sizeof(float)),
                            fb_alloc_zero(documents, sizeof(float)),
                            fb_alloc_zero(documents, sizeof(uint32_t))};
    if (!queries->starts || !queries->values || !queries->labels || !queries->rows)
        return FB_OUT_OF_MEMORY(error);
    return FB_OK;
}

size_t fb_queries_longest(const fb_queries *queries)
{
    size_t longest = 0;
    for (size_t q = 0; q < queries->count; q++)
        longest = fb_max_size(longest, queries->starts[q + 1] - queries->starts[q]);
    return longest;
}

static fb_status read_label(const fb_dataset *dataset, size_t row, float *label, fb_error *error)
{
    if (!dataset->labels)
        return FB_FAIL(error, FB_INVALID, "the documents have no labels");
    const char *name = dataset->class_names[dataset->labels[row]];
    double number;
    if (!fb_parse_double(name, &number) || fabs(number) > FLT_MAX)
        return FB_FAIL(error, FB_INVALID, "row %zu: the label '%.60s' is no number", row + 1, name);
    *label = (float)number;
    return FB_OK;
}

fb_status fb_queries_group(const fb_dataset *dataset, bool labelled, fb_queries *queries,
                           fb_error *error)
{
    const size_t factors = dataset->features, count = dataset->query_names.count;
    FB_TRY(allocate(queries, count, dataset->rows, factors, error));
    for (size_t row = 0; row < dataset->rows; row++) {
        if (!dataset->queries || dataset->queries[row] < 0)
            return FB_FAIL(error, FB_INVALID,
                           "row %zu has no qid; ranking needs lines of the form "
                           "'label qid:N index:value ...'",
                           row + 1);
        queries->starts[dataset->queries[row]]++;
    }
    /* Each start counts down from its query's end. */
    for (size_t q = 1; q <= count; q++)
        queries->starts[q] += queries->starts[q - 1];
    for (size_t row = dataset->rows; row-- > 0;) {
        const size_t document = --queries->starts[dataset->queries[row]];
        memcpy(queries->values + document * factors, dataset->values + row * factors,
               factors * sizeof(float));
        queries->rows[document] = (uint32_t)row;
        if (labelled)
            FB_TRY(read_label(dataset, row, &queries->labels[document], error));
    }
    /* A query whose rows were all dropped is left out. */
    queries->count = 0;
    for (size_t q = 1; q <= count; q++) {
        if (queries->starts[q] > queries->starts[queries->count])
            queries->starts[++queries->count] = queries->starts[q];
    }
    return FB_OK;
}

/* `to` has room, and `next` queries so far. */
static void copy_queries(fb_queries *to, size_t next, const fb_queries *from, size_t first,
                         size_t end)
{
    size_t place = to->starts[next];
    for (size_t q = first; q < end; q++) {
        for (size_t document = from->starts[q]; document < from->starts[q + 1]; document++) {
            memcpy(to->values + place * to->factors, from->values + document * from->factors,
                   from->factors * sizeof(float));
            to->labels[place] = from->labels[document];
            to->rows[place++] = from->rows[document];
        }
        to->starts[++next] = (uint32_t)place;
    }
}

fb_status fb_queries_append(fb_queries *to, const fb_queries *from, size_t first, size_t end,
                            fb_error *error)
{
    fb_queries joined;
    const fb_status status =
        allocate(&joined, to->count + end - first,
                 fb_queries_documents(to) + from->starts[end] - from->starts[first],
                 fb_max_size(to->factors, from->factors), error);
    if (status == FB_OK) {
        copy_queries(&joined, 0, to, 0, to->count);
        copy_queries(&joined, to->count, from, first, end);
    }
    fb_queries_free(to);
    *to = joined;
    return status;
}

static int by_score(const void *left, const void *right)
{
    const fb_ranked *a = left, *b = right;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    if (a->label != b->label)
        return a->label < b->label ? -1 : 1;
    return (a->document > b->document) - (a->document < b->document);
}

void fb_queries_order(const fb_queries *queries, size_t query, const float *weights, bool strict,
                      fb_ranked *order)
{
    const uint32_t first = queries->starts[query], count = queries->starts[query + 1] - first;
    for (uint32_t i = 0; i < count; i++) {
        const float *values = queries->values + (size_t)(first + i) * queries->factors;
        order[i] = (fb_ranked){fb_rank_score(weights, values, queries->factors),
                               strict ? queries->labels[first + i] : 0, first + i};
    }
    qsort(order, count, sizeof *order, by_score);
}

fb_status fb_queries_plant(fb_queries *queries, size_t count, size_t documents, size_t factors,
                           const float *weights, uint64_t seed, fb_error *error)
{
    FB_TRY(allocate(queries, count, count * documents, factors, error));
    fb_ranked *order = fb_alloc(documents, sizeof *order);
    if (!order)
        return FB_OUT_OF_MEMORY(error);
    fb_random random = {seed};
    for (size_t i = 0; i < count * documents * factors; i++)
        queries->values[i] = fb_rank_fraction(fb_random_next(&random));
    for (size_t q = 0; q < count; q++) {
        queries->starts[q + 1] = (uint32_t)((q + 1) * documents);
        fb_queries_order(queries, q, weights, false, order);
        for (size_t place = 0; place < documents; place++) {
            queries->labels[order[place].document] = (float)(documents - 1 - place);
            queries->rows[order[place].document] = order[place].document;
        }
    }
    free(order);
    return FB_OK;
}

fb_status fb_queries_check_range(const fb_queries *queries, float largest_weight, fb_error *error)
{
    for (size_t document = 0; document < fb_queries_documents(queries); document++) {
        double reach = 0;
        for (size_t f = 0; f < queries->factors; f++)
            reach += fabsf(queries->values[document * queries->factors + f]);
        if (reach * largest_weight > FLT_MAX / 2)
            return FB_FAIL(error, FB_INVALID,
                           "row %u: with weights up to %g, its score could overflow float32; "
                           "scale the factors down",
                           queries->rows[document] + 1, largest_weight);
    }
    return FB_OK;
}
