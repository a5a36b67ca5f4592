/* The filter on Hopper: dots = X Y^T in half precision, 256 x 128 per thread block.
 *
 * One thread feeds a ring of shared-memory stages by bulk copies; four warpgroups each multiply
 * 64 rows by the same 128 columns. They drift apart, so that one's sieve overlaps another's
 * products. Up to 256 features, the rows are loaded once and only the columns stream.
 * Cost: 2 n m d operations, and at most 0.023 bytes from the L2 cache per multiply-add. */
#include "cuda/filter/sieve.cuh"

#include <algorithm>

namespace fb
{
namespace
{

constexpr uint32_t MOST_STAGES = 8;
constexpr uint32_t MOST_RESIDENT_STEPS = 16;
constexpr int THREADS = 32 * (SIEVE_WARPS + 4);

/* Shared memory holds this, the resident rows, and then the stages. */
struct alignas(128) Control {
    HitQueue queues[SIEVE_WARPS];
    uint64_t filled[MOST_STAGES], emptied[MOST_STAGES], rows_loaded;
};

/* A stage holds the column terms, a chunk of the columns, and, unless they are resident, that
 * chunk of both row tiles. */
struct Layout {
    uint32_t resident_bytes, chunk_bytes, stage_bytes, stages;
};

constexpr uint32_t TERM_BYTES = TILE * sizeof(ColumnTerm);

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

__device__ uint32_t shared_address(const void *pointer)
{
    return uint32_t(__cvta_generic_to_shared(pointer));
}

__device__ void start_barrier(uint64_t &barrier, uint32_t arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(shared_address(&barrier)),
                 "r"(arrivals)
                 : "memory");
}

__device__ void arrive(uint64_t &barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(shared_address(&barrier))
                 : "memory");
}

__device__ void expect_bytes(uint64_t &barrier, uint32_t bytes)
{
    asm volatile(
        "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(&barrier)),
        "r"(bytes)
        : "memory");
}

__device__ void wait_for(uint64_t &barrier, uint32_t parity)
{
    for (uint32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(shared_address(&barrier)), "r"(parity)
                     : "memory");
}

__device__ void bulk_copy(void *to, const void *from, uint32_t bytes, uint64_t &barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(shared_address(to)),
                 "l"(from), "r"(bytes), "r"(shared_address(&barrier))
                 : "memory");
}

/* Unswizzled: the next 8 features lie a tile's units further on, the next 8 rows 128 bytes. */
__device__ uint64_t describe_matrix(uint32_t address)
{
    return (address & 0x3ffff) >> 4 | uint64_t(TILE) << 16 | uint64_t(8) << 32;
}

#define FOUR(i) "+f"(dots[i]), "+f"(dots[i + 1]), "+f"(dots[i + 2]), "+f"(dots[i + 3])
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)
#define ALL_DOTS SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)

__device__ __forceinline__ void multiply_step(float (&dots)[DOTS], uint64_t rows, uint64_t columns,
                                              uint32_t accumulate)
{
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %66, 0;"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, "
                 "%17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, "
                 "%47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, "
                 "%62, %63"
                 "}, %64, %65, p, 1, 1, 0, 0; }"
                 : ALL_DOTS
                 : "l"(rows), "l"(columns), "r"(accumulate));
}

template <int STEPS>
__device__ __forceinline__ void multiply_chunk(float (&dots)[DOTS], uint32_t rows, uint32_t columns,
                                               bool accumulate)
{
    asm volatile("wgmma.fence.sync.aligned;" : ALL_DOTS::"memory");
#pragma unroll
    for (int step = 0; step < STEPS; step++)
        multiply_step(dots, describe_matrix(rows + step * STEP_BYTES),
                      describe_matrix(columns + step * STEP_BYTES), accumulate || step > 0);
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    asm volatile("wgmma.wait_group.sync.aligned 0;" : ALL_DOTS::"memory");
}

/* A position in the ring of stages. */
struct Turn {
    uint32_t stage = 0, parity = 0;

    __device__ void advance(uint32_t stages)
    {
        if (++stage == stages) {
            stage = 0;
            parity ^= 1;
        }
    }
};

__device__ __forceinline__ void feed(const FilterJob &job, Layout layout, BlockWork work,
                                     Control &control, char *resident)
{
    const size_t tile_units = size_t(job.steps) * STEP_UNITS;
    const uint4 *rows = job.rows + 2 * work.block * tile_units;
    if (layout.resident_bytes) {
        expect_bytes(control.rows_loaded, layout.resident_bytes);
        bulk_copy(resident, rows, layout.resident_bytes, control.rows_loaded);
    }
    Turn turn;
    for (uint32_t tile = work.first_tile; tile < work.end_tile; tile++) {
        for (uint32_t step = 0; step < job.steps; step += CHUNK_STEPS) {
            const uint32_t bytes = min(CHUNK_STEPS, job.steps - step) * STEP_BYTES;
            const bool last = step + CHUNK_STEPS >= job.steps;
            char *stage = resident + layout.resident_bytes + turn.stage * layout.stage_bytes;
            uint64_t &filled = control.filled[turn.stage];
            wait_for(control.emptied[turn.stage], turn.parity ^ 1);
            expect_bytes(filled, (layout.resident_bytes ? 1 : 3) * bytes + (last ? TERM_BYTES : 0));
            if (last)
                bulk_copy(stage, job.column_terms + size_t(tile) * TILE, TERM_BYTES, filled);
            bulk_copy(stage + TERM_BYTES, job.columns + tile * tile_units + step * STEP_UNITS,
                      bytes, filled);
            for (uint32_t half = 0; half < 2 && !layout.resident_bytes; half++)
                bulk_copy(stage + TERM_BYTES + (1 + half) * layout.chunk_bytes,
                          rows + half * tile_units + step * STEP_UNITS, bytes, filled);
            turn.advance(layout.stages);
        }
    }
}

