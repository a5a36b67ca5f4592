/* GPU memory: from a pool of the context's own, or plainly where the device has no pools. */
#include "cuda/runtime/context.cuh"

#include <algorithm>
#include <cstdlib>

namespace fb
{
namespace
{

constexpr double MEGABYTE = 1 << 20;

size_t read_memory_limit()
{
    const char *text = getenv("FORESTBENCH_GPU_MEMORY");
    if (!text || !*text)
        return SIZE_MAX;
    char *end;
    const double megabytes = strtod(text, &end);
    if (*end || !(megabytes >= 1 && megabytes < 1e12))
        fail(FB_INVALID, "FORESTBENCH_GPU_MEMORY must be a number of MiB, not '%s'", text);
    return size_t(megabytes * MEGABYTE);
}

size_t free_bytes()
{
    size_t bytes, total;
    check(cudaMemGetInfo(&bytes, &total));
    return bytes;
}

size_t pool_bytes(cudaMemPoolAttr attribute)
{
    uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(current()->pool, attribute, &bytes));
    return bytes;
}

size_t used_bytes()
{
    const fb_gpu_context &gpu = *current();
    if (gpu.pool)
        return pool_bytes(cudaMemPoolAttrUsedMemCurrent);
    return gpu.free_at_start - std::min(free_bytes(), gpu.free_at_start);
}

/* What is used, and what the pool holds ready. */
size_t reserved_bytes()
{
    return current()->pool ? pool_bytes(cudaMemPoolAttrReservedMemCurrent) : used_bytes();
}

} // namespace

void start_memory(fb_gpu_context &gpu)
{
    gpu.limit_bytes = read_memory_limit();
    int has_pools = 0;
    check(cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, gpu.number));
    if (!has_pools || assumes("no-pools")) {
        gpu.free_at_start = free_bytes();
        return;
    }
    cudaMemPoolProps properties = {};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = gpu.number;
    check(cudaMemPoolCreate(&gpu.pool, &properties));
    uint64_t keep_everything = UINT64_MAX;
    check(cudaMemPoolSetAttribute(gpu.pool, cudaMemPoolAttrReleaseThreshold, &keep_everything));
}

void reset_peak_bytes()
{
    fb_gpu_context &gpu = *current();
    uint64_t zero = gpu.peak_bytes = 0;
    if (gpu.pool)
        check(cudaMemPoolSetAttribute(gpu.pool, cudaMemPoolAttrUsedMemHigh, &zero));
}

size_t peak_bytes()
{
    return current()->pool ? pool_bytes(cudaMemPoolAttrUsedMemHigh) : current()->peak_bytes;
}

size_t available_bytes()
{
    const size_t used = used_bytes(), limit = current()->limit_bytes;
    const size_t pooled = std::max(reserved_bytes(), used) - used;
    return std::min(free_bytes() + pooled, limit - std::min(used, limit));
}

size_t available_up_to(size_t wanted)
{
    if (used_bytes() + wanted <= std::min(reserved_bytes(), current()->limit_bytes))
        return wanted;
    return std::min(wanted, available_bytes());
}

void require_memory(size_t bytes)
{
    const size_t available = available_up_to(bytes);
    if (available < bytes)
        fail(FB_NO_MEMORY,
             "this needs %.0f MiB of GPU memory, and %.0f MiB are available; use fewer rows or a "
             "CPU method",
             double(bytes) / MEGABYTE, double(available) / MEGABYTE);
}

void *allocate(size_t count, size_t size)
{
    fb_gpu_context &gpu = *current();
    if (count > gpu.total_bytes / size || gpu.limit_bytes != SIZE_MAX)
        require_memory(count > SIZE_MAX / 2 / size ? SIZE_MAX / 2 : count * size);
    const size_t bytes = std::max(count * size, size_t(1));
    void *memory = nullptr;
    if (gpu.pool) {
        check(cudaMallocFromPoolAsync(&memory, bytes, gpu.pool, gpu.stream));
    } else {
        check(cudaMalloc(&memory, bytes));
        gpu.peak_bytes = std::max(gpu.peak_bytes, used_bytes());
    }
    return memory;
}

/* Outside a call, no work that uses the memory can be running. But a pool goes on counting what
 * cudaFree returns to it, so that is kept for devices without pools. */
void release(void *memory)
{
    if (!memory || (!current() && inherited()))
        return;
    const bool plain = current() && !current()->pool;
    if (plain || cudaFreeAsync(memory, current() ? stream() : cudaStreamPerThread) != cudaSuccess) {
        cudaGetLastError();
        cudaFree(memory);
    }
}

} // namespace fb
