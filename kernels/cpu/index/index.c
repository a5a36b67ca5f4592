#include "cpu/index/index.h"

#include "cpu/index/strategy.h"

#include <stdlib.h>

/* A descent skips whole leaves, so they keep their holes; a sweep wants full panels. */
static void fill_slots(fb_cpu_index *index, const fb_survey *survey, uint32_t *slots)
{
    memset(slots, 0xff, index->panel_count * FB_PANEL * sizeof *slots);
    for (size_t panel = 0; panel < index->panel_count; panel++) {
        size_t first = panel * FB_PANEL, count;
        if (index->descends) {
            const fb_kd_node *leaf = &index->tree.nodes[index->tree.leaves[panel]];
            first = leaf->first;
            count = leaf->count;
        } else {
            count = fb_min_size(survey->count - first, FB_PANEL);
        }
        memcpy(slots + panel * FB_PANEL, survey->kept + first, count * sizeof *slots);
        index->present[panel] = UINT64_MAX >> (FB_PANEL - count);
    }
}

/* The least and the most of `count` words, feature by feature. */
static void enclose_words(fb_precision format, const int32_t *words, size_t count, int32_t *low,
                          int32_t *high)
{
    if (format == FB_FLOAT32) {
        float values[FB_PANEL];
        memcpy(values, words, count * sizeof *words);
        float least = values[0], most = values[0];
#pragma omp simd reduction(min : least) reduction(max : most)
        for (size_t i = 0; i < count; i++) {
            least = values[i] < least ? values[i] : least;
            most = values[i] > most ? values[i] : most;
        }
        memcpy(low, &least, sizeof least);
        memcpy(high, &most, sizeof most);
        return;
    }
    int16_t values[FB_PANEL][2], least[2] = {INT16_MAX, INT16_MAX},
                                 most[2] = {INT16_MIN, INT16_MIN};
    memcpy(values, words, count * sizeof *words);
    for (size_t half = 0; half < 2; half++) {
        for (size_t i = 0; i < count; i++) {
            least[half] = (int16_t)(values[i][half] < least[half] ? values[i][half] : least[half]);
            most[half] = (int16_t)(values[i][half] > most[half] ? values[i][half] : most[half]);
        }
    }
    memcpy(low, least, sizeof least);
    memcpy(high, most, sizeof most);
}

static void lay_out_panel(fb_cpu_index *index, size_t panel)
{
    const size_t words = index->coding.grid.words, first = panel * FB_PANEL;
    int32_t *values = index->panels + first * words;
    fb_coded_to_panel(&index->coded, &index->coding, first, values);
    for (size_t lane = 0; lane < FB_PANEL; lane++) {
        const size_t slot = index->present[panel] >> lane & 1 ? first + lane : first;
        index->offsets[first + lane] = index->coded.terms[slot].offset;
    }
    if (!index->descends)
        return;
    int32_t *low = index->corners + 2 * words * index->tree.leaves[panel];
    for (size_t w = 0; w < words; w++)
        enclose_words(index->coding.grid.format, values + w * FB_PANEL, FB_PANEL, low + w,
                      low + words + w);
}

static void lay_out_panels(void *index, size_t first, size_t end, int thread)
{
    (void)thread;
    for (size_t panel = first; panel < end; panel++)
        lay_out_panel(index, panel);
}

static void enclose_branches(fb_cpu_index *index)
{
    const size_t words = index->coding.grid.words;
    for (size_t node = index->tree.node_count; node-- > 0;) {
        const size_t right = index->tree.nodes[node].right;
        int32_t *own = index->corners + 2 * words * node;
        const int32_t *a = own + 2 * words, *b = index->corners + 2 * words * right;
        for (size_t w = 0; right && w < words; w++)
            enclose_words(index->coding.grid.format,
                          (int32_t[]){a[w], a[words + w], b[w], b[words + w]}, 4, own + w,
                          own + words + w);
    }
}

