/* Starting a context, and running one call in it. */
#include "cuda/runtime/context.cuh"

#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <memory>
#include <new>

namespace fb
{
namespace
{

std::atomic<pid_t> starting_process;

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

void refuse_fork()
{
    if (inherited())
        fail(FB_UNAVAILABLE, "CUDA cannot be used in a child after fork; start the process anew "
                             "(in Python, by the spawn method), or choose a CPU method");
}

int count_devices()
{
    refuse_fork();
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
    starting_process = getpid();
    return count;
}

/* Makes a device the thread's current one, and then gives the caller back its own. */
class OnDevice
{
  public:
    explicit OnDevice(int number) : own_(number)
    {
        check(cudaGetDevice(&callers_));
        check(cudaSetDevice(number));
    }
    ~OnDevice()
    {
        if (callers_ != own_)
            cudaSetDevice(callers_);
    }

  private:
    int own_, callers_ = 0;
};

/* Makes `gpu` this thread's context, and leaves no work running on what the call has freed. */
class InCall
{
  public:
    explicit InCall(fb_context &context) : outer_(current())
    {
        fb_gpu_context &gpu = *(current() = context.gpu);
        gpu.caller = &context;
        gpu.stream = context.gpu_stream ? cudaStream_t(context.gpu_stream) : gpu.own_stream;
        gpu.spans_used = 0;
        gpu.span_open = false;
        gpu.phase = "kernels";
    }
    ~InCall()
    {
        if (std::uncaught_exceptions())
            cudaStreamSynchronize(current()->stream);
        current() = outer_;
    }

  private:
    fb_gpu_context *outer_;
};

__global__ void probe_kernel() {}

void open_device(fb_gpu_context &gpu)
{
    cudaDeviceProp properties;
    check(cudaGetDeviceProperties(&properties, gpu.number));
    cudaFuncAttributes attributes;
    const cudaError_t result = cudaFuncGetAttributes(&attributes, probe_kernel);
    if (result == cudaErrorNoKernelImageForDevice)
        fail(FB_UNAVAILABLE, "this build has no code for the %s; build again with -Dgpu_targets=%d",
             properties.name, 10 * properties.major + properties.minor);
    if (result != cudaSuccess)
        fail(FB_UNAVAILABLE, "cannot use the %s (compute capability %d.%d): %s", properties.name,
             properties.major, properties.minor, cudaGetErrorString(result));
    int watchdog = 0;
    check(cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, gpu.number));
    gpu.device = {attributes.ptxVersion, properties.multiProcessorCount,
                  watchdog || assumes("watchdog")};
    gpu.total_bytes = properties.totalGlobalMem;
    check(cudaStreamCreateWithFlags(&gpu.own_stream, cudaStreamNonBlocking));
    start_memory(gpu);
}

void open_context(fb_context &context)
{
    refuse_fork();
    if (context.gpu)
        return;
    const int number = int(context.gpu_slot % size_t(count_devices()));
    const OnDevice on_device(number);
    auto gpu = std::make_unique<fb_gpu_context>();
    gpu->number = number;
    open_device(*gpu);
    context.gpu = gpu.release();
    context.close_gpu = [](fb_gpu_context *closed) { delete closed; };
}

void record(const fb_gpu_context &gpu, fb_trace &trace)
{
    for (size_t i = 0; i < gpu.spans_used; i++) {
        const fb_gpu_context::Span &span = gpu.spans[i];
        float milliseconds = 0;
        check(cudaEventElapsedTime(&milliseconds, span.begin, span.end));
        fb_trace_add(&trace, span.phase, 1e-3 * milliseconds);
        if (span.kernels)
            trace.kernel_s += 1e-3 * milliseconds;
    }
    trace.gpu_bytes = std::max(trace.gpu_bytes, peak_bytes());
}

/* Code for one target runs on the later cards of its family. */
void warn_of_targets(fb_gpu_info &info)
{
    for (const char *next = FB_GPU_TARGETS; *next; next += *next == ',') {
        char *end;
        const long target = strtol(next, &end, 10);
        if (target / 10 == info.capability / 10 && target <= info.capability &&
            (target >= 75 || info.capability < 75))
            return;
        next = end;
    }
    snprintf(info.warning, sizeof info.warning,
             "this build has no kernels tuned for compute capability %d.%d, and runs slower ones; "
             "build again with -Dgpu_targets=%d",
             info.capability / 10, info.capability % 10, info.capability);
}

} // namespace

