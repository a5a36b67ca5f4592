/* Checks of an Optimum-Path Forest. The tree is hung from row 0, which proves that it spans the
 * rows, gives equal trees equal bytes without a sort, and makes each check one pass. None of this
 * shares code with the methods. */
#include "studies/checks/checks.h"

#include "core/random.h"
#include "learners/opf/supervised.h"
#include "studies/checks/probes.h"
#include "studies/digest.h"

#include <stdlib.h>

typedef struct {
    const fb_trained *trained;
    const fb_forest *forest;
    bool exact; /* distances are summed in the defined order */
    fb_outcome *outcome;
    fb_neighbor *parents; /* per row: the next row toward row 0, and that edge's weight */
    uint32_t *order;      /* every row comes before its parent, so row 0 is last */
    uint32_t *degrees;
    float *scratch;
    uint8_t *prototypes;
} hung_tree;

static float heavier(float a, float b)
{
    return a > b ? a : b;
}

static float lighter(float a, float b)
{
    return a < b ? a : b;
}

/* Peels off leaves. Until a row is peeled, parents[row].row holds the exclusive or of the numbers
 * of its remaining edges, which for a leaf is its one edge. */
static bool hang(hung_tree *tree)
{
    const size_t rows = tree->forest->rows;
    const fb_edge *edges = tree->forest->edges;
    for (uint32_t i = 0; i + 1 < rows; i++) {
        if (edges[i].low >= edges[i].high || edges[i].high >= rows || !(edges[i].distance >= 0))
            return false;
        tree->parents[edges[i].low].row ^= i;
        tree->parents[edges[i].high].row ^= i;
        tree->degrees[edges[i].low]++;
        tree->degrees[edges[i].high]++;
    }
    size_t queued = 0;
    for (uint32_t row = 1; row < rows; row++) {
        if (tree->degrees[row] == 1)
            tree->order[queued++] = row;
    }
    for (size_t i = 0; i < queued; i++) {
        const uint32_t leaf = tree->order[i], edge = tree->parents[leaf].row;
        if (tree->degrees[leaf] != 1)
            return false;
        const uint32_t parent = edges[edge].low ^ edges[edge].high ^ leaf;
        tree->parents[leaf] = (fb_neighbor){parent, edges[edge].distance};
        tree->parents[parent].row ^= edge;
        if (--tree->degrees[parent] == 1 && parent != 0)
            tree->order[queued++] = parent;
    }
    tree->order[queued] = 0;
    return queued == rows - 1;
}

/* Gives each row the least, over the rows that start at 0, of the heaviest edge on the way there.
 * A path climbs and then descends. */
static void spread(const hung_tree *tree, float *costs)
{
    const size_t edges = tree->forest->rows - 1;
    for (size_t i = 0; i < edges; i++) {
        const uint32_t row = tree->order[i];
        const fb_neighbor up = tree->parents[row];
        costs[up.row] = lighter(costs[up.row], heavier(costs[row], up.distance));
    }
    for (size_t i = edges; i-- > 0;) {
        const uint32_t row = tree->order[i];
        const fb_neighbor up = tree->parents[row];
        costs[row] = lighter(costs[row], heavier(costs[up.row], up.distance));
    }
}

static void check_weights(const hung_tree *tree, uint64_t seed)
{
    const fb_matrix rows = tree->trained->rows;
    const size_t step = fb_sample_step(rows.rows - 1, rows.features);
    for (size_t row = 1 + seed % step; row < rows.rows; row += step) {
        const fb_neighbor up = tree->parents[row];
        const float distance = fb_distance_between(tree->trained->params.metric, rows, row, up.row);
        if (!fb_distance_matches(up.distance, distance, tree->exact))
            fb_outcome_wrong(tree->outcome, "rows %zu and %u are %.9g apart, not %.9g", row, up.row,
                             distance, up.distance);
    }
}

