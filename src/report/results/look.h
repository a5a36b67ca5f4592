/* The look that a config asks for its figures. */
#ifndef FB_REPORT_RESULTS_LOOK_H
#define FB_REPORT_RESULTS_LOOK_H

#include "report/render/picture.h"
#include "report/results/results.h"

/* Values of the keys figure_width, figure_style and font_size that replace the config's, or NULL.
 */
typedef struct {
    const char *width, *style, *font_size;
} fb_look_choice;

fb_status fb_choose_look(const fb_results *results, const fb_look_choice *choice, fb_look *look,
                         fb_error *error);

#endif
