#include "cuda/runtime/runtime.cuh"

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <vector>

namespace fb
{
namespace
{

constexpr size_t CHUNK_BYTES = size_t(1) << 20;
constexpr int MOST_COPY_THREADS = 12;
constexpr double MEGABYTE = 1 << 20;

/* Each copying thread fills one pinned slot while its other one is in flight. */
struct Slot {
    char *memory;
    cudaEvent_t done;
};

/* A stretch of GPU time between two events. */
struct Span {
    cudaEvent_t begin, end;
    const char *phase;
    bool kernels;
};

struct Runtime {
    std::mutex lock;
    bool started;
    int number;
    Device device;
    size_t total_bytes;
    size_t limit_bytes; /* FORESTBENCH_GPU_MEMORY, or all */
    cudaMemPool_t pool;
    std::vector<Slot> slots;
    std::vector<Span> spans;
    size_t spans_used;
    bool span_open;
    const char *phase;
} runtime;

void close_span()
{
    if (runtime.span_open)
        check(cudaEventRecord(runtime.spans[runtime.spans_used - 1].end));
    runtime.span_open = false;
}

void open_span(const char *phase, bool kernels)
{
    close_span();
    if (runtime.spans_used == runtime.spans.size()) {
        Span span{};
        check(cudaEventCreate(&span.begin));
        check(cudaEventCreate(&span.end));
        runtime.spans.push_back(span);
    }
    Span &span = runtime.spans[runtime.spans_used++];
    span.phase = phase;
    span.kernels = kernels;
    check(cudaEventRecord(span.begin));
    runtime.span_open = true;
}

size_t pool_bytes(cudaMemPoolAttr attribute)
{
    uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(runtime.pool, attribute, &bytes));
    return bytes;
}

void record(fb_trace *trace)
{
    for (size_t i = 0; i < runtime.spans_used; i++) {
        const Span &span = runtime.spans[i];
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, span.begin, span.end));
        fb_trace_add(trace, span.phase, 1e-3 * milliseconds);
        if (span.kernels)
            trace->kernel_s += 1e-3 * milliseconds;
    }
    trace->gpu_bytes = std::max(trace->gpu_bytes, pool_bytes(cudaMemPoolAttrUsedMemHigh));
}

fb_status catch_failure(fb_error *error, const std::function<void()> &work)
{
    try {
        work();
        return FB_OK;
    } catch (const fb_error &failure) {
        return FB_FAIL(error, failure.status, "%s", failure.message);
    } catch (const std::bad_alloc &) {
        return FB_OUT_OF_MEMORY(error);
    } catch (const std::exception &failure) {
        return FB_FAIL(error, FB_FAILED, "CUDA: %s", failure.what());
    }
}

int count_devices()
{
    int count = 0, driver = 0;
    const cudaError_t result = cudaGetDeviceCount(&count);
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        fail(FB_UNAVAILABLE, "no NVIDIA driver was found");
    if (result == cudaErrorInsufficientDriver)
        fail(FB_UNAVAILABLE, "the NVIDIA driver supports CUDA %d.%d, and this build needs %d",
             driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000);
    if (result != cudaSuccess || count == 0)
        fail(FB_UNAVAILABLE, "no usable GPU: %s", cudaGetErrorString(result));
    return count;
}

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

void make_slots()
{
    const size_t count = 2 * size_t(std::min(omp_get_max_threads(), MOST_COPY_THREADS));
    char *pinned;
    check(cudaMallocHost(&pinned, count * CHUNK_BYTES));
    runtime.slots.resize(count);
    for (size_t i = 0; i < count; i++) {
        runtime.slots[i].memory = pinned + i * CHUNK_BYTES;
        check(cudaEventCreateWithFlags(&runtime.slots[i].done, cudaEventDisableTiming));
    }
}

/* Calls copy(slot, offset, bytes) for each chunk, on several threads. */
template <typename Copy>
void copy_in_chunks(size_t bytes, Copy copy)
{
    const size_t chunks = divide_up(bytes, CHUNK_BYTES);
    const size_t threads = runtime.slots.size() / 2;
    std::atomic<size_t> next{0};
    std::atomic<cudaError_t> failure{cudaSuccess};
#pragma omp parallel num_threads(threads) if (chunks > 1)
    {
        Slot *slots = &runtime.slots[2 * size_t(omp_get_thread_num())];
        cudaError_t result = cudaSetDevice(runtime.number);
        for (size_t turn = 0, chunk; result == cudaSuccess && (chunk = next++) < chunks; turn++) {
            const size_t offset = chunk * CHUNK_BYTES;
            result = copy(slots[turn % 2], offset, std::min(CHUNK_BYTES, bytes - offset));
        }
        if (result != cudaSuccess)
            failure = result;
    }
    check(failure);
}

__global__ void probe_kernel() {}

} // namespace

const Device &device()
{
    return runtime.device;
}

void fail(fb_status status, const char *format, ...)
{
    fb_error failure{status, ""};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message, sizeof failure.message, format, arguments);
    va_end(arguments);
    throw failure;
}

void check(cudaError_t result)
{
    if (result == cudaSuccess)
        return;
    cudaGetLastError();
    fail(result == cudaErrorMemoryAllocation ? FB_NO_MEMORY : FB_FAILED, "CUDA: %s",
         cudaGetErrorString(result));
}

