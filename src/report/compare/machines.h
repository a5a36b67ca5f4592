/* What the compared folders ran on. */
#ifndef FB_REPORT_COMPARE_MACHINES_H
#define FB_REPORT_COMPARE_MACHINES_H

#include "report/render/text_table.h"
#include "report/results/results.h"

/* A name for each folder: its GPU's, or else its CPU's if the CPUs differ. Where that does not tell
 * folders apart, the part of their paths that does is added. */
fb_strings fb_machine_names(const fb_results *folders, size_t count);

/* A warning for each thing other than the hardware that differs between the folders, and could
 * explain a speed-up: the commit, the build type, the compiler, the driver or CUDA. */
fb_strings fb_machine_differences(const fb_results *folders, size_t count);

fb_text_table fb_machine_table(const fb_results *folders, size_t count);

#endif
