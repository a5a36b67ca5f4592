/* Checks of neighbour lists. */
#include "studies/checks/checks.h"

#include "core/random.h"
#include "index/plain.h"
#include "studies/checks/probes.h"
#include "studies/digest.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct {
    fb_metric_id metric;
    fb_matrix rows, queries;
    bool graph;
    size_t k;
    const fb_neighbor *lists;
} answer;

/* An approximate list may end early, in fb_no_neighbor(). `listed_by` starts as zeros. */
static void check_form(const answer *found, bool exact, uint32_t *listed_by, fb_outcome *outcome)
{
    for (uint32_t q = 0; q < found->queries.rows && !*outcome->wrong; q++) {
        const fb_neighbor *list = found->lists + q * found->k;
        for (size_t i = 0; i < found->k; i++) {
            const uint32_t row = list[i].row;
            if (i > 0 && fb_neighbor_key(list[i]) < fb_neighbor_key(list[i - 1]))
                fb_outcome_wrong(outcome, "the neighbours of query %u are out of order", q);
            if (row == FB_NO_ROW && !exact && i > 0)
                continue;
            if (row >= found->rows.rows || (found->graph && row == q) || listed_by[row] == q + 1)
                fb_outcome_wrong(
                    outcome, "query %u lists row %u, which is absent, repeated or itself", q, row);
            else
                listed_by[row] = q + 1;
        }
    }
}

static void check_distances(const answer *found, bool exact, uint64_t seed, fb_outcome *outcome)
{
    const size_t count = found->queries.rows * found->k, features = found->rows.features;
    const size_t step = fb_sample_step(count, features);
    for (size_t i = seed % step; i < count; i += step) {
        const fb_neighbor neighbor = found->lists[i];
        if (neighbor.row == FB_NO_ROW)
            continue;
        const float distance = fb_query_distance(
            found->metric, found->rows, fb_query_at(found->queries, i / found->k, found->graph),
            neighbor.row);
        if (!fb_distance_matches(neighbor.distance, distance, exact))
            fb_outcome_wrong(outcome, "query %zu is %.9g from row %u, not %.9g", i / found->k,
                             distance, neighbor.row, neighbor.distance);
    }
}

/* A list holds the nearest rows if exactly k rows come no later than its last, and they are its. */
static void check_list(const answer *found, size_t query, const fb_probe_distances *distances,
                       size_t probe, fb_outcome *outcome)
{
    const fb_neighbor *list = found->lists + query * found->k;
    const uint64_t last = fb_neighbor_key(list[found->k - 1]);
    size_t within = 0;
    for (uint32_t row = 0; row < found->rows.rows; row++) {
        if (!found->graph || row != query)
            within += fb_neighbor_key((fb_neighbor){row, distances[row][probe]}) <= last;
    }
    bool nearest = within == found->k;
    for (size_t i = 0; i < found->k; i++)
        nearest &= list[i].distance == distances[list[i].row][probe];
    if (!nearest)
        fb_outcome_wrong(outcome, "the list of query %zu is not its %zu nearest rows", query,
                         found->k);
}

static fb_status check_nearest(const answer *found, fb_sampling sampling, fb_outcome *outcome,
                               fb_error *error)
{
    fb_random random = {sampling.seed};
    size_t queries[FB_PROBES];
    fb_query probes[FB_PROBES];
    for (size_t p = 0; p < FB_PROBES; p++) {
        queries[p] = fb_random_below(&random, found->queries.rows);
        probes[p] = fb_query_at(found->queries, queries[p], found->graph);
    }
    fb_probe_distances *distances = fb_probe(found->metric, found->rows, probes, sampling.threads);
    if (!distances)
        return FB_OUT_OF_MEMORY(error);
    for (size_t p = 0; p < FB_PROBES; p++)
        check_list(found, queries[p], distances, p, outcome);
    free(distances);
    return FB_OK;
}

static void state_digest(const answer *found, fb_outcome *outcome)
{
    fb_digest digest = fb_digest_begin();
    fb_digest_add(&digest, found->lists, found->queries.rows * found->k * sizeof *found->lists);
    fb_digest_end(&digest, outcome->digest);
    char name[48];
    snprintf(name, sizeof name, "%s-%zu", found->graph ? "graph" : "neighbors", found->k);
    fb_outcome_agree(outcome, fb_name_statement(name, found->metric).text, outcome->digest);
}

fb_status fb_check_neighbors(fb_metric_id metric, fb_matrix rows, const fb_matrix *queries,
                             size_t k, const fb_neighbor *lists, bool exact, fb_sampling sampling,
                             fb_outcome *outcome, fb_error *error)
{
    const answer found = {metric, rows, queries ? *queries : rows, !queries, k, lists};
    if (found.queries.rows == 0 || k == 0)
        return FB_OK;
    uint32_t *listed_by = fb_alloc_zero(rows.rows, sizeof *listed_by);
    if (!listed_by)
        return FB_OUT_OF_MEMORY(error);
    check_form(&found, exact, listed_by, outcome);
    free(listed_by);
    if (*outcome->wrong)
        return FB_OK;
    check_distances(&found, exact, sampling.seed, outcome);
    if (!exact)
        return FB_OK;
    state_digest(&found, outcome);
    return check_nearest(&found, sampling, outcome, error);
}

bool fb_method_is_reference(const fb_method *method)
{
    return method->backend == &fb_backend_plain && !(method->info.params & FB_PARAMS_KERNEL);
}
