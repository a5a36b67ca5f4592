/* Unfiltered distances from a few sampled rows to all rows, for spot checks. */
#ifndef FB_STUDIES_CHECKS_PROBES_H
#define FB_STUDIES_CHECKS_PROBES_H

#include "index/neighbor.h"
#include "methods/learner.h"
#include "metric/distance.h"

#include <math.h>

/* One pass over the rows serves this many probes. */
enum { FB_PROBES = 4 };

typedef float fb_probe_distances __attribute__((vector_size(FB_PROBES * sizeof(float))));

/* Element [row][p] is the distance from probes[p] to the row, by the definition. NULL if memory is
 * short; release with free(). */
fb_probe_distances *fb_probe(fb_metric_id metric, fb_matrix rows, const fb_query probes[FB_PROBES],
                             fb_threads threads);

/* What a cell's statement is called (fb_outcome_agree), so that only cells under one metric have
 * to agree. */
typedef struct {
    char text[80];
} fb_statement_name;
fb_statement_name fb_name_statement(const char *name, fb_metric_id metric);

/* The same, for the cells that also have one learner with the same parameters. */
fb_statement_name fb_name_learner_statement(const char *name, const fb_trained *trained);

/* The step at which to sample `count` items of `cost` operations each, so that the check stays
 * near a millisecond: 1 for a small result. */
size_t fb_sample_step(size_t count, size_t cost);

/* Whether a reported distance is the true one: exactly, or allowing for another order of sums. */
static inline bool fb_distance_matches(float reported, float distance, bool exactly)
{
    return reported == distance || (!exactly && fabsf(reported - distance) <= 1e-3F * distance);
}

#endif
