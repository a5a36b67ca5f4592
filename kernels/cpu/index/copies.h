/* Identical rows. Only the lowest of them, the original, is indexed. */
#ifndef FB_CPU_INDEX_COPIES_H
#define FB_CPU_INDEX_COPIES_H

#include "cpu/index/survey.h"

/* The rows whose original is `row`, itself first, are members[starts[row] .. starts[row + 1]). */
typedef struct {
    uint32_t *starts, *members;
} fb_copies;

/* Surveys all rows, and makes the originals the members. Sets `original` as in fb_index. */
bool fb_find_originals(const fb_cpu_build *build, fb_survey *survey, const uint32_t **original);

bool fb_list_copies(const fb_cpu_build *build, const uint32_t *original, fb_copies *copies);

/* Turns `count` lists of k originals into lists of all rows. In a graph there is a list for each
 * row, and those of the originals are filled in. False if memory ran out. */
bool fb_add_copies(const fb_copies *copies, bool graph, fb_neighbor *lists, size_t count, size_t k,
                   fb_threads threads, fb_arena *arena);

#endif
