/* The tiles and boxes of kernels.h, written once over vectors. Each instruction set's file defines
 *
 *   ints, floats       vectors of LANES 32-bit values;
 *   QUERIES, VECTORS   the block of pairs that its registers hold;
 *   lanes_at_most, least, most, add_products, gap
 *
 * and then includes this. A tile costs 64 / LANES multiply-adds per query and word, or three
 * times that for FB_FLOAT32, which subtracts, squares and adds in feature order. */
#define INLINE static inline __attribute__((always_inline))

enum { ALL_VECTORS = FB_PANEL / LANES }; /* of one word of a panel */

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

/* Adds the words from `w` up to `end`, of `count` queries against VECTORS vectors of columns. */
INLINE void add_words(fb_precision format, int count, ints sums[QUERIES][VECTORS],
                      const int32_t *const *rows, const int32_t *columns, size_t w, size_t end)
{
    columns += w * FB_PANEL;
    do {
#pragma GCC unroll 8
        for (int q = 0; q < count; q++) {
            const ints query = spread(rows[q] + w);
#pragma GCC unroll 4
            for (size_t v = 0; v < VECTORS; v++)
                sums[q][v] = accumulate(format, sums[q][v], query, load(columns + v * LANES));
        }
        columns += FB_PANEL;
    } while (++w < end);
}

/* Stores the scores, less the query's norm, of `count` queries against VECTORS vectors of columns.
 * Returns the queries that may have a hit. */
INLINE uint64_t score_block(fb_precision format, bool shifted, int count, const fb_probes *probes,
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
            sums[q][v] = (ints){0};
    }
    add_words(format, count, sums, rows, panel->words + first, 0, words);

    uint64_t found = 0;
    const int32_t *offsets = panel->offsets, *limits = panel->limits;
#pragma GCC unroll 8
    for (int q = 0; q < count; q++) {
        const uint8_t query = queries[q];
        const ints limit = spread(&probes->limits[query]);
        ints margin = {0};
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            ints score = sums[q][v];
            if (format == FB_INT8)
                score += score;
            if (format != FB_FLOAT32)
                score += load(offsets + first + v * LANES) >> (shifted ? probes->shifts[query] : 0);
            store(&hits->scores[query][first + v * LANES], score);
            score -= limits ? most(limit, load(limits + first + v * LANES)) : limit;
            margin = v ? least(margin, score) : score;
        }
        const ints norm = format == FB_FLOAT32 ? (ints){0} : spread(&probes->norms[query]);
        found |= (uint64_t)(lanes_at_most(margin, -norm) != 0) << query;
    }
    return found;
}

/* Bit i of the result is `test`, which reads 64 values from `at`, for lane i. */
#define LANE_BITS(bits, test)                                                                      \
    _Pragma("GCC unroll 16") for (size_t at = 0; at < FB_PANEL; at += LANES)(bits) |=              \
        (uint64_t)(test) << at

INLINE uint64_t at_most(const int32_t *values, int32_t most_value)
{
    uint64_t bits = 0;
    LANE_BITS(bits, lanes_at_most(load(values + at), spread(&most_value)));
    return bits;
}

INLINE uint64_t at_least(const int32_t *values, int32_t least_value)
{
    uint64_t bits = 0;
    LANE_BITS(bits, lanes_at_most(spread(&least_value), load(values + at)));
    return bits;
}

INLINE uint64_t equal(const uint32_t *values, uint32_t value)
{
    uint64_t bits = 0;
    LANE_BITS(bits, lanes_at_most(load(values + at) == (int32_t)value, (ints){0} - 1));
    return bits;
}

/* Adds `norm` to one query's scores, and sorts out its hits. */
INLINE bool mark_hits(const fb_probes *probes, int query, int32_t norm, const fb_row_panel *panel,
                      fb_hits *hits)
{
    int32_t *scores = hits->scores[query];
#pragma GCC unroll 16
    for (size_t at = 0; at < FB_PANEL; at += LANES)
        store(scores + at, load(scores + at) + norm);
    uint64_t for_query = at_most(scores, probes->limits[query]) & panel->present, for_column = 0;
    if (panel->costs)
        for_query &= at_most(panel->costs, probes->ceilings[query]);
    if (panel->components)
        for_query &= ~equal(panel->components, probes->components[query]);
    if (panel->limits)
        LANE_BITS(for_column, lanes_at_most(load(scores + at), load(panel->limits + at)));
    for_column &= panel->present;
    hits->for_query[query] = for_query;
    hits->for_column[query] = for_column;
    return (for_query | for_column) != 0;
}

INLINE uint64_t sift(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,
                     fb_hits *hits)
{
    for (uint64_t left = active; left; left &= left - 1) {
        const int query = __builtin_ctzll(left);
        active ^= (uint64_t)!mark_hits(probes, query, 0, panel, hits) << query;
    }
    return active;
}

