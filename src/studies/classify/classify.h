/* The cell that `splits` and `scaling` share: train on some rows, and classify others. Those
 * studies differ only in where the rows come from. */
#ifndef FB_STUDIES_CLASSIFY_CLASSIFY_H
#define FB_STUDIES_CLASSIFY_CLASSIFY_H

#include "data/dataset.h"
#include "data/options.h"
#include "methods/method.h"
#include "studies/classify/columns.h"
#include "studies/study.h"

/* The candidate that did best on the validation rows (choose.h). */
typedef struct {
    fb_variant variant;
    char words[sizeof((fb_outcome){0}.words)]; /* such as "k=5" */
    double score, seconds;
} fb_choice;

/* A study's worker state. */
typedef struct {
    fb_dataset train, test; /* views of the buffers */
    float *values;
    int32_t *labels;
    uint32_t *test_numbers; /* of the test rows, in their data set */
    fb_choice choice;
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

/* Copies both selections, and imputes and scales them by the training rows. Of a precomputed
 * matrix, only the training rows' columns are kept. */
fb_status fb_classify_gather(fb_classifying *state, fb_selection train, fb_selection test,
                             fb_scale scale, const fb_cell *cell, fb_error *error);

/* Refuses rows that cannot be classified. `test` may have none. */
fb_status fb_classify_accepts(const fb_source *source, const fb_dataset *dataset,
                              const fb_dataset *test, fb_scale scale, fb_error *error);

/* Trains the cell's variant, which has no candidates, and classifies the test rows. */
fb_status fb_classify_run(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                          fb_error *error);

/* Sets the predictions against the test rows' labels. */
fb_status fb_classify_score(const fb_classifying *state, fb_outcome *outcome, fb_error *error);

/* The cell, with the variant that was chosen for it in place of its candidates. */
fb_cell fb_classify_chosen_cell(const fb_classifying *state, const fb_cell *cell);

#define FB_KEEP_PREDICTIONS_KEY                                                                    \
    {                                                                                              \
        "keep_predictions", "write each cell's predictions to predictions/CELL_ID.csv", FB_SWITCH, \
            .preset = "no"                                                                         \
    }

#define FB_LEARNER_KEYS                                                                            \
    FB_LEARNER_KEY("learner"), FB_LEARNER_KEY("evaluation_percent"),                               \
        FB_LEARNER_KEY("labelled_percent"), FB_LEARNER_KEY("k_max"), FB_LEARNER_KEY("max_loss")

/* Asks for the confusion counts and, if the config says so, the predictions. */
fb_status fb_classify_want_details(const fb_source *source, fb_points *points, fb_error *error);

/* Writes those two. `dataset` is the shared input's parts with class names. */
fb_status fb_classify_describe(const fb_classifying *state, const fb_cell *cell,
                               const fb_part *dataset, fb_details *details, fb_error *error);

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
