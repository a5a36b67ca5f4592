/* A result folder that is being written. At every moment runs.csv holds whole rows, one per cell,
 * and at worst the torn start of one more. */
#ifndef FB_HARNESS_STORE_JOURNAL_H
#define FB_HARNESS_STORE_JOURNAL_H

#include "harness/store/store.h"

/* Starts as {0}. */
typedef struct {
    fb_store store; /* its tables have no columns if the folder held no results */
    int lock;
} fb_journal;

/* Makes the folder, locks it against other writers, and reads any results in it. Refuses
 * somebody else's folder in which a run would overwrite something. */
fb_status fb_journal_open(fb_journal *journal, const char *folder, fb_error *error);

/* Replaces both files with the tables, each atomically. */
fb_status fb_journal_save(fb_journal *journal, fb_error *error);

/* Appends the last row of the table to the file, and with `sync` waits for the disk. */
fb_status fb_journal_append(const fb_journal *journal, bool sync, fb_error *error);

/* The same for any lines, and any file that exists in the folder. */
fb_status fb_journal_append_lines(const fb_journal *journal, const char *name, const fb_text *lines,
                                  bool sync, fb_error *error);

void fb_journal_close(fb_journal *journal);

#endif
