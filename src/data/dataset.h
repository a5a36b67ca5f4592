/* A data set in memory. */
#ifndef FB_DATA_DATASET_H
#define FB_DATA_DATASET_H

#include "core/error.h"
#include "data/encoding.h"

#include <stdbool.h>

enum { FB_DISTANCE_NAME_SIZE = 32 };

/* Starts as {0}, and owns all that it points to. */
typedef struct {
    size_t rows, features;
    float *values;   /* row-major */
    int32_t *labels; /* class numbers from 0; NULL if the rows are unlabelled */
    size_t classes;
    char **class_names; /* spelled as in the file; in numeric order, or else in byte order */

    /* Set by fb_data_load, and NULL in a subset. */
    fb_encoding *encoding; /* how the file's columns became the features */
    uint8_t *marks; /* one for each value (refit.h); NULL if no value depends on other rows */
    char *notes;    /* what the reader decided, as "key: value\n" lines */
    char *reading;  /* where the labels came from and what was left out, for the summary */
    char distance[FB_DISTANCE_NAME_SIZE]; /* that the file says it is meant for, or "" */
    int32_t *queries; /* each row's qid in `query_names`, or -1; NULL if no row has one */
    fb_dictionary query_names;
    size_t scene_height; /* if the file held the pixels of a scene, column by column; else 0 */
} fb_dataset;

/* The label of the pixels that a scene's ground truth leaves open. */
#define FB_UNLABELLED_PIXEL "0"

static inline fb_matrix fb_dataset_matrix(const fb_dataset *dataset)
{
    return (fb_matrix){dataset->values, dataset->rows, dataset->features};
}

void fb_dataset_free(fb_dataset *dataset);

enum { FB_WARNING_SIZE = 400 };

/* Copies out one of the "warning" notes, counting from 0. False if there are no more. */
bool fb_notes_warning(const char *notes, size_t index, char text[FB_WARNING_SIZE]);

/* One line on what was read: the shape, the labels' place and what was left out. */
void fb_dataset_summary(const fb_dataset *dataset, char text[FB_WARNING_SIZE]);

/* Gives a data set that has no class names copies of these. */
fb_status fb_dataset_name_classes(fb_dataset *dataset, char *const *names, size_t count,
                                  fb_error *error);

/* A copy of the listed rows, in that order, with the same class numbers and names. */
fb_status fb_dataset_take(const fb_dataset *dataset, const uint32_t *rows, size_t count,
                          fb_dataset *subset, fb_error *error);

/* Keeps only the listed rows, which must ascend, in place. */
void fb_dataset_keep(fb_dataset *dataset, const uint32_t *rows, size_t count);

/* Fits on `training`, and scales it and `test` (which may be NULL) in place. If `training` has an
 * encoding, the scaler is kept there, and queries read with it are scaled too. */
fb_status fb_dataset_scale(fb_scale kind, fb_dataset *training, fb_dataset *test, fb_error *error);

/* Rows whose features equal an earlier row's, and those of them whose label differs from it. */
fb_status fb_dataset_count_duplicates(const fb_dataset *dataset, size_t *duplicates,
                                      size_t *conflicts, fb_error *error);

#endif
