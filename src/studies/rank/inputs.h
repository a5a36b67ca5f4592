/* A data set of the ranking study: the parts of a cross-validation, or a generator. */
#ifndef FB_STUDIES_RANK_INPUTS_H
#define FB_STUDIES_RANK_INPUTS_H

#include "rank/methods/learn.h"
#include "studies/study.h"

/* Checks the section's keys; it touches no file. A generated set has 0 folds. */
fb_status fb_rank_inputs_check(const fb_source *source, size_t *folds, fb_error *error);

/* An fb_study's `locate` and `load`. */
fb_status fb_rank_inputs_locate(const fb_source *source, fb_error *error);
fb_status fb_rank_inputs_load(const fb_source *source, fb_shared_input *shared, fb_error *error);

/* Starts as {0}. Free it even after a failure. */
typedef struct {
    fb_rank_settings settings; /* as fb_rank_settings_read leaves them */
    fb_queries train, validation, test;
} fb_rank_inputs;

/* The fold of the cell's round, or for a generated set new queries of these sizes. */
fb_status fb_rank_inputs_prepare(fb_rank_inputs *inputs, const fb_cell *cell, double queries,
                                 double factors, fb_error *error);
void fb_rank_inputs_free(fb_rank_inputs *inputs);

#endif
