#include "cpu/index/coding.h"

#include <math.h>

/* 16-bit rows stay within these lengths, and 8-bit rows within this many features, so that twice a
 * value fits 16 bits and every score stays under 2^30. */
enum { LONGEST_INT16 = 16000, LONGEST_SHIFTED = 14000, MOST_INTEGER_FEATURES = 14000 };
enum { MOST_SHIFT = 30 };

double fb_coding_step(fb_precision format, const fb_survey *survey, size_t features)
{
    if (format == FB_FLOAT32)
        return 0;
    if (features > MOST_INTEGER_FEATURES)
        return INFINITY;
    double widest = 0, diagonal = 0;
    for (size_t f = 0; f < features; f++) {
        const double range = (double)survey->high[f] - survey->low[f];
        /* The origin is a float, or a whole number, and may miss the middle. */
        const double miss =
            survey->integral ? 0.5 : fmin(range / 2, fabs((double)survey->low[f]) * 0x1p-22);
        widest = fmax(widest, range / 2 + miss);
        diagonal += (range / 2 + miss) * (range / 2 + miss);
    }
    const double step = format == FB_INT8 ? widest / 128 : sqrt(diagonal) / LONGEST_INT16;
    return survey->integral && step <= 1 ? 0 : fmax(step, 1e-15);
}

fb_coding fb_coding_make(fb_precision format, const fb_survey *survey, size_t features,
                         float *origin)
{
    const double step = fb_coding_step(format, survey, features);
    for (size_t f = 0; format != FB_FLOAT32 && f < features; f++) {
        const double middle = ((double)survey->low[f] + survey->high[f]) / 2;
        origin[f] = (float)(survey->integral ? floor(middle) : middle);
    }
    const size_t per_word = format == FB_INT8 ? 4 : format == FB_INT16 ? 2 : 1;
    const float scale = step > 0 ? (float)(1 / step) : 1;
    const double underflow = (double)features * 0x1p-149;
    return (fb_coding){
        .grid = {format, features, fb_divide_up(features, per_word), origin, scale},
        .low = survey->low,
        .high = survey->high,
        .lossless = step == 0,
        .epsilon = (double)(features + 8) * 0x1p-23,
        .underflow = underflow,
        .least_length = scale * sqrt(4 * underflow),
        .step_squared = 1 / ((double)scale * scale),
    };
}

static fb_row_terms make_terms(const fb_coding *coding, const fb_cpu_kernels *kernels,
                               fb_rounding rounding)
{
    fb_row_terms terms = {.norm = (int32_t)rounding.norm};
    /* The tile has -X.(Y + bias). */
    if (coding->grid.format == FB_INT8)
        terms.lift = 2 * kernels->byte_bias * rounding.sum;
    terms.exact = coding->lossless && rounding.integral && rounding.lost == 0;
    if (!terms.exact) {
        /* Centring and scaling each round once, before the rounding that `lost` measures. */
        const double lost = sqrt((double)rounding.lost) * (1 + coding->epsilon);
        terms.residual = (float)(lost + (sqrt((double)rounding.norm) + lost + 1) * 0x1p-21);
    }
    return terms;
}

static fb_rounding encode(const fb_coded *coded, size_t entry, const fb_grid *grid,
                          const fb_cpu_kernels *kernels)
{
    return kernels->encode(grid, fb_coded_row(coded, entry), coded->words + entry * grid->words);
}

void fb_code_row(const fb_coded *coded, size_t entry, const fb_coding *coding,
                 const fb_cpu_kernels *kernels)
{
    coded->terms[entry] = make_terms(coding, kernels, encode(coded, entry, &coding->grid, kernels));
}

static fb_row_terms code_far_query(const fb_coded *coded, size_t entry, const fb_coding *coding,
                                   const fb_cpu_kernels *kernels)
{
    fb_grid grid = coding->grid;
    const float *row = fb_coded_row(coded, entry);
    double square = 0, peak = 0, across = 0;
#pragma omp simd reduction(+ : square, across) reduction(max : peak)
    for (size_t f = 0; f < grid.features; f++) {
        const double value = ((double)row[f] - grid.origin[f]) * grid.scale;
        const double range = ((double)coding->high[f] - coding->low[f]) * grid.scale;
        square += value * value;
        across += value * value * range * range;
        peak = fabs(value) > peak ? fabs(value) : peak;
    }
    const double excess = grid.format == FB_INT8 ? peak / 127 : sqrt(square) / LONGEST_SHIFTED;
    const int shift = excess < 2 ? 1 : ilogb(excess) + 1;
    if (shift > MOST_SHIFT)
        return (fb_row_terms){.blind = true};
    const double divisor = 1 << shift, longest = coding->longest;
    grid.scale /= (float)divisor;
    fb_rounding rounding = encode(coded, entry, &grid, kernels);
    rounding.integral = false;
    fb_row_terms terms = make_terms(coding, kernels, rounding);
    const double error = 2 * divisor * terms.residual * longest + square * 0x1p-36;
    terms.norm =
        (int32_t)(2 * sqrt((double)rounding.norm) * longest) + 1; /* no score is negative */
    terms.shift = (uint8_t)shift;
    terms.residual = 0;
    terms.low = square - divisor * terms.norm - error;
    terms.high = terms.low + 2 * error + divisor;
    /* Against a guess at how much the squared lengths to the rows differ. */
    terms.blind =
        error + coding->epsilon * square > 0.6 * (sqrt(across) / 4 + longest * longest / 8);
    return terms;
}

void fb_code_query(const fb_coded *coded, size_t entry, const fb_coding *coding,
                   const fb_cpu_kernels *kernels)
{
    const fb_rounding rounding = encode(coded, entry, &coding->grid, kernels);
    const bool fits = coding->grid.format == FB_INT8
                          ? rounding.lost <= (float)coding->grid.features / 4
                          : rounding.length <= (float)LONGEST_INT16 * LONGEST_INT16;
    coded->terms[entry] = fits ? make_terms(coding, kernels, rounding)
                               : code_far_query(coded, entry, coding, kernels);
}

/* From a query's form of a word to a panel's. */
static inline uint32_t restore(fb_precision format, uint32_t flips, uint32_t word)
{
    if (format != FB_INT16)
        return word ^ flips;
    const int32_t low = (int16_t)word / -2, high = (int16_t)(word >> 16) / -2;
    return (uint16_t)low | (uint32_t)high << 16;
}

void fb_make_panel(fb_precision format, int byte_bias, const int32_t *const *rows, size_t count,
                   size_t lanes, size_t words, int32_t *panel)
{
    enum { TOGETHER = 8 };
    const uint32_t flips = format == FB_INT8 ? (uint8_t)byte_bias * 0x01010101U : 0;
    for (size_t lane = 0; lane < lanes; lane += TOGETHER) {
        const int32_t *from[TOGETHER];
        for (size_t i = 0; i < TOGETHER; i++)
            from[i] = rows[lane + i < count ? lane + i : 0];
        for (size_t i = lane + TOGETHER; i < lane + (size_t)2 * TOGETHER && i < count; i++) {
            for (size_t w = 0; w < words && w < 64; w += 16)
                __builtin_prefetch(rows[i] + w);
        }
        for (size_t w = 0; w < words; w++) {
            uint32_t some[TOGETHER];
            for (size_t i = 0; i < TOGETHER; i++)
                memcpy(&some[i], &from[i][w], sizeof *some);
            for (size_t i = 0; i < TOGETHER; i++)
                some[i] = restore(format, flips, some[i]);
            memcpy(&panel[w * FB_PANEL + lane], some, sizeof some);
        }
    }
}
