/* The papers' claims (configs/claims.csv, described in docs/report.md) beside what was measured. */
#ifndef FB_REPORT_CLAIMS_CLAIMS_H
#define FB_REPORT_CLAIMS_CLAIMS_H

#include "report/render/text_table.h"
#include "report/stats/results.h"

/* A row for every claim, with those that the folder can speak to first. */
fb_status fb_claims_table(const fb_results *results, fb_text_table *table, fb_error *error);

#endif
