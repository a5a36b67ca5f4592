/* The figures that a study declares, drawn from a folder's estimates. */
#ifndef FB_REPORT_FIGURES_H
#define FB_REPORT_FIGURES_H

#include "report/render/document.h"
#include "report/stats/results.h"

/* Hands out the styles of series, so that each looks the same in every figure. A method under its
 * own name also looks the same in every folder. */
typedef struct {
    fb_arena *arena;
    fb_strings owners; /* by style: a series, a method that has yet to take it, or "" */
    bool *taken;       /* for the styles of the built-in methods */
} fb_palette;

fb_palette fb_palette_make(fb_arena *arena, const fb_strings *methods);
size_t fb_palette_style(fb_palette *palette, const char *method, const char *series);

/* A point with its bar, but no x or series yet. */
fb_mark fb_ratio_mark(const fb_estimate *ratio);

void fb_add_dataset_figures(const fb_results *results, const char *dataset, fb_palette *palette,
                            fb_document *document);

#endif
