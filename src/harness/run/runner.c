#include "harness/run/runner.h"

#include "core/clock.h"
#include "harness/run/manifest.h"
#include "harness/run/resume.h"
#include "harness/workers/machine.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

__attribute__((format(printf, 2, 3))) static void note(const fb_runner *runner, const char *format,
                                                       ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    runner->observer.note(runner->observer.context, message);
}

/* ---- Before the first cell ---- */

static bool has_cells(const fb_plan *plan, size_t input)
{
    for (size_t i = 0; i < plan->cell_count; i++) {
        if (plan->cells[i].input == input)
            return true;
    }
    return false;
}

static fb_status load(fb_runner *runner, size_t input, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const fb_status status =
        fb_shared_input_load(&runner->data[input], plan->study, &plan->inputs[input].source, error);
    if (status != FB_OK)
        fb_error_prefix(error, "data set '%s'", plan->inputs[input].name);
    return status;
}

/* Bad data should stop a run at once, not after a day. What does not fit an eighth of the memory
 * is read again when its turn comes. */
static fb_status load_all(fb_runner *runner, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    size_t held = 0;
    for (size_t i = 0; i < plan->input_count; i++) {
        if (!has_cells(plan, i))
            continue;
        fb_shared_input *data = &runner->data[i];
        FB_TRY(load(runner, i, error));
        note(runner, "loaded %s in %.2f s", plan->inputs[i].name, data->load_s);
        for (size_t k = 0; k < data->fact_count; k++) {
            if (strncmp(data->facts[k].name, "warning_", 8) == 0)
                note(runner, "warning: %s: %s", plan->inputs[i].name, data->facts[k].value);
        }
        fb_manifest_add_data(&runner->manifest, plan->inputs[i].name, data);
        if (held > 0 && held + data->layout.size > fb_machine_memory() / 8)
            fb_shared_input_close(data);
        else
            held += data->layout.size;
    }
    return FB_OK;
}

static fb_status take_folder(fb_runner *runner, const char *wanted, bool may_move, fb_error *error)
{
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", wanted);
    fb_error conflict = {0};
    for (size_t attempt = 2;; attempt++) {
        FB_TRY(fb_journal_open(&runner->journal, folder, error));
        if (fb_resume_check(&runner->journal.store, runner->plan, &runner->manifest, &conflict) ==
            FB_OK)
            break;
        fb_journal_close(&runner->journal);
        if (conflict.status != FB_INVALID)
            return FB_FAIL(error, conflict.status, "%s", conflict.message);
        if (!may_move)
            return FB_FAIL(error, FB_INVALID,
                           "%s. Nothing was changed; choose another folder with --out",
                           conflict.message);
        snprintf(folder, sizeof folder, "%s-%zu", wanted, attempt);
    }
    if (conflict.status != FB_OK)
        note(runner, "%s, so this run goes to %s", conflict.message, folder);
    return FB_OK;
}

static void warn(const fb_runner *runner)
{
    const fb_plan *plan = runner->plan;
    for (size_t row = 0; row < runner->manifest.rows; row++) {
        if (strncmp(fb_table_text(&runner->manifest, row, "key"), "warning.", 8) == 0)
            note(runner, "warning: %s", fb_table_text(&runner->manifest, row, "value"));
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        if (plan->inputs[i].variant_count == 0)
            note(runner, "%s is left out: none of its methods is among the experiment's",
                 plan->inputs[i].name);
    }
}

/* Swaps the folder's old tables for this run's, and writes them. */
static fb_status resume(fb_runner *runner, fb_error *error)
{
    fb_store *store = &runner->journal.store;
    fb_table runs = {0};
    const fb_status status = fb_resume_rows(&store->runs, runner->plan, &runs, runner->rows, error);
    if (runs.rows > 0)
        fb_manifest_inherit(&runner->manifest, &store->manifest);
    fb_table_free(&store->runs);
    fb_table_free(&store->manifest);
    store->runs = runs;
    store->manifest = runner->manifest;
    runner->manifest = (fb_table){0};
    FB_TRY(status);
    FB_TRY(fb_journal_save(&runner->journal, error));
    return fb_resume_details(&runner->journal, runner->plan, error);
}

fb_status fb_runner_open(fb_runner *runner, const char *folder, bool may_move, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const size_t series = plan->input_count * plan->variants.count;
    runner->rows = fb_arena_alloc(&runner->arena, plan->cell_count, sizeof *runner->rows);
    runner->data = fb_arena_zero(&runner->arena, plan->input_count, sizeof *runner->data);
    runner->paces = fb_arena_zero(&runner->arena, series, sizeof *runner->paces);
    runner->too_large = fb_arena_alloc(&runner->arena, series, sizeof *runner->too_large);
    if (runner->arena.failed)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < series; i++)
        runner->too_large[i] = INFINITY;
    for (size_t i = 0; i < plan->input_count; i++) {
        if (has_cells(plan, i))
            FB_TRY(fb_plan_locate(plan, i, error));
    }
    FB_TRY(fb_manifest_make(&runner->manifest, plan, error));
    warn(runner);
    FB_TRY(load_all(runner, error));
    FB_TRY(take_folder(runner, folder, may_move, error));
    return resume(runner, error);
}

/* ---- The cells ---- */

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
    FB_TRY(load(runner, input, error));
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
        note(runner, "warning: cell %s ran again for its predictions, but they are not kept: %s",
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
        note(runner, "resuming in %s: %zu of %zu cells are done", runner->journal.store.folder,
             progress.done, progress.total);
    for (size_t i = 0; i < plan->cell_count; i++) {
        FB_TRY(runner->rows[i] == FB_NOT_RUN ? run_cell(runner, i, &progress, error)
                                             : add_details(runner, i, error));
    }
    fb_pool_close(&runner->pool);
    return FB_OK;
}

void fb_runner_close(fb_runner *runner)
{
    fb_pool_close(&runner->pool);
    for (size_t i = 0; runner->data && i < runner->plan->input_count; i++)
        fb_shared_input_close(&runner->data[i]);
    fb_journal_close(&runner->journal);
    fb_table_free(&runner->manifest);
    fb_trials_free(&runner->trials);
    fb_arena_free(&runner->arena);
}
