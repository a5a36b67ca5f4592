/* What a config adds to a method's own section. */
#ifndef FB_HARNESS_PLAN_METHODS_H
#define FB_HARNESS_PLAN_METHODS_H

#include "harness/plan/planned.h"

/* A file that a parameter names is looked for beside the config first. */
void fb_find_param_files(const fb_config *config, fb_params *params);

/* Replaces the variants that the input has picked by those with its study's `method_default`. */
fb_status fb_plan_apply_default(fb_plan *plan, fb_planned_input *input, fb_error *error);

#endif
