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
    bool has_watchdog; /* it drives a display, and ends a launch that takes seconds */
};

const Device &device();
cudaStream_t stream();

/* Whether FORESTBENCH_GPU_LIMITS says to treat the device as one with this limit. */
bool assumes(const char *limit);

fb_status describe(fb_gpu_info *info, fb_error *error);
fb_status start(fb_context *context, fb_error *error);
int find_holder(const void *pointer);
fb_status copy(void *to, const void *from, size_t bytes, fb_context *context, fb_error *error);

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

/* Whether a caller's pointer is to a GPU's memory. Refuses that of another GPU than the call's. */
bool on_gpu(const void *pointer);

/* As `download`, to either memory. */
void deliver(void *to, const void *from, size_t bytes);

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
    /* A caller's array: in place if it is on the GPU and aligned for wide loads, or else a copy. */
    static Buffer reach(const T *items, size_t count)
    {
        if (!on_gpu(items))
            return Buffer(items, count);
        Buffer buffer;
        if (uintptr_t(items) % 16 != 0) {
            buffer = Buffer(count);
            deliver(buffer.data_, items, count * sizeof(T));
        } else {
            buffer.data_ = const_cast<T *>(items);
            buffer.size_ = count;
            buffer.borrowed_ = true;
        }
        return buffer;
    }
    Buffer(Buffer &&other) noexcept
    {
        *this = std::move(other);
    }
    Buffer &operator=(Buffer &&other) noexcept
    {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        std::swap(borrowed_, other.borrowed_);
        return *this;
    }
    ~Buffer()
    {
        if (!borrowed_)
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
    bool borrowed_ = false;
};

__host__ __device__ constexpr size_t divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

__host__ __device__ constexpr size_t round_up(size_t a, size_t b)
{
    return divide_up(a, b) * b;
}

/* The least number of bits that can count that many things. */
inline int bits_for(size_t count)
{
    int bits = 0;
    while (size_t(1) << bits < count)
        bits++;
    return bits;
}

__device__ inline float warp_sum(float value)
{
    for (int offset = 1; offset < 32; offset *= 2)
        value += __shfl_xor_sync(ALL_LANES, value, offset);
    return value;
}

/* For values that are not negative, which order as their bits do. To read first spares nearly all
 * the atomics. */
__device__ inline void raise_to(float *target, float value)
{
    if (value > *static_cast<volatile float *>(target))
        atomicMax(reinterpret_cast<unsigned *>(target), __float_as_uint(value));
}

__device__ inline void lower_to(float *target, float value)
{
    if (value < *static_cast<volatile float *>(target))
        atomicMin(reinterpret_cast<unsigned *>(target), __float_as_uint(value));
}

/* How many of `items`, each of that many arithmetic operations, one launch may take. */
inline size_t launch_limit(size_t items, size_t operations)
{
    constexpr size_t SHORT_LAUNCH = size_t(1) << 37; /* a tenth of a second on a small card */
    return device().has_watchdog ? SHORT_LAUNCH / (operations + 1) + 1 : items;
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