fb_status describe(fb_gpu_info *info, fb_error *error)
{
    return catch_failure(error, [&] {
        count_devices();
        cudaDeviceProp properties;
        check(cudaGetDeviceProperties(&properties, runtime.number));
        int driver = 0;
        check(cudaDriverGetVersion(&driver));
        snprintf(info->name, sizeof info->name, "%s", properties.name);
        snprintf(info->driver, sizeof info->driver, "%d.%d", driver / 1000, driver % 1000 / 10);
        snprintf(info->runtime, sizeof info->runtime, "%d.%d", CUDART_VERSION / 1000,
                 CUDART_VERSION % 1000 / 10);
        info->capability = 10 * properties.major + properties.minor;
        info->memory_bytes = properties.totalGlobalMem;
    });
}

fb_status start(size_t slot, fb_error *error)
{
    const std::lock_guard<std::mutex> alone(runtime.lock);
    if (runtime.started)
        return FB_OK;
    return catch_failure(error, [&] {
        /* Otherwise each kernel is loaded at its first launch, inside somebody's timed span. */
        setenv("CUDA_MODULE_LOADING", "EAGER", 0);
        runtime.number = int(slot % size_t(count_devices()));
        cudaDeviceProp properties;
        check(cudaGetDeviceProperties(&properties, runtime.number));
        runtime.device = {10 * properties.major + properties.minor, properties.multiProcessorCount,
                          properties.sharedMemPerBlockOptin};
        runtime.total_bytes = properties.totalGlobalMem;
        runtime.limit_bytes = read_memory_limit();
        cudaFuncAttributes attributes;
        cudaError_t result = cudaSetDevice(runtime.number);
        if (result == cudaSuccess)
            result = cudaFuncGetAttributes(&attributes, probe_kernel);
        if (result != cudaSuccess)
            fail(FB_UNAVAILABLE, "cannot use the %s (compute capability %d.%d): %s",
                 properties.name, properties.major, properties.minor, cudaGetErrorString(result));
        uint64_t keep_everything = UINT64_MAX;
        check(cudaDeviceGetDefaultMemPool(&runtime.pool, runtime.number));
        check(cudaMemPoolSetAttribute(runtime.pool, cudaMemPoolAttrReleaseThreshold,
                                      &keep_everything));
        make_slots();
        runtime.started = true;
    });
}

fb_status guard(fb_trace *trace, fb_error *error, const std::function<void()> &work)
{
    const std::lock_guard<std::mutex> alone(runtime.lock);
    runtime.spans_used = 0;
    runtime.span_open = false;
    runtime.phase = "kernels";
    return catch_failure(error, [&] {
        check(cudaSetDevice(runtime.number));
        uint64_t zero = 0;
        check(cudaMemPoolSetAttribute(runtime.pool, cudaMemPoolAttrUsedMemHigh, &zero));
        work();
        close_span();
        check(cudaStreamSynchronize(nullptr));
        record(trace);
    });
}

void phase(const char *name)
{
    if (strcmp(name, runtime.phase) != 0)
        close_span();
    runtime.phase = name;
}

void count_kernel_time()
{
    if (!runtime.span_open)
        open_span(runtime.phase, true);
}

size_t available_bytes()
{
    size_t free_bytes, total;
    check(cudaMemGetInfo(&free_bytes, &total));
    const size_t used = pool_bytes(cudaMemPoolAttrUsedMemCurrent);
    const size_t pooled = pool_bytes(cudaMemPoolAttrReservedMemCurrent) - used;
    return std::min(free_bytes + pooled, runtime.limit_bytes - std::min(used, runtime.limit_bytes));
}

size_t available_up_to(size_t wanted)
{
    const size_t after = pool_bytes(cudaMemPoolAttrUsedMemCurrent) + wanted;
    if (after <= std::min(pool_bytes(cudaMemPoolAttrReservedMemCurrent), runtime.limit_bytes))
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
    if (count > runtime.total_bytes / size || runtime.limit_bytes != SIZE_MAX)
        require_memory(count > SIZE_MAX / 2 / size ? SIZE_MAX / 2 : count * size);
    void *memory = nullptr;
    check(cudaMallocAsync(&memory, std::max(count * size, size_t(1)), nullptr));
    return memory;
}

void release(void *memory)
{
    if (memory)
        cudaFreeAsync(memory, nullptr);
}

void upload(void *to, const void *from, size_t bytes)
{
    open_span("transfer", false);
    copy_in_chunks(bytes, [&](Slot &slot, size_t offset, size_t length) {
        cudaError_t result = cudaEventSynchronize(slot.done);
        memcpy(slot.memory, static_cast<const char *>(from) + offset, length);
        if (result == cudaSuccess)
            result = cudaMemcpyAsync(static_cast<char *>(to) + offset, slot.memory, length,
                                     cudaMemcpyHostToDevice);
        return result == cudaSuccess ? cudaEventRecord(slot.done) : result;
    });
    close_span();
}

void download(void *to, const void *from, size_t bytes)
{
    /* A counter is not worth a span of its own. */
    if (bytes > 256)
        open_span("transfer", false);
    else
        close_span();
    copy_in_chunks(bytes, [&](Slot &slot, size_t offset, size_t length) {
        cudaError_t result = cudaMemcpyAsync(slot.memory, static_cast<const char *>(from) + offset,
                                             length, cudaMemcpyDeviceToHost);
        if (result == cudaSuccess)
            result = cudaEventRecord(slot.done);
        if (result == cudaSuccess)
            result = cudaEventSynchronize(slot.done);
        memcpy(static_cast<char *>(to) + offset, slot.memory, length);
        return result;
    });
    close_span();
}

} // namespace fb
