/* Splits and samples. They depend only on their arguments and on which rows share a class, not on
 * how classes are spelled or numbered. docs/data.md defines them; any change is a change of the
 * results' format version. Unlabelled rows count as one class. */
#ifndef FB_DATA_SPLIT_H
#define FB_DATA_SPLIT_H

#include "data/dataset.h"

/* Row numbers, ascending. Neither part is empty, except the test part of a sample. */
typedef struct {
    uint32_t *train, *test;
    size_t train_rows, test_rows;
} fb_split;

/* Stratified, with `percent` of the rows (to four decimals), and a row of each class at least, in
 * training. Rounds count from 1, as in runs.csv. */
fb_status fb_split_percent(const fb_dataset *dataset, uint64_t seed, double percent, uint64_t round,
                           fb_split *split, fb_error *error);

/* `count` rows of each class in training. A class that has no more keeps one row for testing,
 * unless that is its only one. */
fb_status fb_split_per_class(const fb_dataset *dataset, uint64_t seed, size_t count, uint64_t round,
                             fb_split *split, fb_error *error);

/* Stratified k-fold, with fold number `fold` (from 0) as the test rows. A class of one row stays
 * in training. */
fb_status fb_split_fold(const fb_dataset *dataset, uint64_t seed, size_t folds, size_t fold,
                        uint64_t round, fb_split *split, fb_error *error);

/* Counting from 0, row i is a test row when i mod `every` = `every` - 1. */
fb_status fb_split_every(const fb_dataset *dataset, size_t every, fb_split *split, fb_error *error);

/* A stratified sample of exactly `rows` rows, as the training part. */
fb_status fb_split_sample(const fb_dataset *dataset, uint64_t seed, size_t rows, fb_split *split,
                          fb_error *error);

/* Copies out both parts. */
fb_status fb_split_apply(const fb_dataset *dataset, const fb_split *split, fb_dataset *train,
                         fb_dataset *test, fb_error *error);

void fb_split_free(fb_split *split);

#endif
