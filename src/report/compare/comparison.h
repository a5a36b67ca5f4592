/* The speed-ups of matched folders, as tables and figures. */
#ifndef FB_REPORT_COMPARE_COMPARISON_H
#define FB_REPORT_COMPARE_COMPARISON_H

#include "report/compare/matching.h"
#include "report/render/document.h"

/* One folder's speed-ups for one data set and method. */
typedef struct {
    size_t folder;
    const char *dataset, *variant;
    const fb_group *group; /* the place on the axes; NULL where all of them are pooled */
    const char *device;
    size_t row; /* shared with the other folders' contrasts of the same work */
    unsigned caveats;
    fb_estimate *ratios; /* for each measure; only times have values */
} fb_contrast;

/* Starts with everything above the contrasts. There is at least one matching. */
typedef struct {
    fb_arena *arena;
    const fb_matching *matchings;
    size_t folder_count;
    const char *const *names;   /* of those folders' machines */
    const char *reference;      /* what the speed-ups are over, by its folder */
    const char *reference_name; /* and by its machine */
    fb_strings notes;           /* to go with every speed-up */

    fb_contrast *contrasts;
    size_t count, capacity;
    size_t row_count;
    const fb_contrast **cells; /* by row and then folder; NULL where a folder has none */
    fb_strings datasets;
} fb_comparison;

void fb_comparison_estimate(fb_comparison *comparison);

/* comparison.csv: a row for each contrast. */
fb_text_table fb_comparison_numbers(const fb_comparison *comparison);

/* For one data set, a row for each method and place; for NULL, a row for each data set and method.
 * Each folder has a column for each time. */
fb_text_table fb_comparison_table(const fb_comparison *comparison, const char *dataset);

/* The machines side by side over all data sets. */
void fb_comparison_overview(const fb_comparison *comparison, fb_document *document);

/* The machines side by side for each method, and their speed-ups along an axis. */
void fb_comparison_figures(const fb_comparison *comparison, const char *dataset,
                           fb_document *document);

#endif
