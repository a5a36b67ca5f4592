/* The filter on Hopper: dots = X Y^T in half precision, 256 x 128 per thread block.
 *
 * One thread feeds a ring of shared-memory stages by bulk copies; four warpgroups each multiply
 * 64 rows by the same 128 columns. They drift apart, so that one's sieve overlaps another's
 * products. Up to 256 features, the rows are loaded once and only the columns stream.
 * Cost: 2 n m d operations, and at most 0.023 bytes from the L2 cache per multiply-add. */
#include "cuda/filter/sieve.cuh"

#include <cstddef>

namespace fb
{
namespace
{

constexpr uint32_t SHARED_BYTES = 227 * 1024;
constexpr uint32_t MOST_STAGES = 8;
constexpr uint32_t MOST_RESIDENT_STEPS = 16;
constexpr int THREADS = 32 * (SIEVE_WARPS + 4);

/* Shared memory holds this, the resident rows, and then the stages. */
struct alignas(128) Control {
    HitQueue queues[SIEVE_WARPS];
    uint64_t filled[MOST_STAGES], emptied[MOST_STAGES], rows_loaded;
};

constexpr uint32_t TERM_BYTES = TILE * sizeof(ColumnTerm);

/* A stage holds the column terms, a chunk of the columns, and, unless they are resident, that
 * chunk of both row tiles. */
struct Layout {
    uint32_t steps, resident_bytes, chunk_bytes, stage_bytes, stages;

    __host__ __device__ constexpr explicit Layout(uint32_t count)
        : steps(count), resident_bytes(steps <= MOST_RESIDENT_STEPS ? 2 * steps * STEP_BYTES : 0),
          chunk_bytes((steps < CHUNK_STEPS ? steps : CHUNK_STEPS) * STEP_BYTES),
          stage_bytes(TERM_BYTES + (resident_bytes ? 1 : 3) * chunk_bytes),
          stages((SHARED_BYTES - sizeof(Control) - resident_bytes) / stage_bytes)
    {
        stages = stages < MOST_STAGES ? stages : MOST_STAGES;
    }
};

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

/* Addresses in shared memory. The compiler would work the base out anew for each tile, from a slow
 * special register, if it could see where it came from. */
struct Addresses {
    uint32_t base;

    __device__ explicit Addresses(const Control &control)
        : base(__shfl_sync(ALL_LANES, uint32_t(__cvta_generic_to_shared(&control)), 0))
    {
    }
    __device__ uint32_t filled(uint32_t stage) const
    {
        return base + offsetof(Control, filled) + 8 * stage;
    }
    __device__ uint32_t emptied(uint32_t stage) const
    {
        return base + offsetof(Control, emptied) + 8 * stage;
    }
    __device__ uint32_t rows_loaded() const
    {
        return base + offsetof(Control, rows_loaded);
    }
    __device__ uint32_t resident() const
    {
        return base + sizeof(Control);
    }
    __device__ uint32_t stage(Layout layout, uint32_t stage) const
    {
        return resident() + layout.resident_bytes + stage * layout.stage_bytes;
    }
};

__device__ void start_barrier(uint32_t barrier, uint32_t arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals)
                 : "memory");
}

