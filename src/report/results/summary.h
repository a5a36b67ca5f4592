/* The estimates of every group: its measures, its speed-ups and its tests. */
#ifndef FB_REPORT_RESULTS_SUMMARY_H
#define FB_REPORT_RESULTS_SUMMARY_H

#include "report/results/results.h"

/* The first variant with an `ok` cell that has `name` as its own name or as its method's. Refuses
 * a name that the folder does not have; gives "" if it has it, but no such cell. */
fb_status fb_find_variant(const fb_results *results, const char *name, const char **variant,
                          fb_error *error);

/* `baseline` and `score` may each be NULL, for the config's or else the study's choice. */
fb_status fb_summarise(fb_results *results, const char *baseline, const char *score,
                       fb_error *error);

/* The group whose times are divided by those of `group`; NULL if there is none. */
const fb_group *fb_speedup_partner(const fb_results *results, const fb_group *group,
                                   const fb_speedup *speedup);

/* What a variant ran on; "" if it has no `ok` cell. */
const char *fb_variant_device(const fb_results *results, const char *variant);

/* What the study has to say wherever a speed-up over this variant is quoted, or "". */
const char *fb_baseline_footnote(const fb_results *results, const char *variant);

#endif
