#include "cpu/index/strategy.h"

#include "cpu/index/coding.h"
#include "index/backend.h"
#include "index/heap.h"

#include <stdlib.h>

enum { SAMPLES = 32, LEAST_FILTERED_FEATURES = 5 };

/* One leaf, as seen from one of its rows. */
typedef struct {
    const float *point;
    float *low, *high;
    float radius;  /* the distance to the nearest other row */
    double spread; /* the length from there to the median row */
} sample;

static void take_sample(sample *leaf, fb_matrix rows, const uint32_t *members, size_t count,
                        const fb_cpu_kernels *kernels)
{
    leaf->point = fb_row(rows, members[count / 2]);
    memcpy(leaf->low, leaf->point, rows.features * sizeof(float));
    memcpy(leaf->high, leaf->point, rows.features * sizeof(float));
    fb_neighbor others[FB_PANEL], sorted[FB_PANEL];
    bool integral = true;
    for (size_t i = 0; i < count; i++) {
        others[i].row = members[i];
        kernels->survey(fb_row(rows, members[i]), rows.features, leaf->low, leaf->high, &integral);
    }
    kernels->measure(leaf->point, rows, others, count);
    const size_t half = count / 2 + 1;
    fb_heap_clear(sorted, half);
    for (size_t i = 0; i < count; i++)
        fb_heap_offer(sorted, half, others[i]);
    fb_heap_sort(sorted, half);
    leaf->radius = sorted[half > 1].distance;
    leaf->spread = sqrt((double)sorted[half - 1].distance) - sqrt((double)leaf->radius);
}

static bool reaches(fb_metric_id metric, const sample *from, const sample *to, size_t features)
{
    float sum = 0;
    for (size_t f = 0; f < features && sum <= from->radius; f++) {
        const float under = to->low[f] - from->point[f], over = from->point[f] - to->high[f];
        const float apart = under > over ? under : over;
        sum = fb_add(metric, sum, (fb_term){apart > 0 ? apart : 0, 0}, (fb_term){0, 0});
    }
    return sum <= from->radius;
}

/* The filter admits rows up to four residuals too far. While that is small beside the spread of a
 * leaf's distances, it admits few more than it must. */
static bool is_fine_enough(fb_precision format, const fb_survey *survey, size_t features,
                           const fb_cpu_kernels *kernels, const sample *leaves, size_t count)
{
    if (!kernels->tile[format] || features < LEAST_FILTERED_FEATURES)
        return false;
    const double residual = fb_coding_step(format, survey, features) * sqrt((double)features / 12);
    size_t coarse = 0;
    for (size_t i = 0; i < count; i++)
        coarse += 4 * residual > 0.35 * leaves[i].spread;
    return 4 * coarse <= count;
}

fb_status fb_strategy_check(const char *route, const fb_cpu_kernels *kernels, fb_error *error)
{
    static const char *const words[] = {"sweep", "tree", "fp32", "int16", "int8", NULL};
    FB_TRY(fb_check_route(words, route, error));
    const bool bytes = fb_route_has(route, "int8"), shorts = fb_route_has(route, "int16");
    if (bytes + shorts + fb_route_has(route, "fp32") > 1 ||
        (fb_route_has(route, "tree") && (bytes || fb_route_has(route, "sweep"))))
        return FB_FAIL(error, FB_INVALID, "the words of the route '%s' exclude each other", route);
    if (kernels && ((bytes && !kernels->tile[FB_INT8]) || (shorts && !kernels->tile[FB_INT16]) ||
                    (fb_route_has(route, "tree") && !kernels->reach[FB_FLOAT32])))
        return FB_FAIL(error, FB_UNAVAILABLE, "the kernel '%s' cannot take the route '%s' under %s",
                       kernels->name, route, fb_metrics[kernels->metric].name);
    return FB_OK;
}

typedef struct {
    fb_matrix rows;
    const fb_survey *survey;
    const fb_kdtree *tree;
    const fb_cpu_kernels *kernels;
    sample *leaves;
    float *corners;
    size_t count;
} sampling;

static void take_samples(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const sampling *work = state;
    for (size_t i = first; i < end; i++) {
        const size_t leaf = (2 * i + 1) * work->tree->leaf_count / (2 * work->count);
        const fb_kd_node *node = &work->tree->nodes[work->tree->leaves[leaf]];
        work->leaves[i].low = work->corners + 2 * i * work->rows.features;
        work->leaves[i].high = work->leaves[i].low + work->rows.features;
        take_sample(&work->leaves[i], work->rows, work->survey->kept + node->first, node->count,
                    work->kernels);
    }
}

bool fb_strategy_choose(fb_strategy *strategy, const char *route, fb_matrix rows,
                        const fb_survey *survey, const fb_kdtree *tree,
                        const fb_cpu_kernels *kernels, fb_threads threads)
{
    const size_t count = fb_min_size(tree->leaf_count, SAMPLES), features = rows.features;
    float *corners = fb_alloc(features, 2 * count * sizeof *corners);
    if (!corners)
        return false;
    sample leaves[SAMPLES];
    size_t reached = 0;
    fb_parallel_for(threads, count, fb_grain(FB_PANEL * features), take_samples,
                    &(sampling){rows, survey, tree, kernels, leaves, corners, count});
    for (size_t pair = 0; pair < count * count; pair++)
        reached += pair / count != pair % count &&
                   reaches(kernels->metric, &leaves[pair / count], &leaves[pair % count], features);
    const bool bytes = is_fine_enough(FB_INT8, survey, features, kernels, leaves, count);
    const bool shorts = is_fine_enough(FB_INT16, survey, features, kernels, leaves, count);
    free(corners);

    /* A sweep scores each pair once where a descent scores it from both sides, and in 8 bits it
     * runs twice as fast again. */
    const double share = count > 1 ? (double)reached / (double)(count * (count - 1)) : 1;
    strategy->descends = fb_route_has(route, "tree") ||
                         (kernels->reach[FB_FLOAT32] && share < (bytes ? 0.2 : 0.4) &&
                          !fb_route_has(route, "sweep") && !fb_route_has(route, "int8"));
    strategy->format = bytes && !strategy->descends ? FB_INT8 : shorts ? FB_INT16 : FB_FLOAT32;
    if (fb_route_has(route, "fp32"))
        strategy->format = FB_FLOAT32;
    if (fb_route_has(route, "int16") && isfinite(fb_coding_step(FB_INT16, survey, features)))
        strategy->format = FB_INT16;
    if (fb_route_has(route, "int8") && isfinite(fb_coding_step(FB_INT8, survey, features)))
        strategy->format = FB_INT8;
    return true;
}
