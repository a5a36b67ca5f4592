/* The estimates of every group: its measures, its speed-ups and its tests. */
#ifndef FB_REPORT_STATS_SUMMARY_H
#define FB_REPORT_STATS_SUMMARY_H

#include "report/render/text_table.h"
#include "report/stats/results.h"

/* The first variant with an `ok` cell that has `name` as its own name or as its method's. Refuses
 * a name that the folder does not have; gives "" if it has it, but no such cell. */
fb_status fb_find_variant(const fb_results *results, const char *name, const char **variant,
                          fb_error *error);

/* `baseline` may be NULL, for the config's or the study's choice. */
fb_status fb_summarise(fb_results *results, const char *baseline, fb_error *error);

/* The method behind a variant; "" if it has no `ok` cell. */
const char *fb_variant_algorithm(const fb_results *results, const char *variant);

/* What the study has to say wherever a speed-up over this variant is quoted, or "". */
const char *fb_baseline_footnote(const fb_results *results, const char *variant);

/* summary.csv: a row for each group. */
void fb_summary_table(const fb_results *results, fb_text_table *table);

#endif
