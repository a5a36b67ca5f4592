/* The optimum-path forest of a kNN graph, whose trees are rooted at the peaks of the density
 * (Rocha, Cappabianco and Falcao, 2009). */
#ifndef FB_LEARNERS_DENSITY_FOREST_H
#define FB_LEARNERS_DENSITY_FOREST_H

#include "learners/density/density.h"
#include "learners/density/order.h"

#define FB_NO_ARC SIZE_MAX

/* Where an arc joins rows of equal density and has no reverse, one is added. */
typedef struct {
    uint32_t to;
    double weight;
    size_t next; /* from the same row, or FB_NO_ARC */
} fb_plateau_arc;

/* It can be grown again and again, by one thread. */
typedef struct {
    const fb_weighted_lists *graph;
    size_t k;
    fb_density_scale scale;
    double *densities;
    double *values; /* the least density on the row's path from its root */
    uint32_t *roots;

    size_t *first_arcs; /* see fb_first_plateau_arc */
    fb_plateau_arc *arcs;
    size_t arc_capacity;

    fb_valued_row *sorted, *spare; /* by density */
    uint8_t *flags;
    fb_row_queue queue;
    fb_arena arena;
} fb_density_forest;

enum {
    FB_ROW_TAKEN = 1 << 0,
    FB_ROW_CLOSED = 1 << 1, /* it is taken, or has the greatest value that it can get */
    FB_ROW_QUEUED = 1 << 2,
    FB_ROW_HAS_PLATEAU_ARCS = 1 << 3
};

static inline size_t fb_first_plateau_arc(const fb_density_forest *forest, size_t row)
{
    return forest->flags[row] & FB_ROW_HAS_PLATEAU_ARCS ? forest->first_arcs[row] : FB_NO_ARC;
}

/* False without memory. Free the forest in either case. */
bool fb_density_forest_init(fb_density_forest *forest, const fb_weighted_lists *graph);
void fb_density_forest_free(fb_density_forest *forest);

/* Peaks that rise less than `handicap` above a way to a higher one are no roots. With `labels`,
 * which may be NULL, no tree holds two classes. False without memory. */
bool fb_density_forest_grow(fb_density_forest *forest, size_t k, double handicap,
                            const int32_t *labels);

/* The handicap that only keeps a plateau in one piece. */
#define FB_LEAST_HANDICAP 1.0

#endif
