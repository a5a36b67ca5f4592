/* The measurement that the studies of exact and approximate neighbours share: build an index of
 * some rows, and search it. */
#ifndef FB_STUDIES_NEIGHBORS_SEARCH_H
#define FB_STUDIES_NEIGHBORS_SEARCH_H

#include "methods/method.h"
#include "studies/study.h"

/* Places in both studies' columns. Each labels them in its own words, and adds its own. */
enum {
    FB_SEARCH_BUILD_S = 2, /* the two before it describe the input */
    FB_SEARCH_SEARCH_S,
    FB_SEARCH_TOTAL_S,
    FB_SEARCH_KERNEL_S,
    FB_SEARCH_COLUMNS
};

/* Starts as {0}. The matrices are borrowed. */
typedef struct {
    fb_matrix rows, queries; /* for the kNN graph, the queries are the rows */
    bool graph;
    size_t k;
    fb_neighbor *lists;
    size_t entries;
    const fb_method *method; /* of the last run; NULL for a command */
} fb_search_task;

/* An fb_study's `variants`, for methods that find neighbours. They all get the study's k. */
fb_status fb_search_variants(const fb_section *section, bool exact_only, fb_variants *variants,
                             fb_error *error);

/* Sets the task. With NULL queries, it is the kNN graph. */
fb_status fb_search_prepare(fb_search_task *task, fb_matrix rows, const fb_matrix *queries,
                            size_t k, fb_error *error);

void fb_search_poison(fb_search_task *task);
fb_status fb_search_measure(fb_search_task *task, const fb_cell *cell, fb_outcome *outcome,
                            fb_error *error);
fb_status fb_search_verify(const fb_search_task *task, const fb_cell *cell, fb_outcome *outcome,
                           fb_error *error);

static inline bool fb_search_is_exact(const fb_search_task *task)
{
    return task->method && task->method->agreement != FB_APPROXIMATE;
}

void fb_search_free(fb_search_task *task);

#endif
