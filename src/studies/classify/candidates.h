/* From a method's section with `choose` to a variant that carries its candidates, and back. */
#ifndef FB_STUDIES_CLASSIFY_CANDIDATES_H
#define FB_STUDIES_CLASSIFY_CANDIDATES_H

#include "studies/study.h"

enum { FB_MOST_SETTINGS = 64 };

typedef struct {
    char choose[200];
    double validation_percent;
    int choose_by; /* accuracy, balanced_accuracy, opf_accuracy, kappa or macro_f1, from 0 */
} fb_choice_rule;

/* A method's section, taken apart. */
typedef struct {
    fb_choice_rule how;
    fb_section fixed, open; /* the other settings, and those to choose among */
    fb_setting storage[2][FB_MOST_SETTINGS];
} fb_candidates;

/* An fb_study's `variants`: fb_method_variants, with the keys for choosing. */
fb_status fb_classify_variants(const fb_section *section, fb_variants *variants, fb_error *error);

/* The settings point into the variant. */
fb_status fb_candidates_read(const fb_variant *variant, fb_candidates *parts, fb_error *error);

/* `first`, followed by the settings of `second`. */
fb_section fb_section_join(const fb_section *first, const fb_section *second,
                           fb_setting storage[FB_MOST_SETTINGS]);

#endif
