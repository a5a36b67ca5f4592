#include "rank/problem.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A query's NDCG is a sum of worths times discounts, each with FRACTION_BITS; the mean keeps
 * FITNESS_BITS. The sum over MOST_QUERIES fits 64 bits. */
enum { FRACTION_BITS = 20, FITNESS_BITS = 30, MOST_QUERIES = 1 << 23 };

static uint32_t fixed(double fraction)
{
    return (uint32_t)lrint(ldexp(fraction, FRACTION_BITS));
}

static double gain(double label)
{
    return exp2(label) - 1;
}

static double discount(size_t place)
{
    return 1 / log2((double)place + 2);
}

/* In these two, `order` is by ascending label, so its reverse is the ideal one. */

static void set_gains(const fb_ranked *order, uint32_t count, size_t cutoff,
                      fb_rank_document *documents)
{
    const uint32_t places = (uint32_t)fb_min_size(count, cutoff);
    double ideal = 0;
    for (size_t place = 0; place < places; place++)
        ideal += gain(order[count - 1 - place].label) * discount(place);
    for (size_t i = 0; i < count; i++)
        documents[i] =
            (fb_rank_document){0, places, ideal > 0 ? fixed(gain(order[i].label) / ideal) : 0};
}

/* Documents of one label may take each other's places. */
static void set_places(const fb_ranked *order, uint32_t count, fb_rank_document *documents)
{
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        while (end < count && order[end].label == order[first].label)
            end++;
        for (size_t i = first; i < end; i++)
            documents[i] = (fb_rank_document){count - end, end - first, 1};
    }
}

/* Keeps the query whose documents have just been set, if any can earn. Returns its ideal credit. */
static uint64_t keep_query(fb_rank_problem *problem, const fb_queries *queries,
                           const fb_ranked *order, uint32_t count)
{
    fb_rank_query query = {(uint32_t)problem->document_count, count, 0};
    const fb_rank_document *documents = problem->documents + query.first;
    while (query.first_target < count && documents[query.first_target].worth == 0)
        query.first_target++;
    if (query.first_target == count)
        return 0;
    uint64_t ideal = 0;
    for (uint32_t i = 0; i < count; i++) {
        memcpy(problem->values + problem->document_count++ * problem->factors,
               queries->values + order[i].document * problem->factors,
               problem->factors * sizeof(float));
        ideal += fb_rank_credit(problem, documents[i], count - 1 - i);
    }
    problem->queries[problem->query_count++] = query;
    return ideal;
}

static fb_status check_learnable(const fb_queries *queries, fb_error *error)
{
    if (queries->count > MOST_QUERIES)
        return FB_FAIL(error, FB_INVALID, "%zu queries pass the limit of %d", queries->count,
                       MOST_QUERIES);
    for (size_t q = 0; q < queries->count; q++) {
        for (size_t i = queries->starts[q]; i < queries->starts[q + 1]; i++) {
            if (queries->labels[i] != queries->labels[queries->starts[q]])
                return FB_OK;
        }
    }
    return FB_FAIL(error, FB_INVALID,
                   "no query has documents of different labels, so there is nothing to learn");
}

fb_status fb_rank_problem_make(fb_rank_problem *problem, const fb_queries *queries,
                               fb_fitness_kind kind, size_t cutoff, fb_arena *arena,
                               fb_error *error)
{
    FB_TRY(check_learnable(queries, error));
    const size_t documents = fb_queries_documents(queries), factors = queries->factors;
    const size_t longest = fb_queries_longest(queries);
    const bool ndcg = kind == FB_FITNESS_NDCG;
    *problem = (fb_rank_problem){
        .factors = factors,
        .longest = longest,
        .queries = fb_arena_alloc(arena, queries->count, sizeof(fb_rank_query)),
        .documents = fb_arena_alloc(arena, documents, sizeof(fb_rank_document)),
        .values = fb_arena_zero(arena, documents + FB_RANK_SPARE_ROWS, factors * sizeof(float)),
        .discounts = fb_arena_alloc(arena, longest, sizeof(uint32_t)),
        .divisor = ndcg ? (uint64_t)queries->count << (2 * FRACTION_BITS - FITNESS_BITS) : 1,
        .unit = ndcg ? 1U << FITNESS_BITS : (uint32_t)documents};
    fb_ranked *order = fb_arena_alloc(arena, longest, sizeof *order);
    const float *no_weights = fb_arena_zero(arena, factors, sizeof(float));
    if (arena->failed)
        return FB_OUT_OF_MEMORY(error);
    for (size_t place = 0; place < longest; place++)
        problem->discounts[place] = ndcg ? fixed(discount(place)) : 1;
    uint64_t ideal = 0;
    for (size_t q = 0; q < queries->count; q++) {
        const uint32_t count = queries->starts[q + 1] - queries->starts[q];
        fb_queries_order(queries, q, no_weights, true, order);
        if (ndcg)
            set_gains(order, count, cutoff, problem->documents + problem->document_count);
        else
            set_places(order, count, problem->documents + problem->document_count);
        ideal += keep_query(problem, queries, order, count);
    }
    problem->ceiling = (uint32_t)(ideal / problem->divisor);
    return FB_OK;
}
