/* Pairing the cells of two folders by what they computed, whatever their names. */
#ifndef FB_REPORT_COMPARE_MATCHING_H
#define FB_REPORT_COMPARE_MATCHING_H

#include "report/results/results.h"
#include "report/results/tally.h"

/* Two `ok` cells whose times may be divided. */
typedef struct {
    size_t row, reference_row;
    const fb_group *group; /* of `row` */
    const char *dataset;   /* as the reference calls it */
    const char *variant;   /* the same, if it ran there */
} fb_pair;

/* Cells of one data set and method that have no pair, for one reason. */
typedef struct {
    const char *dataset, *variant, *reason;
    size_t cells;
    bool regression; /* a changed result, or a cell that is no longer `ok` */
} fb_leftover;

typedef struct {
    const fb_results *subject, *reference;
    fb_pair *pairs; /* in the order of the subject's groups */
    size_t pair_count, pair_capacity;
    fb_leftover *leftovers;
    size_t leftover_count, leftover_capacity;
    fb_tally leftover_kinds; /* numbers them */
} fb_matching;

/* Pairs cells that did the same work with the same parameters. */
fb_matching fb_match_cells(const fb_results *subject, const fb_results *reference);

/* Pairs every cell with the one that `variant` of the reference ran on the same input. */
fb_matching fb_match_baseline(const fb_results *subject, const fb_results *reference,
                              const char *variant);

/* The reference's time over the subject's for a range of pairs, leaving out those without both.
 * `ratios` has room for them all. Returns their number. */
size_t fb_time_ratios(const fb_matching *matching, size_t first, size_t end, const char *column,
                      double *ratios);

/* The end of the run of pairs, from `first`, with one data set and variant. */
size_t fb_end_of_method(const fb_matching *matching, size_t first);

/* The same for one place of them. */
size_t fb_end_of_group(const fb_matching *matching, size_t first);

#endif
