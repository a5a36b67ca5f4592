/* Joining the result folders of a run's shards. */
#ifndef FB_HARNESS_RUN_MERGE_H
#define FB_HARNESS_RUN_MERGE_H

#include "harness/store/journal.h"

/* Adds a folder's rows to the journal's tables, and writes nothing. Refuses results of other data,
 * hardware or code. Of two rows for one cell, the one that says more stays. */
fb_status fb_merge_folder(fb_journal *journal, const char *folder, fb_error *error);

/* Checks the methods of each trial against each other, and saves. */
fb_status fb_merge_finish(fb_journal *journal, fb_error *error);

/* Appends the shards, such as " 2/4", that are needed to complete the merged ones. */
void fb_merge_missing_shards(const fb_journal *journal, fb_text *missing);

#endif
