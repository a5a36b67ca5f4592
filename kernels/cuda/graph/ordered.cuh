/* The kNN graph of many rows, with most pairs skipped. */
#pragma once

#include "cuda/search/search.cuh"

namespace fb
{

constexpr size_t MOST_ORDERED_FEATURES = 4096, MOST_ORDERED_K = 128;

/* `covariance` is that of graph/axes.cuh. It aims to take no more than `spare_bytes`. False, having
 * done nothing, if the GPU has too little memory. The answers must start as NO_KEY. */
bool answer_in_order(Search &search, const Question &question, const Buffer<float> &covariance,
                     size_t spare_bytes);

} // namespace fb
