/* Exact tiles for every formula of metric/metric.h, compiled for each instruction set.
 *
 * One query meets a panel's 64 rows at once. Their sums stay in registers and take in one feature
 * after another, so each is the plain loop's, bit for bit; the compiler vectorises across the rows.
 * Features go in blocks, whose part of the panel stays in the first-level cache for all queries.
 *
 * Zeros are cheap. A feature that is zero in the query and in the whole panel is skipped. Where a
 * formula divides, the terms that a panel's rows give against a zero are computed once a tile. */
#include "cpu/metric/tiles.h"

#define INLINE static inline __attribute__((always_inline))

enum { BLOCK = 32, LINE = 16 };

typedef float word __attribute__((may_alias));

/* The Euclidean kernels of this instruction set, for their `sift`. */
extern const fb_cpu_kernels FB_BUILD_KERNELS;

/* Up to BLOCK features of a panel, from `first` on. */
typedef struct {
    /* Where a formula divides: the terms against a zero, and against the present query. */
    _Alignas(64) float quotients[2][BLOCK][FB_PANEL];
    const word *values, *shares; /* [feature][lane] */
    size_t first, count;
    uint32_t live; /* the features that are not zero in every lane */
} feature_block;

INLINE fb_term column_term(fb_metric_id metric, const feature_block *block, size_t f, size_t lane)
{
    const size_t at = f * FB_PANEL + lane;
    return (fb_term){block->values[at],
                     fb_form_of(metric) == FB_WITH_SHARES ? block->shares[at] : 0};
}

INLINE void survey_block(fb_metric_id metric, bool divides, feature_block *block)
{
    block->live = 0;
    for (size_t f = 0; f < block->count; f++) {
        uint32_t bits = 0;
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            bits |= fb_float_bits(block->values[f * FB_PANEL + lane]);
        block->live |= (uint32_t)(bits != 0) << f;
        if (!divides || !bits)
            continue;
#pragma omp simd
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            block->quotients[0][f][lane] =
                fb_add(metric, 0, (fb_term){0, 0}, column_term(metric, block, f, lane));
    }
}

/* A bit for each value that is not zero. A short block is not worth the look. */
INLINE uint32_t find_live(const word *values, size_t count)
{
#define FOUR(at) 1U << (at), 2U << (at), 4U << (at), 8U << (at)
    static const uint32_t bit[BLOCK] = {FOUR(0),  FOUR(4),  FOUR(8),  FOUR(12),
                                        FOUR(16), FOUR(20), FOUR(24), FOUR(28)};
    if (count < BLOCK)
        return bit[count] - 1;
    uint32_t live = 0;
#pragma omp simd reduction(| : live)
    for (size_t f = 0; f < BLOCK; f++)
        live |= bit[f] & -(uint32_t)(values[f] != 0);
    return live;
}

/* Queries lie far apart in memory, where the processor would not look ahead by itself. */
INLINE void prefetch_next_block(fb_form form, const word *values, size_t terms, size_t first)
{
    for (size_t ahead = BLOCK; ahead <= 2 * (size_t)BLOCK && first + ahead < terms; ahead += LINE) {
        __builtin_prefetch(values + ahead);
        if (form == FB_WITH_SHARES)
            __builtin_prefetch(values + terms + ahead);
    }
}

INLINE void add_block(fb_metric_id metric, bool divides, const word *query, size_t terms,
                      feature_block *block, word *totals)
{
    const fb_form form = fb_form_of(metric);
    const word *values = query + block->first;
    prefetch_next_block(form, values, terms, block->first);
    const uint32_t live = find_live(values, block->count);
    /* Adding to -0 changes nothing, so the compiler leaves that addition out. */
    for (uint32_t left = divides ? live : 0; left; left &= left - 1) {
        const size_t f = (size_t)__builtin_ctz(left);
        const fb_term own = fb_term_at(form, values, terms, f);
#pragma omp simd
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            block->quotients[1][f][lane] =
                fb_add(metric, -0.0F, own, column_term(metric, block, f, lane));
    }
    float sums[FB_PANEL];
#pragma omp simd
    for (size_t lane = 0; lane < FB_PANEL; lane++)
        sums[lane] = totals[lane];
    for (uint32_t left = live | block->live; left; left &= left - 1) {
        const size_t f = (size_t)__builtin_ctz(left);
        const fb_term own = fb_term_at(form, values, terms, f);
        const float *quotients = block->quotients[live >> f & 1][f];
#pragma omp simd
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            sums[lane] = divides
                             ? sums[lane] + quotients[lane]
                             : fb_add(metric, sums[lane], own, column_term(metric, block, f, lane));
    }
#pragma omp simd
    for (size_t lane = 0; lane < FB_PANEL; lane++)
        totals[lane] = sums[lane];
}

