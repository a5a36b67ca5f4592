/* Running the cells that the folder lacks, and recording each. */
#include "harness/run/runner.h"

#include "core/clock.h"
#include "harness/run/resume.h"

#include <math.h>
#include <stdio.h>

static size_t series_of(const fb_plan *plan, const fb_planned_cell *cell)
{
    return cell->input * plan->variants.count + cell->variant;
}

static double size_of(const fb_plan *plan, const fb_planned_cell *cell)
{
    return plan->inputs[cell->input].points.items[cell->point].size;
}

static void heed_timeout(fb_runner *runner, size_t index)
{
    const fb_planned_cell *cell = &runner->plan->cells[index];
    double *too_large = &runner->too_large[series_of(runner->plan, cell)];
    if (fb_row_status(&runner->journal.store.runs, runner->rows[index]) == FB_CELL_TIMEOUT)
        *too_large = fmin(*too_large, size_of(runner->plan, cell));
}

/* Frees the data sets that are done with, and reads this one again if it was not kept. */
static fb_status turn_to(fb_runner *runner, size_t input, fb_error *error)
{
    for (size_t i = 0; i < input; i++)
        fb_shared_input_close(&runner->data[i]);
    fb_shared_input *data = &runner->data[input];
    if (data->open)
        return FB_OK;
    char checksum[FB_DIGEST_SIZE];
    memcpy(checksum, data->checksum, sizeof checksum);
    FB_TRY(fb_runner_load(runner, input, error));
    if (strcmp(checksum, data->checksum) == 0)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "data set '%s' has changed since the run started",
                   runner->plan->inputs[input].name);
}

static void attempt(fb_runner *runner, const fb_planned_cell *cell, const fb_timing *timing,
                    fb_result *result)
{
    const fb_plan *plan = runner->plan;
    if (size_of(plan, cell) > runner->too_large[series_of(plan, cell)]) {
        *result = (fb_result){.verdict = FB_CELL_SKIPPED};
        snprintf(result->reason, sizeof result->reason,
                 "a smaller cell of this method and data set passed the timeout of %g s",
                 timing->timeout);
        return;
    }
    const fb_shared_input *data = &runner->data[cell->input];
    fb_worker_request order = {.kind = FB_WORKER_RUN,
                               .input = cell->input,
                               .variant = cell->variant,
                               .point = cell->point,
                               .timing = *timing,
                               .layout = data->layout,
                               .cell = fb_plan_cell(plan, cell)};
    snprintf(order.study, sizeof order.study, "%s", plan->study->name);
    fb_pool_run(&runner->pool, &order, data->file, result);
}

static fb_status record(fb_runner *runner, size_t index, const fb_result *result, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const fb_planned_cell *cell = &plan->cells[index];
    fb_store *store = &runner->journal.store;
    const bool gpu = plan->variants.items[cell->variant].gpu;
    const char *device = fb_manifest_get(&store->manifest, gpu ? "machine.gpu" : "machine.cpu");
    fb_details_remove(store->folder, cell->id);
    FB_TRY(fb_details_write(&runner->journal, cell->id, &result->details, error));
    FB_TRY(
        fb_runs_add(&store->runs, plan, cell, &runner->data[cell->input], device, result, error));
    runner->rows[index] = store->runs.rows - 1;
    heed_timeout(runner, index);
    bool others_changed = false;
    FB_TRY(
        fb_judge_trial(&runner->trials, &store->runs, runner->rows[index], &others_changed, error));
    if (others_changed)
        return fb_journal_save(&runner->journal, error);
    return fb_journal_append(&runner->journal, result->verdict != FB_CELL_SKIPPED, error);
}

static fb_status run_cell(fb_runner *runner, size_t index, fb_progress *progress, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const fb_planned_cell *cell = &plan->cells[index];
    const fb_table *runs = &runner->journal.store.runs;
    FB_TRY(turn_to(runner, cell->input, error));
    progress->cell = cell;
    runner->observer.starting(runner->observer.context, progress);
    const double start = fb_now();
    fb_result result;
    attempt(runner, cell, &plan->inputs[cell->input].timing, &result);
    progress->seconds = fb_now() - start;
    const fb_status status = record(runner, index, &result, error);
    fb_details_free(&result.details);
    FB_TRY(status);

    fb_pace_record(&runner->paces[series_of(plan, cell)], size_of(plan, cell),
                   progress->seconds - result.measurement.startup_s);
    progress->done++;
    progress->seconds_left =
        fb_seconds_left(runner->paces, plan->input_count, plan->variants.count);
    progress->verdict = fb_row_status(runs, runner->rows[index]);
    progress->reason = fb_table_text(runs, runner->rows[index], "reason");
    runner->observer.ended(runner->observer.context, progress);
    return FB_OK;
}

/* A finished cell runs once more, for details that were not asked for at the time. Its row stays.
 */
static fb_status add_details(fb_runner *runner, size_t index, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const fb_planned_cell *cell = &plan->cells[index];
    const fb_store *store = &runner->journal.store;
    if (fb_row_status(&store->runs, runner->rows[index]) != FB_CELL_OK ||
        !fb_details_lacking(store->folder, cell->id, fb_plan_details(plan, cell)))
        return FB_OK;
    FB_TRY(turn_to(runner, cell->input, error));
    const fb_timing once = {plan->inputs[cell->input].timing.timeout, .repeats = 1};
    fb_result result;
    attempt(runner, cell, &once, &result);
    fb_text_free(&result.details.of[FB_DETAIL_CONFUSION]);
    fb_status status = FB_OK;
    if (fb_row_scores_match(&store->runs, runner->rows[index], plan->study, &result))
        status = fb_details_write(&runner->journal, cell->id, &result.details, error);
    else
        fb_runner_note(runner,
                       "warning: cell %s ran again for its predictions, but they are not kept: %s",
                       cell->id, *result.reason ? result.reason : "it gave another result");
    fb_details_free(&result.details);
    return status;
}

fb_status fb_runner_run(fb_runner *runner, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    fb_progress progress = {.total = plan->cell_count, .seconds_left = NAN};
    for (size_t i = 0; i < plan->cell_count; i++) {
        const fb_planned_cell *cell = &plan->cells[i];
        if (runner->rows[i] == FB_NOT_RUN) {
            fb_pace_expect(&runner->paces[series_of(plan, cell)], size_of(plan, cell));
        } else {
            heed_timeout(runner, i);
            progress.done++;
        }
    }
    if (progress.done > 0)
        fb_runner_note(runner, "resuming in %s: %zu of %zu cells are done",
                       runner->journal.store.folder, progress.done, progress.total);
    for (size_t i = 0; i < plan->cell_count; i++) {
        FB_TRY(runner->rows[i] == FB_NOT_RUN ? run_cell(runner, i, &progress, error)
                                             : add_details(runner, i, error));
    }
    fb_pool_close(&runner->pool);
    return FB_OK;
}
