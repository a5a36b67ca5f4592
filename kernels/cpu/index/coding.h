/* Rows as the kernels read them. */
#ifndef FB_CPU_INDEX_CODING_H
#define FB_CPU_INDEX_CODING_H

#include "cpu/index/survey.h"

typedef struct {
    fb_grid grid;
    const float *low, *high; /* the indexed rows' box */
    bool lossless;           /* they are integers, coded as they are */
    float most_residual;     /* of any of them */
    float longest;           /* the greatest |Y| */
    double epsilon;          /* a float32 distance is within this share of the true one, */
    double underflow;        /* and this much more */
    double least_length;     /* covers that, in steps of the grid */
    double step_squared;

    /* With leading axes: a step of the grid is at most `axis_gain` steps on theirs. Otherwise 0. */
    double axis_gain, axis_residual;
} fb_coding;

/* What the bounds of limits.h need to know of one row in an integer format. */
typedef struct {
    int32_t norm;   /* the part of a score that depends on this row alone */
    int32_t lift;   /* which a tile of bytes needs on top, for its bias */
    float residual; /* at least the length that rounding moved it, in steps of the grid */
    float axis_residual;
    uint8_t shift;
    bool exact; /* its scores are distances, if they are small enough */
    bool blind; /* it is so far away that its scores would exclude too little */
    double low, high;
} fb_row_terms;

/* Some rows of a matrix. An entry whose row is FB_NO_ROW is a hole. */
typedef struct {
    fb_matrix matrix;
    const uint32_t *rows;
    size_t count;
    int32_t *words;      /* [entry][word]; NULL for FB_FLOAT32, which reads the matrix, */
    fb_row_terms *terms; /* and has no terms */
    int32_t *axis_words; /* NULL without leading axes */
} fb_coded;

/* The length of one step of the grid that `format` would need; 0 if it would lose nothing, and
 * INFINITY if the format cannot hold so many features. */
double fb_coding_step(fb_precision format, const fb_survey *survey, size_t features);

/* `origin` is room for one float a feature. Leaves what depends on the coded rows to the caller. */
fb_coding fb_coding_make(fb_precision format, const fb_survey *survey, size_t features,
                         float *origin);

/* Both fill in one entry's words and terms. Only a query may lie outside the box. */
void fb_code_row(const fb_coded *coded, size_t entry, const fb_coding *coding,
                 const fb_cpu_kernels *kernels);
void fb_code_query(const fb_coded *coded, size_t entry, const fb_coding *coding,
                   const fb_cpu_kernels *kernels);

/* Turns `count` rows, as queries hold them, into the first lanes of a panel. The lanes from there
 * up to `lanes`, a multiple of 8, repeat the first. */
void fb_make_panel(fb_precision format, int byte_bias, const int32_t *const *rows, size_t count,
                   size_t lanes, size_t words, int32_t *panel);

static inline const float *fb_coded_row(const fb_coded *coded, size_t entry)
{
    return fb_row(coded->matrix, coded->rows[entry]);
}

static inline const int32_t *fb_coded_words(const fb_coded *coded, const fb_coding *coding,
                                            size_t entry)
{
    return coded->words ? coded->words + entry * coding->grid.words
                        : (const int32_t *)(const void *)fb_coded_row(coded, entry);
}

#endif
