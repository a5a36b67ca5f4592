/* Search by scoring every panel, for data that no tree can prune. */
#ifndef FB_CPU_SEARCH_SWEEP_H
#define FB_CPU_SEARCH_SWEEP_H

#include "cpu/search/search.h"

/* False if memory ran out. */
bool fb_sweep(fb_search *search);

#endif
