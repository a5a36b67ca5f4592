/* From a method's section, whose values may be lists, to each combination of them. */
#ifndef FB_STUDIES_SWEEP_H
#define FB_STUDIES_SWEEP_H

#include "studies/settings.h"

/* The section's `method`, or else its name. */
const char *fb_section_method(const fb_section *section);

/* For a method that was not found: puts its origin before the message in `error`, and returns
 * FB_INVALID. */
fb_status fb_section_refuse_method(const fb_section *section, fb_error *error);

typedef fb_status fb_sweep_visitor(const fb_section *choice, void *context, fb_error *error);

/* Visits every combination of the section's lists, as a section of single values. `method` and
 * `command` are no lists, nor are the options of `table`, which may be NULL, whose commas belong to
 * their value. */
fb_status fb_section_sweep(const fb_section *section, const fb_option *table,
                           fb_sweep_visitor *visit, void *context, fb_error *error);

#endif
