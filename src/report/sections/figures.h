/* The figures that a study declares, drawn from a folder's estimates. */
#ifndef FB_REPORT_SECTIONS_FIGURES_H
#define FB_REPORT_SECTIONS_FIGURES_H

#include "report/render/document.h"
#include "report/render/palette.h"
#include "report/stats/results.h"

void fb_add_dataset_figures(const fb_results *results, const char *dataset, fb_palette *palette,
                            fb_document *document);

#endif
