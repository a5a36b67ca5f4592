/* The kNN graph with no filter and no boxes, measuring each pair about once. */
#pragma once

#include "cuda/search/search.cuh"

namespace fb
{

/* False, having done nothing, if the rows are too few to gain or it would take too much memory. */
bool answer_mirrored(Search &search, const Question &question, size_t most_bytes);

} // namespace fb
