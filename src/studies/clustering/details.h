/* A cell's clusters, as the files of a result folder. */
#ifndef FB_STUDIES_CLUSTERING_DETAILS_H
#define FB_STUDIES_CLUSTERING_DETAILS_H

#include "data/dataset.h"
#include "studies/study.h"

typedef struct {
    fb_matrix rows;
    const uint32_t *numbers; /* of the rows in their data set; NULL if they are all of it */
    const int32_t *clusters;
} fb_clustered_rows;

/* Writes the details that the cell asks for. `dataset` is the shared input's parts. */
fb_status fb_describe_clusters(const fb_clustered_rows *result, const fb_cell *cell,
                               const fb_part *dataset, fb_details *details, fb_error *error);

#endif
