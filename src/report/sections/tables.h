/* The tables of one result folder, after fb_summarise. */
#ifndef FB_REPORT_SECTIONS_TABLES_H
#define FB_REPORT_SECTIONS_TABLES_H

#include "report/render/document.h"
#include "report/stats/results.h"

/* A row for each data set and variant, at the largest point where it ran. */
fb_text_table fb_overview_table(const fb_results *results);

/* The cells that are not `ok`, with their reasons. */
fb_text_table fb_trouble_table(const fb_results *results);

/* The manifest. */
fb_text_table fb_provenance_table(const fb_results *results);

/* A table for each measure, speed-up and test of a data set, and one of where its time went. */
void fb_add_dataset_tables(const fb_results *results, const char *dataset, fb_document *document);

/* The data set's `title` in the config, or else its name. */
const char *fb_dataset_title(const fb_results *results, const char *dataset);

#endif