static bool lay_out(fb_cpu_index *index, const fb_survey *survey, fb_precision format,
                    fb_threads threads)
{
    fb_arena *arena = &index->arena;
    const fb_matrix rows = index->head.rows;
    const size_t panels =
        index->descends ? index->tree.leaf_count : fb_divide_up(survey->count, FB_PANEL);
    uint32_t *slots = fb_arena_alloc(arena, panels, FB_PANEL * sizeof *slots);
    float *origin = fb_arena_alloc(arena, rows.features, sizeof *origin);
    if (arena->failed)
        return false;
    index->coding = fb_coding_make(format, survey, rows.features, origin);
    const size_t word_bytes = index->coding.grid.words * sizeof(int32_t);
    index->panel_count = panels;
    index->panels = fb_arena_alloc(arena, panels * FB_PANEL, word_bytes);
    index->offsets = fb_arena_alloc(arena, panels * FB_PANEL, sizeof *index->offsets);
    index->present = fb_arena_alloc(arena, panels, sizeof *index->present);
    if (index->descends)
        index->corners = fb_arena_alloc(arena, 2 * index->tree.node_count, word_bytes);
    if (arena->failed)
        return false;
    fill_slots(index, survey, slots);
    index->coded = (fb_coded){.matrix = rows, .rows = slots, .count = panels * FB_PANEL};
    if (!fb_code_rows(&index->coded, &index->coding, index->kernels, threads, arena))
        return false;
    for (size_t slot = 0; slot < index->coded.count; slot++) {
        if (index->coded.terms[slot].residual > index->coding.most_residual)
            index->coding.most_residual = index->coded.terms[slot].residual;
    }
    fb_parallel_for(threads, panels, fb_grain(FB_PANEL * word_bytes), lay_out_panels, index);
    if (index->descends)
        enclose_branches(index);
    return true;
}

bool fb_cpu_index_build(fb_cpu_index *index, const fb_index_options *options, fb_threads threads)
{
    const fb_matrix rows = index->head.rows;
    fb_survey survey;
    fb_strategy strategy;
    if (!fb_survey_rows(&survey, rows, options->distinct, index->kernels, threads, &index->arena) ||
        !fb_kdtree_build(&index->tree, rows, survey.kept, survey.count, threads, &index->arena) ||
        !fb_strategy_choose(&strategy, options->route, rows, &survey, &index->tree, index->kernels,
                            threads))
        return false;
    index->head.original = survey.original;
    index->descends = strategy.descends;
    /* Scanning a row again is cheap in a descent, and dear in a sweep. */
    index->head.list_length = strategy.descends ? 6 : 12;
    return lay_out(index, &survey, strategy.format, threads);
}

void fb_cpu_index_score_costs(const fb_cpu_index *index, fb_cpu_costs *costs)
{
    for (size_t slot = 0; slot < index->coded.count; slot++) {
        const uint32_t row = index->coded.rows[slot];
        costs->scores[slot] =
            fb_cost_score(&index->coding, row == FB_NO_ROW ? INFINITY : costs->head.costs[row]);
    }
    for (size_t at = index->tree.node_count; index->descends && at-- > 0;) {
        const fb_kd_node *node = &index->tree.nodes[at];
        int32_t least = node->right ? costs->least[at + 1] : INT32_MAX;
        const int32_t *others = node->right ? &costs->least[node->right]
                                            : &costs->scores[(size_t)node->leaf * FB_PANEL];
        for (size_t i = 0; i < (node->right ? 1 : node->count); i++)
            least = others[i] < least ? others[i] : least;
        costs->least[at] = least;
    }
}

typedef struct {
    const fb_cpu_index *index;
    const uint32_t *components;
    uint32_t *by_slot, *by_node;
} mapping;

static void map_panels(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const mapping *work = state;
    const fb_cpu_index *index = work->index;
    const uint32_t *components = work->components;
    for (size_t panel = first; panel < end; panel++) {
        const uint32_t *rows = index->coded.rows + panel * FB_PANEL;
        uint32_t differences = 0;
        for (size_t lane = 0; lane < FB_PANEL; lane++) {
            const uint32_t component = components[rows[rows[lane] == FB_NO_ROW ? 0 : lane]];
            work->by_slot[panel * FB_PANEL + lane] = component;
            differences |= component ^ components[rows[0]];
        }
        if (index->descends)
            work->by_node[index->tree.leaves[panel]] =
                differences ? FB_NO_ROW : components[rows[0]];
    }
}

void fb_cpu_index_map_components(const fb_cpu_index *index, const uint32_t *components,
                                 uint32_t *by_slot, uint32_t *by_node, fb_threads threads)
{
    fb_parallel_for(threads, index->panel_count, 64, map_panels,
                    &(mapping){index, components, by_slot, by_node});
    for (size_t at = index->tree.node_count; index->descends && at-- > 0;) {
        const size_t right = index->tree.nodes[at].right;
        if (right)
            by_node[at] = by_node[at + 1] == by_node[right] ? by_node[right] : FB_NO_ROW;
    }
}
