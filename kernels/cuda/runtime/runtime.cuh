/* What all CUDA code shares: errors, pooled memory, transfers, launches and their timing.
 *
 * All of it is for use inside `guard`, which ties the thread to the caller's context for one call,
 * and turns thrown failures into a status at the C boundary. */
#pragma once

extern "C" {
#include "interface/gpu.h"
}

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>

namespace fb
{

constexpr unsigned ALL_LANES = 0xffffffffu;

struct Device {
    int compiled_for; /* the target of the code that it runs: 90 for 9.0 */
    int multiprocessors;
    size_t shared_bytes; /* the most that one block may ask for */
    bool has_watchdog;   /* it drives a display, and ends a launch that takes seconds */
};

const Device &device();
cudaStream_t stream();

/* Whether FORESTBENCH_GPU_LIMITS says to treat the device as one with this limit. */
bool assumes(const char *limit);

fb_status describe(fb_gpu_info *info, fb_error *error);
fb_status start(fb_context *context, fb_error *error);

[[noreturn]] void fail(fb_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

void check(cudaError_t result);

/* Runs `work` and waits for the GPU. Adds kernel time, phases and peak memory to the trace. */
fb_status guard(fb_context *context, fb_error *error, const std::function<void()> &work);

/* Tells the caller of the progress, and throws if it wants the work to stop. */
void poll(const char *step, double done);

/* Names the phase to which the GPU time of the next launches is added. */
void phase(const char *name);

/* Starts the kernel clock, which a transfer stops. `launch` calls it; call it before CUB too. */
void count_kernel_time();

/* Memory that an allocation could get now. Slow: ask once per call, and only for large work. */
size_t available_bytes();

/* The lesser of that and `wanted`; quick when the pool already holds enough. */
size_t available_up_to(size_t wanted);

/* Refuses work up front, with the size it needs, if `bytes` cannot be had. */
void require_memory(size_t bytes);

void *allocate(size_t count, size_t size);
void release(void *memory);

/* Between ordinary host memory and the GPU; large copies go through pinned memory on several
 * threads. The host side is free for reuse on return. */
void upload(void *to, const void *from, size_t bytes);
void download(void *to, const void *from, size_t bytes);

/* Uninitialised GPU memory from a pool, so that making one is cheap. */
template <typename T>
class Buffer
{
  public:
    Buffer() = default;
    explicit Buffer(size_t count)
        : data_(static_cast<T *>(allocate(count, sizeof(T)))), size_(count)
    {
    }
    Buffer(const T *host, size_t count) : Buffer(count)
    {
        upload(data_, host, count * sizeof(T));
    }
    Buffer(Buffer &&other) noexcept
    {
        *this = std::move(other);
    }
    Buffer &operator=(Buffer &&other) noexcept
    {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Buffer()
    {
        release(data_);
    }

    T *data() const
    {
        return data_;
    }
    size_t size() const
    {
        return size_;
    }
    void fill_bytes(int byte)
    {
        check(cudaMemsetAsync(data_, byte, size_ * sizeof(T), stream()));
    }
    void copy_to(T *host, size_t count) const
    {
        download(host, data_, count * sizeof(T));
    }
    /* Waits for the GPU. */
    T read(size_t index = 0) const
    {
        T value;
        download(&value, data_ + index, sizeof(T));
        return value;
    }

  private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

__host__ __device__ constexpr size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

__host__ __device__ constexpr size_t round_up(size_t a, size_t b)
{
    return divide_up(a, b) * b;
}

/* An empty grid launches nothing. */
template <typename... Parameters, typename... Arguments>
void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
            Arguments... arguments)
{
    if (grid.x == 0 || grid.y == 0)
        return;
    if (shared_bytes > 32 * 1024)
        check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(shared_bytes)));
    count_kernel_time();
    kernel<<<grid, block, shared_bytes, stream()>>>(arguments...);
    check(cudaGetLastError());
}

template <typename Body>
__global__ void for_each_kernel(size_t count, Body body)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        body(i);
}

/* Calls a __device__ lambda for each index below `count`, one thread each. */
template <typename Body>
void for_each(size_t count, Body body)
{
    launch(for_each_kernel<Body>, divide_up(count, 256), 256, 0, count, body);
}

} // namespace fb
