/* Finds the rows that repeat an earlier one. */
#ifndef FB_CPU_INDEX_DUPLICATES_H
#define FB_CPU_INDEX_DUPLICATES_H

#include "cpu/index/survey.h"

/* Surveys all rows, and makes them the members; with `distinct`, only those that repeat no earlier
 * one. Sets `original` as in fb_index. */
bool fb_choose_members(const fb_cpu_build *build, bool distinct, fb_survey *survey,
                       const uint32_t **original);

#endif
