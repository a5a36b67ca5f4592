/* Neighbour lists of all rows, from an index that left out the copies of its originals. No search
 * then meets two identical rows, so their number costs it nothing. */
#ifndef FB_INDEX_COPIES_H
#define FB_INDEX_COPIES_H

#include "index/index.h"

/* The rows whose original is `row`, itself first, are members[starts[row] .. starts[row + 1]).
 * Both are NULL if no row was left out. */
typedef struct {
    uint32_t *starts, *members;
} fb_copies;

fb_status fb_copies_list(const fb_index *index, fb_copies *copies, fb_context *context,
                         fb_error *error);
void fb_copies_free(fb_copies *copies);

/* The index's `nearest` or, for NULL queries, its whole `graph`, as if no row had been left out.
 * If any was, the lists must be in host memory. */
fb_status fb_search_with_copies(const fb_index *index, const fb_copies *copies,
                                const fb_matrix *queries, size_t k, fb_neighbor *lists,
                                fb_context *context, fb_error *error);

#endif