template <Kind KIND, Pass PASS>
__device__ __forceinline__ void consume(const FilterJob &job, Layout layout, BlockWork work,
                                        Control &control, char *resident)
{
    const uint32_t warpgroup = __shfl_sync(ALL_LANES, threadIdx.x / 128, 0);
    const uint32_t row_tile = warpgroup / 2, row_offset = warpgroup % 2 * 64 * sizeof(uint4);
    Sieve<KIND, PASS> sieve(job, work.block, control.queues);
    if (layout.resident_bytes)
        wait_for(control.rows_loaded, 0);
    float dots[DOTS] = {};
    Turn turn;
    for (uint32_t tile = work.first_tile; tile < work.end_tile; tile++) {
        for (uint32_t step = 0; step < job.steps; step += CHUNK_STEPS) {
            const char *stage = resident + layout.resident_bytes + turn.stage * layout.stage_bytes;
            const uint32_t columns = shared_address(stage) + TERM_BYTES;
            const uint32_t rows =
                row_offset +
                (layout.resident_bytes
                     ? shared_address(resident) + (row_tile * job.steps + step) * STEP_BYTES
                     : columns + (1 + row_tile) * layout.chunk_bytes);
            const uint32_t left = job.steps - step;
            wait_for(control.filled[turn.stage], turn.parity);
            if (left >= 4)
                multiply_chunk<4>(dots, rows, columns, step > 0);
            else if (left == 3)
                multiply_chunk<3>(dots, rows, columns, step > 0);
            else if (left == 2)
                multiply_chunk<2>(dots, rows, columns, step > 0);
            else
                multiply_chunk<1>(dots, rows, columns, step > 0);
            if (left <= CHUNK_STEPS)
                sieve.take(dots, reinterpret_cast<const ColumnTerm *>(stage), tile);
            __syncwarp();
            if (threadIdx.x % 32 == 0)
                arrive(control.emptied[turn.stage]);
            turn.advance(layout.stages);
        }
    }
    sieve.finish();
}

#endif

template <Kind KIND, Pass PASS>
__global__ void __launch_bounds__(THREADS, 1)
    filter_wgmma_256x128([[maybe_unused]] const FilterJob job, [[maybe_unused]] const Layout layout)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ Control memory[];
    Control &control = memory[0];
    const BlockWork work(job);
    if (work.first_tile >= work.end_tile)
        return;
    if (threadIdx.x == 0) {
        for (uint32_t stage = 0; stage < layout.stages; stage++) {
            start_barrier(control.filled[stage], 1);
            start_barrier(control.emptied[stage], SIEVE_WARPS);
        }
        start_barrier(control.rows_loaded, 1);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
    char *resident = reinterpret_cast<char *>(&memory[1]);
    /* The feeding warpgroup gives up its registers to the others. */
    if (__shfl_sync(ALL_LANES, threadIdx.x / 32, 0) < SIEVE_WARPS) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 112;");
        consume<KIND, PASS>(job, layout, work, control, resident);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 32;");
        if (threadIdx.x == 32 * SIEVE_WARPS)
            feed(job, layout, work, control, resident);
    }
#endif
}

} // namespace

bool wgmma_available()
{
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, filter_wgmma_256x128<Kind::NEAREST, Pass::SEED>));
    return attributes.ptxVersion == 90;
}

void filter_wgmma(const FilterJob &job)
{
    Layout layout;
    layout.resident_bytes = job.steps <= MOST_RESIDENT_STEPS ? 2 * job.steps * STEP_BYTES : 0;
    layout.chunk_bytes = std::min(job.steps, CHUNK_STEPS) * STEP_BYTES;
    layout.stage_bytes = TERM_BYTES + (layout.resident_bytes ? 1 : 3) * layout.chunk_bytes;
    const size_t fixed = sizeof(Control) + layout.resident_bytes;
    layout.stages =
        std::min(MOST_STAGES, uint32_t((device().shared_bytes - fixed) / layout.stage_bytes));
    with_constants(job, [&](auto kind, auto pass) {
        launch(filter_wgmma_256x128<kind(), pass()>, job.grid(), THREADS,
               fixed + layout.stages * layout.stage_bytes, job, layout);
    });
}

} // namespace fb
