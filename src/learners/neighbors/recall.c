#include "learners/neighbors/recall.h"

#include "core/clock.h"
#include "core/memory.h"
#include "core/random.h"
#include "learners/neighbors/truth.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { SAMPLE_LISTS = 1000, SAMPLE_STREAM = 1 << 20, MOST_PASSES = 4, MOST_STALLS = 3 };

static fb_status find_truth(fb_truth *truth, const fb_method *method, const fb_params *params,
                            fb_matrix rows, const fb_matrix *queries, fb_context *context,
                            fb_error *error)
{
    fb_trace before = context->trace;
    const double began = fb_now();
    const fb_status status =
        fb_truth_find(truth, params->metric, rows, queries, params->k, SAMPLE_LISTS,
                      fb_seed_for(params->seed, SAMPLE_STREAM), method->info.gpu, context, error);
    /* The record is the approximate method's, in which all of this is one phase. */
    before.kernel_s = context->trace.kernel_s;
    before.gpu_bytes = context->trace.gpu_bytes;
    context->trace = before;
    fb_trace_phase(&context->trace, "recall", began);
    return status;
}

fb_status fb_recall_judge(const fb_method *method, const fb_params *params, fb_matrix rows,
                          const fb_matrix *queries, const fb_neighbor *found,
                          fb_recall_estimate *estimate, fb_context *context, fb_error *error)
{
    fb_truth truth;
    const fb_status status = find_truth(&truth, method, params, rows, queries, context, error);
    /* In a graph, a pair serves both its rows. */
    const double share = (queries ? 1 : 2) * (double)truth.count / (double)truth.queries.rows;
    if (status == FB_OK)
        *estimate = (fb_recall_estimate){fb_truth_recall(&truth, found), truth.count,
                                         method->info.gpu ? "knn-cuda-fast" : "knn-fast",
                                         truth.build_s + truth.search_s / share};
    fb_truth_free(&truth);
    return status;
}

bool fb_recall_favours_exact(const fb_recall_estimate *estimate, double seconds, double wanted)
{
    /* At best, each further forest of this size finds the same share of what is still missing. */
    const double forests =
        estimate->recall < wanted ? log1p(-wanted) / log1p(-fmax(estimate->recall, 0.01)) : 1;
    return estimate->exact_s <= 2 * forests * seconds;
}

typedef struct {
    double mean;
    double safe; /* two standard errors below it */
} sample_recall;

/* `lists` has room for the whole graph, or for the sampled queries. */
static fb_status measure(const fb_trained *trained, const fb_truth *truth, fb_neighbor *lists,
                         sample_recall *recall, fb_context *context, fb_error *error)
{
    const fb_matrix sampled = fb_truth_sampled(truth);
    FB_TRY(fb_trained_search(trained, truth->graph ? NULL : &sampled, lists, context, error));
    double sum = 0, squares = 0;
    for (size_t i = 0; i < truth->count; i++) {
        const fb_neighbor *list = lists + (truth->graph ? truth->sample[i] : i) * truth->k;
        const double right = (double)fb_truth_count_right(truth, i, list);
        sum += right;
        squares += right * right;
    }
    const double count = (double)truth->count, k = (double)truth->k, mean = sum / count;
    const double unsampled = 1 - count / (double)truth->queries.rows;
    const double variance = fmax(squares / count - mean * mean, 0) * unsampled / count;
    *recall = (sample_recall){mean / k, (mean - 2 * sqrt(variance)) / k};
    return FB_OK;
}

/* Twice the trees at best square the share that is missed. Each step builds the index anew, so
 * smaller steps would cost more in all. */
static void strengthen(fb_params *params, double missed, double allowed)
{
    const bool far = missed * missed * missed > allowed;
    params->trees = fb_min_size(params->trees * (far ? 4 : 2), FB_MOST_TREES);
    params->explore += params->explore < MOST_PASSES;
}

static fb_status grow(fb_trained *trained, double wanted, const fb_truth *truth, fb_neighbor *lists,
                      fb_context *context, fb_error *error)
{
    fb_params *params = &trained->params;
    sample_recall now;
    FB_TRY(measure(trained, truth, lists, &now, context, error));
    for (int stalls = 0;
         now.safe < wanted && stalls < MOST_STALLS && params->trees < FB_MOST_TREES;) {
        const double before = now.mean;
        strengthen(params, 1 - now.mean, fmax(1 - wanted, 0.5 / (double)(truth->count * truth->k)));
        /* Half precision swaps a few neighbours in 10,000, however many trees there are. */
        if (trained->method->info.gpu && !*params->kernel && wanted > 0.999)
            snprintf(params->kernel, sizeof params->kernel, "float");
        FB_TRY(fb_trained_index_lists(trained, context, error));
        FB_TRY(measure(trained, truth, lists, &now, context, error));
        stalls = now.mean > before ? 0 : stalls + 1;
    }
    fb_trained_summarise(
        trained, "trees = %" PRIu64 " and explore = %" PRIu64 " were used for a recall of %g",
        params->trees, params->explore, wanted);
    const fb_trace before = context->trace;
    fb_trace_path(&context->trace, "%s trees=%" PRIu64 " explore=%" PRIu64, before.path,
                  params->trees, params->explore);
    if (now.mean < wanted)
        fb_trained_warn(trained,
                        "the recall stays at about %.4f, short of %g, even with %" PRIu64
                        " trees; use an exact method",
                        now.mean, wanted, params->trees);
    return FB_OK;
}

fb_status fb_recall_reach(fb_trained *trained, double wanted, const fb_matrix *queries,
                          fb_context *context, fb_error *error)
{
    const fb_params given = trained->params;
    /* Lists of all the rows cannot miss one. */
    if (wanted == 0 || given.k == trained->rows.rows || (queries && queries->rows == 0))
        return FB_OK;
    if (queries)
        FB_TRY(fb_index_check(trained->index, *queries, context, error));
    fb_truth truth;
    fb_status status =
        find_truth(&truth, trained->method, &given, trained->rows, queries, context, error);
    fb_neighbor *lists =
        fb_alloc(queries ? truth.count : trained->rows.rows, given.k * sizeof *lists);
    if (status == FB_OK)
        status =
            lists ? grow(trained, wanted, &truth, lists, context, error) : FB_OUT_OF_MEMORY(error);
    if (status == FB_NO_MEMORY)
        fb_error_prefix(error, "%" PRIu64 " trees, on the way to a recall of %g",
                        trained->params.trees, wanted);
    /* A model states what was asked for, and grows the same index from that when it is loaded. */
    trained->params = given;
    free(lists);
    fb_truth_free(&truth);
    return status;
}

fb_status fb_recall_fit(fb_trained *trained, const fb_method *method, const fb_params *params,
                        fb_matrix rows, const fb_matrix *queries, fb_context *context,
                        fb_error *error)
{
    fb_params first = *params;
    first.recall = 0;
    FB_TRY(fb_trained_fit(trained, method, &first, rows, NULL, context, error));
    const fb_status status = fb_recall_reach(trained, params->recall, queries, context, error);
    if (status != FB_OK)
        fb_trained_free(trained);
    return status;
}
