/* What a folder has measured of one published claim. */
#ifndef FB_REPORT_CLAIMS_EVIDENCE_H
#define FB_REPORT_CLAIMS_EVIDENCE_H

#include "report/results/results.h"

/* `of`, `over` and `at` are conditions, separated by spaces:
 *   NAME=A|B   one of these values
 *   NAME=A+B   the same, and every one of them must have been run
 *   NAME>=X    at least X
 *   NAME~TEXT  holds this text, in any letter case
 * A name is a measure (its mean), a column of runs.csv or a parameter. */
typedef struct {
    const char *kind; /* "speedup", "difference" or "best" */
    const char *measure;
    const char *of, *over; /* the two sides */
    const char *at;        /* where both were measured */
} fb_claim_query;

typedef struct {
    double value;         /* NaN if a side has no cell to go by */
    const char *mismatch; /* how the points that it rests on differ from `at`, or "" */
    const fb_group *of, *over;
    unsigned caveats;
} fb_evidence;

fb_evidence fb_find_evidence(const fb_results *results, const char *dataset,
                             const fb_claim_query *query);

#endif
