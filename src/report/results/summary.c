#include "report/results/summary.h"

#include "report/results/planned.h"
#include "report/stats/significance.h"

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

const char *fb_variant_device(const fb_results *results, const char *variant)
{
    const fb_group *group = first_that_ran(results, variant);
    return group ? group->device : "";
}

const char *fb_baseline_footnote(const fb_results *results, const char *variant)
{
    const fb_group *group = first_that_ran(results, variant);
    const char *algorithm = group ? fb_results_text(results, group->rows[0], "algorithm") : "";
    const fb_baseline *usual = results->view->baselines;
    for (size_t i = 0; i < FB_MAX_BASELINES && usual[i].method; i++) {
        if (usual[i].footnote && strcmp(usual[i].method, algorithm) == 0)
            return usual[i].footnote;
    }
    return "";
}

/* The group of a variant on the data set and at the place of `like`. */
static const fb_group *find_partner(const fb_results *results, const fb_group *like, size_t variant)
{
    const fb_group_grid *grid = &results->grids[like->dataset_order];
    return fb_grid_group(grid, fb_grid_place(grid, like), variant);
}

/* Other methods meet the baseline under their own metric, if it was run under that. */
static const fb_group *baseline_partner(const fb_results *results, const fb_group *group)
{
    const fb_group *baseline =
        *results->baseline ? first_that_ran(results, results->baseline) : NULL;
    if (!baseline)
        return NULL;
    const fb_group_grid *grid = &results->grids[group->dataset_order];
    const fb_group *twin = fb_grid_twin(grid, fb_grid_place(grid, group), baseline, group->metric);
    const fb_group *named = find_partner(results, group, baseline->variant_order);
    return twin && (twin != group || !named) ? twin : named;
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

const fb_group *fb_speedup_partner(const fb_results *results, const fb_group *group,
                                   const fb_speedup *speedup)
{
    if (!speedup->axis)
        return baseline_partner(results, group);
    const size_t axis = fb_find_axis(results, speedup->axis);
    if (axis == results->axis_count)
        return NULL;
    fb_group wanted = *group;
    wanted.axes[axis] = speedup->from;
    return find_partner(results, &wanted, group->variant_order);
}

static fb_estimate estimate_speedup(const fb_results *results, const fb_group *group,
                                    const fb_speedup *speedup, double *scratch)
{
    const fb_group *partner = fb_speedup_partner(results, group, speedup);
    double resources = 1;
    if (partner && speedup->efficiency)
        resources = strtod(group->axes[fb_find_axis(results, speedup->axis)], NULL) /
                    strtod(speedup->from, NULL);
    size_t count = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        const double ours = fb_results_number(results, group->rows[i], speedup->measure);
        const double theirs = fb_paired_value(results, partner, group->rows[i], speedup->measure);
        if (ours > 0 && theirs > 0 && resources > 0)
            scratch[count++] = theirs / ours / resources;
    }
    return fb_estimate_ratio(scratch, count);
}

static size_t paired_differences(const fb_results *results, const fb_group *group,
                                 const char *column, double *differences)
{
    const fb_group *partner = baseline_partner(results, group);
    size_t count = 0;
    for (size_t i = 0; partner != group && i < group->row_count; i++) {
        differences[count] = fb_results_number(results, group->rows[i], column) -
                             fb_paired_value(results, partner, group->rows[i], column);
        count += isfinite(differences[count]) != 0;
    }
    return count;
}

static fb_significance test_measure(const fb_results *results, const fb_group *group,
                                    const fb_measure *measure, double *scratch)
{
    fb_significance test = {0, NAN, {NAN, NAN}, {NAN, NAN}};
    if (!measure->tested)
        return test;
    const size_t count = paired_differences(results, group, measure->column, scratch);
    test.pairs = count;
    test.difference = fb_estimate_mean(scratch, count).mean;
    if (count == 0 || (count > 1 && fb_planned_one_split(results, group->dataset)))
        return test;
    double test_rows = 0, train_rows = 0;
    for (size_t i = 0; i < group->row_count; i++) {
        test_rows += fb_results_number(results, group->rows[i], "test_rows");
        train_rows += fb_results_number(results, group->rows[i], "train_rows");
    }
    test.p[FB_CORRECTED_T] = fb_corrected_t_test(scratch, count, test_rows / train_rows);
    test.p[FB_WILCOXON] = fb_wilcoxon(scratch, count);
    return test;
}

/* `scratch` has room for two values of each variant. */
static void correct_place(const fb_results *results, const fb_group_grid *grid, size_t place,
                          size_t measure, double *scratch)
{
    double *p = scratch, *corrected = scratch + grid->variant_count;
    for (size_t test = 0; test < FB_TEST_COUNT; test++) {
        for (size_t i = 0; i < grid->variant_count; i++) {
            const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
            p[i] = group ? group->tests[measure].p[test] : NAN;
        }
        fb_holm(results->arena, p, grid->variant_count, corrected);
        for (size_t i = 0; i < grid->variant_count; i++) {
            const fb_group *group = fb_grid_group(grid, place, grid->variants[i]);
            if (group)
                group->tests[measure].holm[test] = corrected[i];
        }
    }
}

static bool summarise_group(const fb_results *results, fb_group *group, double *scratch)
{
    group->measures = fb_arena_alloc(results->arena, results->measure_count, sizeof(fb_estimate));
    group->speedups = fb_arena_alloc(results->arena, results->speedup_count, sizeof(fb_estimate));
    group->tests = fb_arena_alloc(results->arena, results->measure_count, sizeof(fb_significance));
    if (!group->measures || !group->speedups || !group->tests)
        return false;
    for (size_t m = 0; m < results->measure_count; m++) {
        const fb_measure *measure = &results->view->measures[m];
        group->measures[m] = estimate_measure(results, group, measure->column, scratch);
        group->tests[m] = test_measure(results, group, measure, scratch);
    }
    for (size_t s = 0; s < results->speedup_count; s++)
        group->speedups[s] = estimate_speedup(results, group, &results->view->speedups[s], scratch);
    return true;
}

fb_status fb_summarise(fb_results *results, const char *baseline, const char *score,
                       fb_error *error)
{
    FB_TRY(choose_baseline(results, baseline, error));
    score = score ? score : fb_results_fact(results, "experiment.measure");
    FB_TRY(fb_find_score(results->view, score, &results->score, error));
    double *scratch = fb_arena_alloc(results->arena, results->store.runs.rows, 2 * sizeof *scratch);
    for (size_t i = 0; i < results->group_count; i++) {
        if (!scratch || !summarise_group(results, &results->groups[i], scratch))
            return FB_OUT_OF_MEMORY(error);
    }
    for (size_t m = 0; m < results->measure_count; m++) {
        for (size_t i = 0; results->view->measures[m].tested && i < results->datasets.count; i++) {
            for (size_t place = 0; place < results->grids[i].place_count; place++)
                correct_place(results, &results->grids[i], place, m, scratch);
        }
    }
    return FB_OK;
}
