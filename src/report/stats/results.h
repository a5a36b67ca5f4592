/* A result folder, with its cells gathered into groups that differ only in their round. */
#ifndef FB_REPORT_STATS_RESULTS_H
#define FB_REPORT_STATS_RESULTS_H

#include "harness/store/store.h"
#include "report/render/wording.h"
#include "report/stats/statistics.h"
#include "studies/presentation.h"

enum { FB_STATUS_COUNT = 5 };

/* From "ok" to the gravest. */
extern const char *const fb_status_names[FB_STATUS_COUNT];

typedef struct {
    const char *dataset, *method, *params;
    const char *axes[FB_MAX_AXES];
    const char *settings; /* `params` without those that are axes */
    const char *variant;  /* the method, with the settings that tell it from its other variants */
    const char *device;
    size_t dataset_order, method_order;

    size_t *rows; /* of its `ok` cells in runs.csv */
    size_t row_count, row_capacity;
    size_t cells[FB_STATUS_COUNT]; /* how many have each status */

    /* Filled in by fb_summarise, in the order of the presentation's lists. */
    fb_estimate measures[FB_MAX_MEASURES];
    fb_estimate speedups[FB_MAX_SPEEDUPS];
    double p_values[FB_MAX_MEASURES];
} fb_group;

typedef struct {
    fb_arena *arena;
    fb_store store;
    const char *study;
    const fb_presentation *view;
    size_t axis_count, measure_count, speedup_count;
    fb_strings datasets, methods; /* in the order of the config */
    fb_group *groups;             /* by data set, method, settings and axes */
    size_t group_count, group_capacity;
    const char *baseline; /* a variant, or "" */
} fb_results;

/* Keeps what it makes in `arena`. Close it even on failure. */
fb_status fb_results_open(fb_results *results, fb_arena *arena, const char *folder,
                          fb_error *error);

/* The same for a store that is already in `results`, with its arena, study and view. */
fb_status fb_results_gather(fb_results *results, fb_error *error);
void fb_results_close(fb_results *results);

const char *fb_results_text(const fb_results *results, size_t row, const char *column);
double fb_results_number(const fb_results *results, size_t row, const char *column);

/* The value that `partner`, which may be NULL, has in the round of `row`; NaN if it has none. */
double fb_paired_value(const fb_results *results, const fb_group *partner, size_t row,
                       const char *column);

/* A column or, where there is none, a parameter. */
const char *fb_results_setting(const fb_results *results, size_t row, const char *name);

/* The group that a row of runs.csv belongs to, whatever its status. */
const fb_group *fb_results_group(const fb_results *results, size_t row);

/* The manifest's value for a key; "" if it has none. */
const char *fb_results_fact(const fb_results *results, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Its CPU, and its GPU if it has one. */
const char *fb_results_machine(const fb_results *results);

/* What the harness warned of, such as a busy machine. */
fb_strings fb_results_warnings(const fb_results *results);

/* The position of a name in the presentation's list, or the length of that list. */
size_t fb_find_axis(const fb_results *results, const char *column);
size_t fb_find_measure(const fb_results *results, const char *column);
size_t fb_find_speedup(const fb_results *results, const char *column);

/* The values of an axis in a data set, in rising order. */
fb_strings fb_axis_values(const fb_results *results, const char *dataset, size_t axis);

/* "Training share (%)". */
const char *fb_axis_heading(const fb_results *results, size_t axis);

/* Orders groups by their axes alone; 0 if they are at the same place. */
int fb_compare_places(const fb_group *a, const fb_group *b);

/* "rows=1000 features=16". */
const char *fb_group_place(const fb_results *results, const fb_group *group);

/* "2 timeout, 1 wrong" for counts by status; "" if all are ok. */
const char *fb_describe_trouble(fb_arena *arena, const size_t cells[FB_STATUS_COUNT]);

#endif
