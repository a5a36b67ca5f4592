/* What the two GPU methods of the ranking study share. */
#pragma once

#include "cuda/runtime/runtime.cuh"

extern "C" {
#include "core/clock.h"
#include "rank/run.h"
}

#include <algorithm>
#include <vector>

namespace fb
{

/* A problem in GPU memory. `view` has device pointers, and rows padded with zeros to `factors`. */
struct RankProblem {
    RankProblem(const fb_rank_problem &host, size_t factors)
        : queries(host.queries, host.query_count), documents(host.documents, host.document_count),
          discounts(host.discounts, host.longest), view(host)
    {
        std::vector<float> padded((host.document_count + FB_RANK_SPARE_ROWS) * factors);
        for (size_t row = 0; row < host.document_count; row++)
            std::copy_n(host.values + row * host.factors, host.factors, &padded[row * factors]);
        values = Buffer<float>(padded.data(), padded.size());
        view.factors = factors;
        view.queries = queries.data();
        view.documents = documents.data();
        view.discounts = discounts.data();
        view.values = values.data();
    }

    Buffer<fb_rank_query> queries;
    Buffer<fb_rank_document> documents;
    Buffer<uint32_t> discounts;
    Buffer<float> values;
    fb_rank_problem view;
};

/* The greatest such key has the highest fitness, and of equals the lowest index. */
__host__ __device__ inline unsigned long long best_key(uint32_t fitness, uint32_t index)
{
    return static_cast<unsigned long long>(fitness) << 32 | ~index;
}

__host__ __device__ inline uint32_t index_of_key(unsigned long long key)
{
    return ~static_cast<uint32_t>(key);
}

} // namespace fb
