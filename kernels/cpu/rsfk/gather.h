/* Fills long lists one owner at a time: it gathers the distinct rows of the owner's leaves,
 * measures each once, and sorts them. An owner then costs about as much for any k. */
#ifndef FB_CPU_RSFK_GATHER_H
#define FB_CPU_RSFK_GATHER_H

#include "cpu/rsfk/forest.h"

/* Sets the search's lists and order, which are allocated. */
bool fb_rsfk_gather_leaves(const fb_rsfk_search *search);

#endif
