/* Rows as the kernels read them, and what a score proves about a distance. */
#ifndef FB_CPU_INDEX_CODING_H
#define FB_CPU_INDEX_CODING_H

#include "cpu/index/survey.h"

#include <math.h>

typedef struct {
    fb_grid grid;
    bool lossless;       /* the indexed rows are integers, coded as they are */
    float most_residual; /* of any indexed row */
    double epsilon;      /* a float32 distance is within this share of the true one, */
    double underflow;    /* and this much more */
    int32_t no_limit;    /* above every score */
} fb_coding;

/* What the bounds need to know of one coded row. */
typedef struct {
    int32_t norm, offset;
    float residual;   /* at least the length that rounding moved it, in steps of the grid */
    float excess;     /* the squared length that clamping moved it, unscaled */
    int32_t discount; /* the same as a score. Scores lack it, so costs must lack it too */
    bool exact;       /* its scores are distances, if they are small enough */
} fb_row_terms;

/* Some rows of a matrix. An entry whose row is FB_NO_ROW is a hole. */
typedef struct {
    fb_matrix matrix;
    const uint32_t *rows;
    size_t count;
    int32_t *words; /* [entry][word]; NULL for FB_FLOAT32, which reads the matrix */
    fb_row_terms *terms;
} fb_coded;

/* The length of one step of the grid that `format` would need; 0 if it would lose nothing. */
double fb_coding_step(fb_precision format, const fb_survey *survey, size_t features);

/* `origin` is room for one float a feature. Leaves most_residual to the caller. */
fb_coding fb_coding_make(fb_precision format, const fb_survey *survey, size_t features,
                         float *origin);

/* Fills in the words and terms, from `arena`; false if memory ran out. */
bool fb_code_rows(fb_coded *coded, const fb_coding *coding, const fb_cpu_kernels *kernels,
                  fb_threads threads, fb_arena *arena);

/* Writes the entries from `first` on as one panel. Holes repeat the first. */
void fb_coded_to_panel(const fb_coded *coded, const fb_coding *coding, size_t first,
                       int32_t *panel);

static inline const int32_t *fb_coded_words(const fb_coded *coded, const fb_coding *coding,
                                            size_t entry)
{
    return coded->words ? coded->words + entry * coding->grid.words
                        : (const int32_t *)(const void *)fb_row(coded->matrix, coded->rows[entry]);
}

/* The integer formats' error bound. Let x' be x clamped to the indexed rows' box, e = |x - x'|,
 * and s the scale. Rounding moves s x' and s y by at most their residuals, and the score is the
 * exact squared distance of the rounded rows. So with slack = the sum of the two residuals,
 *
 *     | sqrt(score) - s |x' - y| |  <=  slack,
 *     |x' - y|^2 + e^2  <=  |x - y|^2  <=  (|x' - y| + e)^2,
 *
 * the left because y is in the box, and x' is the box's nearest point to x. */

static inline int32_t fb_score_of_length(const fb_coding *coding, double length)
{
    return length * length < coding->no_limit ? (int32_t)(length * length) : coding->no_limit;
}

/* No row within `distance` of x scores more than this. */
static inline int32_t fb_score_limit(const fb_coding *coding, const fb_row_terms *x, float distance)
{
    if (coding->grid.format == FB_FLOAT32)
        return (int32_t)fb_float_bits(distance);
    const double inside = (distance + 2 * coding->underflow) * (1 + coding->epsilon) -
                          x->excess * (1 - coding->epsilon);
    const double length = coding->grid.scale * sqrt(inside > 0 ? inside : 0);
    return fb_score_of_length(coding, length + x->residual + coding->most_residual);
}

/* A row that scores more than this is further from x than every row that scores `score`. The
 * added one covers a cost's score, which is rounded down, and `unseen` its discount. */
static inline int32_t fb_score_widen(const fb_coding *coding, const fb_row_terms *x, int32_t score)
{
    if (coding->grid.format == FB_FLOAT32)
        return score;
    const double slack = (double)x->residual + coding->most_residual;
    const double unseen = coding->grid.scale * sqrt(2 * x->excess + 16 * coding->underflow);
    const double length = (sqrt(score + 1.0) + slack + unseen) * (1 + 2 * coding->epsilon);
    return fb_score_of_length(coding, length + slack);
}

/* A cost on the scale of the scores, rounded down. */
static inline int32_t fb_cost_score(const fb_coding *coding, float cost)
{
    if (coding->grid.format == FB_FLOAT32)
        return (int32_t)fb_float_bits(cost);
    const double score = (double)coding->grid.scale * coding->grid.scale * cost;
    return score < coding->no_limit ? (int32_t)score : coding->no_limit;
}

#endif