static void check_costs(const hung_tree *tree, fb_forest_facts *facts)
{
    const fb_forest *forest = tree->forest;
    const int32_t *labels = tree->trained->labels;
    for (size_t row = 1; row < forest->rows; row++) {
        const fb_neighbor up = tree->parents[row];
        facts->mst_weight += up.distance;
        if (labels[row] != labels[up.row])
            tree->prototypes[row] = tree->prototypes[up.row] = 1;
    }
    for (size_t row = 0; row < forest->rows; row++)
        facts->prototypes += tree->prototypes[row];
    for (size_t row = 0; row < forest->rows; row++)
        tree->scratch[row] = tree->prototypes[row] || !facts->prototypes ? 0 : INFINITY;
    spread(tree, tree->scratch);
    const bool keeps_labels = tree->trained->method->agreement == FB_AGREES_EXACTLY;
    for (size_t row = 0; row < forest->rows; row++) {
        facts->cost_sum += forest->costs[row];
        if (tree->prototypes[row] != (forest->prototypes[row] != 0))
            fb_outcome_wrong(tree->outcome, "row %zu is %s as a prototype", row,
                             tree->prototypes[row] ? "missing" : "wrongly marked");
        if (!fb_distance_matches(forest->costs[row], tree->scratch[row], tree->exact))
            fb_outcome_wrong(tree->outcome, "row %zu has the cost %.9g, but its tree gives %.9g",
                             row, forest->costs[row], tree->scratch[row]);
        if ((keeps_labels || tree->prototypes[row]) && forest->labels[row] != labels[row])
            fb_outcome_wrong(tree->outcome, "row %zu lost its label", row);
    }
}

/* A tree is minimal if no row is nearer to `from` than the heaviest edge on the path to it. */
static void check_minimal(const hung_tree *tree, size_t from, const fb_probe_distances *distances,
                          size_t probe)
{
    float *heaviest = tree->scratch;
    for (size_t row = 0; row < tree->forest->rows; row++)
        heaviest[row] = row == from ? 0 : INFINITY;
    spread(tree, heaviest);
    for (size_t row = 0; row < tree->forest->rows; row++) {
        const float distance = distances[row][probe];
        if (distance < heaviest[row] && !fb_distance_matches(heaviest[row], distance, tree->exact))
            fb_outcome_wrong(tree->outcome,
                             "the tree is not minimal: rows %zu and %zu are %.9g apart, but the "
                             "path between them has an edge of %.9g",
                             from, row, distance, heaviest[row]);
    }
}

/* Which of several tied rows wins is left to the digest. */
static void check_winner(const hung_tree *tree, size_t query, fb_neighbor winner,
                         const fb_probe_distances *distances, size_t probe)
{
    const float *costs = tree->forest->costs;
    float least = INFINITY;
    for (size_t row = 0; row < tree->forest->rows; row++)
        least = lighter(least, heavier(costs[row], distances[row][probe]));
    const float offered = heavier(costs[winner.row], distances[winner.row][probe]);
    if (!fb_distance_matches(offered, least, tree->exact) ||
        !fb_distance_matches(winner.distance, least, tree->exact))
        fb_outcome_wrong(tree->outcome,
                         "query %zu went to row %u at %.9g, but the least cost is %.9g", query,
                         winner.row, offered, least);
}

/* Half of the probes are training rows, and half are queries if there are any. */
static fb_status check_probes(const hung_tree *tree, fb_matrix queries, const fb_neighbor *winners,
                              fb_sampling sampling, fb_error *error)
{
    const fb_matrix rows = tree->trained->rows;
    const size_t first_query = queries.rows ? FB_PROBES / 2 : FB_PROBES;
    fb_random random = {sampling.seed};
    size_t picked[FB_PROBES];
    fb_query probes[FB_PROBES];
    for (size_t p = 0; p < FB_PROBES; p++) {
        const fb_matrix pool = p < first_query ? rows : queries;
        picked[p] = fb_random_below(&random, pool.rows);
        probes[p] = fb_query_at(pool, picked[p], p < first_query);
    }
    fb_probe_distances *distances =
        fb_probe(tree->trained->params.metric, rows, probes, sampling.threads);
    if (!distances)
        return FB_OUT_OF_MEMORY(error);
    for (size_t p = 0; p < first_query; p++)
        check_minimal(tree, picked[p], distances, p);
    for (size_t p = first_query; p < FB_PROBES; p++)
        check_winner(tree, picked[p], winners[picked[p]], distances, p);
    free(distances);
    return FB_OK;
}

