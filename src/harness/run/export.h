/* Writing out a cell's input, to run another tool on it. */
#ifndef FB_HARNESS_RUN_EXPORT_H
#define FB_HARNESS_RUN_EXPORT_H

#include "harness/plan/plan.h"

fb_status fb_export_cell(const fb_plan *plan, const char *cell_id, const char *folder,
                         const char *format, fb_error *error);

#endif
