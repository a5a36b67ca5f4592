#include "harness/run/rows.h"

#include "core/clock.h"

#include <math.h>
#include <stdio.h>

const char *const fb_cell_status_names[FB_CELL_STATUS_COUNT] = {
    [FB_CELL_OK] = "ok",         [FB_CELL_SKIPPED] = "skipped", [FB_CELL_TIMEOUT] = "timeout",
    [FB_CELL_FAILED] = "failed", [FB_CELL_WRONG] = "wrong",
};

fb_cell_status fb_row_status(const fb_table *runs, size_t row)
{
    const char *status = fb_table_text(runs, row, "status");
    for (size_t i = 0; i < FB_CELL_STATUS_COUNT; i++) {
        if (strcmp(status, fb_cell_status_names[i]) == 0)
            return (fb_cell_status)i;
    }
    return FB_CELL_FAILED;
}

bool fb_row_is_measured(const fb_table *runs, size_t row)
{
    const fb_cell_status verdict = fb_row_status(runs, row);
    return verdict != FB_CELL_SKIPPED && verdict != FB_CELL_FAILED;
}

bool fb_row_has_result(const fb_table *runs, size_t row)
{
    const fb_cell_status verdict = fb_row_status(runs, row);
    return verdict == FB_CELL_OK || verdict == FB_CELL_WRONG;
}

bool fb_rows_match(const fb_table *a, size_t a_row, const fb_table *b, size_t b_row,
                   const char *column)
{
    return strcmp(fb_table_text(a, a_row, column), fb_table_text(b, b_row, column)) == 0;
}

bool fb_row_scores_match(const fb_table *runs, size_t row, const fb_study *study,
                         const fb_result *result)
{
    bool match = result->verdict == FB_CELL_OK;
    for (size_t i = 0; study->columns[i].name; i++) {
        const double before = fb_table_number(runs, row, study->columns[i].name);
        if (study->columns[i].quantity == FB_FRACTION &&
            fabs(before - result->measurement.outcome.values[i]) > 1e-12)
            match = false;
    }
    return match;
}

static const char *const leading_columns[] = {"cell_id", "dataset", "method", "params"};
static const char *const middle_columns[] = {"round", "status", "reason"};
static const char *const trailing_columns[] = {"repeats",
                                               "peak_host_bytes",
                                               "peak_gpu_bytes",
                                               "algorithm",
                                               "device",
                                               "kernel_path",
                                               "phases",
                                               "load_s",
                                               "startup_s",
                                               "prepare_s",
                                               "check_s",
                                               "timeout_s",
                                               "digest",
                                               "checks",
                                               "trial_key",
                                               "work_key",
                                               "finished",
                                               "repeats_ended",
                                               "median_width",
                                               "gpu_clock_mhz",
                                               "gpu_memory_clock_mhz",
                                               "gpu_power_limit_w",
                                               "gpu_other_processes",
                                               "energy_j",
                                               "disturbed"};

enum { NAME_SIZE = 64, MOST_COLUMNS = 48 + FB_POINT_AXES + 2 * FB_STUDY_COLUMNS };

static const char *deviation_name(const fb_column *column, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%s_sd", column->name);
    return name;
}

fb_status fb_runs_init(fb_table *runs, const fb_study *study, fb_error *error)
{
    const char *names[MOST_COLUMNS];
    char deviations[FB_STUDY_COLUMNS][NAME_SIZE];
    size_t count = 0;
    for (size_t i = 0; i < FB_COUNT(leading_columns); i++)
        names[count++] = leading_columns[i];
    for (size_t i = 0; i < FB_POINT_AXES && study->axes[i]; i++)
        names[count++] = study->axes[i];
    for (size_t i = 0; i < FB_COUNT(middle_columns); i++)
        names[count++] = middle_columns[i];
    for (size_t i = 0; study->columns[i].name; i++)
        names[count++] = study->columns[i].name;
    for (size_t i = 0; study->columns[i].name; i++) {
        if (study->columns[i].kind == FB_MEDIAN_AND_SD)
            names[count++] = deviation_name(&study->columns[i], deviations[i]);
    }
    for (size_t i = 0; i < FB_COUNT(trailing_columns); i++)
        names[count++] = trailing_columns[i];
    return fb_table_init(runs, names, count, error);
}

/* These write to the last row. */

static void set_text(fb_table *runs, const char *column, const char *text)
{
    fb_table_set(runs, runs->rows - 1, column, text);
}

enum { TIME_DIGITS = 6, ALL_DIGITS = 15 };

static void set_number(fb_table *runs, const char *column, double value, int digits)
{
    char text[40] = "";
    if (!isnan(value))
        snprintf(text, sizeof text, "%.*g", digits, value);
    set_text(runs, column, text);
}