static void state_digests(const hung_tree *tree, const fb_forest_facts *facts,
                          const fb_neighbor *winners, size_t count)
{
    const fb_forest *forest = tree->forest;
    fb_outcome *outcome = tree->outcome;
    const fb_trained *trained = tree->trained;
    if (tree->exact) {
        fb_digest digest = fb_digest_begin();
        fb_digest_add(&digest, tree->parents, forest->rows * sizeof *tree->parents);
        fb_digest_add(&digest, tree->prototypes, forest->rows);
        fb_digest_add(&digest, forest->costs, forest->rows * sizeof *forest->costs);
        fb_digest_end(&digest, outcome->digest);
        fb_outcome_agree(outcome, fb_name_learner_statement("forest", trained).text,
                         outcome->digest);
    }
    if (trained->method->agreement == FB_AGREES_EXACTLY) {
        fb_digest digest = fb_digest_begin();
        fb_digest_add_text(&digest, outcome->digest);
        fb_digest_add(&digest, winners, count * sizeof *winners);
        fb_digest_end(&digest, outcome->digest);
        fb_outcome_agree(outcome, fb_name_learner_statement("predictions", trained).text,
                         outcome->digest);
    }
    fb_outcome_agree_roughly(outcome, fb_name_learner_statement("mst_weight", trained).text,
                             facts->mst_weight);
    fb_outcome_agree_roughly(outcome, fb_name_learner_statement("cost_sum", trained).text,
                             facts->cost_sum);
}

static fb_status check_tree(hung_tree *tree, fb_matrix queries, const fb_neighbor *winners,
                            fb_sampling sampling, fb_forest_facts *facts, fb_error *error)
{
    if (tree->forest->rows != tree->trained->rows.rows || !hang(tree))
        fb_outcome_wrong(tree->outcome, "the edges are no spanning tree");
    for (size_t q = 0; q < queries.rows; q++) {
        if (winners[q].row >= tree->forest->rows)
            fb_outcome_wrong(tree->outcome, "query %zu has no winning row", q);
    }
    if (*tree->outcome->wrong)
        return FB_OK;
    check_weights(tree, sampling.seed);
    check_costs(tree, facts);
    state_digests(tree, facts, winners, queries.rows);
    return check_probes(tree, queries, winners, sampling, error);
}

fb_status fb_check_forest(const fb_trained *trained, fb_matrix queries, const fb_neighbor *winners,
                          fb_sampling sampling, fb_forest_facts *facts, fb_outcome *outcome,
                          fb_error *error)
{
    const size_t rows = trained->rows.rows;
    fb_arena arena = {0};
    hung_tree tree = {
        .trained = trained,
        .forest = trained->state,
        .exact = trained->method->agreement != FB_AGREES_IN_COSTS,
        .outcome = outcome,
        .parents = fb_arena_zero(&arena, rows, sizeof *tree.parents),
        .order = fb_arena_alloc(&arena, rows, sizeof *tree.order),
        .degrees = fb_arena_zero(&arena, rows, sizeof *tree.degrees),
        .scratch = fb_arena_alloc(&arena, rows, sizeof *tree.scratch),
        .prototypes = fb_arena_zero(&arena, rows, sizeof *tree.prototypes),
    };
    *facts = (fb_forest_facts){0};
    const fb_status status = arena.failed
                                 ? FB_OUT_OF_MEMORY(error)
                                 : check_tree(&tree, queries, winners, sampling, facts, error);
    fb_arena_free(&arena);
    return status;
}
