#include "report/stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const fb_group *first_that_ran(const fb_results *results, const char *name)
{
    const fb_group *by_method = NULL;
    for (size_t i = 0; i < results->group_count; i++) {
        const fb_group *group = &results->groups[i];
        if (group->row_count && strcmp(group->variant, name) == 0)
            return group;
        if (group->row_count && !by_method && strcmp(group->method, name) == 0)
            by_method = group;
    }
    return by_method;
}

fb_status fb_find_variant(const fb_results *results, const char *name, const char **variant,
                          fb_error *error)
{
    const fb_group *group = first_that_ran(results, name);
    *variant = group ? group->variant : "";
    if (group || fb_strings_find(&results->methods, name) < results->methods.count)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "%s has no method '%s' to use as the baseline; it has %s",
                   results->store.folder, name,
                   fb_strings_join(results->arena, &results->methods, ", "));
}

static fb_status choose_baseline(fb_results *results, const char *name, fb_error *error)
{
    if (name)
        return fb_find_variant(results, name, &results->baseline, error);
    name = fb_results_fact(results, "experiment.baseline");
    const fb_group *group = *name ? first_that_ran(results, name) : NULL;
    const fb_baseline *usual = results->view->baselines;
    for (size_t i = 0; !*name && !group && i < FB_MAX_BASELINES && usual[i].method; i++)
        group = first_that_ran(results, usual[i].method);
    for (size_t i = 0; !*name && !group && i < results->methods.count; i++)
        group = first_that_ran(results, results->methods.items[i]);
    results->baseline = group ? group->variant : "";
    return FB_OK;
}

const char *fb_variant_algorithm(const fb_results *results, const char *variant)
{
    const fb_group *group = first_that_ran(results, variant);
    return group ? fb_results_text(results, group->rows[0], "algorithm") : "";
}

const char *fb_baseline_footnote(const fb_results *results, const char *variant)
{
    const char *algorithm = fb_variant_algorithm(results, variant);
    const fb_baseline *usual = results->view->baselines;
    for (size_t i = 0; i < FB_MAX_BASELINES && usual[i].method; i++) {
        if (usual[i].footnote && strcmp(usual[i].method, algorithm) == 0)
            return usual[i].footnote;
    }
    return "";
}

/* The group of the same data set and place as `wanted`, with its variant. */
static const fb_group *find_partner(const fb_results *results, const fb_group *wanted)
{
    for (size_t i = 0; i < results->group_count; i++) {
        const fb_group *group = &results->groups[i];
        if (group->dataset_order == wanted->dataset_order &&
            strcmp(group->variant, wanted->variant) == 0 && fb_compare_places(group, wanted) == 0)
            return group;
    }
    return NULL;
}

static const fb_group *baseline_partner(const fb_results *results, const fb_group *group)
{
    fb_group wanted = *group;
    wanted.variant = results->baseline;
    return find_partner(results, &wanted);
}

static fb_estimate estimate_measure(const fb_results *results, const fb_group *group,
                                    const char *column, double *scratch)
{
    size_t count = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        scratch[count] = fb_results_number(results, group->rows[i], column);
        count += !isnan(scratch[count]);
    }
    return fb_estimate_mean(scratch, count);
}

static fb_estimate estimate_speedup(const fb_results *results, const fb_group *group,
                                    const fb_speedup *speedup, double *scratch)
{
    const fb_group *partner = NULL;
    double resources = 1;
    const size_t axis = speedup->axis ? fb_find_axis(results, speedup->axis) : 0;
    if (!speedup->axis) {
        partner = baseline_partner(results, group);
    } else if (axis < results->axis_count) {
        fb_group wanted = *group;
        wanted.axes[axis] = speedup->from;
        partner = find_partner(results, &wanted);
        if (speedup->efficiency)
            resources = strtod(group->axes[axis], NULL) / strtod(speedup->from, NULL);
    }
    size_t count = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const double ours = fb_results_number(results, group->rows[i], speedup->measure);
        const double theirs = fb_paired_value(results, partner, group->rows[i], speedup->measure);
        if (ours > 0 && theirs > 0 && resources > 0)
            scratch[count++] = theirs / ours / resources;
    }
    return fb_estimate_ratio(scratch, count);
}

