#include "cpu/index/strategy.h"

#include "cpu/index/coding.h"
#include "index/backend.h"
#include "index/heap.h"

#include <math.h>

enum { SAMPLES = 32, LEAST_FILTERED_FEATURES = 5, LEAST_SPLIT_ROWS = 2048 };

/* One leaf, as seen from one of its rows. */
typedef struct {
    uint32_t row;
    const float *point; /* in the tree's space, like the box */
    float *low, *high;
    float radius;                /* the distance to the nearest other row */
    double spread;               /* the length from there to the median row */
    fb_neighbor others[SAMPLES]; /* the other samples */
} leaf_sample;

typedef struct {
    const fb_cpu_build *build;
    const fb_strategy *strategy;
    fb_matrix space; /* that the tree cuts */
    float *corners;
    size_t count;
    leaf_sample leaves[SAMPLES];
} leaf_samples;

fb_status fb_strategy_check(const char *route, const fb_cpu_kernels *kernels, fb_error *error)
{
    static const char *const words[] = {"sweep", "tree", "fp32",  "int16",
                                        "int8",  "axes", "parts", NULL};
    FB_TRY(fb_check_route(words, route, error));
    const bool bytes = fb_route_has(route, "int8"), shorts = fb_route_has(route, "int16");
    const bool floats = fb_route_has(route, "fp32"), axes = fb_route_has(route, "axes");
    const bool tree = fb_route_has(route, "tree");
    if (bytes + shorts + floats > 1 || (floats && axes) || (tree && fb_route_has(route, "sweep")))
        return FB_FAIL(error, FB_INVALID, "the words of the route '%s' exclude each other", route);
    const bool integers = bytes || shorts || axes || fb_route_has(route, "parts");
    if (kernels &&
        ((integers && !kernels->tile[FB_INT16]) || (tree && !kernels->reach[FB_FLOAT32])))
        return FB_FAIL(error, FB_UNAVAILABLE,
                       "the kernel '%s' cannot take the route '%s' under this metric",
                       kernels->name, route);
    return FB_OK;
}

static const fb_kd_node *sampled_leaf(const leaf_samples *samples, size_t i)
{
    const fb_kdtree *tree = &samples->strategy->tree;
    return &tree->nodes[tree->leaves[(2 * i + 1) * tree->leaf_count / (2 * samples->count)]];
}

static void take_sample(leaf_samples *samples, size_t number)
{
    const fb_cpu_kernels *kernels = samples->build->kernels;
    const fb_matrix rows = samples->build->rows, space = samples->space;
    const fb_strategy *strategy = samples->strategy;
    const fb_kd_node *node = sampled_leaf(samples, number);
    const uint32_t *members = strategy->survey.members + node->first;
    const uint32_t *positions = strategy->positions ? strategy->positions + node->first : members;
    leaf_sample *leaf = &samples->leaves[number];
    leaf->point = fb_row(space, positions[node->count / 2]);
    leaf->low = memcpy(samples->corners + 2 * number * space.features, leaf->point,
                       space.features * sizeof(float));
    leaf->high = memcpy(leaf->low + space.features, leaf->point, space.features * sizeof(float));
    fb_neighbor others[FB_PANEL], sorted[FB_PANEL];
    for (size_t i = 0; i < node->count; i++) {
        others[i].row = members[i];
        kernels->widen(fb_row(space, positions[i]), space.features, leaf->low, leaf->high);
    }
    kernels->measure(fb_row(rows, leaf->row), rows, others, node->count);
    const size_t half = node->count / 2 + 1;
    fb_heap_clear(sorted, half);
    for (size_t i = 0; i < node->count; i++)
        fb_heap_offer(sorted, half, others[i]);
    fb_heap_sort(sorted, half);
    leaf->radius = sorted[half > 1].distance;
    leaf->spread = sqrt((double)sorted[half - 1].distance) - sqrt((double)leaf->radius);
    for (size_t i = 0; i < samples->count; i++)
        leaf->others[i].row = samples->leaves[i].row;
    kernels->measure(fb_row(rows, leaf->row), rows, leaf->others, samples->count);
}

static void take_samples(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    for (size_t i = first; i < end; i++)
        take_sample(state, i);
}

/* The share of the other leaves that a row's nearest neighbour could be in. */
static double reached_share(const leaf_samples *samples, int32_t *panel)
{
    const size_t count = samples->count, features = samples->space.features;
    if (count < 2 || !samples->build->kernels->reach[FB_FLOAT32])
        return 1;
    const int32_t *points[SAMPLES];
    int32_t limits[FB_PANEL] = {0};
    for (size_t i = 0; i < count; i++) {
        points[i] = (const int32_t *)(const void *)samples->leaves[i].point;
        limits[i] = (int32_t)fb_float_bits(samples->leaves[i].radius);
    }
    fb_make_panel(FB_FLOAT32, 0, points, count, FB_PANEL, features, panel);
    int reached = 0;
    for (size_t i = 0; i < count; i++)
        reached += __builtin_popcountll(samples->build->kernels->reach[FB_FLOAT32](
            panel, limits, (((uint64_t)1 << count) - 1) ^ (uint64_t)1 << i,
            (const void *)samples->leaves[i].low, (const void *)samples->leaves[i].high, features));
    return reached / (double)(count * (count - 1));
}