__device__ void arrive(uint32_t barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

__device__ void expect_bytes(uint32_t barrier, uint32_t bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

__device__ void wait_for(uint32_t barrier, uint32_t parity)
{
    for (uint32_t done = 0; !done;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(done)
                     : "r"(barrier), "r"(parity)
                     : "memory");
}

__device__ void bulk_copy(uint32_t to, const void *from, uint32_t bytes, uint32_t barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

/* Unswizzled: the next 8 features lie a tile's units further on, the next 8 rows 128 bytes. */
__device__ uint64_t describe_matrix(uint32_t address, uint32_t step)
{
    return (address / 16 + (step * STEP_BYTES / 16 + (TILE << 16))) | uint64_t(8) << 32;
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
        multiply_step(dots, describe_matrix(rows, step), describe_matrix(columns, step),
                      accumulate || step > 0);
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
                                     Addresses at)
{
    const size_t tile_units = size_t(layout.steps) * STEP_UNITS;
    const uint4 *rows = job.rows + 2 * work.block * tile_units;
    if (layout.resident_bytes) {
        expect_bytes(at.rows_loaded(), layout.resident_bytes);
        bulk_copy(at.resident(), rows, layout.resident_bytes, at.rows_loaded());
    }
    Turn turn;
    for (uint32_t tile = work.first_tile; tile != NO_TILE; tile = work.next(job)) {
        for (uint32_t step = 0; step < layout.steps; step += CHUNK_STEPS) {
            const uint32_t bytes = min(CHUNK_STEPS, layout.steps - step) * STEP_BYTES;
            const bool last = step + CHUNK_STEPS >= layout.steps;
            const uint32_t stage = at.stage(layout, turn.stage), filled = at.filled(turn.stage);
            wait_for(at.emptied(turn.stage), turn.parity ^ 1);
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
                                        Addresses at, HitQueue *queues)
{
    const uint32_t warpgroup = __shfl_sync(ALL_LANES, threadIdx.x / 128, 0);
    const uint32_t row_tile = warpgroup / 2, row_offset = warpgroup % 2 * 64 * sizeof(uint4);
    Sieve<KIND, PASS> sieve(job, work.block, queues);
    if (layout.resident_bytes)
        wait_for(at.rows_loaded(), 0);
    float dots[DOTS] = {};
    Turn turn;
    for (uint32_t tile = work.first_tile; tile != NO_TILE; tile = work.next(job)) {
        for (uint32_t step = 0; step < layout.steps; step += CHUNK_STEPS) {
            const uint32_t stage = at.stage(layout, turn.stage), columns = stage + TERM_BYTES;
            const uint32_t rows =
                row_offset + (layout.resident_bytes
                                  ? at.resident() + (row_tile * layout.steps + step) * STEP_BYTES
                                  : columns + (1 + row_tile) * layout.chunk_bytes);
            const uint32_t left = layout.steps - step;
            wait_for(at.filled(turn.stage), turn.parity);
            if (left >= 4)
                multiply_chunk<4>(dots, rows, columns, step > 0);
            else if (left == 3)
                multiply_chunk<3>(dots, rows, columns, step > 0);
            else if (left == 2)
                multiply_chunk<2>(dots, rows, columns, step > 0);
            else
                multiply_chunk<1>(dots, rows, columns, step > 0);
            if (left <= CHUNK_STEPS)
                sieve.take(dots, static_cast<const ColumnTerm *>(__cvta_shared_to_generic(stage)),
                           tile);
            __syncwarp();
            if (threadIdx.x % 32 == 0)
                arrive(at.emptied(turn.stage));
            turn.advance(layout.stages);
        }
    }
    sieve.finish();
}

#endif

/* With few steps, the loops' own instructions would take longer than the products, unless STEPS
 * states their number. */
template <Kind KIND, Pass PASS, uint32_t STEPS = 0>
__global__ void __launch_bounds__(THREADS, 1)
    filter_wgmma_256x128([[maybe_unused]] const FilterJob job, [[maybe_unused]] const Layout given)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    extern __shared__ Control memory[];
    const Layout layout = STEPS ? Layout(STEPS) : given;
    const Addresses at(memory[0]);
    const BlockWork work(job);
    if (work.first_tile == NO_TILE)
        return;
    if (threadIdx.x == 0) {
        for (uint32_t stage = 0; stage < layout.stages; stage++) {
            start_barrier(at.filled(stage), 1);
            start_barrier(at.emptied(stage), SIEVE_WARPS);
        }
        start_barrier(at.rows_loaded(), 1);
        asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    }
    __syncthreads();
    /* The feeding warpgroup gives up its registers to the others. */
    if (__shfl_sync(ALL_LANES, threadIdx.x / 32, 0) < SIEVE_WARPS) {
        asm volatile("setmaxnreg.inc.sync.aligned.u32 112;");
        consume<KIND, PASS>(job, layout, work, at, memory[0].queues);
    } else {
        asm volatile("setmaxnreg.dec.sync.aligned.u32 32;");
        if (threadIdx.x == 32 * SIEVE_WARPS)
            feed(job, layout, work, at);
    }
#endif
}

} // namespace

bool wgmma_available()
{
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, filter_wgmma_256x128<Kind::PLAIN, Pass::SEED>));
    return attributes.ptxVersion == 90;
}

void filter_wgmma(const FilterJob &job, dim3 grid)
{
    const Layout layout(job.steps);
    with_constants(job, [&](auto kind, auto pass) {
        auto kernel = filter_wgmma_256x128<kind(), pass()>;
        if constexpr (pass() == Pass::FOLDED) {
            kernel = job.steps == 2   ? filter_wgmma_256x128<kind(), pass(), 2>
                     : job.steps == 4 ? filter_wgmma_256x128<kind(), pass(), 4>
                     : job.steps == 8 ? filter_wgmma_256x128<kind(), pass(), 8>
                                      : kernel;
        }
        launch(kernel, grid, THREADS,
               sizeof(Control) + layout.resident_bytes + layout.stages * layout.stage_bytes, job,
               layout);
    });
}

} // namespace fb
