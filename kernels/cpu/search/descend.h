/* Search through the kd-tree, for data with few effective dimensions. */
#ifndef FB_CPU_SEARCH_DESCEND_H
#define FB_CPU_SEARCH_DESCEND_H

#include "cpu/search/search.h"

/* False if memory ran out. */
bool fb_descend(fb_search *search);

#endif
