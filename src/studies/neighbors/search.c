#include "studies/neighbors/search.h"

#include "backends/mpi/group.h"
#include "core/clock.h"
#include "core/random.h"
#include "learners/neighbors/recall.h"
#include "studies/checks/checks.h"
#include "studies/common/variants.h"
#include "studies/external/external.h"

#include <stdlib.h>

static fb_status admit(fb_variant *variant, const char *origin, bool exact_only, fb_error *error)
{
    if (fb_variant_is_external(variant))
        return exact_only
                   ? FB_FAIL(error, FB_INVALID,
                             "%s: this study runs no commands; the recall study does", origin)
                   : FB_OK;
    const fb_method *method;
    FB_TRY(fb_method_find(variant->algorithm, &method, error));
    const bool finds = method->learner->abilities & FB_FINDS_NEIGHBORS;
    if (exact_only && (!finds || method->agreement != FB_AGREES_EXACTLY))
        return FB_FAIL(error, FB_INVALID,
                       "%s: this study times exact kNN methods, and %s is not one", origin,
                       method->info.name);
    if (!finds)
        return FB_FAIL(error, FB_INVALID,
                       "%s: %s finds no neighbours; use a knn or rsfk method, or a command", origin,
                       method->info.name);
    fb_method_variant_describe(variant, method->info.params & ~(unsigned)FB_PARAMS_K);
    return FB_OK;
}

fb_status fb_search_variants(const fb_section *section, bool exact_only, fb_variants *variants,
                             fb_error *error)
{
    const fb_setting *k = fb_section_find(section, "k");
    if (k)
        return FB_FAIL(error, FB_INVALID,
                       "%s: in this study all methods get the same k; set it in [experiment]",
                       k->origin);
    const size_t first = variants->count;
    FB_TRY(fb_method_variants(section, variants, error));
    for (size_t i = first; i < variants->count; i++)
        FB_TRY(admit(&variants->items[i], section->origin, exact_only, error));
    return FB_OK;
}

fb_status fb_search_prepare(fb_search_task *task, fb_matrix rows, const fb_matrix *queries,
                            size_t k, fb_error *error)
{
    fb_search_free(task);
    *task = (fb_search_task){rows, queries ? *queries : rows, !queries, .k = k};
    /* A k beyond the rows is refused by the method, before it writes anything. */
    const size_t width = fb_min_size(k, rows.rows);
    if (!(task->lists = fb_alloc(task->queries.rows, width * sizeof *task->lists)))
        return FB_OUT_OF_MEMORY(error);
    task->entries = task->queries.rows * width;
    return FB_OK;
}

static const fb_matrix *queries_of(const fb_search_task *task)
{
    return task->graph ? NULL : &task->queries;
}

void fb_search_poison(fb_search_task *task)
{
    fb_poison(task->lists, task->entries * sizeof *task->lists);
}

/* With several ranks, on rank 0 from one barrier to the next, as in the paper on kNN with MPI. */
static fb_status time_search(fb_search_task *task, const fb_trained *index, fb_context *context,
                             double *seconds, fb_error *error)
{
    FB_TRY(fb_mpi_group_start(context, false, error));
    const double start = fb_now();
    FB_TRY(fb_trained_search(index, queries_of(task), task->lists, context, error));
    FB_TRY(fb_mpi_group_start(context, false, error));
    *seconds = fb_now() - start;
    return FB_OK;
}

static fb_status run_method(fb_search_task *task, const fb_cell *cell, fb_outcome *outcome,
                            fb_error *error)
{
    FB_TRY(fb_method_find(cell->variant.algorithm, &task->method, error));
    fb_params params = cell->variant.values;
    params.k = task->k;
    fb_trained index;
    const double start = fb_now();
    FB_TRY(fb_recall_fit(&index, task->method, &params, task->rows, queries_of(task), cell->context,
                         error));
    outcome->values[FB_SEARCH_BUILD_S] = fb_now() - start;
    const fb_trace build = fb_context_take_trace(cell->context);
    const fb_status status =
        time_search(task, &index, cell->context, &outcome->values[FB_SEARCH_SEARCH_S], error);
    const fb_trace search = fb_context_take_trace(cell->context);
    fb_trained_free(&index);
    if (cell->variant.gpu)
        outcome->values[FB_SEARCH_KERNEL_S] = build.kernel_s + search.kernel_s;
    fb_outcome_trace(outcome, "build", &build);
    fb_outcome_trace(outcome, "search", &search);
    return status;
}

static fb_status run_command(fb_search_task *task, const fb_cell *cell, fb_outcome *outcome,
                             fb_error *error)
{
    fb_external_times times;
    task->method = NULL;
    FB_TRY(fb_external_neighbors(cell, task->rows, queries_of(task), task->k, task->lists, &times,
                                 outcome, error));
    outcome->values[FB_SEARCH_BUILD_S] = times.train_s;
    outcome->values[FB_SEARCH_SEARCH_S] = times.predict_s;
    return FB_OK;
}

fb_status fb_search_measure(fb_search_task *task, const fb_cell *cell, fb_outcome *outcome,
                            fb_error *error)
{
    FB_TRY(fb_variant_is_external(&cell->variant) ? run_command(task, cell, outcome, error)
                                                  : run_method(task, cell, outcome, error));
    double *values = outcome->values;
    values[FB_SEARCH_TOTAL_S] = values[FB_SEARCH_BUILD_S] + values[FB_SEARCH_SEARCH_S];
    return FB_OK;
}

fb_status fb_search_verify(const fb_search_task *task, const fb_cell *cell, fb_outcome *outcome,
                           fb_error *error)
{
    if (*outcome->wrong)
        return FB_OK;
    if (task->method && fb_method_is_reference(task->method) && !cell->context->group)
        fb_outcome_reference(outcome);
    const fb_sampling sampling = {fb_seed_for(cell->seed, cell->round),
                                  fb_cell_untimed_threads(cell)};
    return fb_check_neighbors(cell->variant.values.metric, task->rows, queries_of(task), task->k,
                              task->lists, fb_search_is_exact(task), sampling, outcome, error);
}

void fb_search_free(fb_search_task *task)
{
    free(task->lists);
    *task = (fb_search_task){0};
}
