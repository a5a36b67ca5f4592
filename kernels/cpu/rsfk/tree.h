/* Grows the trees of rsfk-cpu, and sends queries down them. */
#ifndef FB_CPU_RSFK_TREE_H
#define FB_CPU_RSFK_TREE_H

#include "cpu/rsfk/forest.h"

/* Sets `stop` if the caller stops it. Free the trees even if growing them fails. */
bool fb_rsfk_grow_trees(fb_rsfk_forest *forest, const fb_context *context, fb_error *stop);
void fb_rsfk_free_trees(fb_rsfk_forest *forest);

/* Free the lineup even on failure. */
bool fb_rsfk_send_down(const fb_rsfk_forest *forest, const fb_rsfk_tree *tree, fb_matrix queries,
                       fb_rsfk_lineup *lineup);

#endif
