#include "cuda/runtime/primitives.cuh"

#include <cub/device/device_radix_sort.cuh>

namespace fb
{

Buffer<uint32_t> sort_by_key(const uint32_t *keys, const uint32_t *items, size_t count,
                             int key_bits)
{
    Buffer<uint32_t> sorted_keys(count), sorted_items(count);
    size_t bytes = 0;
    const auto sort = [&](void *scratch) {
        check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, sorted_keys.data(), items,
                                              sorted_items.data(), int(count), 0, key_bits,
                                              stream()));
    };
    sort(nullptr);
    const Buffer<char> scratch(bytes);
    count_kernel_time();
    sort(scratch.data());
    return sorted_items;
}

} // namespace fb
