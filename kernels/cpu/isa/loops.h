/* The kernels of kernels.h, written once over vectors. Each instruction set's file defines
 *
 *   ints, floats       vectors of LANES 32-bit values;
 *   QUERIES, VECTORS   the block of pairs that its registers hold;
 *   lanes_at_most, least, most, add_products, gap
 *
 * and then includes this. A tile costs 64 / LANES multiply-adds per query and word, or three
 * times that for FB_FLOAT32, which subtracts, squares and adds in feature order. */
#include <math.h>

#define INLINE static inline __attribute__((always_inline))

INLINE ints load(const void *from)
{
    ints value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store(int32_t *to, ints value)
{
    memcpy(to, &value, sizeof value);
}

INLINE ints spread(const int32_t *word)
{
    int32_t value; /* the word may be a float, or a pair of shorts */
    memcpy(&value, word, sizeof value);
    return (ints){0} + value;
}

INLINE ints add_square(ints sum, floats difference)
{
    return (ints)((floats)sum + difference * difference);
}

INLINE ints accumulate(fb_precision format, ints sum, ints query, ints column)
{
    if (format == FB_FLOAT32)
        return add_square(sum, (floats)query - (floats)column);
    return add_products(format, sum, query, column);
}

/* Stores the scores, less the query's norm, of `count` queries against VECTORS vectors of columns.
 * Returns the queries that may have a hit. */
INLINE uint64_t score_block(fb_precision format, int count, const fb_probes *probes,
                            const uint8_t *queries, const fb_row_panel *panel, size_t first,
                            size_t words, fb_hits *hits)
{
    ints sums[QUERIES][VECTORS];
    const int32_t *rows[QUERIES];
#pragma GCC unroll 8
    for (int q = 0; q < count; q++) {
        rows[q] = probes->words[queries[q]];
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            sums[q][v] = format == FB_INT16 ? load(panel->offsets + first + v * LANES) : (ints){0};
    }
    const int32_t *columns = panel->words + first;
    size_t w = 0;
    do {
#pragma GCC unroll 8
        for (int q = 0; q < count; q++) {
            const ints query = spread(rows[q] + w);
#pragma GCC unroll 4
            for (size_t v = 0; v < VECTORS; v++)
                sums[q][v] = accumulate(format, sums[q][v], query, load(columns + v * LANES));
        }
        columns += FB_PANEL;
    } while (++w < words);

    uint64_t found = 0;
    const int32_t *offsets = panel->offsets + first, *limits = panel->limits;
#pragma GCC unroll 8
    for (int q = 0; q < count; q++) {
        const uint8_t query = queries[q];
        const ints limit = spread(&probes->limits[query]);
        ints margin = {0};
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            ints score = sums[q][v];
            if (format == FB_INT8)
                score += score + load(offsets + v * LANES);
            store(&hits->scores[query][first + v * LANES], score);
            score -= limits ? most(limit, load(limits + first + v * LANES)) : limit;
            margin = v ? least(margin, score) : score;
        }
        found |= (uint64_t)(lanes_at_most(margin, -spread(&probes->norms[query])) != 0) << query;
    }
    return found;
}

/* Completes one query's scores, and sorts out its hits. */
INLINE bool mark_hits(const fb_probes *probes, int query, const fb_row_panel *panel, fb_hits *hits)
{
    uint64_t for_query = 0, for_column = 0;
    for (size_t first = 0; first < FB_PANEL; first += LANES) {
        ints score = load(&hits->scores[query][first]) + probes->norms[query];
        if (panel->costs)
            score = most(score, load(panel->costs + first) - probes->discounts[query]);
        store(&hits->scores[query][first], score);
        if (panel->components) {
            const ints inside =
                load(panel->components + first) == (int32_t)probes->components[query];
            score |= inside & INT32_MAX;
        }
        for_query |= (uint64_t)lanes_at_most(score, spread(&probes->limits[query])) << first;
        if (panel->limits)
            for_column |= (uint64_t)lanes_at_most(score, load(panel->limits + first)) << first;
    }
    hits->for_query[query] = for_query & panel->present;
    hits->for_column[query] = for_column & panel->present;
    return ((for_query | for_column) & panel->present) != 0;
}

static uint64_t sift(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,
                     fb_hits *hits)
{
    for (uint64_t left = active; left; left &= left - 1) {
        const int query = __builtin_ctzll(left);
        active ^= (uint64_t)!mark_hits(probes, query, panel, hits) << query;
    }
    return active;
}

INLINE uint64_t tile(fb_precision format, const fb_probes *probes, uint64_t active,
                     const fb_row_panel *panel, size_t words, fb_hits *hits)
{
    uint8_t queries[FB_PANEL];
    size_t count = 0;
    for (; active; active &= active - 1)
        queries[count++] = (uint8_t)__builtin_ctzll(active);
    uint64_t found = 0;
    for (size_t first = 0; first < FB_PANEL; first += (size_t)VECTORS * LANES) {
        size_t q = 0;
        for (; q + QUERIES <= count; q += QUERIES)
            found |= score_block(format, QUERIES, probes, queries + q, panel, first, words, hits);
        for (; q + 2 <= count; q += 2)
            found |= score_block(format, 2, probes, queries + q, panel, first, words, hits);
        if (q < count)
            found |= score_block(format, 1, probes, queries + q, panel, first, words, hits);
    }
    return found ? sift(probes, found, panel, hits) : 0;
}

