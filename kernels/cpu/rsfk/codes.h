/* The copy of the rows at one byte a feature, which spares rsfk-cpu most of its memory traffic. */
#ifndef FB_CPU_RSFK_CODES_H
#define FB_CPU_RSFK_CODES_H

#include "cpu/rsfk/forest.h"

static inline const uint8_t *fb_rsfk_code(const fb_rsfk_codes *codes, size_t row)
{
    return codes->bytes + row * codes->width;
}

/* The first sets the forest's grid and codes. Free codes even on failure. */
bool fb_rsfk_code_rows(fb_rsfk_forest *forest);
bool fb_rsfk_encode(const fb_rsfk_forest *forest, fb_matrix rows, fb_rsfk_codes *codes);
void fb_rsfk_free_codes(fb_rsfk_codes *codes);

#endif
