/* Unsupervised OPF (Rocha, Cappabianco and Falcao, 2009): each tree of the density forest is a
 * cluster, for the k whose forest has the least normalised cut. */
#include "core/clock.h"
#include "graph/linkage.h"
#include "learners/density/best_k.h"
#include "learners/density/model.h"
#include "learners/density/sums.h"

#include <stdlib.h>

static void add_plateau_arcs(const fb_density_forest *forest, fb_affinities *by_root)
{
    const uint32_t *roots = forest->roots;
    for (size_t row = 0; row < forest->graph->count; row++) {
        for (size_t i = fb_first_plateau_arc(forest, row); i != FB_NO_ARC;
             i = forest->arcs[i].next) {
            const fb_plateau_arc arc = forest->arcs[i];
            const double affinity = arc.weight > 0 ? 1 / arc.weight : 0;
            by_root[roots[row]].all += affinity;
            by_root[roots[row]].outer += roots[arc.to] != roots[row] ? affinity : 0;
        }
    }
}

static bool judge_by_cut(const fb_density_forest *forest, const void *user, double *merit)
{
    (void)user;
    const size_t rows = forest->graph->count;
    fb_affinities *by_root = fb_alloc_zero(rows, sizeof *by_root);
    if (!by_root)
        return false;
    fb_sum_affinities(forest->graph, forest->k, forest->roots, by_root);
    add_plateau_arcs(forest, by_root);
    *merit = 0;
    for (size_t root = 0; root < rows; root++) {
        if (by_root[root].outer > 0)
            *merit -= by_root[root].outer / by_root[root].all;
    }
    free(by_root);
    return true;
}

static fb_status cluster(fb_trained *trained, fb_weighted_lists *graph, fb_density_forest *forest,
                         fb_context *context, fb_error *error)
{
    fb_best_k best;
    FB_TRY(fb_density_graph(trained, graph, context, error));
    FB_TRY(fb_find_best_k(graph, judge_by_cut, NULL, &best, context, error));

    const double start = fb_now(), height = trained->params.height;
    int32_t *clusters = fb_trained_new_labels(trained);
    if (!clusters || !fb_density_forest_init(forest, graph) ||
        !fb_density_forest_grow(forest, best.k,
                                height > 0 ? FB_MOST_DENSITY * height : FB_LEAST_HANDICAP, NULL))
        return FB_OUT_OF_MEMORY(error);
    memcpy(clusters, forest->roots, graph->count * sizeof *clusters);
    FB_TRY(fb_number_clusters(clusters, graph->count, graph->count, &trained->classes, error));
    fb_trace_phase(&context->trace, "forest", start);
    fb_trained_summarise(trained, "k = %zu of at most %zu has the least normalised cut, %.4g",
                         best.k, graph->k_max, 0 - best.merit);
    return fb_density_keep(trained, forest, error);
}

static fb_status check(const fb_params *params, fb_error *error)
{
    return params->height < 1 ? FB_OK : FB_FAIL(error, FB_INVALID, "height must be below 1");
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    fb_weighted_lists graph = {0};
    fb_density_forest forest = {0};
    const fb_status status = cluster(trained, &graph, &forest, context, error);
    fb_density_forest_free(&forest);
    fb_weighted_lists_free(&graph);
    return status;
}

const fb_learner fb_learner_opf_clustering = {
    .name = "opf",
    .summary = "one cluster for each peak of the density",
    .abilities = FB_CLUSTERS,
    .params = {"k_max", "height"},
    .check = check,
    .fit = fit,
    .predictor = &fb_density_predictor,
};
