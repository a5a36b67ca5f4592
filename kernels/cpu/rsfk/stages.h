/* The stages of rsfk-cpu, and what passes between them. cpu.c puts them in order. Each stage
 * returns false when memory is short. */
#ifndef FB_CPU_RSFK_STAGES_H
#define FB_CPU_RSFK_STAGES_H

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
    int threads;
    const fb_rsfk_kernels *kernels;
    fb_rsfk_grid grid;
    fb_rsfk_codes codes;
    fb_rsfk_tree *trees;
} fb_rsfk_forest;

/* One search. Starts with only the first three members set. */
typedef struct {
    const fb_rsfk_forest *forest;
    fb_matrix owners;
    bool is_graph; /* the owners are the forest's own rows */

    size_t length;
    fb_neighbor *lists; /* `length` per owner, by (exact distance, row) */
    uint32_t *order;    /* keeps close owners together, for the caches' sake */
    uint32_t *links;    /* FB_RSFK_LINKS per owner, once explored */
} fb_rsfk_search;

static inline fb_neighbor *fb_rsfk_list(const fb_rsfk_search *search, size_t owner)
{
    return search->lists + owner * search->length;
}

/* Offers an owner's list `count` rows. In a graph, a row is not its own neighbour. */
void fb_rsfk_offer(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                   const float *distances, size_t count);

static inline const uint8_t *fb_rsfk_code(const fb_rsfk_codes *codes, size_t row)
{
    return codes->bytes + row * codes->width;
}

/* codes.c. The first sets the forest's grid and codes. Free codes even on failure. */
bool fb_rsfk_code_rows(fb_rsfk_forest *forest);
bool fb_rsfk_encode(const fb_rsfk_forest *forest, fb_matrix rows, fb_rsfk_codes *codes);
void fb_rsfk_free_codes(fb_rsfk_codes *codes);

/* tree.c. Free the trees even if growing them fails. */
bool fb_rsfk_grow_trees(fb_rsfk_forest *forest);
void fb_rsfk_free_trees(fb_rsfk_forest *forest);

/* Free the lineup even on failure. */
bool fb_rsfk_send_down(const fb_rsfk_forest *forest, const fb_rsfk_tree *tree, fb_matrix queries,
                       fb_rsfk_lineup *lineup);

/* leaves.c. Makes the lists; each is full unless there are too few rows. */
bool fb_rsfk_compare_leaves(fb_rsfk_search *search);

/* explore.c. `graph` is the search itself, or for queries the explored graph. */
bool fb_rsfk_explore(fb_rsfk_search *search, const fb_rsfk_search *graph);

#endif
