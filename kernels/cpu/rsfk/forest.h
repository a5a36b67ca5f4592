/* What the stages of rsfk-cpu work on. backend.c puts them in order: codes, trees, leaves and
 * exploring. Each stage returns false when memory is short. */
#ifndef FB_CPU_RSFK_FOREST_H
#define FB_CPU_RSFK_FOREST_H

#include "core/threads.h"
#include "cpu/rsfk/kernels.h"
#include "interface/rsfk.h"

typedef struct fb_rsfk_node {
    struct fb_rsfk_node *children; /* two, one for each pivot; NULL in a leaf */
    uint32_t pivots[2];
    uint32_t leaf; /* its number, from left to right */
} fb_rsfk_node;

/* Rows or queries (the owners of lists) by leaf: leaf i has owners[begins[i] .. begins[i + 1]). */
typedef struct {
    uint32_t *owners, *begins;
} fb_rsfk_lineup;

typedef struct {
    fb_rsfk_node root;
    size_t leaf_count;
    fb_rsfk_lineup rows;
} fb_rsfk_tree;

typedef struct {
    fb_matrix rows;
    fb_index_options options;
    fb_threads threads;
    const fb_rsfk_kernels *kernels;
    bool gathers; /* a list takes many offers at once (gather.h) */
    fb_rsfk_grid grid;
    fb_rsfk_codes codes;
    fb_rsfk_tree *trees;
} fb_rsfk_forest;

/* One search. Starts with only the members before the gap set. */
typedef struct {
    const fb_rsfk_forest *forest;
    fb_matrix owners;
    bool is_graph; /* the owners are the forest's own rows */
    const fb_context *context;
    fb_error *stop; /* is set if the caller stops the search, and a stage then returns false */

    size_t length;
    fb_neighbor *lists; /* `length` per owner, by (exact distance, row) */
    uint32_t *order;    /* keeps close owners together, for the caches' sake */
    uint32_t *links;    /* FB_RSFK_LINKS per owner, once explored */
} fb_rsfk_search;

static inline fb_neighbor *fb_rsfk_list(const fb_rsfk_search *search, size_t owner)
{
    return search->lists + owner * search->length;
}

#endif
