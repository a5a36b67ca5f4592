/* Training queries as every method reads them, and the arithmetic of fitness.
 *
 * A score is float32 products, added in factor order with no fused multiply-add. A document earns
 * an integer credit for the place where it lands, so the order of adding credits does not matter.
 * Equal scores keep the order here, which is by ascending label: a tie never helps. */
#ifndef FB_RANK_PROBLEM_H
#define FB_RANK_PROBLEM_H

#include "core/memory.h"
#include "rank/queries.h"
#include "rank/score.h"

typedef enum { FB_FITNESS_NDCG, FB_FITNESS_POSITIONS } fb_fitness_kind;

/* Its documents from `first_target` on can earn credit. */
typedef struct {
    uint32_t first, count, first_target;
} fb_rank_query;

/* It earns worth * discounts[place] in `places` places from `first_place` on. */
typedef struct {
    uint32_t first_place, places, worth;
} fb_rank_document;

/* Kernels score documents in groups, and may read this many rows of zeros past the last. */
enum { FB_RANK_SPARE_ROWS = 8 };

/* Queries that can earn nothing are left out. */
typedef struct {
    size_t query_count, document_count, factors, longest;
    fb_rank_query *queries;
    fb_rank_document *documents;
    float *values;
    uint32_t *discounts; /* for each place in the longest query */
    uint64_t divisor;    /* fitness is the sum of the credits over this */
    uint32_t unit;       /* the fitness that stands for 1 */
    uint32_t ceiling;    /* that of the ideal order */
} fb_rank_problem;

/* Its arrays are in `arena`. The labels must suit the kind of fitness. */
fb_status fb_rank_problem_make(fb_rank_problem *problem, const fb_queries *queries,
                               fb_fitness_kind kind, size_t cutoff, fb_arena *arena,
                               fb_error *error);

static inline FB_ANYWHERE uint64_t fb_rank_credit(const fb_rank_problem *problem,
                                                  fb_rank_document document, uint32_t place)
{
    const bool earns = place - document.first_place < document.places;
    return (uint64_t)(earns * document.worth) * problem->discounts[place];
}

typedef struct {
    float score;
    uint32_t document;
} fb_rank_entry;

/* As published: a bubble sort, which stops after a pass with no swap. */
static inline FB_ANYWHERE void fb_rank_sort(fb_rank_entry *list, size_t stride, size_t count)
{
    for (bool swapped = true; swapped && count > 1; count--) {
        swapped = false;
        fb_rank_entry sinking = list[0];
        for (size_t i = 1; i < count; i++) {
            const fb_rank_entry next = list[i * stride];
            const bool swaps = next.score > sinking.score;
            list[(i - 1) * stride] = swaps ? next : sinking;
            sinking = swaps ? sinking : next;
            swapped |= swaps;
        }
        list[(count - 1) * stride] = sinking;
    }
}

/* The plain reference. `list` has room for the longest query, `stride` entries apart. */
static inline FB_ANYWHERE uint32_t fb_rank_fitness(const fb_rank_problem *problem,
                                                   const float *weights, fb_rank_entry *list,
                                                   size_t stride)
{
    uint64_t credits = 0;
    for (size_t q = 0; q < problem->query_count; q++) {
        const fb_rank_query query = problem->queries[q];
        for (uint32_t i = 0; i < query.count; i++) {
            const float *values = problem->values + (query.first + i) * problem->factors;
            const fb_rank_entry entry = {fb_rank_score(weights, values, problem->factors),
                                         query.first + i};
            list[i * stride] = entry;
        }
        fb_rank_sort(list, stride, query.count);
        for (uint32_t place = 0; place < query.count; place++)
            credits +=
                fb_rank_credit(problem, problem->documents[list[place * stride].document], place);
    }
    return (uint32_t)(credits / problem->divisor);
}

#endif
