/* The SIMD kernel of haar-fast. */
#ifndef FB_CPU_HAAR_KERNELS_H
#define FB_CPU_HAAR_KERNELS_H

#include "haar/integral.h"

/* A row of windows, and one chain to run on it. */
typedef struct {
    const fb_haar_placed *placed;
    const fb_haar_chain *chain;
    const uint32_t *sums, *squares; /* at the first window's origin */
    size_t words;                   /* from there to the last window's, inclusive */
    size_t stride;                  /* words from one window to the next */
    bool skips, early_exit;
    float *norms; /* room for words + FB_HAAR_SLACK_WORDS */
} fb_haar_row;

typedef struct {
    const char *name;
    /* Lists the accepted windows, as words from the first, and returns their number. */
    size_t (*scan_row)(const fb_haar_row *row, uint32_t *accepted);
} fb_haar_kernels;

#endif
