/* The CUB calls, kept in one file because they are slow to compile. */
#pragma once

#include "cuda/runtime/runtime.cuh"

namespace fb
{

/* Stable. Returns the items in the order of their keys. */
Buffer<uint32_t> sort_by_key(const uint32_t *keys, const uint32_t *items, size_t count,
                             int key_bits = 32);

} // namespace fb
