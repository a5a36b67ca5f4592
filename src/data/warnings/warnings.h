/* Signs that a file, though read by the rules, may not be read as its maker meant. Each function
 * adds "warning" notes to the raw table. They serve all formats. */
#ifndef FB_DATA_WARNINGS_WARNINGS_H
#define FB_DATA_WARNINGS_WARNINGS_H

#include "data/table/raw_table.h"

/* Before encoding: values that differ in the file, but not as float32. */
void fb_warn_of_merged_values(fb_raw_table *raw);

/* The others take the data set that was made from the raw table. */

/* Features that number or name the rows. */
void fb_warn_of_identifiers(fb_raw_table *raw, const fb_dataset *dataset);

/* Labels that seem to be in another column, or to be no classes. */
void fb_warn_of_labels(fb_raw_table *raw, const fb_dataset *dataset);

/* Classes or categories that differ only in letter case, accents or a final stop. */
void fb_warn_of_spellings(fb_raw_table *raw, const fb_dataset *dataset);

/* Labels of queries that the training rows lack. */
void fb_warn_of_new_classes(fb_raw_table *raw, const fb_dataset *queries);

#endif