/* The filter admits rows up to four residuals too far. While that is small beside the spread of a
 * leaf's distances, it admits few more than it must. This is the step that keeps it so. */
static double coarsest_step(const leaf_sample *leaf, size_t features)
{
    return 0.35 * leaf->spread / (4 * sqrt((double)features / 12));
}

/* A format may be too coarse for a few leaves, unless it lumps many rows together. */
static bool is_fine_enough(const leaf_samples *samples, fb_precision format)
{
    const size_t features = samples->build->rows.features, count = samples->count;
    if (!samples->build->kernels->tile[format] || features < LEAST_FILTERED_FEATURES)
        return false;
    const double step = fb_coding_step(format, &samples->strategy->survey, features);
    size_t coarse = 0, lumped = 0;
    for (size_t i = 0; i < count; i++) {
        const leaf_sample *leaf = &samples->leaves[i];
        if (step <= coarsest_step(leaf, features))
            continue;
        coarse++;
        for (size_t j = 0; j < count; j++)
            lumped += j != i && leaf->others[j].distance < step * step * (double)features;
    }
    return 4 * coarse <= count && 64 * lumped <= count * count;
}

/* Whether the filter, though too coarse for many leaves, would still exclude nearly all pairs. So
 * it is where those leaves are small, tight clusters. */
static bool excludes_enough(const leaf_samples *samples, fb_precision format)
{
    const size_t features = samples->build->rows.features, count = samples->count;
    if (!samples->build->kernels->tile[format] || features < LEAST_FILTERED_FEATURES)
        return false;
    const double step = fb_coding_step(format, &samples->strategy->survey, features);
    const double slack = 4 * step * sqrt((double)features / 12);
    size_t admitted = 0;
    for (size_t i = 0; i < count; i++) {
        const leaf_sample *leaf = &samples->leaves[i];
        const double reach = pow(sqrt((double)leaf->radius) + slack, 2);
        for (size_t j = 0; step > coarsest_step(leaf, features) && j < count; j++)
            admitted += j != i && leaf->others[j].distance <= reach;
    }
    return 100 * admitted <= count * count;
}

/* Around the leaves that this grid is too coarse for, looks for the ball with the most samples that
 * a grid of its own would tell apart. Its size is set by most of them, since one may be wild. */
static void find_core(const leaf_samples *samples, double share, fb_strategy *strategy)
{
    const float steps = 4000, margin = 2;
    const size_t features = samples->build->rows.features;
    const double step = fb_coding_step(FB_INT16, &strategy->survey, features);
    size_t most = share < 0.03 ? SAMPLES * 3 / 4 : 2;
    for (size_t i = 0; i < samples->count; i++) {
        const leaf_sample *leaf = &samples->leaves[i];
        const double needed = coarsest_step(leaf, features);
        fb_neighbor sorted[SAMPLES];
        size_t inside = 0;
        fb_heap_clear(sorted, samples->count);
        for (size_t j = 0; j < samples->count; j++) {
            const double widest =
                steps * fmin(needed, coarsest_step(&samples->leaves[j], features));
            if (leaf->others[j].distance < widest * widest) {
                fb_heap_offer(sorted, samples->count, leaf->others[j]);
                inside++;
            }
        }
        if (step <= needed || inside < most)
            continue;
        fb_heap_sort(sorted, samples->count);
        const float distance = margin * margin * sorted[inside * 3 / 4].distance;
        if (inside > most || distance < strategy->core_distance) {
            most = inside;
            strategy->core = fb_row(samples->build->rows, leaf->row);
            strategy->core_distance = distance;
        }
    }
}

static fb_precision choose_format(const leaf_samples *samples, double share)
{
    const fb_cpu_build *build = samples->build;
    const fb_strategy *strategy = samples->strategy;
    if (fb_route_has(build->route, "fp32") ||
        isinf(fb_coding_step(FB_INT16, &strategy->survey, build->rows.features)))
        return FB_FLOAT32;
    if (fb_route_has(build->route, "int16"))
        return FB_INT16;
    /* Behind axes, pairs are scored one by one, and memory is the limit. */
    const bool sweeps = share >= 0.2 && !fb_route_has(build->route, "tree");
    const bool gains = strategy->axes.stages || (build->kernels->quick_bytes && sweeps);
    if (fb_route_has(build->route, "int8") || (gains && is_fine_enough(samples, FB_INT8)))
        return FB_INT8;
    const bool serves =
        is_fine_enough(samples, FB_INT16) || (share >= 0.1 && excludes_enough(samples, FB_INT16));
    return serves || fb_route_has(build->route, "axes") ? FB_INT16 : FB_FLOAT32;
}

