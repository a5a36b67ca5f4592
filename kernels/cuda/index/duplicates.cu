/* Finds identical rows with a hash table: one pass over the data. */
#include "cuda/index/index.cuh"

namespace fb
{
namespace
{

/* Eight lanes a row. Adding zero makes -0 hash as +0. */
__global__ void hash_rows(const float *values, size_t rows, size_t features, uint32_t *hashes)
{
    const size_t row = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) / 8;
    uint32_t hash = 0;
    for (size_t f = threadIdx.x % 8; row < rows && f < features; f += 8)
        hash += mix_bits(__float_as_uint(values[row * features + f] + 0.0f) + mix_bits(f + 1));
    for (int offset = 1; offset < 8; offset *= 2)
        hash += __shfl_xor_sync(ALL_LANES, hash, offset);
    if (row < rows && threadIdx.x % 8 == 0)
        hashes[row] = hash;
}

__device__ bool same_row(const float *a, const float *b, size_t features)
{
    bool same = true;
    for (size_t f = 0; f < features; f++)
        same &= a[f] == b[f];
    return same;
}

} // namespace

Buffer<uint32_t> find_originals(const float *values, size_t rows, size_t features,
                                uint32_t *repeats)
{
    size_t slots = 2;
    while (slots < 2 * rows)
        slots *= 2;
    Buffer<uint32_t> hash_buffer(rows), table_buffer(slots), original_buffer(rows);
    uint32_t *hashes = hash_buffer.data(), *table = table_buffer.data();
    uint32_t *originals = original_buffer.data();
    table_buffer.fill_bytes(0xff);
    launch(hash_rows, divide_up(rows * 8, 256), 256, 0, values, rows, features, hashes);

    /* A slot keeps the lowest row of one group; each row notes its group's slot. */
    for_each(rows, [=] __device__(size_t row) {
        size_t slot = hashes[row] & (slots - 1);
        for (;; slot = (slot + 1) & (slots - 1)) {
            const uint32_t owner = atomicCAS(&table[slot], FB_NO_ROW, uint32_t(row));
            if (owner == FB_NO_ROW)
                break;
            if (hashes[owner] == hashes[row] &&
                same_row(values + owner * features, values + row * features, features)) {
                if (row < owner)
                    atomicMin(&table[slot], uint32_t(row));
                break;
            }
        }
        originals[row] = uint32_t(slot);
    });
    for_each(rows, [=] __device__(size_t row) {
        originals[row] = table[originals[row]];
        if (originals[row] != row)
            atomicAdd(repeats, 1);
    });
    return original_buffer;
}

} // namespace fb
