#ifndef FB_REPORT_RENDER_PALETTE_H
#define FB_REPORT_RENDER_PALETTE_H

#include "report/render/wording.h"

/* Hands out the styles of series, so that each looks the same in every figure. A method under its
 * own name also looks the same in every folder. */
typedef struct {
    fb_arena *arena;
    fb_strings owners; /* by style: a series, a method that has yet to take it, or "" */
    bool *taken;       /* for the styles of the built-in methods */
} fb_palette;

fb_palette fb_palette_make(fb_arena *arena, const fb_strings *methods);
size_t fb_palette_style(fb_palette *palette, const char *method, const char *series);

#endif
