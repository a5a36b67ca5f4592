/* A data set in memory. */
#ifndef FB_DATA_DATASET_H
#define FB_DATA_DATASET_H

#include "core/error.h"

typedef struct {
    size_t rows, features;
    float *values;   /* row-major */
    int32_t *labels; /* class numbers from 0; NULL if the rows are unlabelled */
    size_t classes;
    char **class_names; /* spelled as in the file */
} fb_dataset;

static inline fb_matrix fb_dataset_matrix(const fb_dataset *dataset)
{
    return (fb_matrix){dataset->values, dataset->rows, dataset->features};
}

#endif
