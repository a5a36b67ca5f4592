/* From a method's section of a config to its variants, for every study. */
#ifndef FB_STUDIES_COMMON_VARIANTS_H
#define FB_STUDIES_COMMON_VARIANTS_H

#include "methods/method.h"
#include "studies/study.h"

/* The method is the section's `method`, or else its name. Every other key is a parameter, and
 * lists of values are swept in all their combinations. */
fb_status fb_listed_variants(fb_method_list *methods, const fb_section *section,
                             fb_variants *variants, fb_error *error);

/* The same for fb_methods, as an fb_study's `variants`. A section with a `command` is another
 * program instead (external.h). */
fb_status fb_method_variants(const fb_section *section, fb_variants *variants, fb_error *error);

/* Writes `params` and `shaping` anew, from the parameters of these FB_PARAMS_ groups. */
void fb_method_variant_describe(fb_variant *variant, unsigned groups);

/* An fb_study's `start`. */
fb_status fb_method_variant_start(const fb_variant *variant, fb_context *context, fb_error *error);

#endif