/* The score of the box's nearest point. No row in the box scores less: in integers that is exact,
 * and in floats each step rounds monotonically. */
INLINE uint64_t reach(fb_precision format, const fb_probes *probes, const int32_t *points,
                      uint64_t active, const fb_node_bounds *box, size_t words)
{
    const uint64_t strip_lanes = UINT64_MAX >> (FB_PANEL - VECTORS * LANES);
    uint64_t within = 0;
    for (size_t first = 0; first < FB_PANEL; first += (size_t)VECTORS * LANES) {
        if (!(active >> first & strip_lanes))
            continue;
        ints sums[VECTORS] = {{0}};
        for (size_t w = 0; w < words; w++) {
            const ints low = spread(box->low + w), high = spread(box->high + w);
#pragma GCC unroll 4
            for (size_t v = 0; v < VECTORS; v++) {
                const ints apart =
                    gap(format, load(points + w * FB_PANEL + first + v * LANES), low, high);
                sums[v] = format == FB_FLOAT32 ? add_square(sums[v], (floats)apart)
                                               : add_products(format, sums[v], apart, apart);
            }
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            const size_t at = first + v * LANES;
            ints score = most(sums[v], box->least_cost - load(probes->discounts + at));
            if (box->component != FB_NO_ROW)
                score |= (load(probes->components + at) == (int32_t)box->component) & INT32_MAX;
            within |= (uint64_t)lanes_at_most(score, load(probes->limits + at)) << at;
        }
    }
    return within & active;
}

#define DEFINE_TILE(name, format)                                                                  \
    static uint64_t name(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,      \
                         size_t words, fb_hits *hits)                                              \
    {                                                                                              \
        return tile(format, probes, active, panel, words, hits);                                   \
    }

#define DEFINE_REACH(name, format)                                                                 \
    static uint64_t name(const fb_probes *probes, const int32_t *points, uint64_t active,          \
                         const fb_node_bounds *box, size_t words)                                  \
    {                                                                                              \
        return reach(format, probes, points, active, box, words);                                  \
    }

/* Adding 2^23 rounds a fraction away. Larger numbers may pass for fractions, which is harmless. */
INLINE int has_fraction(float value)
{
    return fabsf(value) + 0x1p23F - 0x1p23F != fabsf(value);
}

static uint32_t survey(const float *restrict row, size_t features, float *restrict low,
                       float *restrict high, bool *integral)
{
    uint32_t hash = 0;
    int fractions = 0;
    for (size_t f = 0; f < features; f++) {
        low[f] = row[f] < low[f] ? row[f] : low[f];
        high[f] = row[f] > high[f] ? row[f] : high[f];
        fractions |= has_fraction(row[f]);
        /* Adding zero makes -0 hash as +0. */
        uint32_t word = fb_float_bits(row[f] + 0.0F) + (uint32_t)f * 0x9e3779b9U;
        word = (word ^ word >> 16) * 0x85ebca6bU;
        word = (word ^ word >> 13) * 0xc2b2ae35U;
        hash += word ^ word >> 16;
    }
    *integral &= !fractions;
    return hash;
}

INLINE fb_rounding encode_as(fb_precision format, const fb_grid *grid, const float *restrict row,
                             int32_t *words)
{
    const float *low = grid->low, *high = grid->high, *origin = grid->origin, scale = grid->scale;
    int16_t *restrict shorts = (int16_t *)words;
    int8_t *restrict bytes = (int8_t *)words;
    int32_t norm = 0, sum = 0;
    int fractions = 0;
    float lost = 0, excess = 0;
    memset(&words[grid->words - 1], format == FB_INT8 ? 127 : 0, sizeof *words);
#pragma omp simd reduction(+ : norm, sum, lost, excess) reduction(| : fractions)
    for (size_t f = 0; f < grid->features; f++) {
        const float value = row[f], floor = low[f], ceiling = high[f];
        const float raised = value < floor ? floor : value;
        const float clamped = raised > ceiling ? ceiling : raised;
        const float scaled = (clamped - origin[f]) * scale;
        const float rounded = scaled + 0x1.8p23F - 0x1.8p23F;
        const int32_t whole = (int32_t)rounded;
        if (format == FB_INT8)
            bytes[f] = (int8_t)(127 - whole);
        else
            shorts[f] = (int16_t)(-2 * whole);
        norm += whole * whole;
        sum += whole;
        lost += (scaled - rounded) * (scaled - rounded);
        excess += (value - clamped) * (value - clamped);
        fractions |= has_fraction(value);
    }
    return (fb_rounding){norm, sum, lost, excess, !fractions};
}

INLINE fb_rounding encode(const fb_grid *grid, const float *row, int32_t *words)
{
    return grid->format == FB_INT8 ? encode_as(FB_INT8, grid, row, words)
                                   : encode_as(FB_INT16, grid, row, words);
}
