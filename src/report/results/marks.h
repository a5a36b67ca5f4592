/* The marks that go on a value which needs a caveat, in every table and figure. */
#ifndef FB_REPORT_RESULTS_MARKS_H
#define FB_REPORT_RESULTS_MARKS_H

#include "report/render/chart.h"
#include "report/results/results.h"

/* The caveats of a value that rests on `rounds` of the group's rounds, as FB_CAVEAT_ bits. A
 * disturbed GPU affects only what was `timed`. */
unsigned fb_group_caveats(const fb_group *group, size_t rounds, bool timed);

/* Adds the notes that explain the caveats, unless they are there. */
void fb_note_caveats(fb_arena *arena, unsigned caveats, fb_strings *notes);

/* `text` with its marks, which are explained in `notes`. An empty text stays so. */
const char *fb_marked(fb_arena *arena, const char *text, unsigned caveats, fb_strings *notes);

#endif
