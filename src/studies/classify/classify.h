/* The cell that `splits` and `scaling` share: train on some rows, and classify others. Those
 * studies differ only in where the rows come from. */
#ifndef FB_STUDIES_CLASSIFY_CLASSIFY_H
#define FB_STUDIES_CLASSIFY_CLASSIFY_H

#include "data/dataset.h"
#include "data/options.h"
#include "methods/method.h"
#include "studies/study.h"

/* A study's worker state. */
typedef struct {
    fb_dataset train, test; /* views of the buffers */
    float *values;
    int32_t *labels;
    fb_trained trained;
    fb_neighbor *found;
    int32_t *predicted;
} fb_classifying;

/* The rows of a data set that `numbers` lists; without a list, the first `count`. */
typedef struct {
    const fb_dataset *dataset;
    const uint32_t *numbers;
    size_t count;
} fb_selection;

/* Copies both selections, and scales them by the training rows. */
fb_status fb_classify_gather(fb_classifying *state, fb_selection train, fb_selection test,
                             fb_scale scale, fb_error *error);

/* Refuses rows that cannot be classified. `test` may have none. */
fb_status fb_classify_accepts(const fb_dataset *dataset, const fb_dataset *test, fb_scale scale,
                              fb_error *error);

extern const fb_column fb_classify_columns[];

/* The rest of an fb_study. */
void fb_classify_poison(void *opaque);
fb_status fb_classify_measure(void *opaque, const fb_cell *cell, fb_outcome *outcome,
                              fb_error *error);
fb_status fb_classify_check(void *opaque, const fb_cell *cell, fb_outcome *outcome,
                            fb_error *error);
void fb_classify_discard(void *opaque);
void fb_classify_release(void *opaque);

/* Writes train.EXTENSION and test.EXTENSION. `dataset` is the shared input's parts with class
 * names. */
fb_status fb_classify_export(const fb_classifying *state, const fb_part *dataset,
                             const char *folder, const char *format, fb_error *error);

#define FB_INDEX_CAVEAT                                                                            \
    "Training a kNN or RSFK method only builds an index; the search is in the prediction time."

#define FB_TRADITIONAL_FOOTNOTE                                                                    \
    "opf-traditional is the algorithm as published, and takes one pair at a time on one thread."

#endif
