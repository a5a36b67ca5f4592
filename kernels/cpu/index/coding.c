#include "cpu/index/coding.h"

/* 16-bit rows stay within this length, and 8-bit rows within this many features, so that twice a
 * value fits 16 bits and every score stays under 2^30. */
enum { LONGEST_INT16 = 16000, MOST_INTEGER_FEATURES = 16000, INTEGER_NO_LIMIT = 1 << 30 };

/* The least step with which the box fits the format. */
static double finest_step(fb_precision format, const fb_survey *survey, size_t features)
{
    double widest = 0, diagonal = 0;
    for (size_t f = 0; f < features; f++) {
        const double range = (double)survey->high[f] - survey->low[f];
        /* The origin is a float, or a whole number, and may miss the middle. */
        const double reach = range / 2 + (survey->integral ? 0.5 : 0) +
                             fmin(range / 2, fabs((double)survey->low[f]) * 0x1p-22);
        widest = fmax(widest, range);
        diagonal += reach * reach;
    }
    return fmax(format == FB_INT8 ? widest / 255 : sqrt(diagonal) / LONGEST_INT16, 1e-15);
}

double fb_coding_step(fb_precision format, const fb_survey *survey, size_t features)
{
    if (format == FB_FLOAT32)
        return 0;
    if (features > MOST_INTEGER_FEATURES)
        return INFINITY;
    const double step = finest_step(format, survey, features);
    return survey->integral && step <= 1 ? 0 : step;
}

fb_coding fb_coding_make(fb_precision format, const fb_survey *survey, size_t features,
                         float *origin)
{
    const double step = fb_coding_step(format, survey, features);
    for (size_t f = 0; f < features; f++) {
        const double middle = ((double)survey->low[f] + survey->high[f]) / 2;
        origin[f] =
            format == FB_INT8 ? survey->low[f] : (float)(survey->integral ? floor(middle) : middle);
    }
    const size_t per_word = format == FB_INT8 ? 4 : format == FB_INT16 ? 2 : 1;
    return (fb_coding){
        .grid = {format, features, fb_divide_up(features, per_word), survey->low, survey->high,
                 origin, step > 0 ? (float)(1 / step) : 1},
        .lossless = step == 0,
        .epsilon = (double)(features + 8) * 0x1p-23,
        .underflow = (double)features * 0x1p-149,
        .no_limit = format == FB_FLOAT32 ? (int32_t)fb_float_bits(INFINITY) : INTEGER_NO_LIMIT,
    };
}

static fb_row_terms make_terms(const fb_coding *coding, fb_rounding rounding)
{
    fb_row_terms terms = {.norm = rounding.norm,
                          .offset = rounding.norm,
                          .excess = rounding.excess,
                          .discount = fb_cost_score(coding, rounding.excess)};
    /* |X - Y|^2 = |X|^2 + (|Y|^2 - 254 sum(Y)) + 2 (127 - X).Y */
    if (coding->grid.format == FB_INT8)
        terms.offset -= 254 * rounding.sum;
    if (coding->lossless && rounding.integral) {
        terms.exact = rounding.excess == 0;
    } else {
        /* Centring and scaling each round once, before the rounding that `lost` measures. */
        const double lost = sqrt((double)rounding.lost) * (1 + coding->epsilon);
        terms.residual = (float)(lost + (sqrt((double)rounding.norm) + lost + 1) * 0x1p-21);
    }
    return terms;
}

typedef struct {
    const fb_coded *coded;
    const fb_coding *coding;
    const fb_cpu_kernels *kernels;
} coding_pass;

static void code_some(void *state, size_t first, size_t end, int thread)
{
    enum { AHEAD = 8, LINE = 16, MOST_PREFETCHED = 256 };
    (void)thread;
    const coding_pass *pass = state;
    const fb_coded *coded = pass->coded;
    const fb_grid *grid = &pass->coding->grid;
    for (size_t i = first; i < end; i++) {
        if (i + AHEAD < end && coded->rows[i + AHEAD] != FB_NO_ROW) {
            for (size_t f = 0; f < coded->matrix.features && f < MOST_PREFETCHED; f += LINE)
                __builtin_prefetch(fb_row(coded->matrix, coded->rows[i + AHEAD]) + f);
        }
        coded->terms[i] = (fb_row_terms){.exact = true};
        if (coded->words && coded->rows[i] != FB_NO_ROW)
            coded->terms[i] = make_terms(
                pass->coding, pass->kernels->encode(grid, fb_row(coded->matrix, coded->rows[i]),
                                                    coded->words + i * grid->words));
    }
}

bool fb_code_rows(fb_coded *coded, const fb_coding *coding, const fb_cpu_kernels *kernels,
                  fb_threads threads, fb_arena *arena)
{
    const size_t words = coding->grid.words;
    const bool rounds = coding->grid.format != FB_FLOAT32;
    coded->terms = fb_arena_alloc(arena, coded->count, sizeof *coded->terms);
    coded->words = rounds ? fb_arena_alloc(arena, coded->count, words * sizeof(int32_t)) : NULL;
    if (arena->failed)
        return false;
    fb_parallel_for(threads, coded->count, fb_grain(coding->grid.features + 32), code_some,
                    &(coding_pass){coded, coding, kernels});
    return true;
}

/* From a query's form of a word to a panel's. */
static void restore_words(fb_precision format, int32_t *panel, size_t count)
{
    for (size_t i = 0; format == FB_INT8 && i < count; i++)
        panel[i] ^= 0x7f7f7f7f;
    for (size_t i = 0; format == FB_INT16 && i < 2 * count; i++) {
        int16_t value;
        memcpy(&value, (char *)panel + i * sizeof value, sizeof value);
        value = (int16_t)(value / -2);
        memcpy((char *)panel + i * sizeof value, &value, sizeof value);
    }
}

void fb_coded_to_panel(const fb_coded *coded, const fb_coding *coding, size_t first, int32_t *panel)
{
    enum { TOGETHER = 8 };
    const size_t words = coding->grid.words;
    for (size_t lane = 0; lane < FB_PANEL; lane += TOGETHER) {
        const int32_t *from[TOGETHER];
        for (size_t i = 0; i < TOGETHER; i++) {
            const size_t entry = first + lane + i;
            const bool present = entry < coded->count && coded->rows[entry] != FB_NO_ROW;
            from[i] = fb_coded_words(coded, coding, present ? entry : first);
        }
        for (size_t w = 0; w < words; w++) {
            for (size_t i = 0; i < TOGETHER; i++)
                memcpy(&panel[w * FB_PANEL + lane + i], &from[i][w], sizeof *panel);
        }
    }
    restore_words(coding->grid.format, panel, words * FB_PANEL);
}
