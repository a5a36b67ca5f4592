/* A list of neighbours while one warp works on it.
 *
 * An entry is a key, the distance's bits above the row number, and a list is sorted by key. It
 * ends up as the least keys that it was ever offered, in whatever order they came. */
#pragma once

#include "cuda/rsfk.cuh"

namespace fb::rsfk
{

constexpr uint64_t NO_KEY = UINT64_MAX;

__device__ inline uint64_t make_key(uint32_t distance_bits, uint32_t row)
{
    return uint64_t(distance_bits) << 32 | row;
}

__device__ inline uint32_t row_of(uint64_t key)
{
    return uint32_t(key);
}

__device__ inline uint32_t distance_bits_of(uint64_t key)
{
    return key >> 32;
}

/* This lane's entry once `key` has gone into 32 sorted entries and pushed out the last. */
__device__ inline uint64_t with_key(uint64_t entry, uint64_t key)
{
    const uint64_t before = __shfl_up_sync(ALL_LANES, entry, 1);
    if (entry < key)
        return entry;
    return lane_id() == 0 || before < key ? key : before;
}

/* 32 entries, one in each lane's registers. */
class ShortList
{
  public:
    __device__ void open(uint64_t *keys, size_t)
    {
        entry_ = keys[lane_id()];
    }
    __device__ void close(uint64_t *keys) const
    {
        keys[lane_id()] = entry_;
    }
    __device__ uint32_t worst_bits() const
    {
        return from_lane(distance_bits_of(entry_), LANES - 1);
    }
    __device__ bool holds(uint32_t row) const
    {
        return __any_sync(ALL_LANES, row_of(entry_) == row);
    }
    __device__ void insert(uint64_t key)
    {
        entry_ = with_key(entry_, key);
    }

  private:
    uint64_t entry_;
};

/* Any multiple of 32 entries, left in memory. A lane touches only every 32nd, its own. */
class LongList
{
  public:
    __device__ void open(uint64_t *keys, size_t length)
    {
        own_ = keys + lane_id();
        length_ = length;
    }
    __device__ void close(uint64_t *) const {}
    __device__ uint32_t worst_bits() const
    {
        return from_lane(distance_bits_of(own_[length_ - LANES]), LANES - 1);
    }
    __device__ bool holds(uint32_t row) const
    {
        bool found = false;
        for (uint32_t i = 0; i < length_; i += LANES)
            found |= row_of(own_[i]) == row;
        return __any_sync(ALL_LANES, found);
    }
    __device__ void insert(uint64_t key)
    {
        for (uint32_t i = 0; i < length_ && key != NO_KEY; i += LANES) {
            const uint64_t entry = own_[i], last = from_lane(entry, LANES - 1);
            if (key < last) {
                own_[i] = with_key(entry, key);
                key = last;
            }
        }
    }

  private:
    uint64_t *own_;
    uint32_t length_;
};

/* Each lane for which `valid` holds offers one row. Few beat the list's worst entry. */
template <typename List>
__device__ inline void offer(List &list, uint32_t row, float distance, bool valid)
{
    const uint32_t bits = __float_as_uint(distance), worst = list.worst_bits();
    for (unsigned waiting = lanes_where(valid && bits <= worst); waiting;) {
        const unsigned lane = first_lane(waiting);
        waiting &= waiting - 1;
        const uint32_t offered = from_lane(row, lane);
        if (list.holds(offered))
            continue;
        list.insert(make_key(from_lane(bits, lane), offered));
        waiting &= lanes_where(bits <= list.worst_bits());
    }
}

/* The lists as kernels see them. `owners` keeps close owners together, for the caches' sake. */
struct ListWork {
    uint64_t *keys;
    size_t length, count;
    const uint32_t *owners;
    bool is_graph;

    ListWork(const Search &search, const Lists &lists)
        : keys(lists.keys.data()), length(lists.length), count(search.lineup.count),
          owners(lists.order.data() ? lists.order.data() : search.lineup.owners.data()),
          is_graph(search.is_graph())
    {
    }
    __device__ uint64_t *list(size_t owner) const
    {
        return keys + owner * length;
    }
    __device__ bool is_self(uint32_t owner, uint32_t row) const
    {
        return is_graph && owner == row;
    }
};

/* Calls work(list, owners, base) with the types that suit this search. */
template <typename Work>
void with_list_types(const Search &search, const Lists &lists, Work work)
{
    in_shared_precision(search.owners, search.base, [&](auto owners, auto base) {
        if (lists.length == LANES)
            work(ShortList{}, owners, base);
        else
            work(LongList{}, owners, base);
    });
}

} // namespace fb::rsfk
