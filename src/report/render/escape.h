/* Users' text, written so that it stays text. Every function appends to `out`, and turns control
 * characters into spaces and bytes that are not UTF-8 into question marks. */
#ifndef FB_REPORT_RENDER_ESCAPE_H
#define FB_REPORT_RENDER_ESCAPE_H

#include "core/text.h"

void fb_escape_terminal(fb_text *out, const char *text);
void fb_escape_html(fb_text *out, const char *text);
void fb_escape_markdown(fb_text *out, const char *text);
void fb_escape_latex(fb_text *out, const char *text);

/* A string expression, with its quotes. Show it `noenhanced`. */
void fb_escape_gnuplot(fb_text *out, const char *text);

#endif
