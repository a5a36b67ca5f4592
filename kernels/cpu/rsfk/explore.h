/* Exploring in rsfk-cpu: each owner is offered the rows that are two links away. */
#ifndef FB_CPU_RSFK_EXPLORE_H
#define FB_CPU_RSFK_EXPLORE_H

#include "cpu/rsfk/forest.h"

/* `graph` is the search itself, or for queries the explored graph. */
bool fb_rsfk_explore(fb_rsfk_search *search, const fb_rsfk_search *graph);

#endif
