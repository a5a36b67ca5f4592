/* The methods side by side over several data sets, as Demšar (2006) compares classifiers. */
#ifndef FB_REPORT_RESULTS_ACROSS_H
#define FB_REPORT_RESULTS_ACROSS_H

#include "report/results/shown_measure.h"
#include "report/stats/significance.h"

/* The data sets, two or more, that were run at one place. */
typedef struct {
    const fb_group *place; /* NULL where each has one place, and those differ */
    const fb_group_grid **grids;
    size_t count;
} fb_grid_slice;

/* Returns their number. They are in the order of their places. */
size_t fb_slices(const fb_results *results, fb_grid_slice **slices);

/* NULL if the variant was not run on that data set of the slice. */
const fb_group *fb_slice_group(const fb_grid_slice *slice, size_t dataset, size_t variant);

/* One measure's means over a slice. Ranks need every method on every data set, so the data sets
 * that lack a method are left out; if that leaves fewer than two, the methods that lack a data set
 * are left out instead. With fewer than two of either, both counts are 0. */
typedef struct {
    size_t *datasets, *variants; /* positions in the slice, and in fb_results */
    size_t dataset_count, variant_count;
    double *values; /* a row for each data set; times are negated, so that higher is better */
    fb_friedman test;
    unsigned caveats;     /* of any value */
    const char *left_out; /* a sentence, or "" */
} fb_ranking;

fb_ranking fb_rank_slice(const fb_results *results, const fb_grid_slice *slice,
                         const fb_shown_measure *shown);

#endif