static void set_gpu_state(fb_table *runs, const fb_gpu_state *gpu)
{
    if (!gpu->known)
        return;
    set_number(runs, "gpu_clock_mhz", gpu->clock_mhz, TIME_DIGITS);
    set_number(runs, "gpu_memory_clock_mhz", gpu->memory_clock_mhz, TIME_DIGITS);
    set_number(runs, "gpu_power_limit_w", gpu->power_limit_w, TIME_DIGITS);
    set_number(runs, "gpu_other_processes", gpu->other_processes, TIME_DIGITS);
    set_number(runs, "energy_j", gpu->energy_j, TIME_DIGITS);
    set_text(runs, "disturbed", gpu->disturbed);
}

static void set_measurement(fb_table *runs, const fb_study *study, const fb_measurement *measured)
{
    const fb_outcome *outcome = &measured->outcome;
    for (size_t i = 0; study->columns[i].name; i++) {
        const fb_column *column = &study->columns[i];
        char name[NAME_SIZE];
        set_number(runs, column->name, outcome->values[i],
                   column->kind == FB_LAST_VALUE ? ALL_DIGITS : TIME_DIGITS);
        if (column->kind == FB_WORDS)
            set_text(runs, column->name, outcome->words);
        if (column->kind == FB_MEDIAN_AND_SD)
            set_number(runs, deviation_name(column, name), measured->deviations[i], TIME_DIGITS);
    }
    set_number(runs, "repeats", (double)measured->repeats, ALL_DIGITS);
    set_text(runs, "repeats_ended", measured->repeats_ended);
    if (*measured->repeats_ended)
        set_number(runs, "median_width", measured->median_width, TIME_DIGITS);
    set_gpu_state(runs, &measured->gpu);
    if (measured->host_bytes)
        set_number(runs, "peak_host_bytes", (double)measured->host_bytes, ALL_DIGITS);
    if (outcome->gpu_bytes)
        set_number(runs, "peak_gpu_bytes", (double)outcome->gpu_bytes, ALL_DIGITS);
    if (*outcome->device)
        set_text(runs, "device", outcome->device);
    set_text(runs, "kernel_path", outcome->kernel_path);
    set_text(runs, "phases", outcome->phases);
    set_number(runs, "startup_s", measured->startup_s, TIME_DIGITS);
    set_number(runs, "prepare_s", measured->prepare_s, TIME_DIGITS);
    set_number(runs, "check_s", measured->check_s, TIME_DIGITS);
    set_text(runs, "digest", outcome->digest);
    set_text(runs, "checks", outcome->checks);
}

static void set_identity(fb_table *runs, const fb_plan *plan, const fb_planned_cell *cell,
                         const char *data_checksum)
{
    const fb_planned_input *input = &plan->inputs[cell->input];
    const fb_variant *variant = &plan->variants.items[cell->variant];
    const fb_content_keys keys = fb_plan_keys(plan, cell, data_checksum);
    set_text(runs, "cell_id", cell->id);
    set_text(runs, "dataset", input->name);
    set_text(runs, "method", plan->labels[cell->variant]);
    set_text(runs, "params", variant->params);
    set_text(runs, "algorithm", variant->algorithm);
    for (size_t i = 0; i < FB_POINT_AXES && plan->study->axes[i]; i++)
        set_number(runs, plan->study->axes[i], input->points.items[cell->point].axes[i],
                   ALL_DIGITS);
    set_number(runs, "round", (double)cell->round, ALL_DIGITS);
    if (input->timing.timeout > 0)
        set_number(runs, "timeout_s", input->timing.timeout, ALL_DIGITS);
    set_text(runs, "trial_key", keys.trial);
    set_text(runs, "work_key", keys.work);
}

fb_status fb_runs_add(fb_table *runs, const fb_plan *plan, const fb_planned_cell *cell,
                      const fb_shared_input *data, const char *device, const fb_result *result,
                      fb_error *error)
{
    char now[FB_TIME_SIZE];
    fb_time_now(now);
    FB_TRY(fb_table_add_row(runs, error));
    set_identity(runs, plan, cell, data->checksum);
    set_text(runs, "status", fb_cell_status_names[result->verdict]);
    set_text(runs, "reason", result->reason);
    set_text(runs, "device", device);
    set_number(runs, "load_s", data->load_s, TIME_DIGITS);
    set_text(runs, "finished", now);
    if (result->verdict == FB_CELL_OK || result->verdict == FB_CELL_WRONG)
        set_measurement(runs, plan->study, &result->measurement);
    return runs->strings.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
