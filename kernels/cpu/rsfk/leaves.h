/* Fills the lists of rsfk-cpu from the leaves. */
#ifndef FB_CPU_RSFK_LEAVES_H
#define FB_CPU_RSFK_LEAVES_H

#include "cpu/rsfk/forest.h"

/* Offers an owner's list `count` rows. In a graph, a row is not its own neighbour. */
void fb_rsfk_offer(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                   const float *distances, size_t count);

/* Makes the lists; each is full unless there are too few rows. */
bool fb_rsfk_compare_leaves(fb_rsfk_search *search);

#endif
