/* Fills the lists of rsfk-cpu from the leaves. */
#ifndef FB_CPU_RSFK_LEAVES_H
#define FB_CPU_RSFK_LEAVES_H

#include "cpu/rsfk/forest.h"

/* Makes the lists; each is full unless there are too few rows. */
bool fb_rsfk_compare_leaves(fb_rsfk_search *search);

#endif
