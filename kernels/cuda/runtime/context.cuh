/* The GPU's part of an fb_context. Only the files of this folder see inside it. */
#pragma once

#include "cuda/runtime/runtime.cuh"

#include <vector>

struct fb_gpu_context {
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

    int number = 0;
    fb::Device device = {};
    cudaStream_t own_stream = nullptr;

    size_t total_bytes = 0;
    size_t limit_bytes = 0;                   /* FORESTBENCH_GPU_MEMORY, or all */
    cudaMemPool_t pool = nullptr;             /* NULL on a device that has no pools */
    size_t free_at_start = 0, peak_bytes = 0; /* measure the use of such a device */

    std::vector<Slot> slots;

    /* The call under way. */
    fb_context *caller = nullptr;
    cudaStream_t stream = nullptr;
    std::vector<Span> spans;
    size_t spans_used = 0;
    bool span_open = false;
    const char *phase = "";

    ~fb_gpu_context();
};

namespace fb
{

/* The context of the call that this thread is in, or NULL. */
fb_gpu_context *&current();

/* Whether CUDA was started by a process of which this one is a fork. */
bool inherited();

void open_span(const char *phase, bool kernels);
void close_span();

void start_memory(fb_gpu_context &gpu);
void reset_peak_bytes();
size_t peak_bytes();

/* The pinned memory of the first `threads` copying threads. */
void add_slots(fb_gpu_context &gpu, size_t threads);
constexpr size_t MOST_COPY_THREADS = 12;

} // namespace fb
