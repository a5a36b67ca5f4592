/* HDBSCAN (Campello, Moulavi and Sander, 2013), exact. The merges are undone from the top, each at
 * the level 1 / distance. A cluster ends where both its halves are large enough, and two are born;
 * a half that is too small only leaves it. The most stable clusters that do not overlap are chosen.
 */
#include "core/clock.h"
#include "core/memory.h"
#include "learners/hierarchy/merges.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Cluster 0 is the top one, and a cluster comes after its parent. */
typedef struct {
    uint32_t parent;
    int32_t chosen; /* the highest chosen cluster that holds it, or -1 */
    double birth, death;
    double stability, below; /* its own, and the sum of the best choices among its descendants */
} born_cluster;

/* Of a row or a merge: the last cluster that held it. */
typedef struct {
    uint32_t cluster;
    uint32_t exit; /* the merge at whose undoing it left that cluster, or FB_NO_ROW */
} membership;

typedef struct {
    const fb_metric *metric;
    const fb_merge *merges;
    size_t rows, least_size;
    membership *nodes;
    born_cluster *clusters;
    size_t count;
} condensed_tree;

static double level_of(const condensed_tree *tree, size_t merge)
{
    return 1 / fb_merge_height(tree->metric, tree->merges[merge]);
}

static void prefetch_halves(const condensed_tree *tree, fb_merge merge)
{
    const uint32_t halves[] = {merge.first, merge.second};
    for (size_t i = 0; i < 2; i++) {
        __builtin_prefetch(&tree->nodes[halves[i]], 1);
        __builtin_prefetch(&tree->merges[halves[i] < tree->rows ? 0 : halves[i] - tree->rows]);
    }
}

static void undo_merge(condensed_tree *tree, uint32_t merge)
{
    enum { LOOKAHEAD = 16 };
    if (merge >= LOOKAHEAD)
        prefetch_halves(tree, tree->merges[merge - LOOKAHEAD]);
    const membership whole = tree->nodes[tree->rows + merge];
    const uint32_t halves[] = {tree->merges[merge].first, tree->merges[merge].second};
    tree->nodes[halves[0]] = tree->nodes[halves[1]] = whole;
    if (whole.exit != FB_NO_ROW)
        return;
    size_t sizes[2];
    for (size_t i = 0; i < 2; i++)
        sizes[i] = halves[i] < tree->rows ? 1 : tree->merges[halves[i] - tree->rows].size;
    const bool splits = fb_min_size(sizes[0], sizes[1]) >= tree->least_size;
    born_cluster *cluster = &tree->clusters[whole.cluster];
    const double level = cluster->death = level_of(tree, merge);
    for (size_t i = 0; i < 2; i++) {
        if (!splits && sizes[i] >= tree->least_size)
            continue;
        if (level > cluster->birth) /* both can be infinite */
            cluster->stability += (level - cluster->birth) * (double)sizes[i];
        if (splits) {
            tree->nodes[halves[i]].cluster = (uint32_t)tree->count;
            tree->clusters[tree->count++] = (born_cluster){whole.cluster, .birth = level};
        } else {
            tree->nodes[halves[i]].exit = merge;
        }
    }
}

static void choose_clusters(condensed_tree *tree)
{
    born_cluster *clusters = tree->clusters;
    for (size_t i = tree->count - 1; i > 0; i--)
        clusters[clusters[i].parent].below += fmax(clusters[i].stability, clusters[i].below);
    clusters[0].chosen = -1;
    for (size_t i = 1; i < tree->count; i++) {
        clusters[i].chosen = clusters[clusters[i].parent].chosen;
        if (clusters[i].chosen < 0 && clusters[i].stability >= clusters[i].below)
            clusters[i].chosen = (int32_t)i;
    }
}

typedef struct {
    const condensed_tree *tree;
    int32_t *labels;
    float *strengths;
} row_labelling;

/* A row's strength is the share of its cluster's last level for which it stayed. */
static void label_rows(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const row_labelling *job = state;
    const condensed_tree *tree = job->tree;
    for (size_t row = first; row < end; row++) {
        const int32_t chosen = job->labels[row] = tree->clusters[tree->nodes[row].cluster].chosen;
        job->strengths[row] = 0;
        if (chosen < 0)
            continue;
        const double level = level_of(tree, tree->nodes[row].exit);
        const double death = tree->clusters[chosen].death;
        job->strengths[row] = level < death ? (float)(level / death) : 1;
    }
}

static fb_status condense(fb_trained *trained, const fb_merge *merges, fb_arena *arena,
                          fb_context *context, fb_error *error)
{
    const double start = fb_now();
    const size_t rows = trained->rows.rows, least_size = trained->params.min_cluster_size;
    condensed_tree tree = {
        trained->index->metric,
        merges,
        rows,
        least_size,
        .nodes = fb_arena_alloc(arena, 2 * rows - 1, sizeof(membership)),
        .clusters = fb_arena_alloc(arena, 2 * (rows / least_size) + 1, sizeof(born_cluster)),
        .count = 1,
    };
    int32_t *labels = fb_trained_new_labels(trained);
    trained->own.strengths = fb_alloc(rows, sizeof *trained->own.strengths);
    if (arena->failed || !labels || !trained->own.strengths)
        return FB_OUT_OF_MEMORY(error);
    tree.nodes[2 * rows - 2] = (membership){0, FB_NO_ROW};
    tree.clusters[0] = (born_cluster){0};
    for (size_t merge = rows - 1; merge-- > 0;)
        undo_merge(&tree, (uint32_t)merge);
    choose_clusters(&tree);
    fb_parallel_for(fb_context_threads(context), rows, fb_grain(16), label_rows,
                    &(row_labelling){&tree, labels, trained->own.strengths});
    FB_TRY(fb_number_clusters(labels, rows, tree.count, &trained->classes, error));
    fb_trace_phase(&context->trace, "clusters", start);
    return FB_OK;
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    const fb_params *params = &trained->params;
    const uint64_t samples = params->min_samples ? params->min_samples : params->min_cluster_size;
    if (samples > trained->rows.rows)
        return FB_FAIL(error, FB_INVALID, "%s = %" PRIu64 " is more than the %zu rows",
                       params->min_samples ? "min_samples" : "min_cluster_size", samples,
                       trained->rows.rows);
    fb_merge *merges;
    fb_arena arena = {0};
    fb_status status = fb_find_merges(trained, samples, &merges, context, error);
    if (status == FB_OK)
        status = condense(trained, merges, &arena, context, error);
    fb_arena_free(&arena);
    free(merges);
    return status;
}

const fb_learner fb_learner_hdbscan = {
    .name = "hdbscan",
    .summary = "the most stable clusters of the density's hierarchy, and noise",
    .abilities = FB_CLUSTERS,
    .params = {"min_cluster_size", "min_samples"},
    .fit = fit,
};
