/* Making an index and its costs. */
#pragma once

#include "cuda/search/search.cuh"

#include <memory>

namespace fb
{

bool is_forced(const fb_index_options &options, Route route);

/* The least that a batch can work in. */
constexpr size_t WORKING_BYTES = size_t(16) << 20;

/* Fills in all but the operations. */
std::unique_ptr<Index> make_index(fb_matrix rows, const fb_index_options &options);

std::unique_ptr<Costs> make_costs(const Index &index, const float *values);

} // namespace fb
