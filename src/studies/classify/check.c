/* Verifying and scoring the last result. */
#include "studies/classify/classify.h"

#include "core/random.h"
#include "learners/opf/supervised.h"
#include "methods/accuracy.h"
#include "studies/checks/checks.h"
#include "studies/external/external.h"

static size_t count_relabelled(const fb_trained *trained)
{
    const fb_forest *forest = fb_trained_forest(trained);
    size_t count = 0;
    for (size_t row = 0; row < forest->rows; row++)
        count += forest->labels[row] != trained->labels[row];
    return count;
}

static void state_report(const fb_trained *trained, fb_outcome *outcome)
{
    if (trained->own.origins)
        outcome->values[FB_CLASSIFY_MODEL_ROWS] = (double)trained->rows.rows;
    if (trained->report.k > 0)
        outcome->values[FB_CLASSIFY_BEST_K] = (double)trained->report.k;
    if (fb_trained_can(trained, FB_TAKES_UNLABELLED))
        outcome->values[FB_CLASSIFY_LOST_LABELS] = (double)trained->report.relabelled;
}

static fb_status verify(const fb_classifying *state, fb_sampling sampling, fb_outcome *outcome,
                        fb_error *error)
{
    const fb_trained *trained = &state->trained;
    const fb_matrix queries = fb_dataset_matrix(&state->test);
    if (fb_method_is_reference(trained->method))
        fb_outcome_reference(outcome);
    if (fb_trained_can(trained, FB_FINDS_NEIGHBORS))
        return fb_check_neighbors(
            trained->params.metric, trained->rows, &queries, trained->params.k, state->found,
            trained->method->agreement != FB_APPROXIMATE, sampling, outcome, error);
    state_report(trained, outcome);
    if (!fb_trained_can(trained, FB_HAS_FOREST))
        return fb_check_density_classifier(trained, queries, state->found, state->predicted,
                                           sampling, outcome, error);
    fb_forest_facts facts;
    FB_TRY(fb_check_forest(trained, queries, state->found, sampling, &facts, outcome, error));
    outcome->values[FB_CLASSIFY_MST_WEIGHT] = facts.mst_weight;
    outcome->values[FB_CLASSIFY_PROTOTYPES] = (double)facts.prototypes;
    outcome->values[FB_CLASSIFY_COST_SUM] = facts.cost_sum;
    if (trained->method->agreement != FB_AGREES_EXACTLY) /* the others keep every label */
        outcome->values[FB_CLASSIFY_RELABELLED] = (double)count_relabelled(trained);
    return FB_OK;
}

fb_status fb_classify_score(const fb_classifying *state, fb_outcome *outcome, fb_error *error)
{
    const size_t classes = fb_max_size(state->train.classes, state->test.classes);
    for (size_t q = 0; q < state->test.rows; q++) {
        if ((size_t)state->predicted[q] >= classes)
            fb_outcome_wrong(outcome, "query %zu got a class that does not exist", q);
    }
    if (state->test.rows == 0 || *outcome->wrong)
        return FB_OK;
    fb_scores scores;
    FB_TRY(
        fb_score(state->test.labels, state->predicted, state->test.rows, classes, &scores, error));
    outcome->values[FB_CLASSIFY_ACCURACY] = scores.accuracy;
    outcome->values[FB_CLASSIFY_BALANCED_ACCURACY] = scores.balanced_accuracy;
    outcome->values[FB_CLASSIFY_OPF_ACCURACY] = scores.opf_accuracy;
    outcome->values[FB_CLASSIFY_KAPPA] = scores.kappa;
    outcome->values[FB_CLASSIFY_MACRO_F1] = scores.macro_f1;
    outcome->values[FB_CLASSIFY_ERRORS] = (double)scores.errors;
    return FB_OK;
}

fb_status fb_classify_check(void *opaque, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const fb_classifying *state = opaque;
    const uint64_t seed = fb_seed_for(fb_seed_for(cell->seed, cell->round), state->train.rows);
    if (!fb_variant_is_external(&cell->variant))
        FB_TRY(verify(state, (fb_sampling){seed, fb_cell_untimed_threads(cell)}, outcome, error));
    return fb_classify_score(state, outcome, error);
}
