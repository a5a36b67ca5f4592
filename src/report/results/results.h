/* A result folder, with its cells gathered into groups that differ only in their round. */
#ifndef FB_REPORT_RESULTS_RESULTS_H
#define FB_REPORT_RESULTS_RESULTS_H

#include "harness/store/store.h"
#include "report/render/wording.h"
#include "report/stats/statistics.h"
#include "studies/presentation.h"

enum { FB_STATUS_COUNT = 5 };

/* From "ok" to the gravest. */
extern const char *const fb_status_names[FB_STATUS_COUNT];

/* A score set against the baseline's on the same splits. */
typedef enum { FB_WILCOXON, FB_CORRECTED_T, FB_TEST_COUNT } fb_paired_test;
typedef struct {
    size_t pairs;
    double difference; /* the mean, in the unit of runs.csv */
    double p[FB_TEST_COUNT];
    double holm[FB_TEST_COUNT]; /* corrected among the methods at one place of a data set */
} fb_significance;

typedef struct {
    const char *dataset, *method, *params;
    const char *axes[FB_MAX_AXES]; /* its place */
    const char *settings;          /* `params` without those that are axes */
    const char *variant; /* the method, with the settings that tell it from its other variants */
    const char *metric, *other_settings; /* `settings` in two parts */
    const char *device;
    size_t dataset_order, method_order, variant_order; /* in the lists of fb_results */
    size_t first_row;

    size_t *rows; /* of its `ok` cells in runs.csv, by round */
    size_t row_count, row_capacity;
    size_t cells[FB_STATUS_COUNT]; /* how many have each status */
    size_t planned_rounds;
    bool disturbed; /* in some round the GPU was throttled or shared */

    /* Filled in by fb_summarise, in the order of the presentation's lists. */
    fb_estimate *measures, *speedups;
    fb_significance *tests; /* for each measure */
} fb_group;

/* One data set's groups, by place and variant. */
typedef struct {
    const char *dataset;
    const fb_group *groups;
    size_t group_count;
    const fb_group **places; /* one group from each, in order */
    size_t place_count;
    size_t *variants; /* those that it has, as positions in fb_results */
    size_t variant_count;
    const fb_group **cells; /* by place, and then by position in fb_results; NULL if not run */
    size_t stride;
} fb_group_grid;

typedef struct {
    fb_arena *arena;
    fb_store store;
    const char *study;
    const fb_presentation *view;
    size_t axis_count, measure_count, speedup_count;
    bool axis_used[FB_MAX_AXES];            /* some group has a value on it */
    fb_strings datasets, methods, variants; /* in the order of the config */
    fb_group *groups;                       /* by data set, variant and place */
    size_t group_count, group_capacity;
    fb_group_grid *grids; /* for each data set */
    size_t *row_groups;   /* for each row of runs.csv */
    double *row_rounds;

    /* Filled in by fb_summarise. */
    const char *baseline; /* a variant, or "" */
    const char *score;    /* the tested measure that the figures show, or "" */
} fb_results;

const char *fb_results_text(const fb_results *results, size_t row, const char *column);
double fb_results_number(const fb_results *results, size_t row, const char *column);

/* The value that `partner`, which may be NULL, has in the round of `row`; NaN if it has none. */
double fb_paired_value(const fb_results *results, const fb_group *partner, size_t row,
                       const char *column);

/* The group at a place of the grid, for a position in the list of variants; NULL if none. */
const fb_group *fb_grid_group(const fb_group_grid *grid, size_t place, size_t variant);

/* The words of a variant or of settings, less the one that sets the metric. */
const char *fb_without_metric(fb_arena *arena, const char *words);

/* Whether they have the same method and settings, apart from the metric. */
bool fb_groups_are_twins(const fb_group *a, const fb_group *b);

/* The twin of `like` that has this metric, at a place of the grid; NULL if none. */
const fb_group *fb_grid_twin(const fb_group_grid *grid, size_t place, const fb_group *like,
                             const char *metric);

/* The position of the place that `like` has, or the number of places. */
size_t fb_grid_place(const fb_group_grid *grid, const fb_group *like);

/* The largest of the places where the most variants have a value of the measure; the number of
 * places if none has. */
size_t fb_grid_fullest_place(const fb_group_grid *grid, size_t measure);

/* A column or, where there is none, a parameter. */
const char *fb_results_setting(const fb_results *results, size_t row, const char *name);

/* The group that a row of runs.csv belongs to, whatever its status. */
const fb_group *fb_results_group(const fb_results *results, size_t row);

/* The manifest's value for a key; "" if it has none. */
const char *fb_results_fact(const fb_results *results, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The data set's `title` in the config, or else its name. */
const char *fb_dataset_title(const fb_results *results, const char *dataset);

/* Its CPU, and its GPU if it has one. */
const char *fb_results_machine(const fb_results *results);

/* Whether a group's `device` is the folder's GPU. */
bool fb_ran_on_gpu(const fb_results *results, const char *device);

/* What the harness warned of, such as a busy machine. */
fb_strings fb_results_warnings(const fb_results *results);

/* The position of a name in the presentation's list, or the length of that list. */
size_t fb_find_axis(const fb_results *results, const char *column);
size_t fb_find_measure(const fb_results *results, const char *column);
size_t fb_find_speedup(const fb_results *results, const char *column);

/* The position of the first tested measure, or the number of measures. */
size_t fb_first_score(const fb_results *results);

/* The values of an axis in a data set, in rising order. */
fb_strings fb_axis_values(const fb_results *results, const fb_group_grid *grid, size_t axis);

/* "Training share (%)". */
const char *fb_axis_heading(const fb_results *results, size_t axis);

/* Orders groups by their axes alone; 0 if they are at the same place. */
int fb_compare_places(const fb_group *a, const fb_group *b);

/* Sorts groups by place, and keeps one from each. Returns how many that leaves. */
size_t fb_distinct_places(const fb_group **groups, size_t count);

/* "rows=1000 features=16". */
const char *fb_group_place(const fb_results *results, const fb_group *group);

/* "2 timeout, 1 wrong" for counts by status; "" if all are ok. */
const char *fb_describe_trouble(fb_arena *arena, const size_t cells[FB_STATUS_COUNT]);

#endif
