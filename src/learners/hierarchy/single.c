/* Single linkage: the minimum spanning tree without its last edges. */
#include "core/memory.h"
#include "learners/hierarchy/merges.h"

#include <inttypes.h>
#include <stdlib.h>

/* A cluster that the kept merges join to no other hands its number down to its rows. */
static fb_status cut(fb_trained *trained, const fb_merge *merges, fb_error *error)
{
    const size_t rows = trained->rows.rows, kept = rows - trained->params.clusters;
    int32_t *clusters = fb_trained_new_labels(trained);
    int32_t *tops = clusters ? fb_alloc(rows + kept, sizeof *tops) : NULL, count = 0;
    if (!tops)
        return FB_OUT_OF_MEMORY(error);
    memset(tops, 0xff, (rows + kept) * sizeof *tops);
    for (size_t node = rows + kept; node-- > 0;) {
        if (tops[node] < 0)
            tops[node] = count++;
        if (node >= rows)
            tops[merges[node - rows].first] = tops[merges[node - rows].second] = tops[node];
        else
            clusters[node] = tops[node];
    }
    free(tops);
    return fb_number_clusters(clusters, rows, (size_t)count, &trained->classes, error);
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    if (trained->params.clusters == 0)
        return FB_FAIL(error, FB_INVALID, "single linkage needs the number of `clusters`");
    if (trained->params.clusters > trained->rows.rows)
        return FB_FAIL(error, FB_INVALID, "clusters = %" PRIu64 " is more than the %zu rows",
                       trained->params.clusters, trained->rows.rows);
    fb_merge *merges;
    fb_status status = fb_find_merges(trained, 1, &merges, context, error);
    if (status == FB_OK)
        status = cut(trained, merges, error);
    free(merges);
    return status;
}

const fb_learner fb_learner_single = {
    .name = "single",
    .summary = "single linkage, cut into a given number of clusters",
    .abilities = FB_CLUSTERS,
    .params = {"clusters"},
    .fit = fit,
};
