/* The kernels of an instruction set that has integer dot products, and `multiply_add` for floats.
 */
#include "cpu/isa/float_loops.h"

DEFINE_TILE(tile_int16, FB_INT16)
DEFINE_TILE(tile_int8, FB_INT8)
DEFINE_REACH(reach_int16, FB_INT16)

static int32_t box_score(const int32_t *point, const int32_t *low, const int32_t *high,
                         size_t words)
{
    static const int32_t places[FB_WIDEST_VECTOR] = {0, 1, 2,  3,  4,  5,  6,  7,
                                                     8, 9, 10, 11, 12, 13, 14, 15};
    ints sums = {0};
    for (size_t w = 0; w < words; w += LANES) {
        const ints apart = gap(FB_INT16, load(point + w), load(low + w), load(high + w)) &
                           (load(places) < (int32_t)(words - w));
        sums = add_products(FB_INT16, sums, apart, apart);
    }
    int32_t score = 0;
#pragma omp simd reduction(+ : score)
    for (size_t lane = 0; lane < LANES; lane++)
        score += sums[lane];
    return score;
}

INLINE fb_rounding encode_as(fb_precision format, const fb_grid *grid, const float *restrict row,
                             int32_t *words)
{
    const float *origin = grid->origin, scale = grid->scale;
    const float floor = format == FB_INT8 ? -127 : -16383,
                ceiling = format == FB_INT8 ? 128 : 16383;
    int16_t *restrict shorts = (int16_t *)words;
    int8_t *restrict bytes = (int8_t *)words;
    uint32_t norm = 0;
    int32_t sum = 0;
    int fractions = 0;
    float lost = 0, length = 0;
    memset(&words[grid->words - 1], 0, sizeof *words);
#pragma omp simd reduction(+ : norm, sum, lost, length) reduction(| : fractions)
    for (size_t f = 0; f < grid->features; f++) {
        const float scaled = (row[f] - origin[f]) * scale;
        const float raised = scaled < floor ? floor : scaled;
        const float rounded = (raised > ceiling ? ceiling : raised) + 0x1.8p23F - 0x1.8p23F;
        const int32_t whole = (int32_t)rounded;
        if (format == FB_INT8)
            bytes[f] = (int8_t)-whole;
        else
            shorts[f] = (int16_t)(-2 * whole);
        norm += (uint32_t)(whole * whole);
        sum += whole;
        length += scaled * scaled;
        lost += (scaled - rounded) * (scaled - rounded);
        fractions |= has_fraction(row[f]);
    }
    return (fb_rounding){norm, sum, length, lost, !fractions};
}

static fb_rounding encode(const fb_grid *grid, const float *row, int32_t *words)
{
    return grid->format == FB_INT8 ? encode_as(FB_INT8, grid, row, words)
                                   : encode_as(FB_INT16, grid, row, words);
}

/* The words of y become a panel's by `flips`. The last vector may overlap the one before. */
static int32_t byte_product(const int32_t *x, const int32_t *y, size_t words, int32_t flips)
{
    ints sums[2] = {{0}}, rest[2] = {{0}};
    size_t w = 0;
    for (; w + 2 * (size_t)LANES <= words; w += 2 * (size_t)LANES) {
        for (size_t v = 0; v < 2; v++)
            sums[v] = add_products(FB_INT8, sums[v], load(x + w + v * LANES),
                                   load(y + w + v * LANES) ^ flips);
    }
    if (w + LANES <= words) {
        sums[0] = add_products(FB_INT8, sums[0], load(x + w), load(y + w) ^ flips);
        w += LANES;
    }
    if (w == 0) {
        memcpy(&rest[0], x, words * sizeof *x);
        memcpy(&rest[1], y, words * sizeof *y);
    } else {
        static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        rest[0] = load(x + words - LANES) & (load(numbers) >= (int32_t)(w + LANES - words));
        rest[1] = load(y + words - LANES);
    }
    const ints total = sums[0] + add_products(FB_INT8, sums[1], rest[0], rest[1] ^ flips);
    int32_t sum = 0;
    for (size_t lane = 0; lane < LANES; lane++)
        sum += total[lane];
    return sum;
}

static int32_t pair_product(const fb_grid *grid, int byte_bias, const int32_t *x, const int32_t *y)
{
    if (grid->format == FB_INT8)
        return 2 * byte_product(x, y, grid->words, (int32_t)((uint8_t)byte_bias * 0x01010101U));
    int32_t sum = 0;
    for (size_t i = 0; i < 2 * grid->words; i++)
        sum += ((const int16_t *)x)[i] * ((const int16_t *)y)[i];
    return sum / -2;
}

/* One stage of one strip of columns. */
typedef struct {
    size_t first, from, end; /* the strip's first column, and the stage's words */
    size_t norm;             /* where a row keeps its squared length so far */
    ints offsets[VECTORS], limits[VECTORS];
} stage_strip;

/* How far a query's sums against a vector of columns are beyond both sides' limits. */
INLINE ints excess(const stage_strip *strip, size_t v, ints sums, ints limit)
{
    return sums + strip->offsets[v] - most(limit, strip->limits[v]);
}

/* Takes `count` queries through the stage, and moves those that may still have a hit to `kept`. */
INLINE uint8_t *screen_block(bool begun, int count, const fb_probes *probes, const uint8_t *from,
                             const fb_row_panel *panel, const stage_strip *strip, fb_hits *hits,
                             uint8_t *kept)
{
    ints sums[QUERIES][VECTORS];
    const int32_t *rows[QUERIES];
#pragma GCC unroll 8
    for (int q = 0; q < count; q++) {
        rows[q] = probes->axis_words[from[q]];
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++)
            sums[q][v] = begun ? load(&hits->scores[from[q]][v * LANES]) : (ints){0};
    }
    add_words(FB_INT16, count, sums, rows, panel->axis_words + strip->first, strip->from,
              strip->end);
