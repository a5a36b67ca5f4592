/* The loops of a search in rsfk-cpu, between whose steps the caller may stop it. */
#ifndef FB_CPU_RSFK_VISIT_H
#define FB_CPU_RSFK_VISIT_H

#include "cpu/rsfk/forest.h"

typedef struct {
    const uint32_t *numbers;
    size_t count;
} fb_rsfk_rows;

static inline fb_rsfk_rows fb_rsfk_in_leaf(const fb_rsfk_lineup *lineup, size_t leaf)
{
    return (fb_rsfk_rows){lineup->owners + lineup->begins[leaf],
                          lineup->begins[leaf + 1] - lineup->begins[leaf]};
}

/* For a list that its leaves cannot fill: the rows around its leaf in the first tree, which are
 * those of the nearest subtrees. */
fb_rsfk_rows fb_rsfk_around_leaf(const fb_rsfk_search *search, size_t leaf);

/* Shows the visitor the owners by leaf in each tree, and the first tree last. That tree's order
 * becomes the search's. */
typedef void fb_rsfk_visitor(void *state, size_t tree, const fb_rsfk_lineup *owners);
bool fb_rsfk_visit_trees(const fb_rsfk_search *search, fb_rsfk_visitor *visitor, void *state);

/* fb_parallel_for over the places of the search's order. */
bool fb_rsfk_visit_owners(const fb_rsfk_search *search, const char *step, fb_loop_body *body,
                          void *state);

#endif