INLINE uint64_t score_blocks(fb_precision format, bool shifted, const fb_probes *probes,
                             const uint8_t *queries, size_t count, const fb_row_panel *panel,
                             size_t words, fb_hits *hits)
{
    uint64_t found = 0;
    for (size_t first = 0; first < FB_PANEL; first += (size_t)VECTORS * LANES) {
        size_t q = 0;
        for (; q + QUERIES <= count; q += QUERIES)
            found |= score_block(format, shifted, QUERIES, probes, queries + q, panel, first, words,
                                 hits);
        for (; q + 2 <= count; q += 2)
            found |=
                score_block(format, shifted, 2, probes, queries + q, panel, first, words, hits);
        if (q < count)
            found |=
                score_block(format, shifted, 1, probes, queries + q, panel, first, words, hits);
    }
    return found;
}

/* As score_blocks, for short rows whose columns want nothing: one query meets the whole panel, and
 * so is tested once. */
INLINE uint64_t score_singly(fb_precision format, const fb_probes *probes, uint64_t active,
                             const fb_row_panel *panel, size_t words, fb_hits *hits)
{
    const int32_t *offsets = panel->offsets, *first_columns = panel->words;
    uint64_t found = 0;
    for (; active; active &= active - 1) {
        const int query = __builtin_ctzll(active);
        const int32_t *row = probes->words[query], *end = row + words, *columns = first_columns;
        ints sums[ALL_VECTORS];
#pragma GCC unroll 16
        for (size_t v = 0; v < ALL_VECTORS; v++)
            sums[v] = format == FB_FLOAT32 ? (ints){0} : load(offsets + v * LANES);
        for (size_t v = 0; format != FB_FLOAT32 && probes->shifts[query] && v < ALL_VECTORS; v++)
            sums[v] >>= probes->shifts[query];
        do {
#pragma GCC unroll 16
            for (size_t v = 0; v < ALL_VECTORS; v++)
                sums[v] = accumulate(format, sums[v], spread(row), load(columns + v * LANES));
            columns += FB_PANEL;
        } while (++row < end);
        ints lowest = sums[0];
#pragma GCC unroll 16
        for (size_t v = 0; v < ALL_VECTORS; v++) {
            store(&hits->scores[query][v * LANES], sums[v]);
            lowest = least(lowest, sums[v]);
        }
        const int32_t limit =
            probes->limits[query] - (format == FB_FLOAT32 ? 0 : probes->norms[query]);
        found |= active & -active & -(uint64_t)(lanes_at_most(lowest, spread(&limit)) != 0);
    }
    return found;
}

INLINE uint64_t score_all(fb_precision format, const fb_probes *probes, uint64_t active,
                          const fb_row_panel *panel, size_t words, fb_hits *hits)
{
    enum { MOST_SINGLE_WORDS = 16 };
    if (format != FB_INT8 && ALL_VECTORS <= 8 && words <= MOST_SINGLE_WORDS && !panel->limits)
        return score_singly(format, probes, active, panel, words, hits);
    uint8_t queries[FB_PANEL], shifts = 0;
    size_t count = 0;
    for (; active; active &= active - 1) {
        shifts |= format == FB_FLOAT32 ? 0 : probes->shifts[__builtin_ctzll(active)];
        queries[count++] = (uint8_t)__builtin_ctzll(active);
    }
    return shifts ? score_blocks(format, true, probes, queries, count, panel, words, hits)
                  : score_blocks(format, false, probes, queries, count, panel, words, hits);
}

INLINE uint64_t tile(fb_precision format, const fb_probes *probes, uint64_t active,
                     const fb_row_panel *panel, size_t words, fb_hits *hits)
{
    uint64_t found = score_all(format, probes, active, panel, words, hits);
    for (uint64_t left = found; left; left &= left - 1) {
        const int query = __builtin_ctzll(left);
        const int32_t norm = format == FB_FLOAT32 ? 0 : probes->norms[query];
        found ^= (uint64_t)!mark_hits(probes, query, norm, panel, hits) << query;
    }
    return found;
}

/* The score of the box's nearest point. No row in the box scores less: in integers that is exact,
 * and in floats each step rounds monotonically. */
INLINE uint64_t reach(fb_precision format, const int32_t *points, const int32_t *limits,
                      uint64_t active, const int32_t *low, const int32_t *high, size_t words)
{
    const uint64_t strip_lanes = UINT64_MAX >> (FB_PANEL - VECTORS * LANES);
    uint64_t within = 0;
    for (size_t first = 0; first < FB_PANEL; first += (size_t)VECTORS * LANES) {
        if (!(active >> first & strip_lanes))
            continue;
        ints sums[VECTORS] = {{0}};
        for (size_t w = 0; w < words; w++) {
            const ints lows = spread(low + w), highs = spread(high + w);
#pragma GCC unroll 4
            for (size_t v = 0; v < VECTORS; v++) {
                const ints apart =
                    gap(format, load(points + w * FB_PANEL + first + v * LANES), lows, highs);
                sums[v] = format == FB_FLOAT32 ? add_square(sums[v], (floats)apart)
                                               : add_products(format, sums[v], apart, apart);
            }
        }
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            const size_t at = first + v * LANES;
            within |= (uint64_t)lanes_at_most(sums[v], load(limits + at)) << at;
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
    static uint64_t name(const int32_t *points, const int32_t *limits, uint64_t active,            \
                         const int32_t *low, const int32_t *high, size_t words)                    \
    {                                                                                              \
        return reach(format, points, limits, active, low, high, words);                            \
    }
