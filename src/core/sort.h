/* Sorting plain numbers. */
#ifndef FB_CORE_SORT_H
#define FB_CORE_SORT_H

#include <stddef.h>

/* In ascending order. */
void fb_sort_numbers(double *numbers, size_t count);

#endif
