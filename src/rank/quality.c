#include "rank/quality.h"

#include "core/memory.h"
#include "core/sort.h"

#include <math.h>
#include <stdlib.h>

static double discounted_gain(double label, size_t place)
{
    return label >= 0 && label <= FB_HIGHEST_GRADE ? (exp2(label) - 1) / log2((double)place + 2)
                                                   : NAN;
}

/* Adds the query's NDCG, and its number of right places. */
static void judge_query(const fb_ranked *order, size_t count, size_t cutoff, double *labels,
                        fb_rank_quality *sum)
{
    for (size_t i = 0; i < count; i++)
        labels[i] = order[i].label;
    fb_sort_numbers(labels, count);
    double gained = 0, ideal = 0;
    for (size_t place = 0; place < count; place++) {
        const double expected = labels[count - 1 - place];
        sum->positions += order[place].label == expected;
        gained += (place < cutoff) * discounted_gain(order[place].label, place);
        ideal += (place < cutoff) * discounted_gain(expected, place);
    }
    sum->ndcg += ideal != 0 ? gained / ideal : 0;
}

fb_status fb_queries_judge(const fb_queries *queries, const float *weights, size_t cutoff,
                           fb_rank_quality *quality, fb_error *error)
{
    const size_t longest = fb_queries_longest(queries);
    fb_ranked *order = fb_alloc(longest, sizeof *order);
    double *labels = fb_alloc(longest, sizeof *labels);
    const bool room = order && labels;
    *quality = (fb_rank_quality){0};
    for (size_t q = 0; room && q < queries->count; q++) {
        fb_queries_order(queries, q, weights, true, order);
        judge_query(order, queries->starts[q + 1] - queries->starts[q], cutoff, labels, quality);
    }
    quality->ndcg /= (double)queries->count;
    quality->positions /= (double)fb_queries_documents(queries);
    free(order);
    free(labels);
    return room ? FB_OK : FB_OUT_OF_MEMORY(error);
}
