#include "cpu/index/part.h"

#include <math.h>

enum { MOST_BOXED_WORDS = 32 }; /* later axes would cost a box more than they add */

typedef struct {
    const fb_cpu_build *build;
    const fb_strategy *strategy;
    fb_cpu_part *part;
    uint32_t *slots;
    fb_spinlock lock; /* guards the coding's maxima */
} layout;

/* The least and the most of a panel's values, feature by feature. */
static void enclose_floats(const int32_t *panel, size_t features, float *low)
{
    for (size_t f = 0; f < features; f++) {
        float values[FB_PANEL];
        memcpy(values, panel + f * FB_PANEL, sizeof values);
        float least = values[0], most = values[0];
#pragma omp simd reduction(min : least) reduction(max : most)
        for (size_t i = 0; i < FB_PANEL; i++) {
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
        low[f] = least;
        low[features + f] = most;
    }
}

static void widen_shorts(const int16_t *restrict values, size_t count, int16_t *restrict low,
                         int16_t *restrict high)
{
    for (size_t i = 0; i < count; i++) {
        low[i] = (int16_t)(values[i] < low[i] ? values[i] : low[i]);
        high[i] = (int16_t)(values[i] > high[i] ? values[i] : high[i]);
    }
}

/* From `count` rows as queries hold them, whose factor of -2 swaps the two corners. */
static void enclose_shorts(const int32_t *const *rows, size_t count, size_t words, int32_t *corners)
{
    int16_t *low = memcpy(corners, rows[0], words * sizeof *corners);
    int16_t *high = memcpy(corners + words, rows[0], words * sizeof *corners);
    for (size_t i = 1; i < count; i++)
        widen_shorts((const int16_t *)rows[i], 2 * words, high, low);
    for (size_t i = 0; i < 4 * words; i++)
        low[i] = (int16_t)(low[i] / -2);
}

static void code_panel(const layout *work, const fb_kd_node *leaf, float *box)
{
    enum { AHEAD = 4, LINE = 16, MOST_PREFETCHED = 256 };
    const fb_cpu_part *part = work->part;
    const fb_cpu_kernels *kernels = work->build->kernels;
    const size_t first = (size_t)leaf->leaf * FB_PANEL, features = work->build->rows.features;
    memcpy(box, fb_coded_row(&part->coded, first), features * sizeof *box);
    memcpy(box + features, box, features * sizeof *box);
    for (size_t lane = 0; lane < FB_PANEL; lane++) {
        for (size_t f = 0; lane + AHEAD < leaf->count && f < features && f < MOST_PREFETCHED;
             f += LINE)
            __builtin_prefetch(fb_coded_row(&part->coded, first + lane + AHEAD) + f);
        if (lane < leaf->count) {
            kernels->widen(fb_coded_row(&part->coded, first + lane), features, box, box + features);
            fb_code_row(&part->coded, first + lane, &part->coding, kernels);
        } else {
            part->coded.terms[first + lane] = part->coded.terms[first];
        }
        part->offsets[first + lane] = part->coded.terms[first + lane].norm;
    }
}

static void lay_out_axes(const layout *work, const fb_kd_node *leaf, int32_t *corners)
{
    const fb_cpu_part *part = work->part;
    const fb_strategy *strategy = work->strategy;
    const size_t first = (size_t)leaf->leaf * FB_PANEL, stride = fb_axes_row_words(&part->axes);
    const size_t words = fb_stage_words(part->axes.stages);
    const int32_t *rows[FB_PANEL], *lengths[FB_PANEL];
    for (size_t lane = 0; lane < leaf->count; lane++) {
        const size_t position = strategy->positions[leaf->first + lane];
        int32_t *own = part->coded.axis_words + (first + lane) * stride;
        part->coded.terms[first + lane].axis_residual = fb_axes_encode(
            &part->axes, strategy->points + position * 2 * words, strategy->lengths[position], own);
        rows[lane] = own;
        lengths[lane] = own + words;
    }
    int32_t *panel = part->axis_panels + first * stride;
    fb_make_panel(FB_INT16, 0, rows, leaf->count, FB_PANEL, words, panel);
    fb_make_panel(FB_FLOAT32, 0, lengths, leaf->count, FB_PANEL, part->axes.stages,
                  panel + words * FB_PANEL);
    enclose_shorts(rows, leaf->count, part->corner_words, corners);
}

static void lay_out_panel(const layout *work, size_t panel)
{
    const fb_cpu_part *part = work->part;
    const fb_grid *grid = &part->coding.grid;
    const size_t at = part->tree.leaves[panel], first = panel * FB_PANEL;
    const fb_kd_node *leaf = &part->tree.nodes[at];
    const int32_t *rows[FB_PANEL];
    part->lowest_rows[at] = FB_NO_ROW;
    for (size_t lane = 0; lane < FB_PANEL; lane++) {
        const uint32_t row =
            lane < leaf->count ? work->strategy->survey.members[leaf->first + lane] : FB_NO_ROW;
        work->slots[first + lane] = row;
        part->lowest_rows[at] = row < part->lowest_rows[at] ? row : part->lowest_rows[at];
        rows[lane] =
            row == FB_NO_ROW ? NULL : fb_coded_words(&part->coded, &part->coding, first + lane);
        __builtin_prefetch(rows[lane]);
    }
    part->present[panel] = UINT64_MAX >> (FB_PANEL - leaf->count);
    float *box = part->boxes + 2 * grid->features * at;
    int32_t *values = part->panels + first * grid->words;
    if (grid->format != FB_FLOAT32)
        code_panel(work, leaf, box);
    fb_make_panel(grid->format, work->build->kernels->byte_bias, rows, leaf->count, FB_PANEL,
                  grid->words, values);
    if (grid->format == FB_FLOAT32)
        enclose_floats(values, grid->features, box);
    else if (part->axes.stages)
        lay_out_axes(work, leaf, part->corners + 2 * part->corner_words * at);
    else if (part->corners)
        enclose_shorts(rows, leaf->count, grid->words, part->corners + 2 * grid->words * at);
}

static void lay_out_panels(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    layout *work = state;
    for (size_t panel = first; panel < end; panel++)
        lay_out_panel(work, panel);
    const fb_row_terms *terms = work->part->coded.terms;
    fb_row_terms most = {0};
    for (size_t slot = first * FB_PANEL; terms && slot < end * FB_PANEL; slot++) {
        most.norm = terms[slot].norm > most.norm ? terms[slot].norm : most.norm;
        most.residual = terms[slot].residual > most.residual ? terms[slot].residual : most.residual;
        if (terms[slot].axis_residual > most.axis_residual)
            most.axis_residual = terms[slot].axis_residual;
    }
    fb_coding *coding = &work->part->coding;
    fb_spin_lock(&work->lock);
    coding->longest = fmaxf(coding->longest, (float)(sqrt((double)most.norm) * (1 + 0x1p-20)));
    coding->most_residual = fmaxf(coding->most_residual, most.residual);
    coding->axis_residual = fmax(coding->axis_residual, most.axis_residual);
    fb_spin_unlock(&work->lock);
}

static void enclose_branches(const fb_cpu_kernels *kernels, fb_cpu_part *part)
{
    const size_t features = part->coding.grid.features, words = part->corner_words;
    for (size_t at = part->tree.node_count; at-- > 0;) {
        fb_kd_node *node = &part->tree.nodes[at];
        const size_t right = node->right;
        if (!right)
            continue;
        if (part->axes.stages)
            node->cut *= part->axes.scale;
        part->lowest_rows[at] =
            (uint32_t)fb_min_size(part->lowest_rows[at + 1], part->lowest_rows[right]);
        float *box = part->boxes + 2 * features * at;
        memcpy(box, box + 2 * features, 2 * features * sizeof *box);
        for (size_t side = 0; side < 2; side++)
            kernels->widen(part->boxes + (2 * right + side) * features, features, box,
                           box + features);
        if (!part->corners)
            continue;
        int32_t *own = part->corners + 2 * words * at;
        memcpy(own, own + 2 * words, 2 * words * sizeof *own);
        for (size_t side = 0; side < 2; side++)
            widen_shorts((const int16_t *)(part->corners + (2 * right + side) * words), 2 * words,
                         (int16_t *)own, (int16_t *)(own + words));
    }
}

static void allocate(fb_cpu_part *part, fb_arena *arena)
{
    const fb_grid *grid = &part->coding.grid;
    const size_t slots = part->coded.count, nodes = part->tree.node_count;
    part->panels = fb_arena_alloc(arena, slots, grid->words * sizeof(int32_t));
    part->present = fb_arena_alloc(arena, part->tree.leaf_count, sizeof *part->present);
    part->boxes = fb_arena_alloc(arena, 2 * nodes, grid->features * sizeof(float));
    part->lowest_rows = fb_arena_alloc(arena, nodes, sizeof *part->lowest_rows);
    if (grid->format == FB_FLOAT32)
        return;
    part->coded.words = fb_arena_alloc(arena, slots, grid->words * sizeof(int32_t));
    part->coded.terms = fb_arena_alloc(arena, slots, sizeof *part->coded.terms);
    part->offsets = fb_arena_alloc(arena, slots, sizeof *part->offsets);
    part->corner_words = grid->format == FB_INT16 && part->queries_descend ? grid->words : 0;
    if (part->axes.stages) {
        const size_t bytes = fb_axes_row_words(&part->axes) * sizeof(int32_t);
        part->coded.axis_words = fb_arena_alloc(arena, slots, bytes);
        part->axis_panels = fb_arena_alloc(arena, slots, bytes);
        part->corner_words = fb_min_size(fb_stage_words(part->axes.stages), MOST_BOXED_WORDS);
        part->coding.axis_gain = part->axes.scale * part->axes.stretch / grid->scale;
    }
    if (part->corner_words)
        part->corners = fb_arena_alloc(arena, 2 * nodes + FB_WIDEST_VECTOR,
                                       part->corner_words * sizeof(int32_t));
}

bool fb_part_lay_out(const fb_cpu_build *build, const fb_strategy *strategy, fb_cpu_part *part)
{
    const size_t features = build->rows.features;
    *part = (fb_cpu_part){.axes = strategy->axes,
                          .graph_descends = strategy->graph_descends,
                          .queries_descend = strategy->queries_descend,
                          .tree = strategy->tree};
    /* A descent skips whole leaves, so they keep their holes; a sweep wants full panels. */
    if (!part->graph_descends)
        fb_kdtree_pack(&part->tree);
    const size_t panels = part->tree.leaf_count;
    layout work = {build,
                   strategy,
                   part,
                   fb_arena_alloc(build->arena, panels, sizeof(uint32_t[FB_PANEL])),
                   {0}};
    float *origin = fb_arena_alloc(build->arena, features, sizeof *origin);
    if (build->arena->failed)
        return false;
    part->coding = fb_coding_make(strategy->format, &strategy->survey, features, origin);
    part->coded = (fb_coded){.matrix = build->rows, .rows = work.slots, .count = panels * FB_PANEL};
    allocate(part, build->arena);
    if (build->arena->failed)
        return false;
    fb_parallel_for(build->threads, panels, fb_grain(FB_PANEL * (features + 8)), lay_out_panels,
                    &work);
    enclose_branches(build->kernels, part);
    return true;
}