#pragma GCC unroll 8
    for (int q = 0; q < count; q++) {
        const uint8_t query = from[q];
        const ints limit = spread(&probes->axis_limits[query]);
        ints margin = {0};
#pragma GCC unroll 4
        for (size_t v = 0; v < VECTORS; v++) {
            store(&hits->scores[query][v * LANES], sums[q][v]);
            const ints beyond = excess(strip, v, sums[q][v], limit);
            margin = v ? least(margin, beyond) : beyond;
        }
        *kept = query;
        kept += lanes_at_most(margin, -spread(rows[q] + strip->norm)) != 0;
    }
    return kept;
}

INLINE size_t screen_stage(bool begun, const fb_probes *probes, const uint8_t *from, size_t count,
                           const fb_row_panel *panel, const stage_strip *strip, fb_hits *hits,
                           uint8_t *to)
{
    uint8_t *kept = to;
    size_t q = 0;
    for (; q + QUERIES <= count; q += QUERIES)
        kept = screen_block(begun, QUERIES, probes, from + q, panel, strip, hits, kept);
    for (; q + 2 <= count; q += 2)
        kept = screen_block(begun, 2, probes, from + q, panel, strip, hits, kept);
    if (q < count)
        kept = screen_block(begun, 1, probes, from + q, panel, strip, hits, kept);
    return (size_t)(kept - to);
}

/* A query leaves a strip of columns at the first stage that excludes them all. */
static uint64_t screen(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,
                       size_t stages, fb_hits *hits)
{
    uint8_t all[FB_PANEL], left[FB_PANEL];
    size_t total = 0;
    for (; active; active &= active - 1) {
        hits->for_query[__builtin_ctzll(active)] = 0;
        all[total++] = (uint8_t)__builtin_ctzll(active);
    }
    uint64_t found = 0;
    stage_strip strip = {0};
    for (strip.first = 0; strip.first < FB_PANEL; strip.first += (size_t)VECTORS * LANES) {
        for (size_t v = 0; v < VECTORS; v++)
            strip.limits[v] = panel->axis_limits
                                  ? load(panel->axis_limits + strip.first + v * LANES)
                                  : (ints){0} - 1;
        size_t count = total;
        for (size_t stage = 0; stage < stages && count > 0; stage++) {
            strip.from = fb_stage_words(stage);
            strip.end = fb_stage_words(stage + 1);
            strip.norm = fb_stage_words(stages) + stage;
            for (size_t v = 0; v < VECTORS; v++)
                strip.offsets[v] =
                    load(panel->axis_words + strip.norm * FB_PANEL + strip.first + v * LANES);
            count = stage ? screen_stage(true, probes, left, count, panel, &strip, hits, left)
                          : screen_stage(false, probes, all, count, panel, &strip, hits, left);
        }
        for (size_t i = 0; i < count; i++) {
            const uint8_t query = left[i];
            const ints limit = spread(&probes->axis_limits[query]);
            const ints norm = spread(probes->axis_words[query] + strip.norm);
            for (size_t v = 0; v < VECTORS; v++) {
                const ints beyond = excess(&strip, v, load(&hits->scores[query][v * LANES]), limit);
                hits->for_query[query] |= (uint64_t)lanes_at_most(beyond, -norm)
                                          << (strip.first + v * LANES);
            }
            found |= (uint64_t)1 << query;
        }
    }
    return found;
}

/* `count` rows of a, against `vectors` vectors of the columns of b. */
INLINE void multiply_block(int count, size_t vectors, const float *a, const float *b, size_t depth,
                           size_t width, float *out)
{
    floats sums[QUERIES][VECTORS] = {{{0}}};
    for (size_t f = 0; f < depth; f++) {
#pragma GCC unroll 8
        for (int q = 0; q < count; q++) {
            const floats value = (floats)spread((const void *)(a + (size_t)q * depth + f));
#pragma GCC unroll 4
            for (size_t v = 0; v < vectors; v++)
                sums[q][v] =
                    multiply_add(sums[q][v], value, (floats)load(b + f * width + v * LANES));
        }
    }
#pragma GCC unroll 8
    for (int q = 0; q < count; q++) {
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            store((void *)(out + (size_t)q * width + v * LANES), (ints)sums[q][v]);
    }
}

INLINE void multiply_strip(size_t vectors, fb_matrix a, const float *b, size_t width, float *out)
{
    size_t row = 0;
    for (; row + QUERIES <= a.rows; row += QUERIES)
        multiply_block(QUERIES, vectors, fb_row(a, row), b, a.features, width, out + row * width);
    for (; row < a.rows; row++)
        multiply_block(1, vectors, fb_row(a, row), b, a.features, width, out + row * width);
}

static void multiply(fb_matrix a, fb_matrix b, float *out)
{
    size_t first = 0;
    for (; first + (size_t)VECTORS * LANES <= b.features; first += (size_t)VECTORS * LANES)
        multiply_strip(VECTORS, a, b.values + first, b.features, out + first);
    for (; first < b.features; first += LANES)
        multiply_strip(1, a, b.values + first, b.features, out + first);
}

#define INTEGER_KERNELS                                                                            \
    FLOAT_KERNELS, .tile[FB_INT16] = tile_int16, .tile[FB_INT8] = tile_int8,                       \
                   .reach[FB_INT16] = reach_int16, .box_score = box_score, .encode = encode,       \
                   .pair_product = pair_product, .screen = screen, .multiply = multiply
