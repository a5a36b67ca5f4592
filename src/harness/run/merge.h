/* Joining the result folders of a run's shards. */
#ifndef FB_HARNESS_RUN_MERGE_H
#define FB_HARNESS_RUN_MERGE_H

#include "harness/store/journal.h"

/* Adds the folders' cells to the journal's, checks the methods of each trial against each other,
 * and saves. Refuses results of other data, hardware or code, and then writes nothing. Of two rows
 * for one cell, the one that says more stays. */
fb_status fb_merge(fb_journal *journal, const char *const *folders, size_t count, fb_error *error);

/* Appends the shards, such as " 2/4", that are needed to complete the merged ones. */
void fb_merge_missing_shards(const fb_journal *journal, fb_text *missing);

#endif
