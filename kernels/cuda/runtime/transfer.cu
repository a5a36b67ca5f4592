/* Copies between the host and the GPU. Large ones go through pinned memory on several threads. */
#include "cuda/runtime/context.cuh"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace fb
{
namespace
{

constexpr size_t CHUNK_BYTES = size_t(1) << 20;

using Slot = fb_gpu_context::Slot;

/* Calls copy(slot, offset, bytes) for each chunk. */
template <typename Copy>
void copy_in_chunks(size_t bytes, Copy copy)
{
    struct Work {
        fb_gpu_context &gpu;
        size_t bytes;
        Copy &copy;
        size_t turns[MOST_COPY_THREADS];
        std::atomic<cudaError_t> failure;
    } work = {*current(), bytes, copy, {}, {cudaSuccess}};
    const size_t chunks = divide_up(bytes, CHUNK_BYTES);
    fb_threads threads = fb_context_threads(work.gpu.caller);
    threads.count =
        int(std::min({size_t(threads.count), MOST_COPY_THREADS, std::max(chunks, size_t(1))}));
    add_slots(work.gpu, size_t(threads.count));
    const auto copy_chunks = [](void *state, size_t first, size_t end, int thread) {
        Work &own = *static_cast<Work *>(state);
        cudaError_t result = thread == 0 ? cudaSuccess : cudaSetDevice(own.gpu.number);
        for (size_t chunk = first; result == cudaSuccess && chunk < end; chunk++) {
            const size_t offset = chunk * CHUNK_BYTES;
            result = own.copy(own.gpu.slots[2 * size_t(thread) + own.turns[thread]++ % 2], offset,
                              std::min(CHUNK_BYTES, own.bytes - offset));
        }
        if (result != cudaSuccess)
            own.failure = result;
    };
    fb_parallel_for(threads, chunks, 1, copy_chunks, &work);
    check(work.failure);
}

} // namespace

void add_slots(fb_gpu_context &gpu, size_t threads)
{
    while (gpu.slots.size() < 2 * std::min(threads, MOST_COPY_THREADS)) {
        Slot slot = {};
        check(cudaMallocHost(&slot.memory, CHUNK_BYTES));
        gpu.slots.push_back(slot);
        check(cudaEventCreateWithFlags(&gpu.slots.back().done, cudaEventDisableTiming));
    }
}

void upload(void *to, const void *from, size_t bytes)
{
    open_span("transfer", false);
    const cudaStream_t queue = stream();
    copy_in_chunks(bytes, [&](Slot &slot, size_t offset, size_t length) {
        cudaError_t result = cudaEventSynchronize(slot.done);
        memcpy(slot.memory, static_cast<const char *>(from) + offset, length);
        if (result == cudaSuccess)
            result = cudaMemcpyAsync(static_cast<char *>(to) + offset, slot.memory, length,
                                     cudaMemcpyHostToDevice, queue);
        return result == cudaSuccess ? cudaEventRecord(slot.done, queue) : result;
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
    const cudaStream_t queue = stream();
    copy_in_chunks(bytes, [&](Slot &slot, size_t offset, size_t length) {
        cudaError_t result = cudaMemcpyAsync(slot.memory, static_cast<const char *>(from) + offset,
                                             length, cudaMemcpyDeviceToHost, queue);
        if (result == cudaSuccess)
            result = cudaEventRecord(slot.done, queue);
        if (result == cudaSuccess)
            result = cudaEventSynchronize(slot.done);
        memcpy(static_cast<char *>(to) + offset, slot.memory, length);
        return result;
    });
    close_span();
}

int find_holder(const void *pointer)
{
    cudaPointerAttributes attributes;
    if (inherited() || cudaPointerGetAttributes(&attributes, pointer) != cudaSuccess)
        return -1;
    return attributes.type == cudaMemoryTypeDevice ? attributes.device : -1;
}

bool on_gpu(const void *pointer)
{
    const int holder = find_holder(pointer);
    if (holder >= 0 && holder != current()->number)
        fail(FB_INVALID, "an array is on GPU %d, but this context works on GPU %d", holder,
             current()->number);
    return holder >= 0;
}

void deliver(void *to, const void *from, size_t bytes)
{
    if (on_gpu(to))
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()));
    else
        download(to, from, bytes);
}

fb_status copy(void *to, const void *from, size_t bytes, fb_context *context, fb_error *error)
{
    return guard(context, error, [&] {
        if (on_gpu(from))
            deliver(to, from, bytes);
        else if (on_gpu(to))
            upload(to, from, bytes);
        else
            memcpy(to, from, bytes);
    });
}

} // namespace fb
