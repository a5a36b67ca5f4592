/* A list of neighbours while one warp works on it.
 *
 * An entry is a key, the distance's bits above the row number, and a list is sorted by key. It
 * ends up as the least keys that it was ever offered, in whatever order they came. */
#pragma once

#include "cuda/rsfk/stages.cuh"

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

/* Each lane for which `valid` holds offers one row. Few beat the list's worst entry. */
template <typename List>
__device__ inline void offer_each(List &list, uint32_t row, uint32_t bits, bool valid)
{
    const uint32_t worst = list.worst_bits();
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

/* A list as `parts` runs of 32 entries. A lane touches only its own entry of each run, in
 * registers or in memory, as `Entries` says. */
template <typename Entries>
struct Runs : Entries {
    __device__ uint32_t worst_bits()
    {
        return from_lane(distance_bits_of(this->entry(this->parts - 1)), LANES - 1);
    }
    __device__ bool holds(uint32_t row)
    {
        bool found = false;
        for (unsigned part = 0; part < this->parts; part++)
            found |= row_of(this->entry(part)) == row;
        return __any_sync(ALL_LANES, found);
    }
    /* What one run pushes out goes into the next. */
    __device__ void insert(uint64_t key)
    {
        for (unsigned part = 0; part < this->parts; part++) {
            const uint64_t entry = this->entry(part);
            this->entry(part) = with_key(entry, key);
            if (part + 1 < this->parts)
                key = max(key, from_lane(entry, LANES - 1));
        }
    }
};

template <unsigned PARTS>
struct InRegisters {
    static constexpr unsigned parts = PARTS;
    uint64_t entries[PARTS];

    __device__ uint64_t &entry(unsigned part)
    {
        return entries[part];
    }
    __device__ void open(uint64_t *keys, size_t)
    {
        for (unsigned part = 0; part < PARTS; part++)
            entries[part] = keys[part * LANES + lane_id()];
    }
    __device__ void close(uint64_t *keys) const
    {
        for (unsigned part = 0; part < PARTS; part++)
            keys[part * LANES + lane_id()] = entries[part];
    }
};

struct InMemory {
    uint64_t *keys;
    unsigned parts;

    __device__ uint64_t &entry(unsigned part)
    {
        return keys[part * LANES + lane_id()];
    }
    __device__ void open(uint64_t *list, size_t length)
    {
        keys = list;
        parts = length / LANES;
    }
    __device__ void close(uint64_t *) const {}
};

using ShortList = Runs<InRegisters<1>>;
using LongList = Runs<InMemory>;

__device__ inline void offer(ShortList &list, uint32_t row, float distance, bool valid)
{
    offer_each(list, row, __float_as_uint(distance), valid);
}

template <unsigned PARTS>
__device__ inline void offer_in_registers(uint64_t *keys, uint32_t row, uint32_t bits, bool valid)
{
    Runs<InRegisters<PARTS>> list;
    list.open(keys, PARTS * LANES);
    offer_each(list, row, bits, valid);
    list.close(keys);
}

/* Up to 128 entries visit the registers for the length of one offer. */
static __device__ __noinline__ void offer_to_long(LongList list, uint32_t row, uint32_t bits,
                                                  bool valid)
{
    switch (list.parts) {
    case 2:
        return offer_in_registers<2>(list.keys, row, bits, valid);
    case 3:
        return offer_in_registers<3>(list.keys, row, bits, valid);
    case 4:
        return offer_in_registers<4>(list.keys, row, bits, valid);
    default:
        return offer_each(list, row, bits, valid);
    }
}

__device__ inline void offer(LongList &list, uint32_t row, float distance, bool valid)
{
    const uint32_t bits = __float_as_uint(distance), worst = list.worst_bits();
    if (lanes_where(valid && bits <= worst))
        offer_to_long(list, row, bits, valid);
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
