/* The base and the queries of a cell of the kNN study.
 *
 * A generated set is made anew for each round, and its queries are further rows of the same
 * generator. A file's queries are the first rows of its `test` file or, without one, a sample of
 * its own rows that is drawn anew for each round. */
#ifndef FB_STUDIES_NEIGHBORS_KNN_INPUTS_H
#define FB_STUDIES_NEIGHBORS_KNN_INPUTS_H

#include "data/sources/load.h"
#include "studies/study.h"

fb_status fb_knn_inputs_load(const fb_source *source, size_t most_queries, fb_shared_input *shared,
                             fb_error *error);

/* Starts as {0}. */
typedef struct {
    fb_matrix base, queries;
    fb_dataset made; /* the generated rows, or the sampled queries */
    uint64_t round;  /* of the generated rows; 0 if there are none */
} fb_knn_inputs;

fb_status fb_knn_inputs_prepare(fb_knn_inputs *inputs, const fb_cell *cell, size_t queries,
                                fb_error *error);
void fb_knn_inputs_free(fb_knn_inputs *inputs);

#endif
