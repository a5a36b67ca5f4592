/* The papers' claims (configs/claims.csv, described in docs/report.md) beside what was measured. */
#ifndef FB_REPORT_CLAIMS_CLAIMS_H
#define FB_REPORT_CLAIMS_CLAIMS_H

#include "report/render/text_table.h"
#include "report/results/results.h"

/* A row for each claim that the folder measured, with those that it can judge first. */
fb_text_table fb_claims_table(const fb_results *results);

#endif
