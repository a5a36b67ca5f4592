/* The fitness of a tile of individuals, one in each lane; compiled for each instruction set
 * (builds.h).
 *
 * A query's scores are a matrix product, documents x factors times factors x tile. Nothing is
 * sorted: a document's place is the number of documents that beat it, and it is counted only for
 * those that can earn credit. With n documents and t such targets, a query costs 2 n (factors + t)
 * vector operations. */
#include "cpu/rank/kernels.h"

#include <string.h>

#define VECTOR __attribute__((vector_size(__BIGGEST_ALIGNMENT__), aligned(4), may_alias))
typedef float floats VECTOR;
typedef int32_t integers VECTOR;

enum { LANES = sizeof(floats) / sizeof(float), PARTS = 2, TILE = PARTS * LANES, GROUP = 4 };

typedef floats tile_row[PARTS];

static inline void score_group(const float *values, size_t factors, tile_row *weights,
                               tile_row *scores)
{
    tile_row sums[GROUP] = {0};
    for (size_t f = 0; f < factors; f++) {
        for (size_t i = 0; i < GROUP; i++) {
            for (size_t part = 0; part < PARTS; part++)
                sums[i][part] += weights[f][part] * values[i * factors + f];
        }
    }
    memcpy(scores, sums, sizeof sums);
}

/* A comparison gives -1 for true. */
static inline void find_places(tile_row *scores, size_t count, size_t target, uint32_t *places)
{
    integers beaten[PARTS] = {0};
    for (size_t i = 0; i < target; i++) {
        for (size_t part = 0; part < PARTS; part++)
            beaten[part] -= scores[i][part] >= scores[target][part];
    }
    for (size_t i = target + 1; i < count; i++) {
        for (size_t part = 0; part < PARTS; part++)
            beaten[part] -= scores[i][part] > scores[target][part];
    }
    memcpy(places, beaten, sizeof beaten);
}

static void judge(const fb_rank_problem *problem, const float *weights, const uint32_t *rows,
                  size_t count, float *scratch, uint32_t *fitness)
{
    const size_t factors = problem->factors;
    for (size_t lane = 0; lane < TILE; lane++) {
        for (size_t f = 0; f < factors; f++)
            scratch[f * TILE + lane] = weights[rows[lane < count ? lane : 0] * factors + f];
    }
    tile_row *turned = (tile_row *)scratch, *scores = turned + factors;
    uint64_t credits[TILE] = {0};
    for (size_t q = 0; q < problem->query_count; q++) {
        const fb_rank_query query = problem->queries[q];
        for (size_t i = 0; i < query.count; i += GROUP)
            score_group(problem->values + (query.first + i) * factors, factors, turned, scores + i);
        for (size_t target = query.first_target; target < query.count; target++) {
            const fb_rank_document document = problem->documents[query.first + target];
            uint32_t places[TILE];
            find_places(scores, query.count, target, places);
            for (size_t lane = 0; lane < TILE; lane++)
                credits[lane] += fb_rank_credit(problem, document, places[lane]);
        }
    }
    for (size_t lane = 0; lane < count; lane++)
        fitness[rows[lane]] = (uint32_t)(credits[lane] / problem->divisor);
}

const fb_rank_kernels FB_BUILD_TABLE = {FB_BUILD_NAME, TILE, judge};
