/* The CPU's inner loops, as one function table per instruction set.
 *
 * Rows are coded as 32-bit words and meet in panels of 64, stored [word][row]. A pair's score is
 * an int32 that grows with its distance:
 *
 *   FB_FLOAT32   a word is a feature, and the score is the bits of the exact distance;
 *   FB_INT16     a word is two rounded features, and the score is |X - Y|^2, exactly;
 *   FB_INT8      the same with four. */
#ifndef FB_CPU_ISA_KERNELS_H
#define FB_CPU_ISA_KERNELS_H

#include "index/neighbor.h"

enum { FB_PANEL = 64 };

typedef enum { FB_FLOAT32, FB_INT16, FB_INT8, FB_PRECISIONS } fb_precision;

/* Up to 64 queries. So that a score is one dot product, they hold -2 X for FB_INT16, and 127 - X
 * for FB_INT8. */
typedef struct {
    _Alignas(64) int32_t limits[FB_PANEL];
    int32_t norms[FB_PANEL];
    int32_t discounts[FB_PANEL]; /* taken off every cost */
    uint32_t components[FB_PANEL];
    const int32_t *words[FB_PANEL];
} fb_probes;

/* Up to 64 indexed rows. The last three arrays may be NULL. */
typedef struct {
    const int32_t *words;
    const int32_t *offsets; /* the part of a score that depends on the column alone */
    uint64_t present;
    const int32_t *limits;      /* the columns want pairs too */
    const int32_t *costs;       /* a score is at least its column's discounted cost */
    const uint32_t *components; /* a pair within one component is no hit */
} fb_row_panel;

/* Filled in only for the queries that have a hit. */
typedef struct {
    _Alignas(64) int32_t scores[FB_PANEL][FB_PANEL];
    uint64_t for_query[FB_PANEL];  /* the columns within the query's limit */
    uint64_t for_column[FB_PANEL]; /* those within their own */
} fb_hits;

/* What is known of all the rows under a node of the tree. */
typedef struct {
    const int32_t *low, *high;
    int32_t least_cost;
    uint32_t component; /* FB_NO_ROW unless they share one */
} fb_node_bounds;

/* Maps a value to the integer nearest to (value, clamped to [low, high], - origin) * scale. */
typedef struct {
    fb_precision format;
    size_t features, words;
    const float *low, *high, *origin;
    float scale;
} fb_grid;

typedef struct {
    int32_t norm, sum; /* of the integers */
    float lost;        /* by rounding: squared, in steps of the grid */
    float excess;      /* by clamping: squared, unscaled */
    bool integral;     /* every value was a whole number */
} fb_rounding;

typedef struct {
    const char *name;
    fb_metric_id metric;

    /* Scores the `active` queries against a panel, and returns those with a hit. NULL for a format
     * that these kernels lack. */
    uint64_t (*tile[FB_PRECISIONS])(const fb_probes *probes, uint64_t active,
                                    const fb_row_panel *panel, size_t words, fb_hits *hits);

    /* The end of a tile, for distances that are in hits->scores already. */
    uint64_t (*sift)(const fb_probes *probes, uint64_t active, const fb_row_panel *panel,
                     fb_hits *hits);

    /* Which of the `active` queries could have a hit in the box; `points` are they as a panel. */
    uint64_t (*reach[FB_PRECISIONS])(const fb_probes *probes, const int32_t *points,
                                     uint64_t active, const fb_node_bounds *box, size_t words);

    /* Sets each entry's distance from `query`, exactly as the plain loop. */
    void (*measure)(const float *query, fb_matrix rows, fb_neighbor *entries, size_t count);

    /* Widens [low, high] to hold the row, clears *integral if it has a fraction, and returns a
     * hash that is the same for equal rows. */
    uint32_t (*survey)(const float *row, size_t features, float *low, float *high, bool *integral);

    /* Writes the row's words as a query holds them. Not for FB_FLOAT32. */
    fb_rounding (*encode)(const fb_grid *grid, const float *row, int32_t *words);
} fb_cpu_kernels;

/* The kernels of that name, or for NULL or "" the best that this processor runs. */
fb_status fb_cpu_kernels_find(const char *name, const fb_cpu_kernels **kernels, fb_error *error);

#endif
