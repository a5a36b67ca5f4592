/* Loading the data and taking the folder, before the first cell. */
#include "harness/run/runner.h"

#include "harness/run/manifest.h"
#include "harness/run/resume.h"
#include "harness/workers/machine.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

void fb_runner_note(const fb_runner *runner, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    runner->observer.note(runner->observer.context, message);
}

static bool has_cells(const fb_plan *plan, size_t input)
{
    for (size_t i = 0; i < plan->cell_count; i++) {
        if (plan->cells[i].input == input)
            return true;
    }
    return false;
}

fb_status fb_runner_load(fb_runner *runner, size_t input, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const fb_status status =
        fb_shared_input_load(&runner->data[input], plan->study, &plan->inputs[input].source, error);
    if (status != FB_OK)
        fb_error_prefix(error, "data set '%s'", plan->inputs[input].name);
    return status;
}

static void note_loading(const fb_runner *runner, const char *name, const fb_shared_input *data)
{
    const char *read = "";
    for (size_t k = 0; k < data->fact_count; k++)
        read = strcmp(data->facts[k].name, "read") == 0 ? data->facts[k].value : read;
    fb_runner_note(runner, "loaded %s in %.2f s%s%s", name, data->load_s, *read ? ": " : "", read);
    for (size_t k = 0; k < data->fact_count; k++) {
        if (strcmp(data->facts[k].name, "test_read") == 0)
            fb_runner_note(runner, "its test file has %s", data->facts[k].value);
        else if (strncmp(data->facts[k].name, "warning_", 8) == 0)
            fb_runner_note(runner, "warning: %s: %s", name, data->facts[k].value);
    }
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
        FB_TRY(fb_runner_load(runner, i, error));
        note_loading(runner, plan->inputs[i].name, data);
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
        fb_runner_note(runner, "%s, so this run goes to %s", conflict.message, folder);
    return FB_OK;
}

static void warn(const fb_runner *runner)
{
    const fb_plan *plan = runner->plan;
    for (size_t row = 0; row < runner->manifest.rows; row++) {
        if (strncmp(fb_table_text(&runner->manifest, row, "key"), "warning.", 8) == 0)
            fb_runner_note(runner, "warning: %s", fb_table_text(&runner->manifest, row, "value"));
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        if (plan->inputs[i].variant_count == 0)
            fb_runner_note(runner, "%s is left out: none of its methods is among the experiment's",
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