fb_gpu_context *&current()
{
    thread_local fb_gpu_context *context;
    return context;
}

bool inherited()
{
    const pid_t starter = starting_process;
    return starter != 0 && starter != getpid();
}

const Device &device()
{
    return current()->device;
}

cudaStream_t stream()
{
    return current()->stream;
}

bool assumes(const char *limit)
{
    const char *limits = getenv("FORESTBENCH_GPU_LIMITS");
    return limits && fb_route_has(limits, limit);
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
        check(cudaGetDeviceProperties(&properties, 0));
        int driver = 0;
        check(cudaDriverGetVersion(&driver));
        snprintf(info->name, sizeof info->name, "%s", properties.name);
        snprintf(info->driver, sizeof info->driver, "%d.%d", driver / 1000, driver % 1000 / 10);
        snprintf(info->runtime, sizeof info->runtime, "%d.%d", CUDART_VERSION / 1000,
                 CUDART_VERSION % 1000 / 10);
        info->capability = 10 * properties.major + properties.minor;
        info->memory_bytes = properties.totalGlobalMem;
        info->warning[0] = 0;
        warn_of_targets(*info);
    });
}

fb_status start(fb_context *context, fb_error *error)
{
    return guard(context, error,
                 [&] { add_slots(*context->gpu, size_t(fb_context_threads(context).count)); });
}

fb_status guard(fb_context *context, fb_error *error, const std::function<void()> &work)
{
    return catch_failure(error, [&] {
        open_context(*context);
        const OnDevice on_device(context->gpu->number);
        const InCall in_call(*context);
        reset_peak_bytes();
        work();
        close_span();
        check(cudaStreamSynchronize(stream()));
        record(*context->gpu, context->trace);
    });
}

void poll(const char *step, double done)
{
    fb_error cancelled;
    if (fb_context_poll(current()->caller, step, done, &cancelled) != FB_OK)
        throw cancelled;
}

void close_span()
{
    fb_gpu_context &gpu = *current();
    if (gpu.span_open)
        check(cudaEventRecord(gpu.spans[gpu.spans_used - 1].end, gpu.stream));
    gpu.span_open = false;
}

void open_span(const char *phase, bool kernels)
{
    fb_gpu_context &gpu = *current();
    close_span();
    if (gpu.spans_used == gpu.spans.size()) {
        fb_gpu_context::Span span{};
        check(cudaEventCreate(&span.begin));
        check(cudaEventCreate(&span.end));
        gpu.spans.push_back(span);
    }
    fb_gpu_context::Span &span = gpu.spans[gpu.spans_used++];
    span.phase = phase;
    span.kernels = kernels;
    check(cudaEventRecord(span.begin, gpu.stream));
    gpu.span_open = true;
}

void phase(const char *name)
{
    fb_gpu_context &gpu = *current();
    if (strcmp(name, gpu.phase) != 0)
        close_span();
    gpu.phase = name;
}

void count_kernel_time()
{
    fb_gpu_context &gpu = *current();
    if (!gpu.span_open)
        open_span(gpu.phase, true);
}

} // namespace fb

/* Memory that indexes still hold keeps the pool alive until they are freed. */
fb_gpu_context::~fb_gpu_context()
{
    if (fb::inherited())
        return;
    for (const Span &span : spans) {
        cudaEventDestroy(span.begin);
        cudaEventDestroy(span.end);
    }
    for (const Slot &slot : slots) {
        cudaEventDestroy(slot.done);
        cudaFreeHost(slot.memory);
    }
    if (pool)
        cudaMemPoolDestroy(pool);
    if (own_stream)
        cudaStreamDestroy(own_stream);
}