INLINE uint64_t tile(fb_metric_id metric, bool divides, const fb_probes *probes, uint64_t active,
                     const fb_row_panel *panel, size_t width, fb_hits *hits)
{
    const fb_form form = fb_form_of(metric);
    const size_t terms = fb_term_count(form, width);
    const word *columns = (const word *)panel->words;
    for (uint64_t left = active; left; left &= left - 1)
        memset(hits->scores[__builtin_ctzll(left)], 0, sizeof hits->scores[0]);
    feature_block block;
    for (block.first = 0; block.first < terms; block.first += BLOCK) {
        block.count = terms - block.first < BLOCK ? terms - block.first : BLOCK;
        block.values = columns + block.first * FB_PANEL;
        block.shares = block.values + (form == FB_WITH_SHARES ? terms * FB_PANEL : 0);
        survey_block(metric, divides && block.count == BLOCK, &block);
        for (uint64_t left = active; left; left &= left - 1) {
            const int q = __builtin_ctzll(left);
            add_block(metric, divides, (const word *)probes->words[q], terms, &block,
                      (word *)hits->scores[q]);
        }
    }
    const word *tails = columns + terms * FB_PANEL;
    for (uint64_t left = active; left; left &= left - 1) {
        const int q = __builtin_ctzll(left);
        const float tail = fb_tail_at(form, (const word *)probes->words[q], terms);
        word *sums = (word *)hits->scores[q];
#pragma omp simd
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            sums[lane] = fb_finish(metric, sums[lane], tail, fb_has_tail(form) ? tails[lane] : 0);
    }
    return FB_BUILD_KERNELS.sift(probes, active, panel, hits);
}

/* The distance from each of 64 points to the nearest point of a box. Each step of the formula grows
 * with the difference, and so does its rounding, so no row in the box is nearer. */
INLINE void measure_to_box(fb_metric_id metric, const word *points, const word *low,
                           const word *high, size_t features, float *sums)
{
    for (size_t f = 0; f < features; f++) {
        const float least = low[f], most = high[f];
#pragma omp simd
        for (size_t lane = 0; lane < FB_PANEL; lane++) {
            const float value = points[f * FB_PANEL + lane];
            const float raised = value < least ? least : value;
            sums[lane] = fb_add(metric, sums[lane], (fb_term){value, 0},
                                (fb_term){raised > most ? most : raised, 0});
        }
    }
}

INLINE uint64_t reach(fb_metric_id metric, const int32_t *points, const int32_t *limits,
                      uint64_t active, const int32_t *low, const int32_t *high, size_t features)
{
    float sums[FB_PANEL] = {0};
    measure_to_box(metric, (const word *)points, (const word *)low, (const word *)high, features,
                   sums);
    uint64_t within = 0;
    for (; active; active &= active - 1) {
        const int lane = __builtin_ctzll(active);
        within |= (uint64_t)((int32_t)fb_float_bits(sums[lane]) <= limits[lane]) << lane;
    }
    return within;
}

/* Four sums side by side hide the latency of each one's additions. */
INLINE void measure(fb_metric_id metric, const float *query, fb_matrix rows, fb_neighbor *entries,
                    size_t count)
{
    enum { ROWS = 4 };
    const fb_form form = fb_form_of(metric);
    const size_t terms = fb_term_count(form, rows.features);
    for (size_t first = 0; first < count; first += ROWS) {
        const float *row[ROWS];
        float sums[ROWS] = {0};
        for (size_t i = 0; i < ROWS; i++)
            row[i] = fb_row(rows, entries[first + i < count ? first + i : first].row);
        for (size_t f = 0; f < terms; f++) {
#pragma GCC unroll 4
            for (size_t i = 0; i < ROWS; i++)
                sums[i] = fb_add(metric, sums[i], fb_term_at(form, query, terms, f),
                                 fb_term_at(form, row[i], terms, f));
        }
        for (size_t i = 0; i < ROWS && first + i < count; i++)
            entries[first + i].distance = fb_finish(metric, sums[i], fb_tail_at(form, query, terms),
                                                    fb_tail_at(form, row[i], terms));
    }
}

#define DEFINE(id, name, form, add, finish, traits, summary)                                       \
    static uint64_t tile_##id(const fb_probes *probes, uint64_t active, const fb_row_panel *panel, \
                              size_t width, fb_hits *hits)                                         \
    {                                                                                              \
        return tile(FB_METRIC_##id, FB_DIVIDES & (traits), probes, active, panel, width, hits);    \
    }                                                                                              \
    static uint64_t reach_##id(const int32_t *points, const int32_t *limits, uint64_t active,      \
                               const int32_t *low, const int32_t *high, size_t width)              \
    {                                                                                              \
        return reach(FB_METRIC_##id, points, limits, active, low, high, width);                    \
    }                                                                                              \
    static void measure_##id(const float *query, fb_matrix rows, fb_neighbor *entries,             \
                             size_t count)                                                         \
    {                                                                                              \
        measure(FB_METRIC_##id, query, rows, entries, count);                                      \
    }
#define LIST(id, name, form, add, finish, traits, summary)                                         \
    {.tile = {[FB_FLOAT32] = tile_##id},                                                           \
     .reach = {[FB_FLOAT32] = FB_BOUND_BOX & (traits) ? reach_##id : NULL},                        \
     .measure = measure_##id},

FB_FORMULAS(DEFINE)

const fb_metric_tiles FB_BUILD_TABLE = {FB_BUILD_NAME, {FB_FORMULAS(LIST)}};
