/* The papers' claims (configs/claims.csv, described in docs/report.md) beside what was measured. */
#ifndef FB_REPORT_CLAIMS_H
#define FB_REPORT_CLAIMS_H

#include "report/results.h"
#include "report/sheet.h"

/* A row for every claim, with those that the folder can speak to first. */
fb_status fb_claims_sheet(const fb_results *results, fb_sheet *sheet, fb_error *error);

#endif
