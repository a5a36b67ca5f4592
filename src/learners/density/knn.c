/* kNN-OPF (Papa and Falcao, 2008): a classifier on the density forest, with the k that classifies
 * the evaluation rows best. */
#include "core/clock.h"
#include "learners/density/best_k.h"
#include "learners/density/model.h"
#include "methods/accuracy.h"

#include <stdlib.h>

typedef struct {
    const fb_trained *trained;
    fb_weighted_lists graph, evaluation;
    fb_density_forest forest;
} knn_training;

/* As in LibOPF, a trial's trees may cross classes, and a row has the label of its root. */
static bool judge_by_accuracy(const fb_density_forest *forest, const void *user, double *merit)
{
    const knn_training *training = user;
    const fb_trained *trained = training->trained;
    const fb_weighted_lists *lists = &training->evaluation;
    int32_t *predicted = fb_alloc(lists->count, sizeof *predicted);
    if (!predicted)
        return false;
    for (size_t q = 0; q < lists->count; q++) {
        const uint32_t winner =
            fb_density_winner(forest->scale, forest->values, lists->rows + q * lists->k_max,
                              lists->weights + q * lists->k_max, forest->k);
        predicted[q] = trained->labels[forest->roots[winner]];
    }
    fb_scores scores = {0};
    const fb_status status =
        fb_score(trained->extra.labels, predicted, lists->count, trained->classes, &scores, NULL);
    free(predicted);
    *merit = scores.opf_accuracy;
    return status == FB_OK;
}

static fb_status train(fb_trained *trained, knn_training *training, fb_context *context,
                       fb_error *error)
{
    fb_weighted_lists *graph = &training->graph;
    fb_best_k best;
    FB_TRY(fb_density_graph(trained, graph, context, error));
    FB_TRY(fb_index_check(trained->index, trained->extra.rows, context, error));
    FB_TRY(fb_weighted_search(trained, &trained->extra.rows, graph->k_max, &training->evaluation,
                              context, error));
    FB_TRY(fb_find_best_k(graph, judge_by_accuracy, training, &best, context, error));

    const double start = fb_now();
    if (!fb_density_forest_init(&training->forest, graph) ||
        !fb_density_forest_grow(&training->forest, best.k, FB_LEAST_HANDICAP, trained->labels))
        return FB_OUT_OF_MEMORY(error);
    fb_trace_phase(&context->trace, "forest", start);
    fb_trained_summarise(trained, "k = %zu of at most %zu classifies the evaluation rows best",
                         best.k, graph->k_max);
    return fb_density_keep(trained, &training->forest, error);
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    knn_training training = {.trained = trained};
    const fb_status status = train(trained, &training, context, error);
    fb_density_forest_free(&training.forest);
    fb_weighted_lists_free(&training.graph);
    fb_weighted_lists_free(&training.evaluation);
    return status;
}

const fb_learner fb_learner_knn = {
    .name = "knn",
    .summary = "OPF on a kNN graph weighted by density",
    .abilities = FB_NEEDS_LABELS | FB_NEEDS_EVALUATION,
    .params = {"k_max"},
    .fit = fit,
    .predictor = &fb_density_predictor,
};
