/* The CPU's inner loops, as one function table per instruction set.
 *
 * Rows are coded as 32-bit words and meet in panels of 64, stored [word][row]. A pair's score is
 * an int32 that grows with its distance:
 *
 *   FB_FLOAT32   a word is a feature, and the score is the bits of the exact distance;
 *   FB_INT16     a word is two rounded features, and the score is |X - Y|^2, exactly;
 *   FB_INT8      the same with four.
 *
 * In integers the kernels add the query's norm, the column's offset shifted right by the query's
 * shift, and -2 X.Y. Only a query far from the rows has a shift (index/limits.h). */
#ifndef FB_CPU_ISA_KERNELS_H
#define FB_CPU_ISA_KERNELS_H

#include "index/neighbor.h"

enum { FB_PANEL = 64, FB_MOST_RANK = 16, FB_MOST_STAGES = 7 };

typedef enum { FB_FLOAT32, FB_INT16, FB_INT8, FB_PRECISIONS } fb_precision;

/* Leading axes are FB_INT16, and are scored in stages. This many words make up the first `stages`.
 * A row holds its words, and then its squared length at the end of each stage. */
static inline size_t fb_stage_words(size_t stages)
{
    static const uint8_t ends[FB_MOST_STAGES + 1] = {0, 8, 16, 24, 32, 48, 64, 96};
    return ends[stages];
}

/* Up to 64 queries. So that a score is one dot product, they hold -2 X for FB_INT16, and -X for
 * FB_INT8. */
typedef struct {
    _Alignas(64) int32_t limits[FB_PANEL];
    int32_t axis_limits[FB_PANEL];
    int32_t ceilings[FB_PANEL]; /* the bits of a distance that no answer exceeds */
    int32_t norms[FB_PANEL];    /* a norm includes its lift (index/coding.h) */
    uint32_t components[FB_PANEL];
    uint8_t shifts[FB_PANEL];
    const int32_t *words[FB_PANEL], *axis_words[FB_PANEL];
} fb_probes;

/* Up to 64 indexed rows. The last four arrays may be NULL. */
typedef struct {
    const int32_t *words, *axis_words;
    const int32_t *offsets; /* |Y|^2 */
    uint64_t present;
    const int32_t *limits, *axis_limits; /* the columns want pairs too */
    const int32_t *costs;                /* as bits; a column above a query's ceiling is no hit */
    const uint32_t *components;          /* nor is a pair within one component */
} fb_row_panel;

/* Filled in only for the queries that have a hit. */
typedef struct {
    _Alignas(64) int32_t scores[FB_PANEL][FB_PANEL];
    uint64_t for_query[FB_PANEL];  /* the columns within the query's limit */
    uint64_t for_column[FB_PANEL]; /* those within their own */
} fb_hits;

/* Maps a value to the format's nearest integer to (value - origin) * scale. */
typedef struct {
    fb_precision format;
    size_t features, words;
    const float *origin;
    float scale;
} fb_grid;

typedef struct {
    uint32_t norm; /* of the integers; it wraps if `length` is large */
    int32_t sum;
    float length;  /* squared, before rounding */
    float lost;    /* by rounding: squared, in steps of the grid */
    bool integral; /* every value was a whole number */
} fb_rounding;

enum { FB_WIDEST_VECTOR = 16 }; /* in words */

typedef struct {
    const char *name;
    bool quick_bytes; /* FB_INT8 tiles beat FB_INT16 ones */
    int byte_bias;    /* a panel of bytes holds Y plus this: 127 unsigned, or -1 signed */

    /* Scores the `active` queries against a panel, and returns those with a hit. NULL for a format
     * that these kernels lack. */
    uint64_t (*tile[FB_PRECISIONS])(const fb_probes *probes, uint64_t active,
                                    const fb_row_panel *panel, size_t words, fb_hits *hits);

    /* The end of a tile, for scores that are complete. */
    uint64_t (*sift)(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,
                     fb_hits *hits);

    /* Which of the `active` queries are within their limits of a box; `points` are they as a panel.
     */
    uint64_t (*reach[FB_PRECISIONS])(const int32_t *points, const int32_t *limits, uint64_t active,
                                     const int32_t *low, const int32_t *high, size_t words);

    /* Sets each entry's distance from `query`, exactly as fb_distance. */
    void (*measure)(const float *query, fb_matrix rows, fb_neighbor *entries, size_t count);

    /* Which of 64 values are at most, or at least, or equal to another. */
    uint64_t (*at_most)(const int32_t *values, int32_t most);
    uint64_t (*at_least)(const int32_t *values, int32_t least);
    uint64_t (*equal)(const uint32_t *values, uint32_t value);

    /* A score that at least `rank` of the lanes do not exceed, or INT32_MAX. The rank is at most
     * FB_MOST_RANK. */
    int32_t (*bound_rank)(const int32_t *scores, uint64_t lanes, size_t rank);

    /* Widens [low, high] to hold the row. */
    void (*widen)(const float *row, size_t features, float *low, float *high);

    /* The same, but also clears *integral if the row has a fraction, and returns a hash that is the
     * same for equal rows. */
    uint32_t (*survey)(const float *row, size_t features, float *low, float *high, bool *integral);

    /* The rest is NULL where there are no integer tiles. */

    /* What reach[FB_INT16] compares with the limit, for one point whose words lie together. It may
     * read FB_WIDEST_VECTOR words past the end of each array. */
    int32_t (*box_score)(const int32_t *point, const int32_t *low, const int32_t *high,
                         size_t words);

    /* Writes the row's words as a query holds them. */
    fb_rounding (*encode)(const fb_grid *grid, const float *row, int32_t *words);

    /* What a tile adds to the norm and the offset, from two rows as queries hold them. */
    int32_t (*pair_product)(const fb_grid *grid, int byte_bias, const int32_t *x, const int32_t *y);

    /* Leaves in `for_query` the columns that the leading axes exclude for neither side, and returns
     * the queries that have any. */
    uint64_t (*screen)(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,
                       size_t stages, fb_hits *hits);

    /* out = a b, all by rows. b.features is a multiple of 16. */
    void (*multiply)(fb_matrix a, fb_matrix b, float *out);
} fb_cpu_kernels;

/* The kernels of that name, or for NULL or "" the best that this processor runs. */
fb_status fb_cpu_kernels_find(const char *name, const fb_cpu_kernels **kernels, fb_error *error);

#endif
