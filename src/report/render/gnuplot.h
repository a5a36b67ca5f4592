#ifndef FB_REPORT_RENDER_GNUPLOT_H
#define FB_REPORT_RENDER_GNUPLOT_H

#include "core/error.h"

/* Runs a script in `folder`, with no shell and without the user's own gnuplot settings.
 * FB_UNAVAILABLE if there is no gnuplot. */
fb_status fb_gnuplot_run(const char *folder, const char *script, fb_error *error);

#endif
