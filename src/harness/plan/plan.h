/* The cells that a config asks for, in the order in which they run. Making a plan checks the whole
 * config, and reads no data. */
#ifndef FB_HARNESS_PLAN_PLAN_H
#define FB_HARNESS_PLAN_PLAN_H

#include "harness/plan/planned.h"

/* The config is borrowed. After a failure there is nothing to free. */
fb_status fb_plan_make(fb_plan *plan, const fb_config *config, fb_shard shard, fb_error *error);
void fb_plan_free(fb_plan *plan);

/* Whether `name` is the variant's label or its algorithm. */
bool fb_plan_names_variant(const fb_plan *plan, size_t variant, const char *name);

/* Refuses a name that no variant has, with the nearest label. */
fb_status fb_plan_check_method(const fb_plan *plan, const char *name, fb_error *error);

/* Fails, saying how to get it, if the data set's file is missing. */
fb_status fb_plan_locate(const fb_plan *plan, size_t input, fb_error *error);

#endif