static double test_measure(const fb_results *results, const fb_group *group, const char *column,
                           double *scratch)
{
    const fb_group *partner = baseline_partner(results, group);
    size_t count = 0;
    for (size_t i = 0; partner != group && i < group->row_count; i++) {
        scratch[count] = fb_results_number(results, group->rows[i], column) -
                         fb_paired_value(results, partner, group->rows[i], column);
        count += !isnan(scratch[count]);
    }
    return fb_wilcoxon(scratch, count);
}

fb_status fb_summarise(fb_results *results, const char *baseline, fb_error *error)
{
    FB_TRY(choose_baseline(results, baseline, error));
    double *scratch = fb_arena_alloc(results->arena, results->store.runs.rows, sizeof *scratch);
    if (!scratch)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < results->group_count; i++) {
        fb_group *group = &results->groups[i];
        for (size_t m = 0; m < results->measure_count; m++) {
            const fb_measure *measure = &results->view->measures[m];
            group->measures[m] = estimate_measure(results, group, measure->column, scratch);
            group->p_values[m] =
                measure->tested ? test_measure(results, group, measure->column, scratch) : NAN;
        }
        for (size_t s = 0; s < results->speedup_count; s++)
            group->speedups[s] =
                estimate_speedup(results, group, &results->view->speedups[s], scratch);
    }
    return FB_OK;
}

static void add_summary_columns(const fb_results *results, fb_text_table *table)
{
    const fb_presentation *view = results->view;
    fb_text_table_add_named_columns(table, "", "dataset method params");
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add_named_columns(table, "", view->axes[axis].column);
    for (size_t status = 0; status < FB_STATUS_COUNT; status++)
        fb_text_table_add_named_columns(table, "rounds", fb_status_names[status]);
    for (size_t m = 0; m < results->measure_count; m++) {
        fb_text_table_add_named_columns(table, view->measures[m].column,
                                        "mean sd median ci_low ci_high");
        if (view->measures[m].tested)
            fb_text_table_add_named_columns(table, view->measures[m].column, "wilcoxon_p");
    }
    fb_text_table_add_named_columns(table, "", "baseline");
    for (size_t s = 0; s < results->speedup_count; s++) {
        fb_text_table_add_named_columns(table, "", view->speedups[s].column);
        fb_text_table_add_named_columns(table, view->speedups[s].column, "ci_low ci_high pairs");
    }
}

static void add_summary_row(const fb_results *results, const fb_group *group, fb_text_table *table)
{
    fb_text_table_add(table, group->dataset);
    fb_text_table_add(table, group->method);
    fb_text_table_add(table, group->params);
    for (size_t axis = 0; axis < results->axis_count; axis++)
        fb_text_table_add(table, group->axes[axis]);
    for (size_t status = 0; status < FB_STATUS_COUNT; status++)
        fb_text_table_add_value(table, (double)group->cells[status]);
    for (size_t m = 0; m < results->measure_count; m++) {
        const fb_estimate *estimate = &group->measures[m];
        fb_text_table_add_value(table, estimate->mean);
        fb_text_table_add_value(table, estimate->sd);
        fb_text_table_add_value(table, estimate->median);
        fb_text_table_add_value(table, estimate->low);
        fb_text_table_add_value(table, estimate->high);
        if (results->view->measures[m].tested)
            fb_text_table_add_value(table, group->p_values[m]);
    }
    fb_text_table_add(table, results->baseline);
    for (size_t s = 0; s < results->speedup_count; s++) {
        fb_text_table_add_value(table, group->speedups[s].mean);
        fb_text_table_add_value(table, group->speedups[s].low);
        fb_text_table_add_value(table, group->speedups[s].high);
        fb_text_table_add_value(table, (double)group->speedups[s].count);
    }
}

void fb_summary_table(const fb_results *results, fb_text_table *table)
{
    add_summary_columns(results, table);
    for (size_t i = 0; i < results->group_count; i++)
        add_summary_row(results, &results->groups[i], table);
}