static void decide(const leaf_samples *samples, double share, fb_strategy *strategy)
{
    const fb_cpu_build *build = samples->build;
    strategy->format = choose_format(samples, share);
    /* In a graph, a sweep scores each pair once where a descent scores it from both sides. */
    const bool bytes = strategy->format == FB_INT8 && !strategy->axes.stages;
    const bool tree = fb_route_has(build->route, "tree"),
               sweep = fb_route_has(build->route, "sweep");
    strategy->graph_descends = tree || (!sweep && !bytes && share < 0.4);
    strategy->queries_descend =
        tree || (!sweep && !bytes && (strategy->axes.stages || share < 0.6));
    if (strategy->format == FB_FLOAT32 && build->kernels->tile[FB_INT16] &&
        !fb_route_has(build->route, "fp32") && build->rows.features >= LEAST_FILTERED_FEATURES &&
        strategy->survey.count >= LEAST_SPLIT_ROWS)
        find_core(samples, share, strategy);
    if (!strategy->core && fb_route_has(build->route, "parts")) {
        strategy->core = fb_row(build->rows, samples->leaves[0].row);
        strategy->core_distance = samples->leaves[0].others[samples->count / 2].distance;
    }
}

static bool grow_over_axes(const fb_cpu_build *build, fb_strategy *strategy, fb_arena *scratch)
{
    const size_t count = strategy->survey.count, width = strategy->axes.basis.features;
    uint32_t *members = strategy->survey.members;
    strategy->points = fb_arena_alloc(scratch, count, width * sizeof(float));
    strategy->lengths = fb_arena_alloc(scratch, count, sizeof(float));
    strategy->positions = fb_arena_alloc(scratch, count, sizeof(uint32_t));
    uint32_t *before = fb_arena_alloc(scratch, count, sizeof *before);
    if (scratch->failed || !fb_axes_project_members(build, &strategy->survey, &strategy->axes,
                                                    strategy->points, strategy->lengths))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        strategy->positions[i] = i;
        before[i] = members[i];
    }
    if (!fb_kdtree_build(&strategy->tree, (fb_matrix){strategy->points, count, width},
                         strategy->positions, count, build->threads, build->arena))
        return false;
    for (size_t i = 0; i < count; i++)
        members[i] = before[strategy->positions[i]];
    return true;
}

static bool plan(const fb_cpu_build *build, fb_strategy *strategy, fb_arena *scratch)
{
    const fb_survey *survey = &strategy->survey;
    if (strategy->axes.stages ? !grow_over_axes(build, strategy, scratch)
                              : !fb_kdtree_build(&strategy->tree, build->rows, survey->members,
                                                 survey->count, build->threads, build->arena))
        return false;
    leaf_samples samples = {build, strategy, build->rows,
                            .count = fb_min_size(strategy->tree.leaf_count, SAMPLES)};
    if (strategy->axes.stages)
        samples.space = (fb_matrix){strategy->points, survey->count, strategy->axes.basis.features};
    samples.corners = fb_arena_alloc(scratch, samples.space.features, sizeof(float[2 * SAMPLES]));
    int32_t *panel = fb_arena_alloc(scratch, samples.space.features, sizeof(int32_t[FB_PANEL]));
    if (scratch->failed)
        return false;
    for (size_t i = 0; i < samples.count; i++) {
        const fb_kd_node *node = sampled_leaf(&samples, i);
        samples.leaves[i].row = survey->members[node->first + node->count / 2];
    }
    fb_parallel_for(build->threads, samples.count, fb_grain(FB_PANEL * (build->rows.features + 64)),
                    take_samples, &samples);
    decide(&samples, reached_share(&samples, panel), strategy);
    return true;
}

bool fb_strategy_choose(const fb_cpu_build *build, fb_survey survey, fb_strategy *strategy,
                        fb_arena *scratch)
{
    *strategy = (fb_strategy){.survey = survey};
    /* A route that names a format, but not the axes, goes without them. */
    const bool plain = fb_route_has(build->route, "fp32") || fb_route_has(build->route, "int16") ||
                       fb_route_has(build->route, "int8");
    if (build->kernels->tile[FB_INT16] && (!plain || fb_route_has(build->route, "axes")) &&
        isfinite(fb_coding_step(FB_INT16, &survey, build->rows.features)) &&
        !fb_axes_choose(build, &survey, &strategy->axes))
        return false;
    if (!plan(build, strategy, scratch))
        return false;
    if (strategy->format != FB_FLOAT32 || !strategy->axes.stages)
        return true;
    /* The axes are integers too, and no finer. */
    *strategy = (fb_strategy){.survey = survey};
    return plan(build, strategy, scratch);
}
