/* Takes a call's queries through the parts of the index: each through its nearest part first, and
 * then through those that could still improve its answer. Both return false if memory ran out. */
#ifndef FB_CPU_SEARCH_PASSES_H
#define FB_CPU_SEARCH_PASSES_H

#include "cpu/search/search.h"

/* For the places below `count`. With `call->rows` the queries are indexed rows. */
bool fb_answer_queries(const fb_call_search *call, size_t count, fb_arena *scratch);

/* For the rows that have slots. */
bool fb_answer_graph(const fb_call_search *call, fb_arena *scratch);

#endif
