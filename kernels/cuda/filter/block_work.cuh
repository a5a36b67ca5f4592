/* The tiles that one thread block of the filter scores. */
#pragma once

#include "cuda/filter/filter.cuh"

namespace fb
{

constexpr uint32_t NO_TILE = UINT32_MAX;

class BlockWork
{
  public:
    uint32_t block, first_tile;

    __device__ explicit BlockWork(const FilterJob &job)
    {
        block = job.first_block + blockIdx.z * gridDim.x + blockIdx.x;
        uint32_t first = job.wanted ? 0 : blockIdx.y * job.segment_tiles;
        end_ = (job.column_count + TILE - 1) / TILE;
        if (!job.wanted)
            end_ = min(first + job.segment_tiles, end_);
        if (job.pass == Pass::SYMMETRIC || job.pass == Pass::FOLDED)
            first = max(first, block * (BLOCK_ROWS / TILE));
        if (block * BLOCK_ROWS >= job.row_count ||
            block % uint32_t(job.share.count) != uint32_t(job.share.index))
            end_ = 0;
        turns_ = job.wanted ? uint32_t(UINT32_MAX / ((1ull << job.segments) - 1)) << blockIdx.y : 0;
        base_ = first / 32 * 32;
        ahead_ = first < end_ ? word(job) & UINT32_MAX << first % 32 : 0;
        first_tile = next(job);
    }

    /* The tile after the last one that was given, or NO_TILE. */
    __device__ __forceinline__ uint32_t next(const FilterJob &job)
    {
        while (__builtin_expect(ahead_ == 0, 0)) {
            if ((base_ += 32) >= end_)
                return NO_TILE;
            ahead_ = word(job);
        }
        const uint32_t tile = base_ + __ffs(ahead_) - 1;
        ahead_ &= ahead_ - 1;
        return tile;
    }

  private:
    __device__ __forceinline__ uint32_t word(const FilterJob &job) const
    {
        const uint32_t present = end_ - base_ < 32 ? (1u << (end_ - base_)) - 1 : UINT32_MAX;
        if (!job.wanted)
            return present;
        return present & turns_ & __ldg(job.wanted + size_t(block) * job.words + base_ / 32);
    }

    uint32_t end_;
    uint32_t turns_;        /* every bit that is this segment's turn */
    uint32_t base_, ahead_; /* a bit for each of the 32 tiles from base_ that is still to come */
};

} // namespace fb
