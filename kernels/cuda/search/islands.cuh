/* Islands: many rows that lie close together, and far from all the others. */
#pragma once

#include "cuda/search/search.cuh"

namespace fb
{

/* Answers the queries that lie on large islands, and adds the others to `left`. */
void answer_on_islands(Search &search, const Question &question, RowSet queries,
                       RowList::Target left);

} // namespace fb
